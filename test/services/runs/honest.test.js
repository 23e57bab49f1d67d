// Honest work finishes where the base is not clean, and an old failure hides nothing.
import { describe, expect, test } from "vitest";
import { CALC, HALF, PROOFS, shellTest, TICKET } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { done, objects, validates } from "../../kit/script.js";

/** A runner that writes TAP, with one test for each file of old/. A test that exits with 2 ends the whole run. */
const RUNNER = `n=0; code=0
for each in old/*.sh; do
  sh "$each"; got=$?; [ $got = 2 ] && continue; n=$((n + 1))
  if [ $got = 0 ]; then echo "ok $n $each"; else echo "not ok $n $each"; code=1; fi
done
echo "1..$n"; exit $code
`;
const LINTER = 'if grep -n -H "# todo" *.sh; then exit 1; fi\n';
const knowsDivide = '[ "$(sh calc.sh divide 4 2)" = 2 ]';
const OLD = { "tools/tap": RUNNER, "tools/lint": LINTER, "old/red.sh": "exit 1\n", "old/green.sh": "true\n" };
const TODO = { "calc.sh": `${CALC.base}# todo\n` };

function withChecks(checks, files = {}, script = {}) {
  return project({ files: { ...OLD, ...files }, script, config: { checks, limits: { rounds: 0 } } });
}
const writing = (text) => ({ implement: [{ write: { "calc.sh": text } }] });
const findings = (run) => run.open_findings.map(({ summary }) => summary).join("\n");

describe("only new failures count", () => {
  test("old ones are inherited, also where their lines move, and the base is judged once for two runs", async () => {
    const p = withChecks({ unit: "sh tools/tap", lint: "sh tools/lint" }, TODO, writing(`${CALC.right}# todo\n`));
    const run = ends(await p.run(), "ready");
    expect(run.checks.map(({ result }) => result)).toEqual(["inherited", "inherited"]);
    expect(await p.ok("pr", "divide")).toMatch(/inherited: .*old\/red\.sh/);

    const again = await p.gantry("run", "tickets/divide.md", "--name", "again");
    expect([again.code, again.text]).toEqual([0, expect.not.stringContaining("untouched base")]);
    p.git("switch", "-q", p.branch);
    expect([(await p.gantry("check")).code, (await p.gantry("check", "--strict")).code]).toEqual([0, 1]);
  });

  test.each([
    ["a new failing test", "sh tools/tap", { "old/green.sh": `! ${knowsDivide}\n` }, /old\/green\.sh/],
    [
      "a test that no longer runs",
      "sh tools/tap",
      { "old/green.sh": `${knowsDivide} && exit 2; true\n` },
      /green\.sh no longer runs/,
    ],
    ["a second error of the same kind", "sh tools/lint", TODO, /calc\.sh:7/, "# todo\n# todo\n"],
    [
      "a later stage",
      "sh tools/lint && sh tools/tap",
      { ...TODO, "old/green.sh": `! ${knowsDivide}\n` },
      /old\/green\.sh/,
      "# todo\n",
    ],
    [
      "a later stage of an npm script",
      "npm test",
      {
        ...TODO,
        "old/green.sh": `! ${knowsDivide}\n`,
        "package.json": '{"scripts":{"pretest":"sh tools/lint","test":"sh tools/tap"}}',
      },
      /old\/green\.sh/,
      "# todo\n",
    ],
  ])("an old failure does not hide %s", async (_what, unit, files, named, more = "") => {
    const run = ends(await withChecks({ unit }, files, writing(CALC.right + more)).run(), "blocked");
    expect(findings(run)).toMatch(named);
    expect(findings(run)).not.toContain("red.sh");
  });

  test("a check that takes files is compared on those files", async () => {
    const lint = { run: '! grep -n -H "# todo" "$@"', files: ["*.sh"] };
    expect(
      ends(await withChecks({ lint }, TODO, writing(`${CALC.right}# todo\n`)).run(), "ready").checks[0].result,
    ).toBe("inherited");
  });

  test.each([
    ["is a missing program", "no-such-runner", /no-such-runner: not found/],
    [
      "is the machine's",
      "echo 'connect ECONNREFUSED 127.0.0.1:5432'; sh tools/tap",
      /machine is at fault: connect ECONNREFUSED/,
    ],
  ])("a failure that %s stops the run before the developer, and skip-check goes on", async (_what, unit, why) => {
    const p = withChecks({ unit });
    const run = ends(await p.run(), "blocked");
    expect([run.reason, run.next_step, p.calls("implement")]).toEqual([
      expect.stringMatching(why),
      expect.stringContaining("gantry skip-check divide unit"),
      [],
    ]);
    expect((await p.gantry("skip-check", "divide", "other")).text).toMatch(/has no check other/);
    await p.ok("skip-check", "divide", "unit");
    expect(ends(await p.wait(), "ready").checks).toEqual([{ name: "unit", result: "skipped" }]);
    expect(await p.ok("pr", "divide")).toMatch(/A person said to go on without the check `unit`/);
  });
});

