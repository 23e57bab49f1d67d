// Whole runs with real RSpec, minitest, PHPUnit, ctest, bats and Maven, and scripted agents. The checks are `init`'s.
import { describe, expect, test } from "vitest";
import { detect } from "../../../src/config/detect/detect.ts";
import { openRepo } from "../../../src/git/repo.ts";
import { proving, sampleOf, TWO_CRITERIA } from "../../gauntlet/sample.js";
import { ends, project, results } from "../../kit/project.js";
import { validates } from "../../kit/script.js";
import { OTHERS } from "./stacks.js";

async function runWith({ files, tests, names, command, code }, operator) {
  const sample = sampleOf({
    files: { ...files, ...code(), ...TWO_CRITERIA },
    check: "true",
    tests,
    code: code(operator),
  });
  const proofs = names.map((name) => ({ command: command(name), expect: name }));
  const script = { "write-tests": [{ answer: proving(...proofs) }], validate: [{ answer: validates("AC-1", "AC-2") }] };
  const p = project({ sample, script });
  p.configure({ checks: (await detect(await openRepo(p.root, p.env), p.root)).checks });
  p.commit("Configure");
  return p;
}

describe.each(Object.entries(OTHERS))("%s", (_, stack) => {
  test("the real test is proven, and the one that runs nothing only holds", async () => {
    const p = await runWith(stack, "/");
    const run = ends(await p.run(), "ready");
    expect(results(run)).toEqual(["proven", "holds"]);
    expect(await p.ok("pr", "divide")).toMatch(/\| unit \| passed: 3 tests passed \|/);
  });

  test("wrong code fails the proof and the check", async () => {
    const run = ends(await (await runWith(stack, "-")).run(), "blocked");
    expect([results(run)[0], run.checks]).toEqual(["failed", [{ name: "unit", result: "failed" }]]);
  });
});
