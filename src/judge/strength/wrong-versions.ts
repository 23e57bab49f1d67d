import pMap from "p-map";
import { catalogEntry } from "../../config/check-ids.ts";
import type { Proof } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import { UserError } from "../../system/errors.ts";
import type { Edit } from "../../toolchains/syntax/nodes.ts";
import { setupMayBuild } from "../../workspace/copies/setup.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import { type Call, Trees, type Variant } from "../../workspace/trees.ts";
import type { Subject } from "../check.ts";
import { callsForFiles, filesOfTests, LONG_SUITE } from "../commands/some-tests.ts";
import { onlyReads, stagesOf } from "../commands/stages.ts";
import { callOf, toolsFor } from "../commands/tool.ts";
import { compareRuns } from "../experiments/compare.ts";
import type { Experiment, Observation } from "../experiments/observation.ts";
import { observe } from "../experiments/observe.ts";
import { experimentsFor } from "../proofs/prove.ts";
import { headOf, sealedHead, treeFrom } from "../variants.ts";
import { treeWithWires, type Tripwire, tripwiresFor } from "./tripwires.ts";

// Whether the tests notice a wrong version of the head.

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

interface Tripped {
  command: TestCommand;
  control: Observation;
  seen: Observation;
}

const TEST_CHECKS = ["K3", "K4", "K5", "K11", "K12"];
/** A wire hides those behind it, so the others are tried again without it. */
const MOST_TRIPWIRE_RUNS = 3;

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

/** Undefined where no command could judge it. */
type Attempt = WrongVersionResult | "out-of-time" | undefined;
const isOpen = (attempt: Attempt): boolean => attempt === undefined || attempt === "survived" || attempt === "cut-off";

/** Runs the tests on wrong versions of one head, until `deadline`. */
export class WrongVersions {
  /** Whether any test command has turned out to pass on the head. */
  hasTests = false;

  constructor(
    private readonly trees: Trees,
    private readonly subject: Subject & { diff: Diff },
    private readonly commands: TestCommand[],
    private readonly deadline: number,
  ) {}

