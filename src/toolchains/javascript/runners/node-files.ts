import fs from "node:fs";
import path from "node:path";
import { readEnd } from "../../../system/files.ts";
import type { TestRun } from "../../results/runner.ts";
import { Tally } from "../../results/tally.ts";

/** `script`: running to its end is all that it can show. `foreign`: its tests are those of another runner. */
type FileKind = "script" | "tests" | "foreign";

const SOURCE = /\.[cm]?[jt]sx?$/;
const NAMED_AS_TEST = /(?:^|[/._-])(?:test|spec)[._-][^/]*$/;
const NAMED_AS_HELPER = /(?:^|\/)test[._-](?:helper|util|setup|support|common|fixture)s?\.\w+$/;
const DECLARES_TESTS = /(?<![\w.$])(?:test|it|describe|suite)(?:\.\w+)?\s*\(/;
const IMPORTS_TAP = /(?:require\(|from )\s*["'](?:tap|tape|tape-\w+|libtap)["']/;
const MAX_SOURCE = 1024 * 1024;

/**
 * The files that `node --test` lists in place of tests. Its output is the same for a plain script that ran to its
 * end and for a test file that exited before its first test, so only the file itself can tell them apart.
 */
export class TestFiles {
  readonly #folders: string[];

  constructor(private readonly run: TestRun) {
    const { command, cwd } = run;
    const entered = /(?:\bcd|--prefix|--dir|-C|--workspace|-w)[ =]["']?([^\s"';&|)]+)/.exec(command)?.[1] ?? ".";
    this.#folders = cwd === undefined ? [] : [path.resolve(cwd, entered), cwd];
  }

  /** Nothing, if `name` is the name of a test and not of a file. */
  kindOf(name: string): FileKind | undefined {
    if (!SOURCE.test(name)) return undefined;
    const places = path.isAbsolute(name) ? [name] : this.#folders.map((folder) => path.join(folder, name));
    const file = places.find((place) => fs.existsSync(place) && fs.statSync(place).isFile());
    if (file === undefined) return !name.includes(" ") && /test|spec/.test(name) ? "tests" : undefined;
    const text = readEnd(file, MAX_SOURCE);
    if (/["']node:test["']/.test(text)) return "tests";
    if (IMPORTS_TAP.test(text)) return "foreign";
    return DECLARES_TESTS.test(text) ? "tests" : "script";
  }

  reportedNothing(tally: Tally, name: string, kind: FileKind): void {
    const { command } = this.run;
    const file = path.basename(name);
    if (kind === "script") {
      // With a filter, a helper that happens to lie among the tests is not what was asked for.
      if (!command.includes("--test-name-pattern")) tally.scripts.push(name);
    } else if ((NAMED_AS_TEST.test(name) && !NAMED_AS_HELPER.test(name)) || command.includes(file))
      tally.silentFile ??= file;
  }
}
