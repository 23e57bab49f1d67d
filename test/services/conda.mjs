import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Installs conda-forge packages into `prefix`, unless they are there, and returns the folder of their programs. */
export function condaInstall(prefix, ...packages) {
  // An environment cannot be renamed, so a mark tells a whole install from an interrupted one.
  const mark = path.join(prefix, ".installed");
  if (!fs.existsSync(mark)) {
    console.error(`Installing ${packages.join(", ")} from conda-forge into .services/`);
    fs.rmSync(prefix, { recursive: true, force: true });
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    execFileSync("micromamba", [...args, ...packages], { stdio: ["ignore", 2, 2] });
    fs.writeFileSync(mark, "");
  }
  return path.join(prefix, "bin");
}
