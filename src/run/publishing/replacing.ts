// What a forced push may replace: only what gantry itself has pushed for this ticket.
import type { Event } from "../../engine/events.ts";
import { keep } from "../../git/commits.ts";
import type { Git } from "../../git/git.ts";
import { identity } from "../../git/repo.ts";
import { parseJson } from "../../system/fenced.ts";

/** Line by line, since `--fresh` is also the way out of a damaged record. */
export const eventsIn = (record: string): Partial<Event>[] =>
  record.split("\n").flatMap((line) => (parseJson(line) as Event | null | undefined) ?? []);

const isId = (text: unknown): text is string => typeof text === "string" && /^[0-9a-f]{40,64}$/.test(text);

/** Keeps a commit of gantry's own that a remote has, as one that a later push may replace. */
export const keepAsPushed = (git: Git, run: string, commit: string): Promise<string> =>
  keep(git, run, "pushed", commit);

export async function isKeptAsPushed(git: Git, run: string, commit: string): Promise<boolean> {
  const args = ["for-each-ref", "--count=1", `--contains=${commit}`, `refs/gantry-kept/${run}/pushed-*`];
  const { code, stdout } = await git.attempt(args);
  return code === 0 && stdout.length > 0;
}

/** Whether all that a remote branch would lose, in going from `theirs` to `head`, is the work of the run with these events. */
export async function isOwnWork(
  git: Git,
  events: readonly Partial<Event>[],
  theirs: string,
  head: string,
): Promise<boolean> {
  const tips = events.map((event) => event.type === "synced" && event.tip);
  const bases = events.map((event) => ("base" in event ? event.base : "merged" in event && event.merged?.base));
  const byOthers = new Set(events.map((event) => event.type === "head-moved" && event.pushed));
  const lost = async (format: string, ...kept: unknown[]): Promise<string[]> => {
    const input = [theirs, ...[head, ...bases, ...kept].filter(isId).map((commit) => `^${commit}`)].join("\n");
    const args = [
      "rev-list",
      "--ignore-missing",
      "--no-commit-header",
      "--encoding=UTF-8",
      `--format=${format}`,
      "--stdin",
    ];
    return (await git(args, { input: `${input}\n` })).split("\n").filter(Boolean);
  };
  if ((await lost("%H", ...tips)).length > 0) return false;
  // A commit that the run took in is still its author's, unless the user made it here.
  const me = (await identity(git, "COMMITTER")).email;
  return (await lost("%H%x09%ce%x09%(trailers:key=Role,separator=%x20)"))
    .map((row) => row.split("\t"))
    .every(([commit, committer, role]) => !byOthers.has(commit) && (Boolean(role) || committer === me));
}
