import { fileURLToPath } from "node:url";
import { condaInstall } from "../conda.mjs";

/** `npm test` tries completion in these shells where they are on the path. */
export function install() {
  condaInstall(fileURLToPath(new URL("../../../.services/shells", import.meta.url)), "zsh", "fish");
}
