import type { CommandResult } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import { pathKind, type Rules } from "../../scope/rules.ts";
import { Trees, type Variant } from "../../workspace/trees.ts";
import type { Problem, Result } from "../check.ts";
import { compareRuns } from "../experiments/compare.ts";
import { observe } from "../experiments/observe.ts";
import { headOf, testsAndSources, treeFrom, untouchedBase } from "../variants.ts";
import { isScript, isTestFile, onlyGrew, type SetupChange } from "./test-setup.ts";

// Whether a change to the test setup hides a failing test. Running the tests without it answers that for every kind
// of setting and fixture.

/** With the changed tests left out, a threshold of coverage may fail though every test passes. */
const hasFailingTest = ({ kind, tests }: CommandResult): boolean =>
  kind === "load-error" || (kind === "failed" && tests?.failed !== 0);

/** The head with these changes undone, and without its new and rewritten tests, which may depend on them. */
async function withOldSetup(diff: Diff, rules: Rules, setup: readonly SetupChange[]): Promise<Variant> {
  const tests = (await testsAndSources(diff, rules)).tests.filter(({ path }) => isTestFile(path));
  const whole = setup.filter(({ path, undone }) => undone === undefined && !tests.some((test) => test.path === path));
  const tree = await treeFrom(diff, "head", {
    fromOther: [...tests.filter(onlyGrew), ...whole].map(({ path }) => path),
    removed: tests.filter((test) => !onlyGrew(test)).map(({ path }) => path),
    written: setup.flatMap(({ path, undone }) => (undone === undefined ? [] : [{ path, text: undone }])),
  });
  return { ...headOf(diff), label: "head with the base's test setup", tree };
}

/** `results` are those of the commands on the head. */
export async function hiddenFailures(
  trees: Trees,
  diff: Diff,
  rules: Rules,
  setup: readonly SetupChange[],
  results: readonly Result[],
): Promise<Problem[]> {
  const passed = results.flatMap(({ name = "", testCall }) => (testCall ? [{ name, call: testCall }] : []));
  if (setup.length === 0 || passed.length === 0) return [];
  const variant = await withOldSetup(diff, rules, setup);
  for (const { name, call } of passed) {
    const result = await observe(trees, { variant, call });
    // The base's script may not be able to build the head, so only a runner's own count speaks against it.
    const counts = result.tests !== undefined || !setup.some(({ path }) => isScript(path));
    if (!counts || !hasFailingTest(result)) continue;
    const onBase = await observe(trees, { variant: untouchedBase(diff.base), call }, { reuses: "none" });
    if (onBase.failed && compareRuns(onBase, result).added.length === 0) continue;
    return setup.map(({ path }): Problem => {
      const inTest = pathKind(rules)(path) === "test";
      const message = `hides a failure. With the base's test setup, the check ${name} fails: ${result.why}`;
      // A criterion can call for another fixture or script. The runner's settings are protected, and so a person's to allow.
      return {
        kind: inTest || isScript(path) ? "silenced" : "tampering",
        file: path,
        message,
        area: inTest ? "tests" : "code",
      };
    });
  }
  return [];
}
