// Whole runs with the real test runners and scripted agents. The function is new, so the base cannot load its tests.
import { describe, expect, test } from "vitest";
import { NEVER_RUNS } from "../../gauntlet/play.js";
import { proving, sampleOf, TWO_CRITERIA } from "../../gauntlet/sample.js";
import { ends, project, results } from "../../kit/project.js";
import { validates } from "../../kit/script.js";
import { TOOLS_ENV } from "./install.mjs";
import { COMMON } from "./stacks.js";

function runWith({ names, command, code, ...stack }, operator) {
  const script = {
    "write-tests": [{ answer: proving(...names.map((name) => ({ command: command(name), expect: name }))) }],
    validate: [{ answer: validates("AC-1", "AC-2") }],
  };
  return project({
    sample: sampleOf({ ...stack, code: code(operator) }),
    files: TWO_CRITERIA,
    script,
    env: TOOLS_ENV,
  });
}

/** `add` is changed, and does what it did. */
const swapped = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace("a + b", "b + a")]));

describe.each(Object.entries(COMMON))("%s", (_, stack) => {
  test("the hollow head proves the real test, and the empty one only holds", async () => {
    const p = runWith(stack, "/");
    const run = ends(await p.run(), "ready");
    expect(run.criteria).toMatchObject([
      { result: "proven" },
      { result: "holds", note: expect.stringMatching(NEVER_RUNS) },
    ]);
    expect(run.checks).toEqual([{ name: "unit", result: "passed" }]);
    expect(await p.ok("pr", "divide")).toMatch(/\| proven \|.*cannot load.*it also fails with the changed functions/);
    expect(results(await p.json("prove", "divide"))).toEqual(["proven", "holds"]);
  });

  test("a test of old behaviour only holds, though it runs a changed function and cannot load on the base", async () => {
    const { guard, names } = stack;
    const code = (operator) => (operator ? swapped(stack.code(operator)) : stack.code());
    const p = runWith({ ...stack, code, names: [names[0], guard.name], tests: guard.tests ?? stack.tests }, "/");
    const run = ends(await p.run(), "ready");
    expect(run.criteria).toMatchObject([
      { result: "proven" },
      { result: "holds", note: expect.stringMatching(/^it passes without the change/) },
    ]);
    expect(await p.ok("pr", "divide")).toMatch(/\| holds +\|.*\| passes/);
  });

  test("wrong code fails the proof", async () => {
    const run = ends(await runWith(stack, "-").run(), "blocked");
    expect(results(run)).toEqual(["failed", "holds"]);
    expect(run.checks).toEqual([{ name: "unit", result: "failed" }]);
  });
});
