// Runs the project's tests on wrong versions of one head, each against a control.
import { catalogEntry } from "../../config/check-ids.ts";
import type { Proof } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import { UserError } from "../../system/errors.ts";
import type { Edit } from "../../toolchains/syntax/nodes.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import { type Call, Trees, type Variant } from "../../workspace/trees.ts";
import type { Subject } from "../check.ts";
import { onlyReads, stagesOf } from "../commands/stages.ts";
import { callOf, toolsFor } from "../commands/tool.ts";
import { compareRuns } from "../experiments/compare.ts";
import type { Experiment, Observation } from "../experiments/observation.ts";
import { observe } from "../experiments/observe.ts";
import { experimentsFor } from "../proofs/prove.ts";
import { headOf, sealedHead, treeFrom } from "../variants.ts";

/**
 * Only `caught`, `survived` and `unreached` decide anything. `unreached`: no test fails even when the line does.
 * `cut-off`: tests that might have caught it cannot run sealed.
 */
export type WrongVersionResult = "caught" | "survived" | "unreached" | "unbuilt" | "slow" | "cut-off";

export interface WrongVersion {
  file: string;
  text: () => string;
  /** Where it differs from the head. With this, it meets only the tests that reach that place. */
  edit?: Edit;
}

export interface TestCommand {
  /** Its run on the unchanged head. */
  dryRun: Experiment;
  /** Its name or a criterion says that it runs tests, so its exit code speaks where no runner reports. */
  isTest: boolean;
  isSuite: boolean;
  control?: Promise<Control>;
}

interface Control {
  /** The dry run under the seal, if a change in its result can be read as a test's failure. */
  seen?: Observation;
  isCutOff: boolean;
}

const TEST_CHECKS = ["K3", "K4", "K5", "K11", "K12"];

/** A linter that objects to a fault would keep the tests behind it from running. */
async function withoutLinters(diff: Diff, call: Call): Promise<Call> {
  const stages = await stagesOf(diff, call);
  const kept = stages.filter((stage) => !onlyReads(stage));
  if (kept.length === stages.length || kept.length === 0) return call;
  return { ...call, line: kept.map(({ line }) => `(${line})`).join(" && ") };
}

/** The proofs and the added tests, then the project's whole suites. */
export async function testCommands(
  subject: Subject & { diff: Diff },
  proofs: readonly Pick<Proof, "command" | "expect">[],
): Promise<TestCommand[]> {
  const { diff, skippedChecks } = subject;
  const variant = headOf(diff);
  const commands = experimentsFor(variant, proofs).map((dryRun) => ({ dryRun, isTest: true, isSuite: false }));
  for (const tool of toolsFor(subject)) {
    const isTest = TEST_CHECKS.includes(tool.id);
    const call = isTest || !catalogEntry(tool.id) ? await callOf(tool, subject) : undefined;
    if (!call || "skipped" in call || skippedChecks?.includes(tool.name)) continue;
    if (!proofs.some(({ command }) => command === call.line))
      commands.push({ dryRun: { variant, call }, isTest, isSuite: true });
  }
  for (const { dryRun } of commands) dryRun.call = await withoutLinters(diff, dryRun.call);
  return commands;
}

export function statusOf(control: Observation, seen: Observation): WrongVersionResult {
  if (seen.kind === "timeout") return "slow";
  if (seen.kind === "load-error" && control.kind !== "load-error") return "unbuilt";
  if (compareRuns(control, seen).added.some(({ kind }) => kind === "test")) return "caught";
  // With every test passing, a command may still fail for its coverage.
  if (control.tests) return (seen.tests?.passed ?? 0) >= control.tests.passed ? "survived" : "unbuilt";
  if (seen.kind === "passed") return "survived";
  return seen.kind === "failed" && seen.failures.length === 0 ? "caught" : "unbuilt";
}

/** Undefined where no command could judge it. */
export type Attempt = WrongVersionResult | "out-of-time" | undefined;

export class TestRuns {
  /** Whether any test command has turned out to pass on the head. */
  hasTests = false;

  constructor(
    readonly trees: Trees,
    readonly subject: Subject & { diff: Diff },
    readonly commands: TestCommand[],
    readonly deadline: number,
  ) {}

  unbuilt(error: unknown): "unbuilt" {
    if (error instanceof UserError && !this.trees.signal.aborted) return "unbuilt";
    throw error;
  }

  wrong(label: string, tree: string, skipsSetup: boolean): Variant {
    return { ...headOf(this.subject.diff), label, tree, isWrong: true, skipsSetup };
  }

  run({ dryRun: { call } }: TestCommand, control: Observation, variant: Variant): Promise<Observation> {
    const timeLimit = Math.min(3 * (control.ms ?? 0) + 5000, this.deadline - Date.now());
    return observe(this.trees, { variant, call }, { timeLimit, reuses: "any" });
  }

  /** Stops at the first failure. */
  async try({ file, text }: WrongVersion, commands: TestCommand[], skipsSetup: boolean): Promise<Attempt> {
    const isLate = (): boolean => Date.now() >= this.deadline;
    if (commands.length === 0) return undefined;
    if (isLate()) return "out-of-time";
    const tree = await treeFrom(this.subject.diff, "head", { written: [{ path: file, text: text() }] });
    const variant = this.wrong("head with a fault", tree, skipsSetup);
    let status: Attempt;
    let isCutOff = false;
    for (const command of [...commands]) {
      const control = await this.controlOf(command);
      if (isLate()) return "out-of-time";
      isCutOff ||= control.isCutOff;
      if (!control.seen) continue;
      status = statusOf(control.seen, await this.run(command, control.seen, variant));
      if (status === "slow" && isLate()) return "out-of-time";
      // The command that caught one fault is the likeliest to catch the next.
      if (status === "caught" && !command.isSuite) commands.unshift(...commands.splice(commands.indexOf(command), 1));
      if (status !== "survived") return status;
    }
    return isCutOff ? "cut-off" : status;
  }

  controlOf(command: TestCommand): Promise<Control> {
    return (command.control ??= this.#measureControl(command));
  }

  async #measureControl({ dryRun, isTest }: TestCommand): Promise<Control> {
    const { trees, subject, deadline } = this;
    const run = (variant: Variant): Promise<Observation> =>
      observe(trees, { ...dryRun, variant }, { timeLimit: deadline - Date.now() });
    const isUsable = ({ tests, kind }: Observation): boolean =>
      tests ? tests.passed > 0 : isTest && kind === "passed";
    const open = await run(dryRun.variant);
    if (!isUsable(open)) return { isCutOff: false };
    this.hasTests = true;
    const seen = (await sealOf(trees.workspace)).cutsOff === undefined ? open : await run(sealedHead(subject.diff));
    const { added, lost } = compareRuns(open, seen);
    return { seen: isUsable(seen) ? seen : undefined, isCutOff: !isUsable(seen) || added.length + lost.length > 0 };
  }
}
