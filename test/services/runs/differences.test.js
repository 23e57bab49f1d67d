// What a change does besides what was asked. The agents are scripted.
import { describe, expect, test } from "vitest";
import { ends, project, results } from "../../kit/project.js";
import { approves, done, validates } from "../../kit/script.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";

const shop = ({ config, ...rest } = {}) =>
  project({ sample: shopSample, ...rest, config: { profile: "auto", limits: { rounds: 1 }, ...config } });
const probe = (about, call, more) => ({
  about,
  command: `node -e 'import("./src/shop.js").then((shop) => console.log(${call}))'`,
  ...more,
});
const validator = (more, turn) => ({ answer: approves({ ...validates("AC-1").handoff, ...more }), ...turn });
const code = (text, more) => ({ write: { "src/shop.js": text }, ...more });
const ABSOLUTE = SHOP.right.replace("a + b", "a + Math.abs(b)");
const REFUND = probe("a refund", "shop.sum([7, -3])");
const shown = ({ differences }) => differences.map(({ about, before, after, ac }) => [about, before, after, ac]);

test("a difference goes to the developer once, at no round's cost, and its reason stands at the top of the PR", async () => {
  const probes = [
    REFUND,
    probe("half of six", "shop.halve?.(6)", { ac: "AC-1" }),
    probe("an id that the ticket lacks", "shop.sum([-1])", { ac: "AC-9" }),
    probe("two prices", "shop.sum([1, 2]), process.cwd(), `localhost:${process.env.PORT}`"),
    probe("the time", "process.hrtime.bigint()"),
    { about: "no such program", command: "no-such-program" },
    { about: "silence", command: "true" },
    { about: "a wrong flag", command: "echo usage; exit 2" },
  ];
  const reason = done({ responses: [{ finding: "T-1", response: "Refunds are <b>booked</b> apart." }] });
  const p = shop({
    script: { implement: [code(ABSOLUTE), code(ABSOLUTE, { answer: reason })], validate: [validator({ probes })] },
  });
  const run = ends(await p.run(), "ready");
  expect([run.round, p.steps()]).toEqual([0, ["write-tests", "implement", "validate", "implement"]]);
  expect(shown(run)).toEqual([
    ["a refund", "4", "10", null],
    ["half of six", "undefined", "3", "AC-1"],
    ["an id that the ticket lacks", "-1", "1", null],
  ]);
  const [top, folded] = (await p.ok("pr", "halve")).split("<details>");
  expect(top).toMatch(
    /What else changed\s+\*\*a refund\*\*: `4` has become `10`\s+- The developer says: Refunds are &lt;b>/,
  );
  expect(top).toContain("8 probes without the change and with it: 1 showed no change, 1 changed");
  expect([top.includes("half of six"), folded]).toEqual([
    false,
    expect.stringMatching(/AC-1: 1 difference[^]*half of six/),
  ]);
});

test("probes are repeated after a correction, with their own files, which no commit holds", async () => {
  const script = 'import { sum } from "./src/shop.js";\nconsole.log(sum([7, -3]));\n';
  const probes = [{ about: "a refund", command: "node try.mjs", files: ["try.mjs"] }];
  const validate = [validator({ probes }, { write: { "try.mjs": script } }), {}];
  const p = shop({ script: { implement: [code(ABSOLUTE), {}], validate } });
  expect(ends(await p.run(), "ready").differences).toEqual([]);
  expect(await p.ok("pr", "halve")).toContain("1 showed no change");
  expect(p.git("log", "--all", "--format=%h", "--", "try.mjs")).toBe("");
});

test("probes that agree cost no turn, and one that has become unstable is a difference", async () => {
  const agreeing = shop({ script: { validate: [validator({ probes: [REFUND] })] } });
  ends(await agreeing.run(), "ready");
  expect(agreeing.steps()).toHaveLength(3);

  const noisy = code(SHOP.right.replace("a + b", "a + (b < 0 ? Math.random() : b)"));
  const p = shop({ script: { implement: [noisy], validate: [validator({ probes: [REFUND] })] } });
  expect(ends(await p.run(), "ready").differences).toHaveLength(1);
  expect(await p.ok("pr", "halve")).toContain("not the same each time");
});

