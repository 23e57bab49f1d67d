// The world moves under a run.
import fs from "node:fs";
import { expect, test } from "vitest";
import { CALC, HALF, shellTest, TESTS, TICKET } from "../../kit/calc.js";
import { ends, project, results } from "../../kit/project.js";

async function held(step, script = {}, options = {}) {
  const [first = {}, ...later] = script[step] ?? [];
  const p = project({
    ...options,
    script: { ...script, [step]: [{ ...first, hold: "go" }, ...(later.length > 0 ? later : [{}])] },
  });
  await p.startUntil(step);
  const finish = () => (p.release("go"), p.wait());
  return { p, finish };
}

test("a base that gains commits is merged in and checked again, and the approvals carry over", async () => {
  const { p, finish } = await held("validate");
  const base = p.commit("Add a notice", { "NOTICE.md": "Hello.\n" });
  const run = ends(await finish(), "ready");
  expect([p.git("merge-base", "main", run.head), run.cost.turns, run.round]).toEqual([base, 6, 0]);
  expect((await p.json("record", "divide")).findLast(({ verdict }) => verdict).verdict).toMatchObject({
    head: run.head,
    base,
  });
});

test("a clean merge that breaks a check goes back to the developer", async () => {
  const { p, finish } = await held("validate", {}, { config: { limits: { rounds: 0 } } });
  p.commit("Pin the old behaviour", { "test/old.sh": shellTest("cannot divide", "divide 1 1", "'no such operation'") });
  expect(ends(await finish(), "blocked").reason).toContain("The check unit");
});

test("a base that has gained the fix blocks the run and says so", async () => {
  const { p, finish } = await held("validate");
  p.commit("Divide", { "calc.sh": CALC.right });
  expect(ends(await finish(), "blocked")).toMatchObject({
    reason: expect.stringContaining("has gained the fix"),
    cost: { turns: 6 },
  });
});

const NEGATE = (code) => code.replace("  *)", "  negate) echo $((-$2)) ;;\n  *)");

test("a conflict goes to the path's owner: the tester, then the developer, in one round and one merge commit", async () => {
  const resolves = (file, text) => ({
    write: {},
    sh: `grep -q '^<<<<<<< ' ${file} || exit 4; printf %s '${text}' > ${file}`,
  });
  const script = {
    "write-tests": [{}, resolves("test/zero.sh", TESTS["test/zero.sh"])],
    implement: [{}, resolves("calc.sh", NEGATE(CALC.right))],
  };
  const { p, finish } = await held("validate", script);
  const base = p.commit("Negate", {
    "calc.sh": NEGATE(CALC.base),
    "test/zero.sh": shellTest("adds zero", "add 0 0", 0),
  });
  const run = ends(await finish(), "ready");
  expect([run.round, p.git("rev-parse", `${p.branch}^2`)]).toEqual([1, base]);
  expect(p.calls("write-tests")[1].findings.map(({ file }) => file)).toEqual(["test/zero.sh"]);
  expect(p.calls("implement")[1].findings.map(({ file }) => file)).toEqual(["calc.sh"]);
  expect(p.git("log", "-p", "-m", `main..${p.branch}`)).not.toContain("<<<<<<<");
  expect(p.calls("review").at(-1).head).toBe(run.head);
});

test("conflict markers that are left in never reach the branch", async () => {
  const { p, finish } = await held(
    "validate",
    { implement: [{}, { write: {} }] },
    { config: { limits: { rounds: 1 } } },
  );
  p.commit("Negate", { "calc.sh": NEGATE(CALC.base) });
  ends(await finish(), "blocked");
  expect(p.onBranch("calc.sh")).toBe(CALC.right);
});

test("a conflict in a protected path goes to a person, whose merge is then judged", async () => {
  const { p, finish } = await held("validate");
  p.commitOnBranch("Ours", { ".github/workflows/ci.yml": "ours\n" });
  p.commit("Theirs", { ".github/workflows/ci.yml": "theirs\n" });
  expect(ends(await finish(), "blocked").reason).toContain(".github/workflows/ci.yml");
  p.git("switch", "-q", p.branch);
  p.git("merge", "-q", "-X", "theirs", "main");
  p.git("switch", "-q", "main");
  await p.ok("resume", "divide");
  expect(ends(await p.wait(), "ready").head).toBe(p.git("rev-parse", p.branch));
});

