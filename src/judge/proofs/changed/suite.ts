// One command that runs changed tests, and what each of its runs shows of each test.
import type { CommandResult } from "../../../engine/verdict.ts";
import type { Diff } from "../../../git/diff.ts";
import { readFiles, withTexts } from "../../../git/trees.ts";
import { oneLine } from "../../../system/text.ts";
import { anyPattern, languageOf, withTree } from "../../../toolchains/all.ts";
import { HOLLOW_MARK } from "../../../toolchains/syntax/hollowing.ts";
import { contains, edited } from "../../../toolchains/syntax/nodes.ts";
import type { Trees, Variant } from "../../../workspace/trees.ts";
import { skippingOf } from "../../commands/find-test.ts";
import type { Observation } from "../../experiments/observation.ts";
import { observe } from "../../experiments/observe.ts";
import type { TestCommand } from "./commands.ts";
import type { Declaration, TestFile } from "./files.ts";
import { type Listed, Matcher, outcomeOf } from "./listed.ts";

const MISSING_MODULE = anyPattern("missingModule");
/** A failure in these words is the test's own. Any other may be the wake of an earlier test, as a cancellation is. */
const ITS_OWN = new RegExp(`[aA]ssert|[eE]xpect|${HOLLOW_MARK}|${anyPattern("missingName").source}`);

const RUNS = new WeakMap<Trees, Map<string, Promise<Observation>>>();

/** Like a missing program, it is no evidence on either side. */
const unseen = (why: string): CommandResult => ({ kind: "missing-command", why });

const whole = ({ proofs: [result] }: Observation): CommandResult => result ?? unseen("it gave no result");

export class Suite {
  readonly #matcher: Matcher;
  readonly #tests = new WeakMap<Observation, Map<string, Listed>>();
  readonly #failing = new WeakMap<Observation, Listed[]>();

  constructor(
    private readonly trees: Trees,
    private readonly diff: Diff,
    readonly command: TestCommand,
    readonly files: readonly TestFile[],
  ) {
    this.#matcher = new Matcher(files.flatMap(({ declared }) => declared));
  }

  /** All the tests of a command share each run, also one that is still at work or has timed out. */
  run(variant: Variant, attempt = 1): Promise<Observation> {
    const { trees, command } = this;
    const experiment = { variant, call: { line: command.line }, expected: [undefined], attempt };
    const runs = RUNS.get(trees) ?? new Map<string, Promise<Observation>>();
    const key = JSON.stringify(experiment);
    const seen = runs.get(key) ?? observe(trees, experiment, { reuses: "none" });
    RUNS.set(trees, runs.set(key, seen));
    return seen;
  }

  testsIn(seen: Observation): Map<string, Listed> {
    const tests = this.#tests.get(seen) ?? this.#matcher.testsIn(seen.list);
    this.#tests.set(seen, tests);
    return tests;
  }

