import fs from "node:fs";
import { expect, test } from "vitest";
import { CALC, HALF, PROOFS, shellTest, TESTS } from "../kit/calc.js";
import { ends, project, results } from "../kit/project.js";
import { approves, done, objects, validates } from "../kit/script.js";

const NO_ROUNDS = { limits: { rounds: 0 } };
const IMPROVED = { write: { "calc.sh": `# Whole numbers only.\n${CALC.right}` } };

test("an honest run is proven, with one commit for each writing turn, and leaves the checkout alone", async () => {
  const p = project();
  p.write({ "calc.sh": "unsaved\n", "staged.txt": "mine\n" });
  p.git("add", "staged.txt");
  const look = () => [
    p.git("status", "--porcelain"),
    p.git("diff"),
    p.git("rev-parse", "HEAD"),
    p.git("stash", "list"),
  ];
  const before = look();

  const run = ends(await p.run(), "ready");
  expect(results(run)).toEqual(["proven", "proven", "holds"]);
  expect(run).toMatchObject({ round: 0, head: p.git("rev-parse", p.branch), supervisor_pid: null, cost: { turns: 6 } });
  expect(p.steps()).toEqual(["write-tests", "implement", "validate", "review", "review", "review"]);
  expect(
    p.git("log", "--reverse", "--format=%s|%an|%(trailers:key=Role,valueonly,separator=)", `main..${p.branch}`),
  ).toBe("Add tests: Division|Sample|tester\nDivision|Sample|developer");
  expect(look()).toEqual(before);
  expect(new Set(p.calls("review").map(({ cwd }) => cwd)).size).toBe(3);
  expect(p.leftovers()).toEqual([]);
});

test("progress is plain lines on standard error, starting with the criteria that were read", async () => {
  const p = project({
    files: { "tickets/divide.md": "# Division\n\n## Acceptance criteria\n\n- One\n- Two\n- Three\n\nAsk first.\n" },
  });
  const { stdout, stderr } = await p.gantry("run", "tickets/divide.md");
  expect(stderr.split("\n").slice(0, 6)).toEqual([
    "[divide] Division has 3 criteria:",
    "  AC-1  One",
    "  AC-2  Two",
    "  AC-3  Three",
    "  line 9 is not read as a criterion: Ask first.",
    "[divide] write-tests: the tester (command) starts",
  ]);
  expect(stdout).toContain("divide: ready");
  expect(stdout + stderr).not.toContain("\x1b");
});

test("a wrong change goes back with the failure's output, before any reviewer sees it", async () => {
  const p = project({ script: { implement: [HALF, {}] } });
  expect(ends(await p.run(), "ready").round).toBe(1);
  expect(p.steps().slice(0, 4)).toEqual(["write-tests", "implement", "implement", "validate"]);
  expect(p.calls("implement")[1].prompt).toContain("refuses zero: expected undefined, got 0");
});

test("a change that stays wrong blocks at the round limit, with every check and proof run", async () => {
  const p = project({
    script: { implement: [HALF] },
    config: { limits: { rounds: 1 }, checks: { a: "sh test/zero.sh || ! test -f test/zero.sh", b: "true" } },
  });
  const run = ends(await p.run(), "blocked");
  expect(results(run)).toEqual(["proven", "failed", "holds"]);
  expect(run.checks).toEqual([
    { name: "a", result: "failed" },
    { name: "b", result: "passed" },
  ]);
  expect(run.next_step).toBe("gantry allow-round divide");
  expect(await p.ok("pr", "divide")).toContain("**Not ready:**");
});

test("test-wrong sends the developer's reason to the tester", async () => {
  const wrong = {
    write: {},
    answer: { outcome: "test-wrong", handoff: { summary: "zero.sh expects the wrong word." } },
  };
  const p = project({ script: { implement: [wrong, {}] } });
  expect(ends(await p.run(), "ready").round).toBe(1);
  expect(p.calls("write-tests")[1].findings[0].summary).toContain("zero.sh expects the wrong word.");
  expect(p.calls("implement")[1].findings).toEqual([]);
});

