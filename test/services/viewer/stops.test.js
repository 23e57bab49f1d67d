// Each kind of stop in a real Chromium: what the page says, and that its one highlighted button helps.
// The agents are scripted.
import { describe, expect, test } from "vitest";
import { CALC, calcSample, HALF, PROOFS, shellTest, TESTS, TICKET } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { asks, done } from "../../kit/script.js";
import { among, confined, curls } from "../harnesses/among.js";
import { expectAccessible, visit } from "./visit.js";

const GUARDED = {
  "calc.sh": CALC.right,
  ".github/workflows/a.yml": "on: push\n",
  ".github/workflows/b.yml": "on: pull\n",
};
const tester = (answer, write) => ({ "write-tests": [{ answer, ...(write && { write }) }, {}] });
const proving = (third) => done({ proofs: [...PROOFS.slice(0, 2), { ac: "AC-3", ...third }] });
const testWrong = { answer: { outcome: "test-wrong", handoff: { summary: "The test pins it." } } };

/**
 * `reach` brings the run to its stop, where the page `says` something. `mend` is what a person does elsewhere, or
 * types first. Each of `best` is then the only highlighted button, and is clicked.
 */
const STOPS = {
  question: {
    script: tester(asks("Which?\n\n```js\na < b\n```"), {}),
    says: "a < b",
    mend: (_, page) => page.getByLabel("Your answer to Q1").fill("The first."),
    best: ["Answer"],
  },
  gate: {
    files: { [calcSample.ticket]: "# Division\n\nLet it divide.\n" },
    script: { shape: [{ answer: done({ criteria: ["It divides.", "It refuses zero.", "It adds."] }) }] },
    says: "It refuses zero.",
    best: ["Approve"],
  },
  deferral: {
    script: tester(proving({ command: null, deferred: true, reason: "It needs the release." })),
    says: "It needs the release.",
    best: ["Approve"],
  },
  waiver: {
    config: { limits: { size: 1 } },
    script: { implement: [{ write: { "calc.sh": `${CALC.right}true\n` } }] },
    says: "Waive the limit",
    best: ["Approve"],
  },
  unproven: {
    script: tester(
      done({ proofs: PROOFS.map(({ ac }) => ({ ac, command: "sh test/add.sh" })), nothingToProve: "Tidying." }),
      {},
    ),
    says: "Nothing is proven",
    best: ["Approve"],
  },
  rewritten: {
    script: {
      implement: [{}, testWrong, { write: { "calc.sh": CALC.right.replace("undefined", "never") } }],
      "write-tests": [{}, { write: { "test/zero.sh": shellTest("refuses zero", "divide 1 0", "never") } }],
    },
    reach: async (p) => (await p.run(), await p.ok("revise", "divide", "Print another word."), p.wait()),
    says: "Are the words still true?",
    best: ["Approve"],
  },
  "held paths": {
    files: { [calcSample.ticket]: TICKET.replace("only add.", "only add. Also write a.yml and b.yml.") },
    script: { implement: [{ write: GUARDED }] },
    says: "+on: pull",
    best: ["Approve, and allow 2 paths"],
  },
  "refused paths": {
    config: { limits: { rounds: 0 } },
    script: { implement: [{ write: GUARDED }] },
    says: "+on: pull",
    best: ["Allow 2 paths"],
  },
  host: {
    make: confined,
    script: { "write-tests": [{ sh: `${curls("http://refused.test:8080/")} || exit` }, {}] },
    reach: (p) => among(p, `gantry run ${calcSample.ticket} --json`),
    says: "the sandbox refused it",
    best: ["Allow refused.test:8080"],
  },
  rounds: {
    config: { limits: { rounds: 0 } },
    script: { implement: [HALF, {}] },
    says: "Out of rounds",
    best: ["Allow a round"],
  },
  "weakened test": {
    files: { "test/old.test.js": 'test("old", () => assert.equal(add(1, 2), 3));\n' },
    config: { limits: { rounds: 0 } },
    script: {
      "write-tests": [{ write: { ...TESTS, "test/old.test.js": null } }, { sh: "git checkout main test/old.test.js" }],
    },
    says: "This weakens the tests",
    best: ["Allow a round"],
  },
  impasse: {
    script: { implement: [HALF, HALF, {}] },
    says: "failed twice in the same way",
    async mend(_, page) {
      await page.locator(".head .primary", { hasText: "Steer" }).click();
      await page.getByLabel("A directive").fill("Mind the zero.");
    },
    best: ["Send", "Allow a round"],
  },
  base: {
    config: { checks: { unit: "no-such-runner" } },
    says: "no-such-runner",
    best: ["Go on without unit"],
  },
  cost: {
    config: { limits: { cost: 1, tokens: 1000 } },
    script: tester({ ...done({ proofs: PROOFS }), usage: { usd: 2 } }),
    says: "limits.cost is $1",
    mend: (p) => p.configure({}),
    best: ["Reload the configuration"],
  },
  crashes: {
    config: { limits: { crashes: 0 } },
    script: { implement: [{ exit: 1 }, {}] },
    says: "Implement failed 1 time",
    best: ["Retry"],
  },
  agent: {
    script: tester({ outcome: "blocked", handoff: { reason: "The database is down." } }, {}),
    says: "The database is down.",
    best: ["Resume"],
  },
  objection: {
    async reach(p) {
      p.git("branch", p.branch);
      p.commitOnBranch("Divide", HALF.write);
      await p.gantry("verify", calcSample.ticket, "--branch", p.branch);
    },
    says: "Check ended with failed",
    mend: (p) => p.commitOnBranch("Mind the zero", { "calc.sh": CALC.right }),
    best: ["Resume"],
  },
  setup: {
    config: { worktree: { setup: "exit 3" } },
    says: "exit 3",
    async mend(p, page) {
      await page.locator(".primary", { hasText: "Resume" }).click();
      await page.locator(".toast", { hasText: "It went on, and is now blocked" }).waitFor();
      p.configure({});
    },
    best: ["Reload the configuration"],
  },
  interrupted: {
    script: { implement: [{ hold: "go" }] },
    async reach(p) {
      await p.startUntil("implement");
      process.kill((await p.json("status", "divide")).supervisor_pid, "SIGKILL");
    },
    says: "nothing is lost",
    mend: (p) => p.release("go"),
    best: ["Resume"],
  },
  "void verdict": {
    reach: async (p) => (await p.run(), p.commitOnBranch("Unjudged", { "note.txt": "A note.\n" })),
    says: "its verdict is void",
    best: ["Resume"],
  },
  "moved base": {
    reach: async (p) => (await p.run(), p.commit("Move on", { "note.txt": "A note.\n" })),
    says: "has moved since the verdict",
    best: ["Judge it with the new base"],
  },
};

describe("the stop for", () => {
  test.each(Object.keys(STOPS))("%s", async (name) => {
    const { make = project, reach = (p) => p.run(), says, mend, best, ...options } = STOPS[name];
    const p = make(options);
    await reach(p);
    const { page, faults, sees } = await visit(p, "view", "divide");
    await sees(says, ".attention");
    await expectAccessible(page, `stop-${name.replace(" ", "-")}`);
    await mend?.(p, page);
    for (const label of best) {
      await expect.poll(() => page.locator(".primary").allInnerTexts()).toEqual([label]);
      await page.locator(".primary").click();
    }
    await page.locator(".attention").first().waitFor({ state: "detached" });
    expect([ends(await p.wait(), "ready").reason, faults]).toEqual([null, []]);
  });
});