test("a person's commit during a turn is kept, and the turn's work goes on top", async () => {
  const { p, finish } = await held("implement");
  const theirs = p.commitOnBranch("Add a notice", { "NOTICE.md": "Hello.\n" });
  const run = ends(await finish(), "ready");
  expect([p.git("rev-parse", `${run.head}^`), run.cost.turns]).toEqual([theirs, 6]);
});

test("where a person's commit conflicts with the turn's, theirs stays and the turn is repeated from it", async () => {
  const { p, finish } = await held("implement");
  const theirs = p.commitOnBranch("Start on it", { "calc.sh": CALC.half });
  expect(ends(await finish(), "ready").round).toBe(0);
  expect(p.calls("implement")[1].head).toBe(theirs);
  expect(p.git("for-each-ref", "refs/gantry-kept")).toContain("replaced");
});

test("a person's commit during a review is judged, not waved through", async () => {
  const { p, finish } = await held("review", {}, { config: { limits: { rounds: 0 } } });
  p.commitOnBranch("Break it", { "calc.sh": CALC.half });
  expect(results(ends(await finish(), "blocked"))).toEqual(["proven", "failed", "holds"]);
});

test("a run stops being ready when its branch leaves the head, until resume has judged the new one", async () => {
  const p = project();
  ends(await p.run(), "ready");
  const theirs = p.commitOnBranch("Add a notice", { "NOTICE.md": "Hello.\n" });
  expect(results(ends(await p.wait(), "blocked"))).toEqual(["pending", "pending", "pending"]);
  expect(await p.ok("pr", "divide")).toContain("Not ready");
  await p.ok("resume", "divide");
  expect(ends(await p.wait(), "ready")).toMatchObject({ head: theirs, cost: { turns: 8 } });
});

test("a person can finish a run that is out of rounds", async () => {
  const p = project({ script: { implement: [HALF] }, config: { limits: { rounds: 0 } } });
  ends(await p.run(), "blocked");
  p.commitOnBranch("Refuse zero", { "calc.sh": CALC.right });
  await p.ok("resume", "divide");
  ends(await p.wait(), "ready");
});

test("a branch that the user has checked out is never moved under them", async () => {
  const { p, finish } = await held("implement");
  p.git("switch", "-q", p.branch);
  expect(ends(await finish(), "blocked").reason).toContain("is checked out in");
  expect(p.git("status", "--porcelain")).toBe("");
  p.git("switch", "-q", "main");
  await p.ok("resume", "divide");
  expect(ends(await p.wait(), "ready").cost.turns).toBe(6);
});

test("an edited ticket voids the verdict and the tester goes again, but a ticked box is the same text", async () => {
  const { p, finish } = await held("validate");
  p.write({ "tickets/divide.md": TICKET.replace("prints 3", "prints three") });
  const run = ends(await finish(), "ready");
  expect([run.round, p.calls("write-tests")[1].ticket.criteria[0].text]).toEqual([0, "`divide 12 4` prints three."]);

  p.write({ "tickets/divide.md": p.read("tickets/divide.md").replaceAll("[ ]", "[x]").replaceAll("\n", " \r\n") });
  ends(await p.wait(), "ready");
  p.write({ "tickets/divide.md": `${TICKET}- [ ] It multiplies.\n` });
  expect(ends(await p.wait(), "blocked").reason).toContain("the ticket has been edited");
});

test("deleted work trees are rebuilt, also under a turn", async () => {
  const { p, finish } = await held("implement");
  fs.rmSync(p.calls()[0].cwd, { recursive: true });
  ends(await finish(), "ready");
  fs.rmSync(p.env.GANTRY_HOME, { recursive: true });
  await p.ok("revise", "divide", "Look again.");
  ends(await p.wait(), "ready");
  expect(p.onBranch("test/add.sh")).toContain("adds");
});

test("what a person leaves in the work tree is kept before the next turn resets it", async () => {
  const p = project({ script: { implement: [HALF, {}] }, config: { limits: { rounds: 0 } } });
  ends(await p.run(), "blocked");
  fs.writeFileSync(`${p.calls()[0].cwd}/idea.txt`, "unsaved\n");
  await p.ok("allow-round", "divide");
  ends(await p.wait(), "ready");
  expect(p.git("show", `${p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept")}:idea.txt`)).toBe("unsaved");
});
