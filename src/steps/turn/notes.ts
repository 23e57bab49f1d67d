// A run's use of the memory: what its turns are told, and what they leave.
import type { TurnReport } from "../../engine/events.ts";
import { compare, listTree } from "../../git/trees.ts";
import { MAX_NOTES, type Note, noteFile, notesAt, noteText, recall, whyNotKept } from "../../planning/memory.ts";
import { staleNotes } from "../../planning/stale-notes.ts";
import type { Run } from "../../run/context.ts";
import { maskAllSecrets } from "../../run/publishing/scan.ts";
import { oneLine } from "../../system/text.ts";
import { commitFiles } from "../feature/files.ts";

/** From the base, so that no turn writes what a later turn of its own run is told. */
export async function recalled(run: Run): Promise<string[]> {
  const { git } = run.repo;
  const { base, head, parent, ticket, config } = run.state;
  const { budget } = config.memory;
  if (budget === 0) return [];
  const changed = (await compare(git, base, head)).map((each) => each.path);
  const named = ticket.body.match(/[\w.@-]+(?:\/[\w.@*-]+)+|\b[\w-]+\.[a-z]{1,5}\b/g) ?? [];
  const paths = [...(parent?.paths ?? []), ...changed, ...named].filter((each) => !each.startsWith(".gantry/"));
  const all = await notesAt(git, base);
  const chosen = recall([...all.values()], paths, budget);
  const stale = await staleNotes(git, base, new Map([...all].filter(([, note]) => chosen.includes(note))));
  const gone = [...stale.keys()].map((file) => all.get(file));
  return chosen.filter((note) => !gone.includes(note)).map(({ scope, text }) => `${scope.join(", ")}: ${text}`);
}

/** Commits those of a turn's notes that are worth keeping on top of its work, where the reviewers see them. */
export async function withNotes(run: Run, commit: string, offered: NonNullable<TurnReport["notes"]>): Promise<string> {
  const { git } = run.repo;
  const [before, now, files] = await Promise.all([
    notesAt(git, run.state.base),
    notesAt(git, commit),
    listTree(git, commit),
  ]);
  const kept: Note[] = [];
  for (const { paths, text } of offered) {
    const note = { scope: paths, text: await maskAllSecrets(run, oneLine(text)) };
    const isFree = now.size + kept.length - before.size < MAX_NOTES && !files.includes(noteFile(note));
    if (isFree && whyNotKept(note, [...now.values(), ...kept], files) === undefined) kept.push(note);
  }
  const texts = new Map(kept.map((note) => [noteFile(note), noteText(note)]));
  return commitFiles(run, commit, texts, "Note what later work should know");
}

/** The notes that the branch adds or changes. */
export async function notesLeft(
  { repo: { git }, state }: Pick<Run, "repo" | "state">,
  paths: readonly string[],
): Promise<Note[]> {
  return [...(await notesAt(git, state.head))].flatMap(([file, note]) => (paths.includes(file) ? note : []));
}