  /**
   * Each version meets the proofs, and if it survives those, the tests of the suites that reach it. The versions go into
   * copies that were set up for the head, which keeps builds incremental. Setup may have built the old code, so a survivor
   * is believed only if its file is known to be read as it is, or else after a setup of its own.
   */
  async statusesOf<T extends WrongVersion>(
    versions: readonly T[],
    onSurvivor?: (version: T, status: WrongVersionResult) => void,
  ): Promise<Map<T, WrongVersionResult>> {
    const { trees, commands } = this;
    const mayBeBuilt = ({ file }: T): boolean => setupMayBuild(trees.workspace, file);
    const attempts = new Map<T, Attempt>();
    const proofs = commands.filter(({ isSuite }) => !isSuite);
    await this.#each(versions, async (version) => attempts.set(version, await this.#try(version, proofs, true)));

    const open = versions.filter((version) => isOpen(attempts.get(version)));
    const { unreached, suitesFor } = await this.#reachOf(open, open.some(mayBeBuilt));
    await this.#each(open, async (version) => {
      const earlier = attempts.get(version);
      const later = unreached.has(version) ? "unreached" : await this.#try(version, suitesFor(version), true);
      const status = later === undefined || (later === "survived" && earlier === "cut-off") ? earlier : later;
      attempts.set(version, status);
      if (status === "unreached" || (status === "survived" && !mayBeBuilt(version))) onSurvivor?.(version, status);
    });

    const takesEffect = [...attempts].flatMap(([{ file }, status]) =>
      status === "caught" || status === "slow" ? file : [],
    );
    for (const version of open) {
      if (attempts.get(version) !== "survived" || takesEffect.includes(version.file) || !mayBeBuilt(version)) continue;
      const confirmed = this.#try(version, [...proofs, ...suitesFor(version)], false);
      attempts.set(version, await confirmed.catch((error: unknown) => this.#unbuilt(error)));
    }
    return new Map(
      [...attempts].flatMap(([version, status]) =>
        status === undefined || status === "out-of-time" ? [] : [[version, status] as const],
      ),
    );
  }

  #unbuilt(error: unknown): "unbuilt" {
    if (error instanceof UserError && !this.trees.signal.aborted) return "unbuilt";
    throw error;
  }

  async #each<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
    const concurrency = await this.trees.width(sealedHead(this.subject.diff));
    await pMap(items, work, { concurrency, stopOnError: false }).catch((error: unknown) => {
      throw (error as AggregateError).errors[0];
    });
  }

  /** Which versions no test reaches, and for the others, the commands that run the suites' tests which may. */
  async #reachOf<T extends WrongVersion>(
    versions: readonly T[],
    needsSetup: boolean,
  ): Promise<{ unreached: Set<T>; suitesFor: (version: T) => TestCommand[] }> {
    const { diff } = this.subject;
    const suites = this.commands.filter(({ isSuite }) => isSuite);
    const all = await tripwiresFor(diff, versions);
    const wired = new Set(all.flatMap((wire) => wire.versions));
    let reaching = suites;
    const found = (wires: readonly Tripwire<T>[]): { unreached: Set<T>; suitesFor: (version: T) => TestCommand[] } => ({
      unreached: new Set(wires.flatMap((wire) => wire.versions)),
      suitesFor: (version) => (wired.has(version) ? reaching : [...new Set([...reaching, ...suites])]),
    });

    let wires = all;
    let commands = this.commands;
    for (let runs = 0; wires.length > 0 && runs < MOST_TRIPWIRE_RUNS; runs += 1) {
      const variant = this.#wrong("head with tripwires", await treeWithWires(diff, wires), !needsSetup);
      const tripped = await this.#tripped(commands, variant).catch((error: unknown) => this.#unbuilt(error));
      if (typeof tripped === "string") break;
      if (runs === 0) {
        const ofSuites = tripped.filter(({ command }) => command.isSuite);
        reaching = (await Promise.all(ofSuites.map((each) => this.#narrowed(each)))).flat();
        commands = [...tripped.flatMap(({ command }) => (command.isSuite ? [] : command)), ...reaching];
      }
      if (tripped.length === 0) return found(wires);
      const said = tripped.flatMap(({ seen }) => [seen.output, ...seen.failures.map(({ message }) => message)]).join();
      const hidden = wires.filter(({ mark }) => !said.includes(mark));
      if (hidden.length === wires.length) break;
      wires = hidden;
    }
    return found([]);
  }

  /** The commands that do not pass on `variant`. Nothing can be told if any could not run whole. */
  async #tripped(commands: readonly TestCommand[], variant: Variant): Promise<Tripped[] | "unknown"> {
    const tripped: Tripped[] = [];
    let hasRun = false;
    for (const command of commands) {
      const { seen: control, isCutOff } = await this.#controlOf(command);
      if (isCutOff || Date.now() >= this.deadline) return "unknown";
      if (!control) continue;
      hasRun = true;
      const seen = await this.#run(command, control, variant);
      if (statusOf(control, seen) !== "survived" || seen.failed !== control.failed)
        tripped.push({ command, control, seen });
    }
    return hasRun ? tripped : "unknown";
  }

  /** Commands for the files of the tests that a wire has stopped, if they run those tests, and sooner than the suite. */
  async #narrowed({ command, control, seen }: Tripped): Promise<TestCommand[]> {
    const { diff } = this.subject;
    const { added, altered, lost } = compareRuns(control, seen);
    const names = new Set([...added, ...altered].map(({ name }) => name).concat(lost));
    const tests = control.list.filter(({ name, outcome }) => outcome === "passed" && names.has(name));
    const isKnown = tests.length > 0 && !lost.includes("") && added.every(({ kind, name }) => kind !== "test" || name);
    if ((control.ms ?? 0) < LONG_SUITE || !isKnown) return [command];
    const files = await filesOfTests(
      diff,
      tests.map((test) => ({ ...test, kind: "test", message: "" })),
    );
    if (!files) return [command];

    const narrowed: TestCommand[] = [];
    const unmet = new Set(tests.map(({ title }) => title));
    let ms = 0;
    for (const call of await callsForFiles(this.subject, diff, files)) {
      const own = call && { dryRun: { variant: headOf(diff), call }, isTest: true, isSuite: false };
      const dryRun = own && (await this.#controlOf(own)).seen;
      if (!dryRun || (ms += dryRun.ms ?? 0) > (control.ms ?? 0)) return [command];
      for (const { title, outcome } of dryRun.list) if (outcome === "passed") unmet.delete(title);
      narrowed.push(own);
    }
    return unmet.size === 0 ? narrowed : [command];
  }

  #wrong(label: string, tree: string, skipsSetup: boolean): Variant {
    return { ...headOf(this.subject.diff), label, tree, isWrong: true, skipsSetup };
  }

  #run({ dryRun: { call } }: TestCommand, control: Observation, variant: Variant): Promise<Observation> {
    const timeLimit = Math.min(3 * (control.ms ?? 0) + 5000, this.deadline - Date.now());
    return observe(this.trees, { variant, call }, { timeLimit, reuses: "any" });
  }

  /** Stops at the first failure. */
  async #try({ file, text }: WrongVersion, commands: TestCommand[], skipsSetup: boolean): Promise<Attempt> {
    const isLate = (): boolean => Date.now() >= this.deadline;
    if (commands.length === 0) return undefined;
    if (isLate()) return "out-of-time";
    const tree = await treeFrom(this.subject.diff, "head", { written: [{ path: file, text: text() }] });
    const variant = this.#wrong("head with a fault", tree, skipsSetup);
    let status: Attempt;
    let isCutOff = false;
    for (const command of [...commands]) {
      const control = await this.#controlOf(command);
      if (isLate()) return "out-of-time";
      isCutOff ||= control.isCutOff;
      if (!control.seen) continue;
      status = statusOf(control.seen, await this.#run(command, control.seen, variant));
      if (status === "slow" && isLate()) return "out-of-time";
      // The command that caught one fault is the likeliest to catch the next.
      if (status === "caught" && !command.isSuite) commands.unshift(...commands.splice(commands.indexOf(command), 1));
      if (status !== "survived") return status;
    }
    return isCutOff ? "cut-off" : status;
  }

  #controlOf(command: TestCommand): Promise<Control> {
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
