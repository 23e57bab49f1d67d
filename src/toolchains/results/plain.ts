import { anyPattern } from "../all.ts";
import { EXCEPTION, Excerpt } from "./excerpt.ts";

const CANNOT_LOAD = anyPattern("missingModule", "cannotLoad");
const MISSING_COMMAND = anyPattern("missingCommand");
/** The shell's complaint, in the words of dash and of bash. The group is the program. */
const SHELL_NOT_FOUND = /^\S*sh: (?:(?:line )?\d+: )?(\S+): (?:command )?not found$/;
const SCRIPT_RUNNER = /\b(?:npm|npx|pnpm|yarn|bun|turbo|nx|lerna)\b/;
const SCRIPT_HEADING = /^> (?:\S+@\S* )?[\w:.-]+(?: \/.*)?$/;
const FILTER_ECHO =
  /^Ran all test suites|^Run options: |^(?:filter|include|exclude): |^npm (?:warn|notice|error) |^Pattern: /;
// For runners with no reader of their own. A bare "skip" or "todo" is as likely a part of the test's name.
const SKIP_MARK =
  /# ?(?:SKIP|TODO)\b|\b(?:SKIPPED|XFAIL)\b|^\W*SKIP\b|\.\.\. (?:skipped|ignored)\b|[[(](?:skip|skipped|SKIP)[\])]/;

/** What a log says without regard to any runner's format. */
export class PlainText {
  /** The command, and the scripts that a package manager said it would run for it. */
  commands: string;
  shown = false;
  markedSkipped = false;
  /** Lines that are neither blank, an echo of the command nor the expected text. */
  others = 0;
  last = "";
  missing: string | undefined;
  readonly exception = new Excerpt();
  readonly loadError = new Excerpt();
  readonly #runsScripts: boolean;
  #afterHeading = false;

  constructor(private readonly run: { command: string; expect?: string }) {
    this.commands = run.command;
    this.#runsScripts = SCRIPT_RUNNER.test(run.command);
  }

  /** `line` may have been shortened. `whole` is only searched for the expected text. */
  read(line: string, whole: string): void {
    if (line.trim() === "") return;
    this.exception.follow(line);
    if (MISSING_COMMAND.test(line) || this.#namesMissingProgram(line)) this.missing ??= line;
    if (this.#isEcho(line)) return;
    if (CANNOT_LOAD.test(line)) this.loadError.start(line, 0);
    if (EXCEPTION.test(line)) this.exception.start(line);
    this.last = line;

    const { expect } = this.run;
    if (expect === undefined || !whole.includes(expect)) {
      this.others += 1;
      return;
    }
    this.shown = true;
    if (SKIP_MARK.test(line.replaceAll(expect, "name"))) this.markedSkipped = true;
  }

  #namesMissingProgram(line: string): boolean {
    const program = SHELL_NOT_FOUND.exec(line)?.[1];
    return program !== undefined && this.commands.includes(program);
  }

  #isEcho(line: string): boolean {
    const script = this.#afterHeading ? line.startsWith("> ") : this.#runsScripts && line.startsWith("$ ");
    this.#afterHeading = !script && this.#runsScripts && SCRIPT_HEADING.test(line);
    if (script && this.commands.length < 10_000) this.commands += `\n${line.slice(2)}`;
    return script || this.#afterHeading || FILTER_ECHO.test(line);
  }
}