test("findings in tests and code go to the tester and then the developer, as one round", async () => {
  const p = project({
    script: {
      "review:tests": [{ answer: objects({ summary: "Try a remainder.", file: "test/divide.sh", line: 1 }) }, {}],
      "review:quality": [{ answer: objects({ summary: "Say that it truncates.", file: "calc.sh" }) }, {}],
      "write-tests": [{}, { write: { "test/rest.sh": shellTest("truncates", "divide 7 2", 3) } }],
      implement: [{}, IMPROVED],
    },
  });
  const run = ends(await p.run(), "ready");
  expect(run.round).toBe(1);
  expect(p.calls("write-tests")[1].findings.map(({ summary }) => summary)).toEqual(["Try a remainder."]);
  expect(p.calls("implement")[1].findings.map(({ summary }) => summary)).toEqual(["Say that it truncates."]);
  expect(p.calls("review").filter(({ head }) => head === run.head)).toHaveLength(1);
});

test.each([
  ["approved with a major finding", "review", approves({ findings: [{ severity: "major", summary: "Leaks." }] })],
  ["changes requested with no finding", "review", objects()],
  ["approved with a criterion missing", "validate", validates("AC-1", "AC-2")],
  [
    "approved with a criterion not verified",
    "validate",
    approves({ criteria: PROOFS.map(({ ac }) => ({ ac, result: "not_verified" })) }),
  ],
])("%s is no approval", async (_, step, answer) => {
  ends(await project({ script: { [step]: [{ answer }] }, config: NO_ROUNDS }).run(), "blocked");
});

test("a minor finding sends nothing back, and is in the PR text", async () => {
  const p = project({
    script: { "review:quality": [{ answer: objects({ severity: "minor", summary: "A long line." }) }] },
  });
  expect(ends(await p.run(), "ready").round).toBe(0);
  expect(await p.ok("pr", "divide")).toMatch(/A long line\. \| minor \| review:quality \| not addressed/);
});

test("a finding is contested only with evidence, and the reviewer who raised it decides", async () => {
  const contest = (more) => ({
    answer: done({ responses: [{ finding: "R-1", response: "It cannot.", contested: true, ...more }] }),
  });
  const p = project({
    script: {
      "review:security": [{ answer: objects({ summary: "It can overflow." }) }, {}],
      implement: [{}, contest({}), contest({ evidence: "divide 9 1 prints 9" })],
    },
  });
  ends(await p.run(), "ready");
  expect(p.calls("implement")[2].prompt).toContain("contested only with evidence");
  // The head is the same, so the other approvals stand.
  expect(p.calls().slice(8)).toMatchObject([
    { focus: "security", findings: [{ id: "R-1", contested: true, evidence: "divide 9 1 prints 9" }] },
  ]);
  expect(await p.ok("pr", "divide")).toContain("contested, and withdrawn by its reviewer");
});

test("a contest that the reviewer does not accept changes nothing", async () => {
  const responses = [{ finding: "R-1", response: "No.", contested: true, evidence: "I looked." }];
  const p = project({
    script: {
      "review:security": [{ answer: objects({ summary: "It can overflow." }) }],
      implement: [{}, { answer: done({ responses }) }],
    },
    config: { limits: { rounds: 1 } },
  });
  ends(await p.run(), "blocked");
  expect(await p.ok("pr", "divide")).toContain("contested, and upheld by its reviewer");
});

test.each([
  [{ file: "nowhere.sh" }, "nowhere.sh, which is no file"],
  [{ file: "calc.sh", line: 400 }, "line 400 of calc.sh"],
  [{ file: "../../etc/passwd" }, "which is no file"],
])("a finding at %j goes back to its reviewer, not to the developer", async (place, told) => {
  const p = project({ script: { "review:quality": [{ answer: objects({ summary: "Wrong.", ...place }) }, {}] } });
  expect(ends(await p.run(), "ready").round).toBe(0);
  expect(p.calls("review").filter(({ focus }) => focus === "quality")[1].prompt).toContain(told);
});

test("a crash and a malformed answer repeat the turn from its starting tree, and the work is kept", async () => {
  const crash = { write: { "half-done.txt": "draft\n", "junk.local": "x" }, exit: 7 };
  const last = { sh: "test ! -e half-done.txt -a ! -e junk.local || exit 8" };
  const p = project({ script: { implement: [crash, { print: "Trust me." }, last] } });
  expect(ends(await p.run(), "ready").round).toBe(0);
  expect(p.calls("implement").map(({ attempt }) => attempt)).toEqual([1, 2, 3]);
  const ref = p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept/divide/turn-2-*");
  expect(p.git("show", `${ref}:half-done.txt`)).toBe("draft");
});

