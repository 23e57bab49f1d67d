// A real Gitea, the forges' own commands, and the API descriptions against which the other services' stand-ins are checked.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { condaInstall } from "../conda.mjs";

const folder = fileURLToPath(new URL("../../../.services/forges", import.meta.url));
export const GITEA = path.join(folder, "gitea/bin/gitea");
export const LOGIN_TOOLS = path.join(folder, "login-tools/bin");
export const DESCRIPTIONS = path.join(folder, "descriptions");

const PACKAGES = [
  "@octokit/graphql-schema@16.0.0",
  "@gitbeaker/core@43.8.0",
  "azure-devops-node-api@17.0.1",
  "jira.js@5.4.0",
  "@linear/sdk@104.2.0",
];

export const installGitea = () => condaInstall(path.join(folder, "gitea"), "gitea=1.25.5");

export function install() {
  installGitea();
  condaInstall(path.dirname(LOGIN_TOOLS), "gh=2.102.0", "glab=1.91.0", "tea=0.12.0");
  const wanted = ["api.github.com.json", "node_modules/@linear/sdk"];
  if (wanted.every((each) => fs.existsSync(path.join(DESCRIPTIONS, each)))) return;
  fs.mkdirSync(DESCRIPTIONS, { recursive: true });
  fs.writeFileSync(path.join(DESCRIPTIONS, "package.json"), "{}\n");
  const run = (program, ...args) => execFileSync(program, args, { cwd: DESCRIPTIONS, encoding: "utf8" }).trim();
  run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent", ...PACKAGES);
  // Unpacked, the whole package is over 500 MB.
  const archive = run("npm", "pack", "--silent", "@octokit/openapi@24.0.0");
  run("tar", "xzf", archive, "--strip-components=2", "package/generated/api.github.com.json");
  fs.rmSync(path.join(DESCRIPTIONS, archive));
}
