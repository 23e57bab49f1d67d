import { isNoteFile } from "../engine/teaching.ts";
import type { Git } from "../git/git.ts";
import { filesHolding, listTree } from "../git/trees.ts";
import { isAboutAny, type Note } from "./memory.ts";

const WORD = /[\p{L}_$][\p{L}\p{N}_$./-]*[\p{L}\p{N}_$]/gu;
/** Outside backticks, a name shows by an underscore, a dot, a slash or a capital within it. */
const LOOKS_LIKE_CODE = /[_./]|\p{Ll}\p{Lu}/u;

function namesIn({ text }: Note): string[] {
  const names = text
    .split("`")
    .flatMap((part, index) => (part.match(WORD) ?? []).filter((word) => index % 2 === 1 || LOOKS_LIKE_CODE.test(word)));
  return [...new Set(names)];
}

/** Returns a test of whether a commit has a name, as a path or as a word in its files. */
async function namesAt(git: Git, commit: string): Promise<{ files: string[]; has(name: string): Promise<boolean> }> {
  const files = await listTree(git, commit);
  return {
    files,
    has: async (name) =>
      files.some((file) => `/${file}/`.includes(`/${name}/`)) ||
      (await filesHolding(git, commit, [name], { whole: true })).some((file) => !isNoteFile(file)),
  };
}

/**
 * By file: why a note no longer describes this commit. A file or a name is gone only if it was there when the note was
 * written, since a note may be about a folder that is yet to come, or warn against a name that was never used.
 */
export async function staleNotes(
  git: Git,
  commit: string,
  notes: ReadonlyMap<string, Note>,
): Promise<Map<string, string>> {
  const stale = new Map<string, string>();
  if (notes.size === 0) return stale;
  const now = await namesAt(git, commit);
  async function whyStale(file: string, note: Note): Promise<string | undefined> {
    let written: Awaited<ReturnType<typeof namesAt>> | undefined;
    const whenWritten = async (): ReturnType<typeof namesAt> =>
      (written ??= await namesAt(git, await git(["rev-list", "-1", commit, "--", `:(literal,top)${file}`])));
    if (!isAboutAny(note, now.files) && isAboutAny(note, (await whenWritten()).files))
      return `no file matches ${note.scope.join(", ")}`;
    for (const name of namesIn(note))
      if (!(await now.has(name)) && (await (await whenWritten()).has(name))) return `${name} is gone`;
    return undefined;
  }
  for (const [file, note] of notes) {
    const why = await whyStale(file, note);
    if (why !== undefined) stale.set(file, why);
  }
  return stale;
}
