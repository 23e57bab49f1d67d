// K13: no commit of the branch adds a secret, even one that a later commit removes.
import type { Diff } from "../../git/diff.ts";
import type { Commit } from "../../git/history.ts";
import { isBinary, MAX_TEXT, readBlobs } from "../../git/trees.ts";
import { findSecrets } from "../../secrets/credentials.ts";
import { inBatches } from "../../system/batches.ts";
import { matcher } from "../../system/globs.ts";
import { plural } from "../../system/text.ts";
import { type Check, onDiff, type Problem } from "../check.ts";

const REWRITE =
  "Revoke it, and rewrite the branch so that no commit holds it; a later commit that removes it is not enough.";

/** Without its NUL bytes, UTF-16 and a binary file's strings read as text. */
const textOf = (bytes: Buffer | null): string =>
  bytes && isBinary(bytes)
    ? bytes.toString("latin1").replace(/\0\0+/g, " ").replaceAll("\0", "")
    : (bytes?.toString() ?? "");

/** Where a secret may have been before this commit: in the file itself, or in one that was moved there. */
async function earlierTexts({ git }: Diff, { changes }: Commit, file: string): Promise<string[]> {
  const ids = changes.flatMap(({ path, before, after }) => (before && (path === file || !after) ? [before.id] : []));
  return (await readBlobs(git, ids)).map(textOf);
}

export const secrets: Check = {
  id: "K13",
  title: "Secrets",
  stage: "check",
  profiles: "all",
  takesPerson: true,
  judge: onDiff(async ({ config, paths, guarded }, diff) => {
    const isExempt = matcher([...config.rules.madeUpSecrets, ...paths.allowed]);
    const commits = await diff.commits();
    const versions = commits.flatMap((commit) =>
      commit.changes.flatMap(({ path, after }) => (after && !isExempt(path) ? [{ commit, path, id: after.id }] : [])),
    );
    const fix = `${REWRITE} If it is made up, ${guarded ? "use gantry allow-path" : "list the file under rules.madeUpSecrets on the base branch"}.`;
    const [problems, notices]: [Problem[], Problem[]] = [[], []];

    for (const batch of inBatches(versions, 500)) {
      const blobs = await readBlobs(
        diff.git,
        batch.map(({ id }) => id),
      );
      for (const [index, { commit, path: file }] of batch.entries()) {
        const bytes = blobs[index] ?? null;
        if (bytes && bytes.length > MAX_TEXT) notices.push({ file, message: "Only its first 16 MB were scanned." });
        const text = textOf(bytes?.subarray(0, MAX_TEXT) ?? null);
        const found = await findSecrets(text, file);
        const earlier = found.length > 0 ? await earlierTexts(diff, commit, file) : [];
        for (const { rule, line, start, end } of found) {
          if (earlier.some((old) => old.includes(text.slice(start, end)))) continue;
          problems.push({ file, line, message: `Commit ${commit.id.slice(0, 10)} adds a secret (${rule}).`, fix });
        }
      }
    }
    for (const { id, message } of commits) {
      for (const { rule } of await findSecrets(message, "message"))
        problems.push({ message: `The message of commit ${id.slice(0, 10)} holds a secret (${rule}).`, fix: REWRITE });
    }
    return { summary: plural(commits.length, "commit"), problems, notices };
  }),
};
