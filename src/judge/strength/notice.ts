import path from "node:path";
import { catalogEntry } from "../../config/check-ids.ts";
import { purposeOf } from "../../config/detect/work.ts";
import type { CommandResult, ProofVerdict } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import { UserError } from "../../system/errors.ts";
import { setupMayBuild } from "../../workspace/copies/setup.ts";
import { type Call, type Tree, Trees } from "../../workspace/trees.ts";
import type { Result, Subject } from "../check.ts";
import { type Attempt, readAttempt } from "../commands/attempt.ts";
import { stagesOf } from "../commands/stages.ts";
import { callOf, toolsFor } from "../commands/tool.ts";
import { headOf, sealedHead, treeFrom } from "../variants.ts";

// Whether the tests notice a wrong version of the head.

/** `unbuilt` and `slow` decide nothing: no test ran and failed, and none passed either. */
export type Fate = "caught" | "survived" | "unbuilt" | "slow" | "cut-off";

export interface WrongVersion {
  file: string;
  text: () => string;
}

interface TestCommand {
  call: Call;
  /** Its name or a criterion says that it runs tests, so its exit code speaks where no runner reports. */
  isTest: boolean;
  /** What it does on the head, once that is known. */
  usual?: Promise<CommandResult>;
  /** The same under the seal, where that makes a difference. */
  sealed?: Promise<CommandResult>;
}

const TEST_CHECKS = ["K3", "K4", "K5", "K11", "K12"];
/** Without that flag, `tsc` may also build what the tests run. */
const onlyReads = (call: string): boolean =>
  ["lint", "format", "types"].includes(purposeOf(call) ?? "") && !/\btsc\b(?!.*--noEmit)/.test(call);

/** A linter that objects to a fault would keep the tests behind it from running. */
function withoutLinters(call: Call, root: string): Call {
  const stages = stagesOf(call.line, path.resolve(root, call.cwd ?? "."));
  const kept = stages.filter(({ name }) => !onlyReads(name));
  if (kept.length === stages.length || kept.length === 0) return call;
  return { ...call, line: kept.map(({ line }) => `(${line})`).join(" && ") };
}

/** The proofs and the added tests, then the project's whole suites. `earlier` spares runs on the head. */
export async function testCommands(
  subject: Subject,
  proofs: readonly Pick<ProofVerdict, "command" | "head">[],
  earlier: readonly Result[] = [],
): Promise<{ quick: TestCommand[]; suites: TestCommand[] }> {
  const known = (result?: CommandResult): TestCommand["usual"] =>
    result?.ms === undefined ? undefined : Promise.resolve(result);
  const byLine = new Map(proofs.flatMap(({ command, head }) => (command === null ? [] : [[command, head] as const])));
  const suites: TestCommand[] = [];
  for (const tool of toolsFor(subject)) {
    const isTest = TEST_CHECKS.includes(tool.id);
    const result = earlier.find(({ name }) => name === tool.name);
    const call = isTest || !catalogEntry(tool.id) ? await callOf(tool, subject) : undefined;
    if (!call || "skipped" in call || subject.skippedChecks?.includes(tool.name) || byLine.has(call.line)) continue;
    const seen = result?.result === "flaky" ? undefined : result?.seen;
    if (isTest || !seen || seen.tests)
      suites.push({ call, isTest, usual: subject.inCheckout ? undefined : known(seen) });
  }
  return { quick: [...byLine].map(([line, head]) => ({ call: { line }, isTest: true, usual: known(head) })), suites };
}

const failedIn = ({ tests }: CommandResult): number => tests?.failed ?? 0;

/** Whether a change in its result can be read as a test's failure. */
const isUsable = ({ isTest }: TestCommand, usual: CommandResult): boolean =>
  usual.tests ? usual.tests.passed > 0 : isTest && usual.kind === "passed";

function fateOf(usual: CommandResult, attempt: Attempt): Fate {
  if (attempt.kind === "timeout") return "slow";
  if (attempt.kind === "load-error" && usual.kind !== "load-error") return "unbuilt";
  if (failedIn(attempt) > failedIn(usual)) return "caught";
  // With every test passing, a command may still fail for its coverage.
  if (usual.tests) return (attempt.tests?.passed ?? 0) >= usual.tests.passed ? "survived" : "unbuilt";
  if (attempt.kind === "passed") return "survived";
  return attempt.kind === "failed" && attempt.diagnostics.length === 0 ? "caught" : "unbuilt";
}

/** Runs the tests on wrong versions of one head. */
export class Noticer {
  /** Files in which a fault has had an effect without a new setup. */
  readonly #takesEffect = new Set<string>();
  #hasTests = false;