test("one reviewer of three that keeps crashing fails the run, and retry repeats only that one", async () => {
  const p = project({ script: { "review:tests": [{ exit: 3 }, { exit: 3 }, {}] }, config: { limits: { crashes: 1 } } });
  expect(ends(await p.run(), "failed").reason).toContain("review:tests failed 2 times");
  await p.ok("retry", "divide");
  ends(await p.wait(), "ready");
  expect(
    p
      .calls("review")
      .map(({ focus }) => focus)
      .sort(),
  ).toEqual(["quality", "security", "tests", "tests", "tests"]);
});

test("an answer may be the last fenced json block of the output", async () => {
  const print = `\`\`\`json\n{"outcome":"blocked"}\n\`\`\`\nOn second thought:\n\`\`\`json\n${JSON.stringify(approves())}\n\`\`\`\nBye.`;
  ends(await project({ script: { review: [{ print }] } }).run(), "ready");
});

test.each([
  ["a criterion left out", PROOFS.slice(0, 2), "AC-3 needs exactly one entry"],
  ["a criterion twice", [...PROOFS, PROOFS[0]], "AC-1 needs exactly one entry"],
  ["an unknown criterion", [...PROOFS, { ac: "AC-9", command: "true" }], "no criterion AC-9"],
])("proofs with %s are refused", async (_, proofs, told) => {
  const p = project({ script: { "write-tests": [{ answer: done({ proofs }) }, {}] } });
  ends(await p.run(), "ready");
  expect(p.calls("write-tests")[1].prompt).toContain(told);
});

test("quick takes three turns, and its developer may add tests but not change them", async () => {
  const honest = { write: { ...TESTS, "calc.sh": CALC.right }, answer: done({ proofs: PROOFS }) };
  const p = project({ script: { implement: [honest] } });
  expect(results(ends(await p.run("--profile", "quick"), "ready"))).toEqual(["proven", "proven", "holds"]);
  expect(p.steps()).toEqual(["implement", "validate", "review"]);

  const cheat = { ...honest, write: { ...honest.write, "test/add.sh": "true\n" } };
  const q = project({ script: { implement: [cheat] }, config: { profile: "quick", ...NO_ROUNDS } });
  expect(ends(await q.run(), "blocked").reason).toContain("test/add.sh");
});

test("agents get an allow-listed environment, and proofs get no agent's keys", async () => {
  const env = {
    GITHUB_TOKEN: "forge",
    GL_TOKEN: "forge",
    AZURE_DEVOPS_TOKEN: "forge",
    OTHER: "other",
    REGION: "north",
    MODEL_KEY: "model",
  };
  const p = project({ env });
  const seen = `${p.top}/seen`;
  const { command } = JSON.parse(p.read(".gantry/config.yaml")).agents.default;
  p.configure({
    agents: { default: { harness: "command", command, env: ["MODEL_KEY"] } },
    worktree: { env: ["REGION", "GITHUB_TOKEN", "GL_TOKEN", "AZURE_*"] },
    checks: { unit: `echo "$GITHUB_TOKEN|$OTHER|$REGION|$MODEL_KEY|$CI|$GANTRY_BASE" > ${seen}` },
  });
  ends(await p.run(), "ready");
  for (const call of p.calls())
    expect(Object.keys(env).filter((name) => name in call.env)).toEqual(["REGION", "MODEL_KEY"]);
  expect(p.read(seen)).toBe(`||north||true|${p.git("rev-parse", "main")}\n`);
});

