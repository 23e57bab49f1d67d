import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Puts other tools, by name and version, into a folder of their own, once. */
export function install(folder, dependencies) {
  if (fs.existsSync(path.join(folder, "node_modules/.package-lock.json"))) return;
  console.error(`Installing ${Object.keys(dependencies).join(" and ")} into .services/`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ dependencies }));
  execFileSync("npm", ["install", "--no-audit", "--no-fund", "--ignore-scripts", `--prefix=${folder}`], {
    stdio: ["ignore", 2, 2],
  });
}
