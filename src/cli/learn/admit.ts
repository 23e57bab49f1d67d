// Which of an agent's lessons are admitted, and why the others are not.
import * as z from "zod";
import { catalogEntry, CHECK_ID, toolIdOf } from "../../config/check-ids.ts";
import { type Trial, tryLesson } from "../../judge/commands/lesson.ts";
import type { Person } from "../../operations/caller.ts";
import { type Note, whyNotKept } from "../../planning/memory.ts";
import { maskAllSecrets } from "../../run/publishing/scan.ts";
import { isPersons, type RunHistory } from "../../run/setbacks.ts";
import { oneLine, plural, saysTheSame } from "../../system/text.ts";
import type { Trees } from "../../workspace/trees.ts";

export const MOST_LESSONS = 20;
/** Each costs several experiments. */
const MOST_RUNS_TRIED = 5;

const text = z.string().trim().min(1);
const proposed = z.object({
  summary: text.max(2000).describe("The mistake, in a sentence."),
  runs: z.array(text).max(2000).describe("The names of the runs that made it."),
  check: z.object({ name: text.max(200), run: text.max(4000) }).nullish(),
  note: z.object({ paths: z.array(text).max(50), text: text.max(4000) }).nullish(),
});
export const handoff = z.object({ summary: z.string().nullish(), lessons: z.array(proposed).max(MOST_LESSONS) });
export type Proposed = z.output<typeof proposed>;

export interface Lesson {
  summary: string;
  admitted: boolean;
  why: string;
  check?: { name: string; run: string; trials: Trial[] };
  note?: Note;
  /** The file of a note that no longer holds. */
  removes?: string;
}

export class Admission {
  readonly #names: Set<string>;

  constructor(
    private readonly trees: Trees,
    private readonly runs: ReadonlyMap<string, RunHistory>,
    private readonly base: { files: readonly string[]; notes: Note[]; checks: string[] },
    /** With `yes`, they have agreed beforehand. */
    private readonly person: Pick<Person, "canAsk" | "confirm"> & { yes: boolean },
  ) {
    this.#names = new Set(base.checks.map((name) => name.toLowerCase()));
  }

  /** A note stands in where the check is refused. */
  async lesson({ summary: said, runs: names, check, note }: Proposed): Promise<Lesson> {
    const summary = await this.#masked(oneLine(said, 300));
    const runs = [...new Set(names)]
      .flatMap((name) => this.runs.get(name) ?? [])
      .filter((run) => run.setbacks.length > 0);
    if (runs.length === 0) return { summary, admitted: false, why: "it names no run that gantry may learn from" };
    const asCheck = check ? await this.#check(check, runs) : undefined;
    if (asCheck?.admitted || !note) return { summary, admitted: false, why: "it has no check and no note", ...asCheck };

    // The agent has also read what people said in the runs that it does not name.
    const echoes = ({ setbacks }: RunHistory): boolean =>
      setbacks.some((each) => isPersons(each) && saysTheSame(each.text, note.text));
    const isPersonal = runs.some((run) => run.hasPersonsWords) || [...this.runs.values()].some(echoes);
    const asNote = await this.note(note, isPersonal);
    return {
      ...asNote,
      summary,
      why: asCheck ? `its check was refused, since ${asCheck.why}; ${asNote.why}` : asNote.why,
    };
  }

  async note({ paths, text: said }: { paths: string[]; text: string }, isPersonal: boolean): Promise<Lesson> {
    const note = { scope: paths, text: await this.#masked(oneLine(said)) };
    const refused = (why: string): Lesson => ({ summary: note.text, admitted: false, why });
    const why = this.whyNotKept(note);
    if (why !== undefined) return refused(`the note is not kept: ${why}`);
    if (isPersonal && !this.person.yes) {
      if (!this.person.canAsk)
        return refused(
          `the note "${note.text}" may be drawn from a person's words, and needs a yes at a terminal, or --yes`,
        );
      const question = `This may be drawn from what a person said:\n  ${paths.join(", ")}: ${note.text}\nGive it to later agents?`;
      if (!(await this.person.confirm(question))) return refused("you said no");
    }
    this.base.notes.push(note);
    return { summary: note.text, admitted: true, why: "it is a note, which no program has tested", note };
  }

  whyNotKept(note: Note): string | undefined {
    return whyNotKept(note, this.base.notes, this.base.files);
  }

  #masked(words: string): Promise<string> {
    return maskAllSecrets(this.trees.workspace, words);
  }

  async #whyNotTried(
    { name, run }: { name: string; run: string },
    runs: readonly RunHistory[],
  ): Promise<string | undefined> {
    const id = toolIdOf(name, run);
    if (!/^[a-z][\w:.-]{0,59}$/i.test(name)) return "its name is not a short word, such as no-console";
    // Some names give a command a meaning of its own, such as that of the unit tests.
    if (this.#names.has(name.toLowerCase()) || CHECK_ID.test(name) || (id && !catalogEntry(id)?.isStatic))
      return `the name ${name} is taken`;
    if (run.includes("\0") || (await this.#masked(run)) !== run) return "its command holds a secret or a NUL character";
    return runs.length < 2 ? "only one run has made that mistake" : undefined;
  }

  async #check(check: { name: string; run: string }, runs: readonly RunHistory[]): Promise<Omit<Lesson, "summary">> {
    const unfit = await this.#whyNotTried(check, runs);
    if (unfit !== undefined) return { admitted: false, why: unfit };
    const mistakes = runs.slice(0, MOST_RUNS_TRIED).map(({ run, head, setbacks }) => ({
      run,
      heads: [...new Set(setbacks.map((each) => each.head))],
      corrected: head,
    }));
    const { refusal, trials } = await tryLesson(this.trees, check.run, mistakes);
    if (refusal !== undefined) return { admitted: false, why: await this.#masked(oneLine(refusal, 500)) };
    this.#names.add(check.name.toLowerCase());
    const bases = trials.filter(({ result }) => result === "passes").length - mistakes.length;
    const why = `it fails on the mistake in ${plural(mistakes.length, "run")}, and passes on their corrections and on ${plural(bases, "commit")} of the base`;
    return { admitted: true, why, check: { ...check, trials } };
  }
}
