// Short notes that one increment leaves for later turns, each scoped to the paths that it is about.
import picomatch from "picomatch";
import { stringify } from "yaml";
import { saysTheSame } from "../system/text.ts";
import { wordsOf } from "../tickets/page.ts";
import { frontMatter, HOMES } from "./documents.ts";

export const MEMORY_FOLDERS = HOMES.map((home) => `${home}/memory`);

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
export const noteName = ({ text }: Note): string => wordsOf(text).split(" ").slice(0, 8).join("-").slice(0, 80);

const globsOf = (scope: readonly string[]): string[] =>
  scope.flatMap((glob) => (glob === EVERYWHERE ? ["**"] : [glob, `${glob.replace(/\/+$/, "")}/**`]));

/** Those of an agent's notes that are worth keeping: new, short, about files that exist, and not about all of them. */
export function worthKeeping(offered: readonly Note[], known: readonly Note[], files: readonly string[]): Note[] {
  const kept: Note[] = [];
  for (const note of offered) {
    const isSpecific =
      note.scope.length > 0 && note.scope.every((glob) => /[\p{L}\p{N}]/u.test(glob) && !glob.startsWith("!"));
    const isSubstance =
      note.text.length <= MAX_LENGTH && note.text.split(/\s+/).length >= MIN_WORDS && !TRIVIA.test(note.text);
    if (!isSpecific || !isSubstance || [...known, ...kept].some(({ text }) => saysTheSame(note.text, text))) continue;
    const isAbout = picomatch(globsOf(note.scope), { dot: true });
    if (files.some((file) => isAbout(file))) kept.push(note);
  }
  return kept;
}

/** The notes about these paths, the closest first, within `budget` characters. */
export function recall(notes: readonly Note[], paths: readonly string[], budget: number): Note[] {
  const closeness = ({ scope }: Note): number => Math.max(...scope.map((glob) => picomatch.scan(glob).base.length));
  const about = notes.filter(({ scope }) => {
    const matches = picomatch(globsOf(scope), { dot: true });
    return scope.includes(EVERYWHERE) || paths.some((path) => matches(path));
  });
  const chosen: Note[] = [];
  let left = budget;
  for (const note of about.sort((one, other) => closeness(other) - closeness(one))) {
    if (note.text.length > left || chosen.some(({ text }) => saysTheSame(note.text, text))) continue;
    chosen.push(note);
    left -= note.text.length;
  }
  return chosen;
}
