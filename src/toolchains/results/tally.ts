import { Messages } from "./excerpt.ts";

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

/** `filtered`: left out by the command's filter, where the runner tells that apart from a skip. */
export type Outcome = keyof Counts | "filtered";

export interface TestResult {
  /** Its id: its title with its groups, and with its file or class where the runner names that. */
  name: string;
  title: string;
  outcome: Outcome;
  file?: string;
  line?: number;
  /** How long it took. */
  ms?: number;
  /** Why it failed. */
  failure?: string;
  values?: { expected: string; got: string };
}

const DURATION = /[ ([](\d+(?:\.\d+)?) ?(ms|s|sec)\b[)\]]?(?: = .)?$/;

/** Tests beyond this many are counted, and not listed. */
const MAX_LISTED = 200_000;

/** How well a test fits the expected text: by its whole name, a part of it, or the groups around it. */
type Fit = "whole" | "part" | "group";

/** What one runner's report says. */
export class Tally {
  /** The runner's own totals. Without them nothing else here is trusted: any program can print a tick. */
  totals: Counts | undefined;
  /** Runs that began and have not printed their totals. */
  unfinished = 0;
  /** Whether `totals` counts tests, and not something coarser. */
  countsTests = true;
  filtered = 0;
  /** The files or packages that could not be loaded. */
  unloaded = 0;
  /** Those of them that the runner named, each with the line of the log that did. */
  readonly unloadedFiles: { file: string; at: number }[] = [];
  /** The line of the log that is being read. */
  readonly position = { line: 0, text: "" };
  /** A file that has tests and reported none. */
  silentFile: string | undefined;
  /** The files that have no tests of their own, and ran to their end. */
  readonly scripts: string[] = [];
  /** The runner's own words for having found nothing to run. */
  foundNothing: string | undefined;
  readonly failure = new Messages(this.position);
  readonly loadError = new Messages(this.position);
  readonly fits: Record<Fit, Set<Outcome>> = { whole: new Set(), part: new Set(), group: new Set() };

  readonly #listed: TestResult[] = [];
  readonly #recapped = new Map<string, TestResult>();

  constructor(private readonly expect: string | undefined) {}

  get cannotLoad(): boolean {
    return this.unloaded > 0;
  }

  /** The tests that the runner named. Some name only those that fail. */
  get tests(): TestResult[] {
    const others = this.#listed.filter(({ outcome }) => outcome !== "failed");
    if (this.#recapped.size < this.#listed.length - others.length) return this.#listed;
    return [...others, ...this.#recapped.values()];
  }

  /** `fullNames` are the ways to write the test's name with its file, class or groups. The first is listed. */
  test(name: string, outcome: Outcome, ...fullNames: string[]): TestResult {
    const [, time, unit] = DURATION.exec(this.position.text) ?? [];
    const result: TestResult = { name: fullNames[0] ?? name, title: name, outcome };
    if (time !== undefined) result.ms = Number(time) * (unit === "ms" ? 1 : 1000);
    if (this.#listed.length < MAX_LISTED) this.#listed.push(result);
    if (outcome === "filtered") this.filtered += 1;
    this.#fit(name, outcome, fullNames);
    return result;
  }

  /** A failed test in the runner's summary, which may have been listed before. */
  recap(name: string, ...fullNames: string[]): void {
    const full = fullNames[0] ?? name;
    if (this.#recapped.size < MAX_LISTED) this.#recapped.set(full, { name: full, title: name, outcome: "failed" });
    this.#fit(name, "failed", fullNames);
  }

  /** A file could not be loaded. `more` further lines belong to the message. */
  failedToLoad(message: string, more?: number, file?: string): void {
    this.unloaded += 1;
    if (file) this.nameUnloaded(file);
    this.loadError.start(message, more);
  }

  /** Its cause is the next message in `loadError`. */
  nameUnloaded(file: string): void {
    this.unloadedFiles.push({ file, at: this.position.line });
  }

  #fit(name: string, outcome: Outcome, fullNames: string[]): void {
    const { expect } = this;
    if (expect === undefined) return;
    if (name === expect || (expect.endsWith(name) && fullNames.some((full) => full.endsWith(expect)))) {
      this.fits.whole.add(outcome);
    } else if (name.includes(expect)) this.fits.part.add(outcome);
    else if (fullNames.some((full) => full.includes(expect))) this.fits.group.add(outcome);
  }

  total(counts: Partial<Counts>): void {
    this.totals = sum([this.totals ?? {}, counts]);
    this.unfinished = Math.max(0, this.unfinished - 1);
  }
}

export function sum(list: readonly Partial<Counts>[]): Counts {
  const all = (key: keyof Counts): number => list.reduce((total, each) => total + (each[key] ?? 0), 0);
  return { passed: all("passed"), failed: all("failed"), skipped: all("skipped") };
}

/** Adds up the numbers before these words in a line such as `1 failed, 2 passed`. */
export function countOf(line: string, ...words: string[]): number {
  return [...line.matchAll(/\b(\d+) ([a-z]+)/g)]
    .filter(([, , word = ""]) => words.includes(word))
    .reduce((total, [, count]) => total + Number(count), 0);
}

/** What became of the expected test. The closest fit decides, so that a skipped neighbour does no harm. */
export function expectedOutcome(tallies: readonly Tally[]): Outcome | undefined {
  const order: Record<Fit, Outcome[]> = {
    whole: ["failed", "skipped", "passed", "filtered"],
    part: ["failed", "skipped", "passed", "filtered"],
    group: ["failed", "passed", "skipped", "filtered"],
  };
  return (["whole", "part", "group"] as const)
    .flatMap((fit) => order[fit].filter((outcome) => tallies.some((tally) => tally.fits[fit].has(outcome))))
    .at(0);
}

export const noCounts = (): Counts => ({ passed: 0, failed: 0, skipped: 0 });
