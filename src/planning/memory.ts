// Short notes that one run leaves for later turns, each scoped to the paths that it is about.
import picomatch from "picomatch";
import { stringify } from "yaml";
import { MEMORY_FOLDERS } from "../engine/teaching.ts";
import type { Git } from "../git/git.ts";
import { saysTheSame } from "../system/text.ts";
import { wordsOf } from "../tickets/page.ts";
import { frontMatter } from "./documents.ts";
import { commitStore } from "./store.ts";

export interface Note {
  scope: string[];
  text: string;
}

const MIN_WORDS = 5;
const MAX_LENGTH = 400;
export const MAX_NOTES = 3;
/** A report of the work, which the PR has already, and which will not stay true. */
const TRIVIA =
  /\bAC-\d|\bthis (ticket|increment|change|pr|commit|turn|run)\b|^(i|we) |^(added|implemented|fixed|updated|created|changed|wrote)\b|\b(?=\w*\d)[0-9a-f]{7,40}\b|\btodo\b/i;

const EVERYWHERE = "*";

/** Undefined for a file that is no note, such as an index or a spec. woostack's note with no scope is for all paths. */
export function parseNote(text: string): Note | undefined {
  const { fields, body } = frontMatter(text);
  const given = fields.scope ?? (fields.name === undefined && fields.hook === undefined ? "" : EVERYWHERE);
  const listed: unknown[] =
    typeof given === "string"
      ? given.replace(/^\[(.*)\]$|^- /gm, "$1").split(/,(?![^{]*\})|\n\s*(?:- )?/)
      : [given].flat();
  const scope = listed.flatMap((each) => (typeof each === "string" && each.trim() !== "" ? [each.trim()] : []));
  return scope.length > 0 && fields.type !== "spec" && body.trim() !== ""
    ? { scope, text: body.replace(/\r\n/g, "\n").trim() }
    : undefined;
}

export const noteText = ({ scope, text }: Note): string => `---\n${stringify({ scope })}---\n\n${text}\n`;
export const noteFile = ({ text }: Note): string =>
  `${MEMORY_FOLDERS[0] ?? ""}/${wordsOf(text).split(" ").slice(0, 8).join("-").slice(0, 80)}.md`;

/** By file: the notes that a commit holds. */
export async function notesAt(git: Git, commit: string): Promise<Map<string, Note>> {
  const texts = await commitStore(git, commit).under(MEMORY_FOLDERS);
  return new Map(
    [...texts].flatMap(([file, text]) => {
      const note = parseNote(text);
      return note ? [[file, note] as const] : [];
    }),
  );
}

const globsOf = (scope: readonly string[]): string[] =>
  scope.flatMap((glob) => (glob === EVERYWHERE ? ["**"] : [glob, `${glob.replace(/\/+$/, "")}/**`]));

export function isAboutAny({ scope }: Note, files: readonly string[]): boolean {
  const isAbout = picomatch(globsOf(scope), { dot: true });
  return scope.includes(EVERYWHERE) || files.some((file) => isAbout(file));
}

/** Why an agent's note is not worth keeping beside the `known` ones, if it is not. */
export function whyNotKept(note: Note, known: readonly Note[], files: readonly string[]): string | undefined {
  const { scope, text } = note;
  if (scope.length === 0 || !scope.every((glob) => /[\p{L}\p{N}]/u.test(glob) && !glob.startsWith("!")))
    return "it names no particular paths";
  if (text.length > MAX_LENGTH) return `it has over ${MAX_LENGTH} characters`;
  if (text.split(/\s+/).length < MIN_WORDS || TRIVIA.test(text)) return "it says too little, or only reports some work";
  if (known.some((other) => saysTheSame(text, other.text) || noteFile(other) === noteFile(note)))
    return "another note says the same";
  return isAboutAny(note, files) ? undefined : "its paths match no file";
}

/** The notes about these paths, the closest first, within `budget` characters. */
export function recall(notes: readonly Note[], paths: readonly string[], budget: number): Note[] {
  const closeness = ({ scope }: Note): number => Math.max(...scope.map((glob) => picomatch.scan(glob).base.length));
  const about = notes.filter((note) => isAboutAny(note, paths));
  const chosen: Note[] = [];
  let left = budget;
  for (const note of about.sort((one, other) => closeness(other) - closeness(one))) {
    if (note.text.length > left || chosen.some(({ text }) => saysTheSame(note.text, text))) continue;
    chosen.push(note);
    left -= note.text.length;
  }
  return chosen;
}
