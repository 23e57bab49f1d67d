import { EXCEPTION, Excerpt } from "../../results/excerpt.ts";
import type { TestRun } from "../../results/runner.ts";
import type { Outcome, Tally } from "../../results/tally.ts";
import { TestFiles } from "./node-files.ts";
import { CANNOT_LOAD, MISSING_MODULE } from "./outline.ts";

/**
 * What the two reporters of `node --test` share. A file that reports no test, because it cannot load, exits early
 * or is a plain script, is listed as a test itself and counted in the totals.
 */
export class NodeReport {
  #files = { passed: 0, failed: 0 };
  #counts: Record<string, number> = {};
  #printed = new Excerpt();
  /** What the current file has printed since it began a TAP stream of its own. */
  #stream: string[] = [];

  readonly #onDisk: TestFiles;

  constructor(
    private readonly tally: Tally,
    run: TestRun,
    /** For a reporter that quotes what a file prints, so that no other reader sees it. */
    private readonly readQuoted?: (lines: string[]) => void,
  ) {
    this.#onDisk = new TestFiles(run);
  }

  /** A line that the test process wrote. It holds the reason if the file then fails as a whole. */
  printed(line: string): void {
    if (this.#stream.length > 0 || /^TAP version \d+$/.test(line)) this.#stream.push(line);
    this.#printed.follow(line);
    if (EXCEPTION.test(line)) this.#printed.start(line);
  }

  result(name: string, outcome: Outcome, groups: string[]): void {
    const file = groups.length === 0 ? this.#onDisk.kindOf(name) : undefined;
    const why = this.#printed.text;
    const stream = this.#stream;
    this.#printed = new Excerpt();
    this.#stream = [];
    if (file === "foreign" && stream.length > 0 && (outcome === "passed" || outcome === "failed")) {
      this.#files[outcome] += 1;
      this.readQuoted?.(stream);
      return;
    }
    if (file !== undefined && outcome === "failed") {
      if (file === "script" && !CANNOT_LOAD.test(why) && !MISSING_MODULE.test(why)) {
        this.tally.failure.start(why);
      } else {
        this.#files.failed += 1;
        this.tally.failedToLoad(why, undefined, name);
        return;
      }
    } else if (file !== undefined && outcome === "passed") {
      this.#files.passed += 1;
      this.#onDisk.reportedNothing(this.tally, name, file);
      return;
    }
    this.tally.test(name, outcome, [...groups, name].join(" > "), [...groups, name].join(" "));
  }

  /** One line of the closing totals, without its mark. */
  count(text: string): void {
    const [, key, value] = /^(tests|pass|fail|cancelled|skipped|todo|duration_ms) +([\d.]+)$/.exec(text) ?? [];
    if (key === undefined) return;
    this.#counts[key] = Number(value);
    if (key !== "duration_ms") return;
    const { pass = 0, fail = 0, cancelled = 0, skipped = 0, todo = 0 } = this.#counts;
    this.tally.total({
      passed: Math.max(0, pass - this.#files.passed),
      failed: Math.max(0, fail + cancelled - this.#files.failed),
      skipped: skipped + todo,
    });
    this.#counts = {};
    this.#files = { passed: 0, failed: 0 };
  }
}

/** What a test's directive makes of it. Node 20 lists the tests that a filter left out as skipped. */
export function directed(directive: string): Outcome {
  return /test name does not match|'only' option not set/.test(directive) ? "filtered" : "skipped";
}
