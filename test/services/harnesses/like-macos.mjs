import { fileURLToPath } from "node:url";
import { GANTRY } from "./offline.mjs";

const [node, script] = GANTRY;

/** How to start gantry with the stand-in for macOS's sandbox, and the configuration that goes with it. */
export const LIKE_MACOS = {
  gantry: [node, "--require", fileURLToPath(new URL("macos-stand-in.cjs", import.meta.url)), script],
  // The stand-in cannot close single ports, and the self-test would find that out.
  config: { network: { allow: ["localhost"] } },
};
