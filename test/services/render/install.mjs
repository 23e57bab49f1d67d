import path from "node:path";
import { fileURLToPath } from "node:url";
import { condaInstall } from "../conda.mjs";
import { install as installAgents } from "../harnesses/install.mjs";

const PREFIX = fileURLToPath(new URL("../../../.services/workflow-linters", import.meta.url));
export const LINTERS = path.join(PREFIX, "bin");

export async function install() {
  await installAgents();
  condaInstall(PREFIX, "actionlint=1.7.12", "zizmor=1.23.1", "shellcheck");
}