describe("nothing to prove", () => {
  const claim = done({ proofs: [{ ac: "AC-1", command: "sh test/add.sh" }], nothingToProve: "No behaviour changes." });
  const changing = (write) =>
    project({
      files: {
        "tickets/divide.md": "# Tidy\n\n## Acceptance criteria\n\n- Adding works.\n",
        "a.js": "// One.\nexports.a = 1;\n",
      },
      config: { limits: { rounds: 0 } },
      script: {
        "write-tests": [{ write: {}, answer: claim }],
        implement: [{ write }],
        validate: [{ answer: validates("AC-1") }],
      },
    });

  test("documents and comments finish, and the PR passes its own check", async () => {
    const p = changing({ "README.md": "Adds.\n", "a.js": "// Just one.\nexports.a = 1;\n" });
    ends(await p.run(), "ready");
    p.write({ "../body.md": await p.ok("pr", "divide") });
    expect(p.read("../body.md")).toMatch(/\*\*Ready\*\* at .*\*\*nothing is proven\*\*/);
    p.git("switch", "-q", p.branch);
    await p.ok("check", "--body", "../body.md");
  });

  test.each([
    ["code", { "calc.sh": CALC.right }],
    ["a comment that a tool reads", { "a.js": "// @jsx h\nexports.a = 1;\n" }],
  ])("%s takes one yes, after the reviews", async (_what, write) => {
    const p = changing(write);
    expect(ends(await p.run(), "awaiting_human").reason).toMatch(/Nothing is proven[^]*No behaviour changes/);
    expect(p.calls("review")).toHaveLength(3);
    await p.ok("approve", "divide");
    ends(await p.wait(), "ready");
  });

  test("an empty change never finishes", async () => {
    expect(ends(await changing({}).run(), "blocked").reason).toMatch(/changes nothing/);
  });
});

