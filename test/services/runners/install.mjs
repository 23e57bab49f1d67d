// A real sshd and a real Temporal development server.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { condaInstall } from "../conda.mjs";

const folder = fileURLToPath(new URL("../../../.services/runners", import.meta.url));
export const OPENSSH = path.join(folder, "openssh/bin");
export const TEMPORAL = path.join(folder, "temporal/bin/temporal");

export const installTemporal = () => condaInstall(path.join(folder, "temporal"), "temporalio-cli=1.7.0");

export function install() {
  condaInstall(path.join(folder, "openssh"), "openssh");
  installTemporal();
}
