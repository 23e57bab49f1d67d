// Faults in the changed lines, the validator's tests, and a reviewer's wrong patches.
import { describe, expect, test } from "vitest";
import { CALC, PROOFS, shellTest, TESTS } from "../kit/calc.js";
import { ends, project } from "../kit/project.js";
import { approves, done, validates } from "../kit/script.js";

// No test reaches its first line.
const UNTESTED = `[ "$1" = one ] && echo 1 && exit\n${CALC.right}`;
const implement = [{ write: { "calc.sh": UNTESTED } }];

function adding(files, command = "sh test/more.sh") {
  const { handoff } = validates("AC-1", "AC-2", "AC-3");
  return { write: files, answer: approves({ ...handoff, tests: [{ files: Object.keys(files), command }] }) };
}
const more = (args, expected) => ({ "test/more.sh": shellTest("more", args, expected) });
const turns = (p) => p.calls().map(({ step }) => step);

describe("strength", () => {
  test("a survivor blocks nothing, and is in the status, the PR and gantry check", async () => {
    const p = project({ script: { implement } });
    const { strength } = ends(await p.run(), "ready");
    expect(strength).toMatchObject({ tried: 2, caught: 1, survivors: [{ file: "calc.sh", line: 1 }] });
    expect(await p.ok("pr", "divide")).toContain("`calc.sh:1`: no test fails when");

    p.git("switch", "-q", p.branch);
    const { text, code } = await p.gantry("check", "--only", "strength", "--format", "github");
    expect([code, text]).toEqual([0, expect.stringMatching(/^::notice .*file=calc\.sh,line=1::No test fails/m)]);
  });

  test("examples and benchmarks get no faults", async () => {
    const p = project();
    p.git("switch", "-qc", "mine");
    const code = "exports.add = (a, b) => a + b;\n";
    p.commit("Add examples", { "examples/add.js": code, "lib/benches/add.js": code });
    const [result] = (await p.json("check", "--only", "strength")).checks;
    expect(JSON.stringify(result)).toContain("no changed line can take a fault");
  });

  test("it says what it did not try, and can be turned off", async () => {
    const p = project({ script: { implement }, config: { strength: { faults: 1 } } });
    expect(ends(await p.run(), "ready").strength.tried).toBe(1);
    expect(await p.ok("pr", "divide")).toContain("1 more not tried, past strength.faults");
    expect(ends(await project({ config: { strength: { faults: 0 } } }).run(), "ready").strength).toBeNull();
  });

  test("tests that run a build are judged on the fault's own build", async () => {
    const files = { "calc.sh": 'sh built.local "$@"\n', "source.sh": CALC.base, ".gitignore": "built.local\n" };
    const config = { worktree: { setup: "cp source.sh built.local" } };
    const p = project({ files, config, script: { implement: [{ write: { "source.sh": UNTESTED } }] } });
    expect(ends(await p.run(), "ready").strength).toMatchObject({ caught: 1, survivors: [{ line: 1 }] });
  });

  test("with rules.block, a survivor goes to the tester", async () => {
    const script = { implement, "write-tests": [{}, { write: more("one", 1) }] };
    const p = project({ script, config: { rules: { block: ["strength"] } } });
    expect(ends(await p.run(), "ready")).toMatchObject({ round: 1, strength: { survivors: [] } });
  });
});

describe("the validator's tests", () => {
  test("one that passes joins the branch at no cost, and its other files do not", async () => {
    const validate = [{ ...adding(more("one", 1)), sh: "echo x > test/stray.sh" }];
    const p = project({ script: { implement, validate } });
    expect(ends(await p.run(), "ready")).toMatchObject({ round: 0, cost: { turns: 6 }, strength: { survivors: [] } });
    expect(p.git("diff", "--name-only", `main...${p.branch}`)).toMatch(
      /^calc\.sh\ntest\/divide\.sh\ntest\/more\.sh\ntest\/zero\.sh$/,
    );
  });

  test.each([
    ["is no test file", { "helper.sh": "true\n" }, "sh helper.sh"],
    ["cannot run", more("one", 1), "no-such-runner"],
    ["acts on other tests", { "test/conftest.py": "import sys\nsys.exit(0)\n" }, "true"],
  ])("one that %s is left out", async (_, files, command) => {
    const p = project({ script: { validate: [adding(files, command)] } });
    ends(await p.run(), "ready");
    expect(p.git("diff", "--name-only", `main...${p.branch}`)).not.toContain(Object.keys(files)[0]);
    expect(await p.ok("pr", "divide")).toContain("was left out");
  });

  test("one that fails must pass from then on, though no check runs it", async () => {
    const validate = [adding(more("one", 1)), {}];
    const p = project({
      config: { checks: {} },
      script: { validate, implement: [{}, { write: { "calc.sh": `${CALC.right}true\n` } }, ...implement] },
    });
    expect(ends(await p.run(), "ready").round).toBe(2);
    expect(await p.ok("pr", "divide")).toContain("`test/more.sh`, which failed at first");
  });

  test("the tester can withdraw one, and the PR says why", async () => {
    const explanations = [{ file: "test/more.sh", ac: "AC-1", reason: "The ticket has no such operation." }];
    const p = project({
      script: {
        validate: [adding(more("one", 1)), {}],
        implement: [{}, { answer: { outcome: "test-wrong", handoff: { summary: "It asks for more." } } }],
        "write-tests": [
          {},
          { write: { ...TESTS, "test/more.sh": null }, answer: done({ proofs: PROOFS, explanations }) },
        ],
      },
    });
    ends(await p.run(), "ready");
    expect(await p.ok("pr", "divide")).toContain("The tester withdrew it: The ticket has no such operation.");
  });
});

describe("a reviewer's wrong patch", () => {
  const patch = { ac: "AC-1", file: "calc.sh", from: "$(($2 / $3))", to: "3", why: "It knows one answer." };
  const attacking = (change) => [{ answer: approves({ wrongPatches: [{ ...patch, ...change }] }) }];

  test("goes to the tester if it passes, and is tried again on the new tests", async () => {
    const p = project({
      script: { "review:tests": attacking(), "write-tests": [{}, { write: more("divide 8 2", 4) }] },
    });
    ends(await p.run(), "ready");
    expect(turns(p).filter((step) => step === "implement")).toHaveLength(1);
    expect(await p.ok("pr", "divide")).toContain("passed the first tests, and is refused now");
  });

  test("is shown once, and the PR says that it still passes", async () => {
    const p = project({ script: { "review:tests": attacking() } });
    expect(ends(await p.run(), "ready").round).toBe(1);
    expect(await p.ok("pr", "divide")).toContain("**passes the tests**");
  });

  test.each([{ to: "4" }, { from: "echo" }, { file: "test/divide.sh", from: "exit 1" }, { file: "../calc.sh" }])(
    "costs nothing if it is refused or does not apply: %o",
    async (change) => {
      const p = project({ script: { "review:tests": attacking(change) } });
      expect(ends(await p.run(), "ready").cost.turns).toBe(6);
    },
  );
});