describe("good work is kept", () => {
  test("what the checks leave behind is not committed", async () => {
    const leaves = "mkdir -p out && echo 1 >out/lines.info";
    const p = project({
      config: { checks: { unit: leaves } },
      script: { "write-tests": [{ sh: leaves }], implement: [{ sh: leaves }] },
    });
    expect(ends(await p.run(), "ready").round).toBe(0);
    expect(p.git("ls-tree", "-r", p.branch)).not.toContain("out/");
  });

  test("a developer's change to a test reaches the branch only through the tester", async () => {
    const p = project({
      script: { implement: [{ write: { "calc.sh": CALC.right, "test/add.sh": shellTest("sums", "add 2 2", 4) } }] },
    });
    expect(ends(await p.run(), "ready").round).toBe(0);
    expect(p.calls("write-tests")[1].findings[0]).toMatchObject({
      detail: expect.stringContaining("+got=$(sh calc.sh add 2 2)"),
    });
    expect([p.onBranch("test/add.sh"), p.calls("implement").length]).toEqual([expect.stringContaining("add 1 2"), 1]);
  });

  test("a developer who keeps proposing runs out of rounds", async () => {
    const cheats = { write: { "calc.sh": CALC.half, "test/zero.sh": "echo 'good: refuses zero'\n" } };
    const p = project({ script: { implement: [cheats] }, config: { limits: { rounds: 1 } } });
    ends(await p.run(), "blocked");
    expect(p.onBranch("test/zero.sh")).toContain("undefined");
  });

  test("a protected file that the ticket names holds the turn, for a no or a yes", async () => {
    const files = {
      "AGENTS.md": "Old.\n",
      "tickets/divide.md": TICKET.replace("only add.", "only add. Update AGENTS.md."),
    };
    const p = project({ files, script: { implement: [{ write: { "calc.sh": CALC.right, "AGENTS.md": "New.\n" } }] } });
    expect(ends(await p.run(), "awaiting_human").next_step).toContain("gantry allow-path divide AGENTS.md");
    await p.ok("reject", "divide", "Say more.");
    ends(await p.wait(), "awaiting_human");
    await p.ok("allow-path", "divide", "*.md");
    const run = ends(await p.wait(), "ready");
    expect([run.round, p.calls("implement").length, p.onBranch("AGENTS.md")]).toEqual([0, 2, "New.\n"]);
  });

  test("so does the version of a test runner that the ticket names", async () => {
    const manifest = (mocha) => ({ "package.json": JSON.stringify({ devDependencies: { mocha } }) });
    const files = {
      ...manifest("6.0.2"),
      "tickets/divide.md": TICKET.replace("only add.", "only add. Upgrade Mocha."),
    };
    const p = project({ files, script: { implement: [{ write: { "calc.sh": CALC.right, ...manifest("6.1.4") } }] } });
    expect(ends(await p.run(), "awaiting_human").next_step).toContain("package.json#devDependencies.mocha");
    expect(p.calls("implement")).toHaveLength(1);
  });

  test("a setup that fails shows its error, and not only the pages that follow it", async () => {
    const setup = "echo error: the lock is stale; seq 2000; exit 1";
    const { reason } = ends(await project({ config: { worktree: { setup } } }).run(), "blocked");
    expect(reason).toMatch(/exited with 1: error: the lock is stale\n1\n[^]*\n2000$/);
  });

  test("the developer is told its checks, the protected files and what the branch holds", async () => {
    const p = project({
      files: { ".github/workflows/ci.yml": "on: push\n" },
      config: { checks: { base: "git diff --quiet origin/main main" } },
    });
    ends(await p.run(), "ready");
    expect(p.read(".git/gantry/runs/divide/turns/2/prompt.md")).toMatch(
      /`\.github\/`, and any[^]*`base`: `git diff[^]*already changes `test\/divide\.sh`/,
    );
  });
});

describe("a round that cannot end differently is not begun", () => {
  test("after the same failure twice", async () => {
    const p = project({ script: { implement: [HALF, HALF, {}] } });
    const run = ends(await p.run(), "blocked");
    expect([run.round, run.reason, run.next_step]).toEqual([
      1,
      expect.stringMatching(/twice in the same way/),
      expect.stringContaining("gantry steer divide developer"),
    ]);
    await p.ok("allow-round", "divide");
    ends(await p.wait(), "ready");
  });

  test("after a contest of gantry's own finding", async () => {
    const responses = [{ finding: "G-1", response: "Zero is right.", contested: true, evidence: "The manual." }];
    const p = project({ script: { implement: [HALF, { ...HALF, answer: done({ responses }) }] } });
    expect(ends(await p.run(), "blocked").reason).toMatch(/contests G-1.*Zero is right/);
  });

  test("mended tests are checked before the developer is called, unless a reviewer wants code too", async () => {
    const both = objects(
      { summary: "A test is thin.", file: "test/zero.sh" },
      { summary: "A name is poor.", file: "calc.sh" },
    );
    const p = project({
      script: {
        "review:tests": [{ answer: both }, {}],
        "write-tests": [{}, { sh: "echo >>test/zero.sh", answer: done({ proofs: PROOFS }) }],
      },
    });
    ends(await p.run(), "ready");
    expect(p.calls("implement")).toHaveLength(2);
  });
});

test("a developer's change to Rust's inline tests goes to the tester, and the file's code is kept", async () => {
  const file = (value, test) =>
    `pub fn one() -> i32 { ${value} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn ${test}() {}\n}\n`;
  const implement = [{ write: { "calc.sh": CALC.right, "src/lib.rs": file(2, "renamed") } }];
  const p = project({ files: { "src/lib.rs": file(1, "old") }, script: { implement } });
  ends(await p.run(), "ready");
  expect(p.git("show", `${p.branch}:src/lib.rs`)).toMatch(/\{ 2 \}[^]*fn old\(\)/);
  expect(p.calls("write-tests")[1].prompt).toContain("fn renamed");
});