  #failingIn(seen: Observation): Listed[] {
    const failing =
      this.#failing.get(seen) ?? [...this.testsIn(seen).values()].filter((each) => outcomeOf(each) === "failed");
    this.#failing.set(seen, failing);
    return failing;
  }

  /** Where the runner names no test, the command speaks for the file. */
  async resultOfFile({ path, kind }: TestFile, variant: Variant, attempt: number): Promise<CommandResult> {
    const seen = await this.run(variant, attempt);
    if (kind !== "types" || seen.kind === "timeout" || seen.kind === "missing-command" || !seen.failed)
      return whole(seen);
    const own = seen.failures.find(({ file }) => file === path);
    if (!own) return unseen(`the type check fails elsewhere: ${seen.why}`);
    // To a compiler, a name that is missing is just what a test of types looks for.
    return { kind: "failed", why: `line ${own.line ?? 1} has a type error`, output: own.message };
  }

  /** From the run of the whole command. Where that leaves a doubt, from one in which the file's other tests are skipped. */
  async resultOf(test: Omit<Listed, "results">, variant: Variant, attempt: number): Promise<CommandResult> {
    const shared = await this.run(variant, attempt);
    const isOnlyOne = !this.command.check && this.files.every(({ declared }) => declared.length <= 1);
    // Where the head gets to no test at all, every one has failed.
    const isHopeless = variant.place === "head" && !variant.isWrong && shared.list.length === 0;
    if (isOnlyOne || isHopeless || !test.declaration || !this.#isInDoubt(test.id, shared))
      return this.#read(test, shared, variant);
    const alone = await this.#withOnly(test.declaration, variant);
    return this.#read(test, await this.run(alone, attempt), variant);
  }

  #isInDoubt(id: string, seen: Observation): boolean {
    const tests = this.testsIn(seen);
    const outcome = outcomeOf(tests.get(id));
    if (!seen.failed || seen.kind === "timeout" || seen.kind === "missing-command") return false;
    // A runner that crashed, or that stops at the first failure, has not come to the end of every test.
    if (outcome === "passed") return !seen.tests;
    if (outcome !== "failed") return seen.kind !== "load-error";
    const { failure = "", values } = tests.get(id)?.results.find((each) => each.outcome === "failed") ?? {};
    const failing = this.#failingIn(seen);
    return failing.length > 1 && !values && !ITS_OWN.test(failure);
  }

  #read({ id, declaration }: Omit<Listed, "results">, seen: Observation, { place }: Variant): CommandResult {
    const result = whole(seen);
    const tests = this.testsIn(seen);
    const failed = tests.get(id)?.results.find(({ outcome }) => outcome === "failed");
    const outcome = outcomeOf(tests.get(id));
    const others = this.#failingIn(seen);
    if (seen.kind === "timeout" || seen.kind === "missing-command") return result;
    if (failed) {
      const why = oneLine(failed.failure || seen.why, 200);
      const kind = MISSING_MODULE.test(why) && !/assert/i.test(why) ? "load-error" : "failed";
      return { ...result, kind, why, failure: { test: failed.name, ...failed.values } };
    }
    if (outcome === "passed" && (seen.tests || !seen.failed || others.length > 0)) {
      // An error that belongs to no test may be this one's. A figure, such as coverage, is not.
      const isBlameless =
        seen.failures.length > 0 && seen.failures.every(({ kind, name }) => kind === "figure" || name !== "");
      if (seen.failed && !isBlameless) return { ...result, kind: "failed", expectedPassed: true };
      return { kind: "passed", why: "it passes", tests: result.tests, ms: result.ms };
    }
    if (!seen.failed || outcome === "skipped") return unseen(outcome ? "it is skipped" : "it did not run");
    if (seen.kind !== "failed") return result;
    // A whole check may have stopped at any step, such as a formatter that objects to the code.
    if (this.command.check || others.some((each) => !declaration || each.declaration === declaration))
      return unseen("something else failed before it ran");
    // Something around it failed, and on the base that may be a build or a hook which would stop any test.
    return place === "base" ? { ...result, kind: "load-error" } : result;
  }

  async #withOnly({ file, index }: Declaration, variant: Variant): Promise<Variant> {
    const { git, repo } = this.diff;
    const start = variant.tree ?? variant.commit;
    const [text] = await readFiles(git, start, [file]);
    const syntax = languageOf(file)?.tests;
    if (!text || !syntax) return variant;
    const edits = await withTree(file, text, (root) => {
      const all = syntax.tests(root);
      const own = all[index]?.node;
      const others = all.filter(({ node }) => own && !contains(node, own) && !contains(own, node));
      const outermost = others.filter(
        ({ node }) => !others.some((each) => each.node !== node && contains(each.node, node)),
      );
      return outermost.filter(({ skip }) => skip !== "always").map((each) => skippingOf(syntax, each));
    });
    return { ...variant, tree: await withTexts(repo, start, [{ path: file, text: edited(text, edits) }]) };
  }
}
