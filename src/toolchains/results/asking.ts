import path from "node:path";
import type { Env } from "../../system/env.ts";
import { RUNNERS } from "../all.ts";
import { callsIn, stepsOf } from "../syntax/shell.ts";
import type { TestRunner } from "./runner.ts";

// Asks test runners for reports, without changing what they run.

const LAUNCHER =
  /^(?:\w+=\S* +|(?:npx|bunx|pnpm exec|yarn(?: exec)?|bundle exec|(?:uv|poetry|pdm) run|php|sh|exec|env|cross-env|nyc|c8)(?: --\S+)* +)*(?:\S*\/)?/;

export const withoutLauncher = (call: string): string => call.trim().replace(LAUNCHER, "");

/** The runner that one simple command calls. */
export function runnerOf(call: string): TestRunner | undefined {
  const rest = withoutLauncher(call);
  return RUNNERS.find(({ starts }) => starts?.test(rest));
}

/** The runners that a command, or the scripts on its further lines, call by name. */
export const runnersIn = (commands: string): TestRunner[] =>
  callsIn(commands).flatMap(({ text }) => runnerOf(text) ?? []);

/** Variables that make runners write reports into `folder`. A script may write its own to GANTRY_REPORTS. */
export function reportEnv(folder: string, env: Env = {}): Record<string, string> {
  const asked = RUNNERS.flatMap((runner) => Object.entries(runner.reportEnv?.(folder, env) ?? {}));
  return { ...Object.fromEntries(asked), GANTRY_REPORTS: folder };
}

/** The command with the flags that ask for a report, if it ends in a plain call of a runner that needs them. */
export function withReportFlags(command: string, folder: string): string {
  const last = stepsOf(command).at(-1);
  // After `--`, or in a comment, the flags would not reach the runner.
  const isPlain =
    last?.isSimple && !last.expands && !last.words.includes("--") && command.trimEnd().endsWith(last.text);
  const flags = isPlain ? runnerOf(last.text)?.reportFlags?.(folder, last.text) : undefined;
  return flags === undefined ? command : `${command.trimEnd()} ${flags}`;
}

export const leavesReports = (command: string): boolean =>
  /junit/i.test(command) || runnersIn(command).some((runner) => runner.leavesReports);

/** Whether an untracked file that a run left in the tree is a JUnit report, going by its path. */
export function isReport(file: string): boolean {
  if (!file.endsWith(".xml") || /(?:^|\/)(?:node_modules|site-packages|(?:test-)?classes|resources)\//.test(file))
    return false;
  return /^TEST-|junit|xunit|^(?:test[-_]?)?(?:results?|report)\.xml$/i.test(path.posix.basename(file));
}
