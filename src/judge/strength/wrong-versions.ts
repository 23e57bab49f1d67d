// Whether the tests notice a wrong version of the head.
import pMap from "p-map";
import { catalogEntry } from "../../config/check-ids.ts";
import type { Proof } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import { UserError } from "../../system/errors.ts";
import { setupMayBuild } from "../../workspace/copies/setup.ts";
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

/** Only `caught` and `survived` decide anything. `cut-off`: tests that might have caught it cannot run sealed. */
export type WrongVersionResult = "caught" | "survived" | "unbuilt" | "slow" | "cut-off";

export interface WrongVersion {
  file: string;
  text: () => string;
}

interface TestCommand {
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

function statusOf(control: Observation, seen: Observation): WrongVersionResult {
  if (seen.kind === "timeout") return "slow";
  if (seen.kind === "load-error" && control.kind !== "load-error") return "unbuilt";
  if (compareRuns(control, seen).added.some(({ kind }) => kind === "test")) return "caught";
  // With every test passing, a command may still fail for its coverage.
  if (control.tests) return (seen.tests?.passed ?? 0) >= control.tests.passed ? "survived" : "unbuilt";
  if (seen.kind === "passed") return "survived";
  return seen.kind === "failed" && seen.failures.length === 0 ? "caught" : "unbuilt";
}

/** Runs the tests on wrong versions of one head, until `deadline`. */
export class WrongVersions {
  /** Whether any test command has turned out to pass on the head. */
  hasTests = false;

  constructor(
    private readonly trees: Trees,
    private readonly diff: Diff,
    private readonly commands: TestCommand[],
    private readonly deadline: number,
  ) {}

  /**
   * The versions go into copies that were set up for the head, which keeps builds incremental. Setup may have built the
   * old code, so a survivor is believed only if its file is known to be read as it is, or else after a setup of its own.
   */
  async statusesOf<T extends WrongVersion>(
    versions: readonly T[],
    onSurvivor?: (version: T) => void,
  ): Promise<Map<T, WrongVersionResult>> {
    const { trees } = this;
    const statuses = new Map<T, WrongVersionResult>();
    const tryOne = async (version: T): Promise<void> => {
      const status = await this.#try(version, true);
      if (status !== undefined) statuses.set(version, status);
      if (status === "survived" && !setupMayBuild(trees.workspace, version.file)) onSurvivor?.(version);
    };
    const concurrency = await trees.width(sealedHead(this.diff));
    await pMap(versions, tryOne, { concurrency, stopOnError: false }).catch((error: unknown) => {
      throw (error as AggregateError).errors[0];
    });

    const takesEffect = [...statuses].flatMap(([{ file }, status]) =>
      status === "caught" || status === "slow" ? file : [],
    );
    for (const [version, status] of [...statuses]) {
      if (status !== "survived" || takesEffect.includes(version.file) || !setupMayBuild(trees.workspace, version.file))
        continue;
      statuses.delete(version);
      const confirmed = await this.#try(version, false).catch((error: unknown) => {
        if (error instanceof UserError && !trees.signal.aborted) return "unbuilt" as const;
        throw error;
      });
      if (confirmed !== undefined) statuses.set(version, confirmed);
    }
    return statuses;
  }

  /** Stops at the first failure. Undefined if the time ran out, or no test could be run. */
  async #try({ file, text }: WrongVersion, skipsSetup: boolean): Promise<WrongVersionResult | undefined> {
    const { trees, diff, commands, deadline } = this;
    if (Date.now() >= deadline) return undefined;
    const tree = await treeFrom(diff, "head", { written: [{ path: file, text: text() }] });
    const variant: Variant = { ...headOf(diff), label: "head with a fault", tree, isWrong: true, skipsSetup };
    let status: WrongVersionResult | undefined;
    let isCutOff = false;
    for (const command of [...commands]) {
      const control = await (command.control ??= this.#controlOf(command));
      if (Date.now() >= deadline) return undefined;
      isCutOff ||= control.isCutOff;
      if (!control.seen) continue;
      const timeLimit = Math.min(3 * (control.seen.ms ?? 0) + 5000, deadline - Date.now());
      status = statusOf(
        control.seen,
        await observe(trees, { variant, call: command.dryRun.call }, { timeLimit, reuses: "any" }),
      );
      if (status === "slow" && Date.now() >= deadline) return undefined;
      // The proof that caught one fault is the likeliest to catch the next.
      if (status === "caught" && !command.isSuite) commands.unshift(...commands.splice(commands.indexOf(command), 1));
      if (status !== "survived") return status;
    }
    return isCutOff ? "cut-off" : status;
  }

  async #controlOf({ dryRun, isTest }: TestCommand): Promise<Control> {
    const { trees, diff, deadline } = this;
    const run = (variant: Variant): Promise<Observation> =>
      observe(trees, { ...dryRun, variant }, { timeLimit: deadline - Date.now() });
    const isUsable = ({ tests, kind }: Observation): boolean =>
      tests ? tests.passed > 0 : isTest && kind === "passed";
    const open = await run(dryRun.variant);
    if (!isUsable(open)) return { isCutOff: false };
    this.hasTests = true;
    const seen = (await sealOf(trees.workspace)).cutsOff === undefined ? open : await run(sealedHead(diff));
    const { added, lost } = compareRuns(open, seen);
    return { seen: isUsable(seen) ? seen : undefined, isCutOff: !isUsable(seen) || added.length + lost.length > 0 };
  }
}
