import { expect, test } from "vitest";
import { CALC, PROOFS, TESTS } from "../kit/calc.js";
import { ends, project, results } from "../kit/project.js";
import { done } from "../kit/script.js";

const NO_ROUNDS = { limits: { rounds: 0 } };
const proving = (...proofs) => ({ "write-tests": [{ answer: done({ proofs }) }] });
const [ONE, TWO, THREE] = PROOFS;
/** A shell test that is true on its nth call, counted in a file outside every copy. */
const nth = (p, condition) => `echo >> ${p.top}/count; n=$(wc -l < ${p.top}/count); test ${condition}`;

test("proofs that pass without the change cost no developer turn", async () => {
  const p = project({
    script: proving(...PROOFS.map(({ ac }) => ({ ac, command: "sh test/add.sh" }))),
    config: { limits: { rounds: 1 } },
  });
  ends(await p.run(), "blocked");
  expect(p.steps()).toEqual(["write-tests", "write-tests"]);
  expect(p.calls()[1].findings[0].summary).toContain("prove nothing");
});

test("a proof that does not get as far as its test goes back to the tester, once", async () => {
  const mistyped = [{ answer: done({ proofs: [{ ...ONE, command: "sh --bad-flag test/divide.sh" }, TWO, THREE] }) }];
  const mended = project({ script: { "write-tests": [...mistyped, {}] } });
  ends(await mended.run(), "ready");
  expect(mended.steps().slice(0, 3)).toEqual(["write-tests", "write-tests", "implement"]);
  expect(mended.calls()[1].findings.map(({ summary }) => summary)).toEqual([
    expect.stringContaining("AC-1 (sh --bad-flag test/divide.sh) fails in the same way without your tests"),
  ]);

  // Here it is the change that lets the command get that far.
  const built = { ...ONE, command: `{ grep -q divide calc.sh || { echo no build; exit 1; }; } && ${ONE.command}` };
  const stands = project({ script: proving(built, TWO, THREE) });
  expect(results(ends(await stands.run(), "ready"))).toEqual(["proven", "proven", "holds"]);
  expect(stands.steps().slice(0, 3)).toEqual(["write-tests", "write-tests", "implement"]);
});

test("the refactor profile needs no proven criterion", async () => {
  const p = project({ script: proving(...PROOFS.map(({ ac }) => ({ ac, command: "sh test/add.sh" }))) });
  expect(results(ends(await p.run("--profile", "refactor"), "ready"))).toEqual(["holds", "holds", "holds"]);
});

test("a branch that changes nothing is not ready, even where no proof has to turn green", async () => {
  const answer = done({ proofs: PROOFS.map(({ ac }) => ({ ac, command: "sh test/add.sh" })) });
  const script = { "write-tests": [{ write: {}, answer }], implement: [{ write: {} }] };
  const run = ends(await project({ script, config: NO_ROUNDS }).run("--profile", "refactor"), "blocked");
  expect(run.reason).toContain("changes nothing");
});

test("exit 0 without the expected text is no pass", async () => {
  const p = project({ script: proving(ONE, { ...TWO, command: "true" }, THREE), config: NO_ROUNDS });
  expect(results(ends(await p.run(), "blocked"))).toEqual(["proven", "failed", "holds"]);
});

test("a command that fails only the first time is flaky, and not proven", async () => {
  const p = project();
  p.script(proving({ ac: "AC-1", command: nth(p, "$n -gt 1") }, TWO, THREE));
  expect(ends(await p.run(), "ready").criteria[0]).toMatchObject({ result: "holds", flaky: true });
  expect(await p.ok("pr", "divide")).toContain("holds (flaky)");
});

test("a command that alternates fails as flaky, and goes to the tester", async () => {
  const p = project({ config: { limits: { rounds: 1 } } });
  p.script(proving({ ac: "AC-1", command: nth(p, "$((n % 2)) = 0") }, TWO, THREE));
  expect(ends(await p.run(), "blocked").criteria[0]).toMatchObject({ result: "failed", flaky: true });
  expect(p.calls("write-tests")[1].findings[0].summary).toContain("flaky");
});

test.each([
  ["a timeout", "grep -q divide calc.sh || sleep 30"],
  ["a missing command", "grep -q divide calc.sh || no-such-program"],
])("%s on the base is no evidence", async (_, command) => {
  const p = project({ script: proving({ ac: "AC-1", command }, TWO, THREE), config: { limits: { stepTime: "2s" } } });
  expect(ends(await p.run(), "ready").criteria[0]).toMatchObject({
    result: "holds",
    note: "the base gave no evidence",
  });
});

test("no file or process that one command leaves reaches another", async () => {
  const litter =
    'test ! -e left.local -a ! -e "$TMPDIR/left" && sh test/add.sh && touch left.local "$TMPDIR/left" && echo "exit 3" > calc.sh';
  const p = project();
  p.script(
    proving(ONE, TWO, { ac: "AC-3", command: `${litter}; code=$?; setsid sh -c 'sleep 60; : ${p.top}' & exit $code` }),
  );
  expect(results(ends(await p.run(), "ready"))).toEqual(["proven", "proven", "holds"]);
  expect(p.leftovers()).toEqual([]);
});

test("a change that works only through an ignored file fails in the judge copy", async () => {
  const p = project({
    script: { implement: [{ write: { "calc.local": CALC.right, "calc.sh": ". ./calc.local\n" } }] },
    config: NO_ROUNDS,
  });
  ends(await p.run(), "blocked");
  expect(p.calls("validate")).toEqual([]);
});