test("the validator tries a probe on both sides during its turn, and cannot have a hidden file read for it", async () => {
  const p = shop({ config: { sandbox: "required" } });
  p.write({ "secret.local": "hidden words" });
  const sh = `"$GANTRY_PROBE" "$(cat command)" > ${p.agent}/tried
ln -s ${p.root}/secret.local link; "$GANTRY_PROBE" 'cat link' link >> ${p.agent}/tried`;
  p.script({ implement: [code(ABSOLUTE)], validate: [{ write: { command: REFUND.command }, sh }] });
  ends(await p.run(), "ready");
  expect(p.read(`${p.agent}/tried`)).toMatch(
    /^Without the change:\n4\n\nWith it:\n10\na probe names link, which is no file/,
  );
});

describe("verify", () => {
  async function verify(files, script, ticket = ["tickets/halve.md"]) {
    const p = shop({ script });
    p.git("switch", "-qc", "theirs");
    p.commit("Their change", files);
    p.git("switch", "-q", "main");
    return { p, run: await p.json("verify", ...ticket, "--branch", "theirs", "--name", "halve") };
  }
  const failing = (body, more) =>
    validator(
      { tests: [{ files: ["test/more.test.js"], command: "node --test test/more.test.js" }], ...more },
      { write: { "test/more.test.js": nodeTest("more", body) } },
    );

  test.each([
    ["regression", SHOP.regressed, "assert.equal(shop.sum([]), 0);", true, /^It breaks what worked before \(T-1\)/],
    ["unmet", SHOP.right.replace("n / 2", "n >> 1"), "assert.equal(shop.halve(3), 1.5);", false, /^No probe/],
  ])("tells one defect once, as %s, and keeps what is proven", async (kind, source, body, meets, effects) => {
    const findings = [{ severity: "major", summary: "It goes wrong.", file: "src/shop.js", line: 1 }];
    const criteria = [{ ac: "AC-1", result: meets ? "passed" : "failed", evidence: "I saw it." }];
    const { p, run } = await verify({ "src/shop.js": source }, { validate: [failing(body, { findings, criteria })] });
    expect(results(ends(run, "blocked"))).toEqual(["proven"]);
    expect(run.open_findings).toMatchObject([
      { kind, summary: expect.stringMatching(/^src\/shop.js:1: It goes wrong/) },
    ]);
    expect(run.answers).toMatchObject({ meets_ticket: meets, side_effects: expect.stringMatching(effects) });
    expect(await p.ok("pr", "halve")).toMatch(/Not ready.*\n\n- \*\*Does it do what the ticket asks\?\*\* (Yes|No)/);
  });

  test("a regression does not hide a proven criterion that the validator has seen fail", async () => {
    const criteria = [{ ac: "AC-1", result: "failed", evidence: "I saw it." }];
    const validate = [failing("assert.equal(shop.sum([]), 0);", { criteria })];
    const { run } = await verify({ "src/shop.js": SHOP.regressed }, { validate });
    expect([run.open_findings.length, run.answers.meets_ticket]).toEqual([2, false]);
  });

  test("where the tester and the branch change the same lines, the branch's file is what is judged", async () => {
    const old = shopSample.files["test/sum.test.js"];
    const theirs = old.replace('test("adds', 'test.skip("adds') + "// Theirs.\n";
    const { write, answer } = shopSample.honest["write-tests"];
    const script = { "write-tests": [{ write: { ...write, "test/sum.test.js": `${old}// Mine.\n` }, answer }, {}] };
    const { p, run } = await verify({ "src/shop.js": SHOP.right, "test/sum.test.js": theirs }, script);
    ends(run, "blocked");
    expect(p.calls("write-tests")[1].prompt).toMatch(/same lines of test\/sum.test.js[^]*\+\/\/ Mine/);
    expect(`${p.git("show", "verify/halve:test/sum.test.js")}\n`).toBe(theirs);
  });

  test("an old test that breaks is a regression, and a proof that fails is told once", async () => {
    const broken = await verify({ "src/shop.js": SHOP.right.replace("a + b", "a - b") });
    expect(broken.run.open_findings.map(({ kind }) => kind)).toEqual(["regression"]);
    const wrong = await verify({ "src/shop.js": SHOP.right.replace("/ 2", "/ 4") });
    expect(wrong.run.open_findings.map(({ kind }) => kind)).toEqual(["unmet"]);
  });

  test("the shaper and the tester do not see the branch, and the branch's tests stay", async () => {
    const blind = { sh: "! grep -q halve src/shop.js && [ ! -e test/theirs.test.js ] || exit 1" };
    const script = { shape: [{ ...blind, answer: done({ criteria: ["`halve(8)` is 4."] }) }], "write-tests": [blind] };
    const files = {
      "src/shop.js": SHOP.right,
      "test/theirs.test.js": nodeTest("theirs", "assert.equal(shop.halve(2), 1);"),
    };
    const { p, run } = await verify(files, script, ["--text", "Halving", "--mode", "unattended"]);
    ends(run, "ready");
    expect(p.calls("shape")[0].prompt + p.calls("write-tests")[0].prompt).not.toMatch(/n \/ 2|theirs\.test/);
    expect(p.git("ls-tree", "--name-only", "verify/halve:test").split("\n")).toHaveLength(3);
  });

  test("a tester that has guessed another name gets one look at the branch", async () => {
    const renamed = { write: { "test/halve.test.js": nodeTest("halves", "assert.equal(shop.half(8), 4);") } };
    const { p, run } = await verify(
      { "src/shop.js": SHOP.right.replace("halve", "half") },
      { "write-tests": [{}, renamed] },
    );
    ends(run, "ready");
    expect(p.calls("write-tests")[1].prompt).toContain("You now have the branch");
  });
});

