// A copy has a git directory of its own, so a commit that is made there exists nowhere else.
import fs from "node:fs";
import path from "node:path";
import { keep } from "../../git/commits.ts";
import { isRealFolder } from "../../system/files.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";

/** The files that name commits: HEAD, the refs, and the logs, which hold the older stashes. */
const NAMES_COMMITS = /^(?:worktrees\/[^/]+\/)?(?:HEAD$|packed-refs$|refs\/|logs\/refs\/stash$)/;
const OBJECT_ID = /\b(?:[\da-f]{64}|[\da-f]{40})\b/g;

function filesIn(folder: string): string[] {
  if (!isRealFolder(folder)) return [];
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)));
}

/** Copies them into the repository, and returns those that a branch, a tag, a stash or HEAD names. */
async function takeCommits({ folder, repo: { git, gitDir } }: Copy): Promise<string[]> {
  const own = path.join(folder, ".git");
  const files = filesIn(own);
  if (!files.some((file) => /^objects\/(?!info\/)/.test(file))) return [];

  // Read by hand, since git would obey the settings there, which an agent can write.
  const named = files
    .filter((file) => NAMES_COMMITS.test(file))
    .flatMap((file) => fs.readFileSync(path.join(own, file), "latin1").match(OBJECT_ID) ?? []);
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(own, "objects")) };
  const unknown = ["rev-list", "--ignore-missing", "--stdin", "--not", "--all"];
  const input = `${named.join("\n")}\n`;
  const rows = (await git([...unknown, "--parents"], { input, env })).split("\n").filter(Boolean);
  if (rows.length === 0) return [];

  const objects = await git([...unknown, "--objects"], { input, env });
  await git(["pack-objects", "--quiet", path.join(gitDir, "objects/pack/pack")], { input: `${objects}\n`, env });
  const families = rows.map((row) => row.split(" "));
  const parents = new Set(families.flatMap((family) => family.slice(1)));
  return families.flatMap(([commit = ""]) => (parents.has(commit) && !named.includes(commit) ? [] : [commit]));
}

/** Before a copy is reset or removed: keeps the commits and stashes that were made in it or in its submodules. */
export async function keepOwnCommits(workspace: Workspace, copy: Copy): Promise<void> {
  for (const each of copy.withSubmodules) {
    for (const commit of await takeCommits(each)) {
      const ref = await keep(each.repo.git, workspace.name, "work-tree", commit);
      workspace.notice(`a commit that was made in ${each.folder} is kept as ${ref}`);
    }
  }
}