test("a check that also fails on the untouched base blocks the run, and a reloaded configuration repeats no turn", async () => {
  const p = project({ config: { checks: { lint: "echo old mess; exit 4" } } });
  const run = ends(await p.run(), "blocked");
  expect(run.reason).toMatch(/lint .* fails on the base too, but has to pass[^]*old mess/);
  p.configure({ checks: { lint: "true" } });
  await p.ok("resume", "divide", "--reload-config");
  expect(ends(await p.wait(), "ready").cost.turns).toBe(7);
});

test("the configuration is pinned when the run starts", async () => {
  const p = project({ config: { checks: { lint: "exit 4" } } });
  ends(await p.run(), "blocked");
  p.configure({ checks: { lint: "true" } });
  expect((await p.gantry("resume", "divide")).stderr).toMatch(/differs in checks, and .* --reload-config\n$/);
  ends(await p.wait(), "blocked");
});

test("a check that fails once while the proofs pass is shown as flaky", async () => {
  const p = project();
  p.configure({ checks: { unit: nth(p, "$n -ne 2") } });
  expect(ends(await p.run(), "ready").checks).toEqual([{ name: "unit", result: "flaky" }]);
});

test("a lint failure only in tests goes to the tester", async () => {
  const untidy = { write: { ...TESTS, "test/zero.sh": `# XXX\n${TESTS["test/zero.sh"]}` } };
  const p = project({
    script: { "write-tests": [untidy, {}] },
    config: { checks: { lint: "! grep -rn XXX calc.sh test" } },
  });
  ends(await p.run(), "ready");
  expect(p.calls("write-tests")[1].findings[0].detail).toContain("test/zero.sh:1");
});

test("a check runs in its folder, and only when its paths change", async () => {
  const p = project({
    config: { checks: { here: { run: "test -f add.sh", cwd: "test" }, docs: { run: "false", paths: ["docs/**"] } } },
  });
  expect(ends(await p.run(), "ready").checks.map(({ result }) => result)).toEqual(["passed", "skipped"]);
});

test("a deferred criterion waits for a person once, costs no round, and is listed in the PR", async () => {
  const deferred = { ac: "AC-3", command: null, deferred: true, reason: "It needs the release." };
  const p = project({
    script: { ...proving(ONE, TWO, deferred), implement: [{ write: { "calc.sh": CALC.half } }, {}] },
  });
  expect(ends(await p.run(), "awaiting_human").reason).toContain("It needs the release.");
  await p.ok("approve", "divide");
  const run = ends(await p.wait(), "ready");
  expect([results(run), run.round]).toEqual([["proven", "proven", "deferred"], 1]);
  expect(await p.ok("pr", "divide")).toContain("AC-3 is deferred");
});

test("a rejected deferral goes back to the tester", async () => {
  const p = project({
    script: {
      "write-tests": [{ answer: done({ proofs: [ONE, TWO, { ac: "AC-3", command: null, deferred: true }] }) }, {}],
    },
  });
  ends(await p.run(), "awaiting_human");
  await p.ok("reject", "divide", "Test it now.");
  expect(ends(await p.wait(), "ready").round).toBe(0);
  expect(p.calls("write-tests")[1].prompt).toContain("Test it now.");
});

test("prove runs the proofs again with no agent, and fails once they no longer hold", async () => {
  const p = project();
  ends(await p.run(), "ready");
  await p.ok("clean");
  const record = p.read(p.recordFile);
  expect(await p.json("prove", "divide")).toMatchObject({
    code: 0,
    holds: true,
    criteria: [{ result: "proven" }, {}, { result: "holds" }],
  });
  p.commitOnBranch("Break it", { "calc.sh": CALC.half });
  const broken = await p.json("prove", "divide");
  expect([broken.code, results(broken)]).toEqual([1, ["proven", "failed", "holds"]]);
  expect([p.calls().length, p.read(p.recordFile)]).toEqual([6, record]);
});

test("prove still holds after the branch has been merged", async () => {
  const p = project();
  ends(await p.run(), "ready");
  p.git("merge", "-q", p.branch);
  p.git("branch", "-d", p.branch);
  ends(await p.wait(), "merged");
  await p.ok("prove", "divide");
});

function withBranch(code, options) {
  const p = project(options);
  p.git("switch", "-q", "-c", "theirs");
  const commit = p.commit("Divide", { "calc.sh": code });
  const verify = () => p.json("verify", "tickets/divide.md", "--branch", "theirs");
  return { p, commit, verify };
}

test("verify proves somebody else's branch on a branch of its own, with no developer turn", async () => {
  const { p, commit, verify } = withBranch(CALC.right);
  const run = ends(await verify(), "ready");
  expect([results(run), run.branch]).toEqual([["proven", "proven", "holds"], "verify/divide"]);
  expect(p.steps()).toEqual(["write-tests", "validate"]);
  expect([p.git("rev-parse", "theirs"), p.git("rev-parse", "verify/divide^")]).toEqual([commit, commit]);
  await p.ok("prove", "divide");
});

test("verify blocks on a branch that misses a criterion, and takes the author's correction on resume", async () => {
  const { p, verify } = withBranch(CALC.half);
  expect(results(ends(await verify(), "blocked"))).toEqual(["proven", "failed", "holds"]);
  p.commit("Refuse zero", { "calc.sh": CALC.right });
  await p.ok("resume", "divide");
  ends(await p.wait(), "ready");
  expect(p.calls("write-tests")).toHaveLength(1);
  p.commit("More", { "more.txt": "" });
  expect(ends(await p.wait(), "blocked").reason).toContain("theirs has moved");
});
