// K13: no commit of the branch adds a secret, even one that a later commit removes.
import { readContents } from "../../git/contents.ts";
import type { Diff } from "../../git/diff.ts";
import type { Commit } from "../../git/history.ts";
import { secretsInFile } from "../../secrets/added.ts";
import { findSecrets } from "../../secrets/credentials.ts";
import { inBatches } from "../../system/batches.ts";
import { matcher } from "../../system/globs.ts";
import { type Check, onDiff, type Problem } from "../check.ts";
import { commitsInWords } from "../range.ts";

const REWRITE =
  "Revoke it, and rewrite the branch so that no commit holds it; a later commit that removes it is not enough.";

/** Where a secret may have been before this commit: in the file itself, or in one that was moved there. */
function earlierVersions({ repo }: Diff, { changes }: Commit, file: string): Promise<Buffer[]> {
  const ids = changes.flatMap(({ path, before, after }) => (before && (path === file || !after) ? [before.id] : []));
  return readContents(repo, ids);
}

export const secrets: Check = {
  id: "K13",
  title: "Secrets",
  stage: "check",
  profiles: "all",
  takesPerson: true,
  judge: onDiff(async ({ config, paths, guarded, uncommitted }, diff) => {
    const isExempt = matcher([...config.rules.madeUpSecrets, ...paths.allowed]);
    const commits = await diff.commits();
    const versions = commits.flatMap((commit) =>
      commit.changes.flatMap(({ path, after }) => (after && !isExempt(path) ? [{ commit, path, id: after.id }] : [])),
    );
    const ifMadeUp = `If it is made up, ${guarded ? "use gantry allow-path" : "list the file under rules.madeUpSecrets on the base branch"}.`;
    const problems: Problem[] = [];

    for (const batch of inBatches(versions, 500)) {
      const blobs = await readContents(
        diff.repo,
        batch.map(({ id }) => id),
      );
      for (const [index, { commit, path: file }] of batch.entries()) {
        const earlier = (): Promise<Buffer[]> => earlierVersions(diff, commit, file);
        const isCommitted = !uncommitted || commit.id !== diff.head;
        const where = isCommitted ? `Commit ${commit.id.slice(0, 10)}` : "The uncommitted work";
        const fix = `${isCommitted ? REWRITE : "Take it out before you commit, or have git ignore the file."} ${ifMadeUp}`;
        for (const { rule, line } of await secretsInFile(file, blobs[index] ?? Buffer.alloc(0), earlier))
          problems.push({ file, line, message: `${where} adds a secret (${rule}).`, fix });
      }
    }
    for (const { id, message } of commits) {
      for (const { rule } of await findSecrets(message, "message"))
        problems.push({ message: `The message of commit ${id.slice(0, 10)} holds a secret (${rule}).`, fix: REWRITE });
    }
    return { summary: commitsInWords(commits.length, uncommitted), problems };
  }),
};
