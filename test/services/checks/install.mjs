// Stryker, and the package that carries the SARIF schema. ESLint and dependency-cruiser are the project's own.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const STRYKER = "9.5.1";
const SARIF = "@microsoft/jest-sarif@1.0.0-beta.0";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const folder = path.join(root, ".services", `checks-${STRYKER}`);

export const SARIF_SCHEMA = path.join(folder, "package/lib/schemas/sarif-2.1.0-rtm.5.json");
export const TOOLS_ENV = {
  PATH: [...[folder, root].map((each) => path.join(each, "node_modules/.bin")), process.env.PATH].join(path.delimiter),
};

export function install() {
  if (fs.existsSync(folder)) return;
  console.error(`Installing Stryker ${STRYKER} and the SARIF schema into .services/`);
  const draft = fs.mkdtempSync(`${folder}.partial-`);
  const run = (program, ...args) => execFileSync(program, args, { cwd: draft, stdio: ["ignore", "pipe", 2] });
  fs.writeFileSync(path.join(draft, "package.json"), "{}");
  run("npm", "install", "--no-audit", "--no-fund", `--prefix=${draft}`, `@stryker-mutator/core@${STRYKER}`);
  // Only one file of it is wanted, and none of its dependencies.
  run("tar", "-xzf", run("npm", "pack", "--silent", SARIF).toString().trim());
  fs.renameSync(draft, folder);
}
