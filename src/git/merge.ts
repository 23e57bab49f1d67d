import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isInside, writeWhole } from "../system/files.ts";
import { writeCommit } from "./commits.ts";
import { Diff } from "./diff.ts";
import { type Git, gitFailure } from "./git.ts";
import { isAncestor } from "./repo.ts";
import { compare, listTree, readFiles } from "./trees.ts";

export interface Merge {
  /** Holds conflict markers in the files that `conflicts` lists. */
  tree: string;
  conflicts: string[];
  /** By a conflict's path: git's own words for it, which name each side by its commit. */
  described: Record<string, string>;
}

/** Git writes the tree and the conflicts' paths, then an empty field, then each message after its paths and its kind. */
function readMerge(output: string): Merge {
  const [tree = "", ...rest] = output.split("\0");
  const conflicts = rest.splice(0, rest.indexOf("") + 1).slice(0, -1);
  const described = new Map<string, string>();
  while (rest.length > 1) {
    const paths = rest.splice(0, Number(rest.shift()));
    const [kind = "", message = ""] = rest.splice(0, 2);
    if (!kind.startsWith("CONFLICT") || kind === "CONFLICT (contents)") continue;
    for (const file of paths) described.set(file, `${described.get(file) ?? ""} ${message}`.trim());
  }
  return { tree, conflicts, described: Object.fromEntries(described) };
}

/**
 * Merges two commits with no checkout. Git takes merge drivers from the work tree's `.gitattributes`, so it is given
 * a work tree that holds only those of the merged commits.
 */
export async function mergeTrees(git: Git, ours: string, theirs: string): Promise<Merge> {
  const gitDir = await git(["rev-parse", "--absolute-git-dir"]);
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-merge-"));
  const merge = async (): Promise<Merge> => {
    const args = ["merge-tree", "--write-tree", "-z", "--name-only", ours, theirs];
    const result = await git.attempt(args, { cwd, env: { GIT_DIR: gitDir, GIT_WORK_TREE: cwd } });
    if (result.code > 1 || result.stdout.length === 0) throw gitFailure(args, result);
    return readMerge(result.stdout.toString());
  };
  try {
    const plain = await merge();
    const files = (await listTree(git, plain.tree)).filter(
      (file) => path.basename(file) === ".gitattributes" && isInside(cwd, path.join(cwd, file)),
    );
    if (files.length === 0) return plain;
    const texts = await readFiles(git, plain.tree, files);
    for (const [index, file] of files.entries()) writeWhole(path.join(cwd, file), texts[index] ?? "");
    return await merge();
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

/** What merging `theirs` would do to `ours`. After a squash it changes nothing, though the commits differ. */
export async function effectOfMerge(
  git: Git,
  ours: string,
  theirs: string,
): Promise<"conflict" | "change" | "nothing"> {
  const { tree, conflicts } = await mergeTrees(git, ours, theirs);
  if (conflicts.length > 0) return "conflict";
  return (await compare(git, ours, tree)).length > 0 ? "change" : "nothing";
}

/** What the branch has changed since an earlier head of its own, less what merges of the base have brought. */
export async function changeSince({ repo, git, base, head }: Diff, earlier: string): Promise<Diff> {
  if (await isAncestor(git, base, earlier)) return new Diff(repo, earlier, head);
  const { tree, conflicts } = await mergeTrees(git, earlier, base);
  // Any test would fail on conflict markers.
  const before =
    conflicts.length > 0
      ? earlier
      : await writeCommit(git, { tree, parents: [earlier, base], message: "Only for a comparison\n" });
  return new Diff(repo, before, head);
}
