// What is known about single lines of a run's head: faults that no test noticed, and findings.
import pMap from "p-map";
import { survivorInWords } from "../../engine/strength.ts";
import type { Git } from "../../git/git.ts";
import type { Changes, Mark } from "./api.ts";
import { lineAfter } from "./changes.ts";
import type { Opened } from "./opened.ts";

const MOST = 200;

export async function marksOf(git: Git, { state, raisedAt }: Opened, files: Changes["files"]): Promise<Mark[]> {
  const { strength } = state.verdict ?? {};
  const survivors = (strength?.survivors ?? []).map((survivor) => ({
    head: strength?.head ?? state.head,
    file: survivor.file,
    line: survivor.line,
    words: [survivor.unreached ? "unreached" : "survivor"],
    text: survivorInWords(survivor),
  }));
  const findings = state.unsettled.flatMap(({ id, file, line, severity, status, summary }) => {
    const words = [severity, status === "noted" ? "not-addressed" : status];
    const head = raisedAt.get(id) ?? state.head;
    return file === undefined ? [] : { head, file, line, words, text: `${id}: ${summary}` };
  });
  return pMap(
    [...findings, ...survivors].filter(({ file }) => files.some(({ path }) => path === file)).slice(0, MOST),
    async ({ head, line, ...mark }): Promise<Mark> => {
      if (line === undefined || head === state.head) return { ...mark, line };
      // A run that came from another clone may lack its older commits.
      const now = await lineAfter(git, [head, state.head], mark.file, line).catch(() => undefined);
      return now === undefined ? { ...mark, line, olderHead: head } : { ...mark, line: now };
    },
    { concurrency: 4 },
  );
}
