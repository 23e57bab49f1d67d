import path from "node:path";
import type { CommandResult } from "../../engine/verdict.ts";
import { surplus } from "../../system/surplus.ts";
import type { Call, Tree } from "../../workspace/trees.ts";
import { type Attempt, readAttempt } from "./attempt.ts";
import { type Stage, stagesOf } from "./stages.ts";

// What exactly fails in a command, in a form that can be compared between the base and the head.

export interface Failure {
  /** The stage of the command in which it was seen. */
  stage: string;
  /** A test's name, or a tool's message. */
  text: string;
  file?: string;
  line?: number;
}

export interface Survey {
  failures: Failure[];
  /** By stage: how many tests ran, and their names if the runner gave them all. */
  ran: Record<string, { count: number; names?: string[] }>;
  /** The first stage that fails in a way which cannot be compared. */
  unclear?: { stage: string; why: string; output?: string; refused?: CommandResult["refused"] };
  /** By stage: an excerpt of what it printed, if it failed. */
  output: Record<string, string | undefined>;
}

const DENIES_WARNINGS = /max-warnings|warnings\b|Werror|--strict/;

function failuresIn(stage: Stage, attempt: Attempt): Omit<Failure, "stage">[] {
  const { reading, tests, diagnostics, others } = attempt;
  const failing = (reading?.list ?? [])
    .filter(({ outcome }) => outcome === "failed")
    .map(({ name }) => ({ text: name }));
  const unnamed = Math.max(0, (tests?.failed ?? 0) - failing.length);
  const repeated = (count: number, text: string): { text: string }[] => Array.from({ length: count }, () => ({ text }));
  const inTests = [
    ...failing,
    ...repeated(unnamed, "a test that the runner does not name"),
    ...repeated(reading?.unloaded ?? 0, "a test file that cannot be loaded"),
  ];
  // Beside a failing test, the places that the log names are those of its stack trace.
  const errors = inTests.length > 0 ? [] : diagnostics.filter(({ isWarning }) => !isWarning);
  const warningsCount = DENIES_WARNINGS.test(stage.name) || (!attempt.succeeded && errors.length + others.length === 0);
  const places = inTests.length === 0 && warningsCount ? diagnostics : errors;
  const isRed = attempt.failed || others.length > 0 || (warningsCount && !stage.line.endsWith(stage.name));
  return isRed
    ? [
        ...inTests,
        ...places.map(({ file, line, message }) => ({ file, line, text: message })),
        ...others.map((text) => ({ text })),
      ]
    : [];
}

function whyUnclear(stage: Stage, attempt: Attempt, failures: readonly { text: string }[]): string | undefined {
  const { kind, why, tests, reading, others, machineError, truncated, refused } = attempt;
  if (refused) return refused.reason;
  if (attempt.refused) return attempt.refused.reason;
  if (machineError !== undefined) return `the machine is at fault: ${machineError}`;
  if (kind === "timeout" || kind === "missing-command" || kind === "no-tests") return why;
  if (reading?.incomplete) return `the tests stop early: ${why}`;
  if (truncated !== undefined) return `it stops early: ${truncated}`;
  if (reading?.unloaded && !tests?.passed) return `no test can be loaded: ${why}`;
  if (stage.isOpaque) return `it fails in a script, which may leave later steps out: ${why}`;
  // Each line of a Makefile that fails must be the one whose tests or diagnostics were read.
  const steps = others.filter((line) => line.endsWith("(ignored)")).length;
  const isNamed = failures.length > steps && steps <= 1 && !failures.some(({ text }) => text.includes("does not name"));
  // With its errors ignored, make exits with 0, which is not the reason.
  return isNamed
    ? undefined
    : `it names no test and no line that fails: ${attempt.succeeded ? (others[0] ?? why) : why}`;
}

/** Runs every stage of a command, whatever fails. `plain` is a run of the whole, which stands for a single stage. */
export async function survey(tree: Tree, call: Call, plain?: Attempt): Promise<Survey> {
  const stages = stagesOf(call.line, path.resolve(tree.root, call.cwd ?? "."));
  const found: Survey = { failures: [], ran: {}, output: {} };
  for (const stage of stages) {
    const { name, line } = stage;
    const isWhole = plain !== undefined && stages.length === 1 && line === call.line;
    const attempt = isWhole ? plain : await tree.run({ ...call, line }, (finished) => readAttempt(finished, true));
    const failures = failuresIn(stage, attempt);
    const names =
      attempt.reading?.list
        .filter(({ outcome }) => outcome === "passed" || outcome === "failed")
        .map((test) => test.name) ?? [];
    const count = attempt.tests ? attempt.tests.passed + attempt.tests.failed : 0;
    found.ran[name] = { count, names: names.length >= count ? names : undefined };
    if (!attempt.failed && failures.length === 0) continue;
    found.failures.push(...failures.map((each) => ({ ...each, stage: name })));
    found.output[name] = attempt.output;
    const why = whyUnclear(stage, attempt, failures);
    if (why !== undefined)
      return { ...found, unclear: { stage: name, why, output: attempt.output, refused: attempt.refused } };
  }
  return found;
}

/** Lines move, and so do the numbers in a tool's message. A test's name stays as it is. */
export const keyOf = ({ stage, file, text }: Failure): string =>
  [
    stage,
    file,
    file === undefined && !/coverage|\(ignored\)$/i.test(text) ? text : text.replace(/\d[\d.]*/g, "0"),
  ].join("\n");

/** Those of `these` that are also among `those`, as often as both have them. */
export const inBoth = (these: readonly Failure[], those: readonly Failure[]): Failure[] =>
  surplus(these, surplus(these, those, keyOf), keyOf);

/** The tests that ran on the base and no longer do. `wasEdited` tells those that the change's tests have dropped or renamed. */
export function lostTests(base: Survey["ran"], head: Survey["ran"], wasEdited: (name?: string) => boolean): Failure[] {
  return Object.entries(base).flatMap(([stage, before]): Failure[] => {
    const after = head[stage] ?? { count: 0, names: [] };
    if (!before.names || !after.names) {
      const isFewer = after.count < before.count && !wasEdited();
      return isFewer ? [{ stage, text: `only ${after.count} tests run, where the base runs ${before.count}` }] : [];
    }
    return surplus(before.names, after.names, (name) => name.replace(/\d+/g, "0"))
      .filter((name) => !wasEdited(name))
      .map((name) => ({ stage, text: `${name} no longer runs` }));
  });
}
