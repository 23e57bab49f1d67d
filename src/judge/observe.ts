import { createHash } from "node:crypto";
import type { CommandResult } from "../engine/verdict.ts";
import { oneLine } from "../system/text.ts";
import { failureExcerpt, passingExcerpt } from "../toolchains/results/log-excerpt.ts";
import { mismatchIn } from "../toolchains/results/mismatch.ts";
import { type Reading, readOutput } from "../toolchains/results/read.ts";
import { type Call, type Finished, Trees, type Variant } from "../workspace/trees.ts";
import type { Problem } from "./check.ts";

// From a finished command to what it shows.

/** A path in a judge's copy means nothing to a reader of the PR, and would invite an agent to edit it there. */
export const relativeTo = (root: string, text: string): string =>
  text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");

/** The values are those of the first failure, so they are given only with that test's name. */
function failureIn({ list }: Reading, output: string, root: string, expect = ""): CommandResult["failure"] {
  const failed = list
    .filter(({ outcome }) => outcome === "failed")
    .map(({ name }) => oneLine(relativeTo(root, name), 200));
  const test = failed.find((name) => name.includes(expect)) ?? failed[0];
  return { test, ...(test === failed[0] && mismatchIn(output)) };
}

/** `result` is the part that is recorded. There is no `reading` of a command that was ended. */
export async function observe(
  finished: Finished,
  expect?: string,
): Promise<{ result: CommandResult; reading?: Reading }> {
  const { end, ending, log, cwd, root, line: command, refused } = finished;
  const excerpt = (read: (log: string) => string): string => relativeTo(root, read(log));
  if (end.kind !== "exited")
    return { result: { kind: "timeout", why: ending, refused, output: excerpt(failureExcerpt) } };
  const reading = await readOutput({ log, reports: await finished.reports(), code: end.code, expect, command, cwd });
  const { kind, why, tests, expectedPassed } = reading;
  const output = excerpt(kind === "passed" ? passingExcerpt : failureExcerpt);
  return {
    result: {
      kind,
      why: relativeTo(root, why),
      tests,
      expectedPassed,
      ms: finished.ms,
      failure: kind === "failed" ? failureIn(reading, output, root, expect) : undefined,
      output,
      refused: kind === "passed" ? undefined : refused,
    },
    reading,
  };
}

export const resultOn = (trees: Trees, variant: Variant, call: Call): Promise<CommandResult> =>
  trees.run(variant, call, async (finished) => (await observe(finished)).result);

/** For a command that failed after the sandbox had refused it something. No agent can mend that. */
export const refusalProblem = (what: string, { reason, fix }: NonNullable<CommandResult["refused"]>): Problem => ({
  area: "person",
  message: `${what}, and ${reason}`,
  fix,
});

/** An experiment is run once for the same inputs. `resume` and a new configuration count as other inputs. */
export async function runOnce<T>({ workspace }: Trees, inputs: unknown[], experiment: () => Promise<T>): Promise<T> {
  const { config, allowedHosts, generation } = workspace.settings;
  const key = createHash("sha256")
    .update(JSON.stringify([inputs, config, allowedHosts, generation]))
    .digest("hex");
  const { results } = workspace.known;
  if (!results.has(key)) results.set(key, await experiment());
  return results.get(key) as T;
}
