// What a run may pass on to later ones.
import type { State } from "./state.ts";

export const MEMORY_FOLDERS = [".gantry/memory", ".woostack/memory"];

export const isNoteFile = (file: string): boolean => MEMORY_FOLDERS.includes(file.replace(/\/[^/]+\.md$/, ""));

/** Whoever wrote the ticket or the code can steer what agents say of it. So a stranger's run teaches nothing. */
export const mayLeaveNotes = ({ trust, config, pipeline }: State): boolean =>
  !trust?.stranger && config.memory.budget > 0 && !pipeline.delivers;

/** No program can tell a paraphrase, so after a person has spoken, any note may be drawn from their words. */
export const hasHeardPerson = ({ questions, directives, comments, findings }: State): boolean =>
  directives.length + comments.length > 0 ||
  questions.some(({ answer }) => answer !== undefined) ||
  findings.some(({ by }) => by === "person");
