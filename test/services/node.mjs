import { fileURLToPath } from "node:url";
import { condaInstall } from "./conda.mjs";

/** Installs the newest Node that gantry is tested on, and returns the folder of its programs. */
export const newestNode = () =>
  condaInstall(fileURLToPath(new URL("../../.services/node-24", import.meta.url)), "nodejs=24");
