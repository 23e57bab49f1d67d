// A real Gitea, and the API descriptions against which the other services' stand-ins are checked.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { condaInstall } from "../conda.mjs";

const folder = fileURLToPath(new URL("../../../.services/forges", import.meta.url));
export const GITEA = path.join(folder, "gitea/bin/gitea");
export const DESCRIPTIONS = path.join(folder, "descriptions");

const PACKAGES = [
  "@octokit/graphql-schema@16.0.0",
  "@gitbeaker/core@43.8.0",
  "azure-devops-node-api@17.0.1",
  "jira.js@5.4.0",
];

export const installGitea = () => condaInstall(path.join(folder, "gitea"), "gitea=1.25.5");

export function install() {
  installGitea();
  if (fs.existsSync(path.join(DESCRIPTIONS, "api.github.com.json"))) return;
  fs.mkdirSync(DESCRIPTIONS, { recursive: true });
  fs.writeFileSync(path.join(DESCRIPTIONS, "package.json"), "{}\n");
  const run = (program, ...args) => execFileSync(program, args, { cwd: DESCRIPTIONS, encoding: "utf8" }).trim();
  run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent", ...PACKAGES);
  // Unpacked, the whole package is over 500 MB.
  const archive = run("npm", "pack", "--silent", "@octokit/openapi@24.0.0");
  run("tar", "xzf", archive, "--strip-components=2", "package/generated/api.github.com.json");
  fs.rmSync(path.join(DESCRIPTIONS, archive));
}
