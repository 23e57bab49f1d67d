// Repositories as a release left them. keep-release.js makes the files.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "./script.js";

export const RELEASES = fileURLToPath(new URL("../fixtures/releases", import.meta.url));
const AGENT = fileURLToPath(new URL("agent.sh", import.meta.url));

/** Stands for the repository's folder, under which an increment's record names its ticket. */
export const ROOT = "<repository>";

export function filesUnder(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  return names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
}

/** A kept record names its agent `scripted.sh`, so that it holds no path of the machine that made it. */
export function useScriptedAgent(p) {
  p.write({ ".git/info/exclude": "scripted.sh\n", "scripted.sh": `exec sh ${quote(AGENT)} ${quote(p.agent)}\n` });
}

/** Replaces the scratch project's history with the kept one, and returns what `status --json` said then. */
export function restore(p, folder) {
  const input = fs.readFileSync(path.join(folder, "git.txt"));
  execFileSync("git", ["fast-import", "--force", "--quiet"], { cwd: p.root, env: p.env, input, stdio: "pipe" });
  p.git("reset", "-q", "--hard");
  useScriptedAgent(p);
  const runs = path.join(folder, "runs");
  for (const file of filesUnder(runs))
    p.write({ [`.git/gantry/runs/${file}`]: fs.readFileSync(path.join(runs, file), "utf8").replaceAll(ROOT, p.root) });
  return JSON.parse(fs.readFileSync(path.join(folder, "status.json"), "utf8"));
}
