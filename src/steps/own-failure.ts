// One command can run several criteria's tests, and its result quotes only the first failure in the output.
import type { CommandResult } from "../engine/verdict.ts";
import { oneLine } from "../system/text.ts";
import { EXCEPTION } from "../toolchains/results/excerpt.ts";
import { mismatchIn } from "../toolchains/results/mismatch.ts";

/** What is known of one test's failure. With no `why`, the output does not show which message is this test's. */
export type OwnFailure = NonNullable<CommandResult["failure"]> & { why?: string };

/** Lines that name a test, below which its runner prints that test's messages. */
const HEADINGS = [
  /^\s*(?:not )?ok \d+ (?:- )?(.+?)(?: # .*)?$/,
  /^\s*[✖✔] (.+?)(?: \([\d.]+m?s\))?$/,
  /^\s*(?:●|FAIL) +(.+)$/,
  /^_+ (.+?) _+$/,
  /^---- (.+) stdout ----$/,
  /^(?:FAIL|ERROR): (\S+)/,
  /^\s*(?:=== (?:RUN|NAME|CONT)|--- (?:FAIL|PASS):|Failed) +(\S+)/,
  /^\s*\d+\) (.+?):?$/,
];
/** Ends what belongs to a heading: a cut in the excerpt, the next subtest, or a runner's summary. */
const END = /^(?:\[…\]|\s*# Subtest: |={3,} |failures:$)/;
const MESSAGE = /^(?:E {2,}| +error: (?:\|-?)?| +\S+\.go:\d+: |thread '.* panicked at .*|\s+Error Message:)/;

const partsOf = (name: string): string[] => name.split(/ [>›] |::|\./).reverse();

/** A heading may have more or fewer of the groups and the file than the test's listed name. */
function names(heading: string, test: string): boolean {
  const parts = partsOf(test);
  return partsOf(heading).every((part, index) => part === (parts[index] ?? part));
}

function linesOf(test: string, output: string): string[] {
  let isOwn = false;
  return output.split("\n").filter((line) => {
    const heading = HEADINGS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    if (heading !== undefined) isOwn = names(heading, test);
    else if (END.test(line)) isOwn = false;
    return isOwn && heading === undefined && line.trim() !== "";
  });
}

function messageIn(lines: readonly string[]): string | undefined {
  const at = lines.findIndex((line) => EXCEPTION.test(line) || MESSAGE.test(line));
  if (at === -1) return undefined;
  const message = (lines[at] ?? "").replace(MESSAGE, "").replace(/^'(.*)'$/, "$1");
  return oneLine(message.trim() || (lines[at + 1] ?? ""), 200) || undefined;
}

export function ownFailure({ failure = {}, tests, why, output = "" }: CommandResult): OwnFailure {
  const { test } = failure;
  if (test === undefined || tests?.failed === 1) return { ...failure, why };
  const lines = linesOf(test, output);
  const text = lines.join("\n");
  const isQuoted = oneLine(text, Infinity).includes(why);
  return { test, why: isQuoted ? why : messageIn(lines), ...mismatchIn(text) };
}

/** Why a proof did not pass, in the words of its own test. */
export function ownWhy(result: CommandResult): string {
  if (result.kind !== "failed") return result.why;
  const { test = "its test", why } = ownFailure(result);
  return why ?? `${test} fails`;
}
