// A branch's commits, each with what it changed by itself.
import pMap from "p-map";
import { fields, type Git } from "./git.ts";
import { compare, type Difference, fromRaw } from "./trees.ts";

export interface Commit {
  id: string;
  parents: string[];
  /** The author's name and e-mail address. */
  author: string[];
  message: string;
  /** The values of its `Role:` and `Actor:` trailers, in lower case. */
  roles: string[];
  actors: string[];
  /** For a merge: where it differs from the merge that git makes by itself. */
  changes: Difference[];
  /** Those of a merge's changes that git could not merge. */
  conflicts: string[];
}

const trailer = (key: string): string => `%(trailers:key=${key},valueonly,unfold)`;
// The mark keeps an empty field from vanishing, and from passing for a row of changes.
const FIELDS = ["%H %P", "%an%n%ae", trailer("Role"), trailer("Actor"), "%B"].map((field) => `=${field}`);
const LOG = ["--raw", "-z", "--root", "--no-renames", "--no-abbrev", "--diff-merges=off", "--ignore-submodules=none"];
const PLAIN = ["--no-show-signature", "--no-notes", "--no-color", "--no-relative", "--encoding=UTF-8"];

const valuesIn = (text = ""): string[] => text.toLowerCase().match(/\S.*\S|\S/g) ?? [];

async function readMerge(git: Git, commit: Commit): Promise<void> {
  const { id, parents } = commit;
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const merged = parents.length === 2 ? await git.attempt([...args, ...parents]) : undefined;
  const [tree, ...conflicts] = merged && merged.code <= 1 ? fields(merged.stdout.toString()) : [];
  if (tree !== undefined) {
    Object.assign(commit, { changes: await compare(git, tree, id), conflicts });
    return;
  }
  // Git repeats no merge of three branches, so there a change is what no parent has.
  const [first = [], ...others] = await Promise.all(parents.map((parent) => compare(git, parent, id)));
  const sets = others.map((changes) => new Set(changes.map(({ path }) => path)));
  commit.changes = first.filter(({ path }) => sets.every((paths) => paths.has(path)));
}

/** The commits that `head` has and `base` lacks, oldest first. */
export async function readHistory(git: Git, base: string, head: string): Promise<Commit[]> {
  const format = `--format=${FIELDS.join("%x00")}`;
  const parts = fields(await git(["log", ...LOG, ...PLAIN, format, head, `^${base}`, "--"]));
  const commits: Commit[] = [];
  for (let at = 0; at < parts.length;) {
    const part = (parts[at] ?? "").trimStart();
    if (part.startsWith(":")) {
      commits.at(-1)?.changes.push(fromRaw(part, parts[at + 1]));
      at += 2;
      continue;
    }
    const [ids = "", author = "", roles, actors, message = ""] = parts
      .slice(at, (at += FIELDS.length))
      .map((field) => field.trimStart().slice(1));
    const [id = "", ...parents] = ids.trim().split(" ");
    const trailers = { roles: valuesIn(roles), actors: valuesIn(actors) };
    commits.push({ id, parents, author: author.split("\n"), message, ...trailers, changes: [], conflicts: [] });
  }
  const merges = commits.filter(({ parents }) => parents.length > 1);
  await pMap(merges, (commit) => readMerge(git, commit), { concurrency: 4 });
  return commits.reverse();
}

/** The commits that these revisions select, newest first, each with its parents. */
export async function listCommits(git: Git, ...revisions: string[]): Promise<{ commit: string; parents: string[] }[]> {
  const rows = (await git(["rev-list", "--parents", "--topo-order", ...revisions])).split("\n").filter(Boolean);
  return rows.map((row) => row.split(" ")).map(([commit = "", ...parents]) => ({ commit, parents }));
}

/** `text` is the whole object, with its author. */
export async function readCommit(
  git: Git,
  commit: string,
): Promise<{ text: string; parents: string[]; message: string }> {
  const text = await git(["cat-file", "commit", commit]);
  const [headers = "", ...paragraphs] = text.split("\n\n");
  return { text, parents: headers.match(/(?<=^parent )\w+$/gm) ?? [], message: `${paragraphs.join("\n\n")}\n` };
}
