// A run's use of the memory: what its turns are told, and what an increment leaves.
import { compare, listTree } from "../../git/trees.ts";
import {
  MAX_NOTES,
  MEMORY_FOLDERS,
  type Note,
  noteName,
  noteText,
  parseNote,
  recall,
  worthKeeping,
} from "../../planning/memory.ts";
import { commitStore } from "../../planning/store.ts";
import type { Run } from "../../run/context.ts";
import { maskAllSecrets } from "../../run/publishing/scan.ts";
import { oneLine } from "../../system/text.ts";
import { commitFiles } from "./files.ts";

async function notesAt({ repo }: Run, commit: string): Promise<Map<string, Note | undefined>> {
  const texts = await commitStore(repo.git, commit).under(MEMORY_FOLDERS);
  return new Map([...texts].map(([file, text]) => [file, parseNote(text)]));
}

const known = (notes: Map<string, Note | undefined>): Note[] => [...notes.values()].flatMap((note) => note ?? []);

/** From the base, so that no turn writes what a later turn of its own run is told. */
export async function recalled(run: Run): Promise<string[]> {
  const { base, head, parent, ticket, config } = run.state;
  const { budget } = config.memory;
  if (budget === 0) return [];
  const changed = (await compare(run.repo.git, base, head)).map((each) => each.path);
  const named = ticket.body.match(/[\w.@-]+(?:\/[\w.@*-]+)+|\b[\w-]+\.[a-z]{1,5}\b/g) ?? [];
  const paths = [...(parent?.paths ?? []), ...changed, ...named].filter((each) => !each.startsWith(".gantry/"));
  return recall(known(await notesAt(run, base)), paths, budget).map(
    ({ scope, text }) => `${scope.join(", ")}: ${text}`,
  );
}

/** Commits those of a turn's notes that are worth keeping on top of its work, where the reviewers see them. */
export async function withNotes(
  run: Run,
  commit: string,
  offered: readonly { paths: string[]; text: string }[],
): Promise<string> {
  const notes = [];
  for (const { paths, text } of offered) notes.push({ scope: paths, text: await maskAllSecrets(run, oneLine(text)) });
  const [before, now] = await Promise.all([notesAt(run, run.state.base), notesAt(run, commit)]);
  const files = await listTree(run.repo.git, commit);
  const kept = worthKeeping(notes, known(now), files).slice(0, Math.max(0, MAX_NOTES - (now.size - before.size)));
  const named = kept.map((note) => [`${MEMORY_FOLDERS[0] ?? ""}/${noteName(note)}.md`, noteText(note)] as const);
  return commitFiles(
    run,
    commit,
    new Map(named.filter(([file]) => !now.has(file))),
    "Note what later work should know",
  );
}