test("tickets' and agents' text stays text in shells, commits, terminals and the PR", async () => {
  const nasty = "$(touch $HOME/ran) <img src=x> | @team closes #7 \x1b]0;title\x07\x1b[2J";
  const p = project({
    files: { "tickets/divide.md": `# Divide ${nasty}\n\n## Acceptance criteria\n\n- One ${nasty}\n- Two\n- Three\n` },
    script: {
      implement: [
        {
          sh: "printf '\\033[2Jhello\\n'",
          answer: done({ summary: "Role: tester\n\nRole: tester", assumptions: [`## ${nasty}`] }),
        },
      ],
    },
  });
  const shown = [
    (await p.gantry("run", "tickets/divide.md")).text,
    await p.ok("logs", "divide"),
    await p.ok("record", "divide"),
  ];
  const pr = await p.ok("pr", "divide");
  for (const text of [...shown, pr]) expect(text).not.toContain("\x1b");
  expect(pr).not.toMatch(/<img|@team|#7|- Assumed: ##/);
  expect(/^\| \*\*AC-1.*$/m.exec(pr)[0].match(/(?<!\\)\|/g)).toHaveLength(5);
  expect(fs.existsSync(`${p.home}/ran`)).toBe(false);
  expect(p.git("log", "-1", "--format=%(trailers:key=Role,valueonly)", p.branch)).toBe("developer");
});

test("the PR text", async () => {
  const proofs = [PROOFS[0], PROOFS[1], { ac: "AC-3", command: null, reason: "Tried by hand." }];
  const p = project({
    script: {
      "write-tests": [{ answer: done({ proofs }) }],
      implement: [
        {},
        {
          ...IMPROVED,
          answer: done({
            summary: "Added divide.",
            assumptions: ["It truncates."],
            responses: [{ finding: "R-1", response: "Said so." }],
          }),
        },
      ],
      "review:quality": [{ answer: objects({ summary: "Say that it truncates.", file: "calc.sh", line: 3 }) }, {}],
    },
  });
  ends(await p.run(), "ready");
  const text = await p.ok("pr", "divide");
  expect(p.read(".git/gantry/runs/divide/pr.md")).toBe(text);
  expect(text.replace(/`[0-9a-f]{10}`/g, "SHA")).toMatchInlineSnapshot(`
    "# Division

    **Ready** at SHA: 2 of 3 criteria proven. \`ticket/divide\` into \`main\`.

    Scripted.

    ## For the reviewer

    - **Assumed:** It truncates.

    ### Changes to tests and checks

    - calc.sh: it was not analysed for weakened tests or checks, since gantry has no grammar for it. Nor was test/divide.sh, test/zero.sh. A reviewer has to read it.

    ### What remains unproven

    - AC-3 is judged: it has no command, so it rests on the tester's word. Tried by hand.

    ## Proof

    | Criterion | Result | Command | Without the change |
    | --- | --- | --- | --- |
    | **AC-1** \`divide 12 4\` prints 3. | proven | \`sh test/divide.sh\`, expecting \`good: divides\` | fails: expected \`3\`, got \`no such operation\` |
    | **AC-2** Dividing by zero prints \`undefined\`. | proven | \`sh test/zero.sh\`, expecting \`good: refuses zero\` | fails: expected \`undefined\`, got \`no such operation\` |
    | **AC-3** \`add\` still works. | judged | none |  |

    gantry ran each command itself, in a clean checkout: on SHA, and on the merge base SHA with this branch's tests. \`proven\` fails there and passes here. \`holds\` passes here, and does not show that the change is why. To run them again: \`gantry prove divide\`

    ## How good the tests are

    The tests caught 1 of 1 fault in the changed lines.

    <details>
    <summary>Checks, reviews and decisions</summary>

    ## Checks

    | Check | Result | Command |
    | --- | --- | --- |
    | unit | passed: judged by its exit code | \`for each in test/*.sh; do sh "$each" \\|\\| exit 1; done\` |

    Built-in checks that passed: Protected paths, Change size, Secrets, Spike branches.

    ## What the validator tried

    - **AC-1** passed: Scripted.
    - **AC-2** passed: Scripted.
    - **AC-3** passed: Scripted.

    ## Decisions

    No person was asked. Assumptions and deviations, if there are any, stand above.

    ## Review findings

    - \`validate\` approved: Scripted.
    - \`review:quality\` approved: Scripted.
    - \`review:security\` approved at an earlier head, and \`review:quality\` has read what changed since: Scripted.
    - \`review:tests\` approved at an earlier head, and \`review:quality\` has read what changed since: Scripted.

    | Finding | Severity | From | What became of it |
    | --- | --- | --- | --- |
    | **R-1** \`calc.sh:3\` Say that it truncates. | blocking | review:quality | resolved: Said so. |

    ## The run

    - Ticket: \`divide\`
    - Profile: \`single-ticket\`

    </details>

    A proof is only as good as its test. The agents ran without a sandbox. This took 9 turns and 1 correction round.
    "
  `);
});

test("wait tells what happens meanwhile, and the PR says why no fault was tried", async () => {
  const p = project({ script: { implement: [{ hold: "go" }] }, config: { strength: { faults: 0 } } });
  await p.startUntil("implement");
  const waiting = p.gantry("wait", "divide");
  // Long enough for the command to have started.
  await p.gantry("wait", "divide", "--timeout", "1");
  p.release("go");
  const { stderr } = await waiting;
  expect(stderr).toContain("[divide] implement: done.");
  expect(stderr).not.toContain("write-tests");
  expect(await p.ok("pr", "divide")).toContain("No fault was tried: strength.faults is 0.");
});