  constructor(
    private readonly trees: Trees,
    private readonly diff: Diff,
    private readonly commands: Awaited<ReturnType<typeof testCommands>>,
    private readonly sealMatters: boolean,
  ) {}

  /** Whether any test command has turned out to pass on the head. */
  get hasTests(): boolean {
    return this.#hasTests;
  }

  /**
   * Tries the versions in order until `deadline`. They go into copies that were set up for the head, which keeps
   * builds incremental. Setup may have built the old code, so a survivor is believed only if its file is known to be
   * read as it is, or else after a setup of its own.
   */
  async fatesOf<T extends WrongVersion>(
    versions: readonly T[],
    deadline: number,
    onSurvivor?: (version: T) => void,
  ): Promise<Map<T, Fate>> {
    const { trees, diff } = this;
    const [queue, fates] = [[...versions], new Map<T, Fate>()];
    const treeOf = ({ file, text }: T): Promise<string> =>
      treeFrom(diff, "head", { written: [{ path: file, text: text() }] });
    const work = async (tree: Tree): Promise<void> => {
      for (let version; Date.now() < deadline && (version = queue.shift());) {
        const fate = await this.#fateIn(tree, await treeOf(version), deadline);
        if (fate !== undefined) fates.set(version, fate);
        if (fate === "survived" && !setupMayBuild(trees.workspace)) onSurvivor?.(version);
        if (fate === "caught" || fate === "slow") this.#takesEffect.add(version.file);
      }
    };
    if (this.sealMatters && queue.length > 0) await this.#learnUsual();
    await trees.inSeveral(
      { ...sealedHead(diff), label: "head with a fault" },
      () => queue.length > 0 && Date.now() < deadline,
      work,
    );

    if (!setupMayBuild(trees.workspace)) return fates;
    for (const [version, fate] of [...fates]) {
      if (fate !== "survived" || this.#takesEffect.has(version.file)) continue;
      fates.delete(version);
      if (Date.now() >= deadline) continue;
      const variant = { ...headOf(diff), label: "head with a fault", isWrong: true, tree: await treeOf(version) };
      const confirmed = await trees
        .with(variant, (tree) => this.#fateIn(tree, undefined, deadline))
        .catch((error: unknown) => {
          if (error instanceof UserError && !trees.signal.aborted) return "unbuilt" as const;
          throw error;
        });
      if (confirmed !== undefined) fates.set(version, confirmed);
    }
    return fates;
  }

  /** Stops at the first failure. Undefined if the time ran out, or no test could be run. */
  async #fateIn(tree: Tree, wrong: string | undefined, deadline: number): Promise<Fate | undefined> {
    const { quick, suites } = this.commands;
    let fate: Fate | undefined;
    let isCutOff = false;
    for (const command of [...quick, ...suites]) {
      const call = withoutLinters(command.call, tree.root);
      if (!(this.sealMatters ? command.sealed : command.usual) && wrong === undefined) continue;
      const unsealed = await (command.usual ??= this.#onHead(tree, call, deadline));
      const usual = this.sealMatters ? await (command.sealed ??= this.#onHead(tree, call, deadline)) : unsealed;
      if (Date.now() >= deadline) return undefined;
      isCutOff ||=
        isUsable(command, unsealed) && (usual.kind !== unsealed.kind || usual.tests?.passed !== unsealed.tests?.passed);
      if (!isUsable(command, usual)) continue;
      this.#hasTests = true;
      if (wrong !== undefined) await tree.change(wrong);
      const timeLimit = Math.min(3 * (usual.ms ?? 0) + 5000, deadline - Date.now());
      fate = fateOf(usual, await tree.run({ ...call, timeLimit }, readAttempt));
      if (fate === "slow" && Date.now() >= deadline) return undefined;
      // The command that caught one fault is the likeliest to catch the next.
      if (fate === "caught" && quick.includes(command)) quick.unshift(...quick.splice(quick.indexOf(command), 1));
      if (fate !== "survived") return fate;
    }
    return isCutOff ? "cut-off" : fate;
  }

  async #learnUsual(): Promise<void> {
    const { quick, suites } = this.commands;
    for (const command of [...quick, ...suites]) {
      await (command.usual ??= this.trees.with(headOf(this.diff), (tree) =>
        tree.run(withoutLinters(command.call, tree.root), readAttempt),
      ));
    }
  }

  async #onHead(tree: Tree, call: Call, deadline: number): Promise<CommandResult> {
    await tree.change(this.diff.head);
    return tree.run({ ...call, timeLimit: deadline - Date.now() }, readAttempt);
  }
}