test("the validator is shown the siblings of a changed line, and one that it names is never minor", async () => {
  const twin = "export const total = (list) => list.reduce((a, b) => a + b, 0);\n";
  const findings = [{ severity: "minor", summary: "total is left out.", file: "src/twin.js", sibling: true }];
  const p = shop({
    files: { "src/twin.js": twin },
    config: { limits: { rounds: 0 } },
    script: { implement: [code(ABSOLUTE)], validate: [validator({ findings })] },
  });
  expect(ends(await p.run(), "blocked").open_findings).toMatchObject([{ severity: "major", kind: "unmet" }]);
  expect(p.calls("validate")[0].prompt).toMatch(/Places like those[^]*- src\/twin.js:1: /);
});

describe("a repeated proof", () => {
  /** Fails on every third run of the whole test, unless the change has mended that. */
  function racy(mended) {
    const p = project({
      config: { checks: {}, strength: { faults: 0 }, limits: { rounds: 0 } },
      files: { "t.md": "# Race\n\n- AC-1: It never fails.\n" },
    });
    const race = `echo >> ${p.top}/runs; [ $(($(wc -l < ${p.top}/runs) % 3)) != 0 ] || grep -q locked calc.sh || { echo lost; exit 1; }\n`;
    const proofs = [{ ac: "AC-1", command: "sh test/race.sh", repeated: true }];
    p.script({
      "write-tests": [{ write: { "test/race.sh": race }, answer: done({ proofs }) }],
      implement: [{ write: {}, sh: `echo ': ${mended ? "locked" : "other"}' >> calc.sh` }],
      validate: [{ answer: validates("AC-1") }],
    });
    return p;
  }

  test("is proven by failures on the base and none on the head, also from the PR's table", async () => {
    const p = racy(true);
    expect(results(ends(await p.json("run", "t.md"), "ready"))).toEqual(["proven"]);
    p.write({ "body.local": await p.ok("pr", "t") });
    p.git("switch", "-q", "ticket/t");
    expect(await p.ok("check", "--only", "proof", "--body", "body.local")).toContain("AC-1 proven");
  });

  test("fails if the head still fails now and then", async () => {
    expect(results(ends(await racy(false).json("run", "t.md"), "blocked"))).toEqual(["failed"]);
  });
});
