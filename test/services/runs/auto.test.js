// The default profile takes the turns that a change calls for. The agents are scripted.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { CALC, HALF, PROOFS } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { approves, done, objects, validates } from "../../kit/script.js";
import { nodeTest, shopSample } from "../../kit/shop.js";

const auto = ({ config, ...rest } = {}) => project({ ...rest, config: { profile: undefined, ...config } });
const THREE = ["write-tests", "implement", "validate"];
const withRight = (files) => ({ implement: [{ write: { "calc.sh": CALC.right, ...files } }] });

test("a ticket takes three turns, and the validator has every focus, with the user's additions", async () => {
  const p = auto({ files: { ".gantry/prompts/review-security.extra.md": "Mind the till." } });
  ends(await p.run(), "ready");
  expect(p.steps()).toEqual(THREE);
  expect(p.calls("validate")[0].prompt).toMatch(/correctness and design[^]*Mind the till[^]*focus is the tests/);
  expect(await p.ok("pr", "divide")).toMatch(/`review` was skipped, since there is no large change/);
  expect(await p.ok("record", "divide")).toContain("review: skipped");
});

test.each([
  ["migration", { "db/change.sh": "psql -c 'ALTER TABLE sums ADD total int'\n" }],
  ["change of dependencies", { "package.json": '{ "dependencies": { "left-pad": "1.3.0" } }' }],
  ["security-sensitive code", { "gate.sh": "checkPassword() { :; }\n" }],
  ["large change", { "table.sh": ": row\n".repeat(160) }],
])("one reviewer comes for a %s, and sees what the validator found", async (reason, files) => {
  const noted = {
    ...validates("AC-1", "AC-2", "AC-3").handoff,
    findings: [{ severity: "minor", summary: "It is slow." }],
  };
  const p = auto({ script: { ...withRight(files), validate: [{ answer: approves(noted) }] } });
  ends(await p.run(), "ready");
  expect(p.steps()).toEqual([...THREE, "review"]);
  expect(p.calls("review")[0].prompt).toMatch(
    new RegExp(`It is slow[^]*Why this change has a reviewer\\s+- ${reason}`),
  );
});

test("a reviewer comes for a criterion with no command, and stays when its reason has gone", async () => {
  const judged = [...PROOFS.slice(0, 2), { ac: "AC-3", command: null, reason: "Scripted." }];
  const review = [{ answer: objects({ summary: "Prove AC-3.", file: "test/add.sh" }) }, {}];
  const p = auto({ script: { "write-tests": [{ answer: done({ proofs: judged }) }, {}], review } });
  ends(await p.run(), "ready");
  expect(p.calls("review")).toHaveLength(2);
});

test("a gate for migrations also stops a large change", async () => {
  const steps = {
    review: { next: { approved: "sign-off" } },
    "sign-off": {
      kind: "gate",
      when: ["migration"],
      question: "Safe?",
      next: { approved: "deliver", rejected: "implement" },
    },
  };
  const files = { ".gantry/pipelines/signed.yaml": JSON.stringify({ extends: "auto", steps }) };
  const signed = (text) =>
    auto({ files, config: { profile: "signed" }, script: withRight({ "table.sh": ": row\n".repeat(160) + text }) });
  ends(await signed("").run(), "ready");
  ends(await signed(": drop table sums\n").run(), "awaiting_human");
});

test("the stronger agent undoes nothing that a person has committed", async () => {
  const p = auto({
    config: { agents: { developer: { stronger: { model: "big" } } } },
    script: { implement: [HALF, {}, HALF, HALF, {}] },
  });
  ends(await p.run(), "ready");
  p.commitOnBranch("Mine", { "mine.sh": ": mine\n" });
  await p.ok("revise", "divide", "Tidy it.");
  ends(await p.wait(), "ready");
  expect([p.calls("implement").at(-1).model, p.onBranch("mine.sh")]).toEqual(["big", ": mine\n"]);
});

test("a focus with an agent of its own has its own turn", async () => {
  const agents = {
    reviewer: { steps: { "review:security": { model: "wary" } } },
    tester: { steps: { validate: { model: "keen" } } },
  };
  const p = auto({ config: { agents }, script: withRight({ "migrations/1.sql": "select 1;\n" }) });
  ends(await p.run(), "ready");
  const seats = p.calls().map(({ step, focus, model }) => [step, focus, model].filter(Boolean).join(" "));
  expect(seats.sort()).toEqual(["implement", "review quality", "review security wary", "validate keen", "write-tests"]);
});

test("after two failures the stronger agent starts again from the tester's commit, though no round is left", async () => {
  const first = { write: { ...HALF.write, "junk.sh": ": junk\n" } };
  const afresh = { write: {}, sh: `grep -q divide calc.sh && exit 7; printf %s '${CALC.right}' > calc.sh` };
  const p = auto({
    config: { limits: { rounds: 1 }, agents: { developer: { stronger: { model: "big" } } } },
    script: { implement: [first, first, afresh] },
  });
  ends(await p.run(), "ready");
  expect(p.calls("implement").map(({ model }) => model)).toEqual([null, null, "big"]);
  expect(p.git("ls-tree", "--name-only", p.branch)).not.toContain("junk.sh");
  expect(p.git("log", "--format=%h", p.branch, "--", "junk.sh").split("\n")).toHaveLength(2);
});

describe("with no criteria", () => {
  const files = { "tickets/divide.md": "# Division\n\nIt should divide.\n" };
  const script = { shape: [{ answer: done({ criteria: ["It divides.", "Not by zero.", "It adds."] }) }] };

  test("the run does not stop, and the PR opens by saying who wrote them", async () => {
    const p = auto({ files, script });
    ends(await p.run(), "ready");
    expect(await p.ok("pr", "divide")).toMatch(
      /^# .*\n\n\*\*Ready\*\*.*An agent wrote the criteria[^]*no person has approved/,
    );
  });

  test.each([
    [["--mode", "attended"], {}],
    [[], { modesAllowed: ["attended"] }],
  ])("it stops with %j %j", async (flags, config) => {
    ends(await auto({ files, script, config }).run(...flags), "awaiting_human");
  });
});

test.each([
  [{ config: { profiles: { "single-ticket": { size: 300 } } } }],
  [{ config: { checks: { unit: { run: "true", profiles: ["single-ticket"] } } } }],
  [{ files: { ".gantry/pipelines/single-ticket.yaml": "extends: single-ticket\n" } }],
])("settings that name single-ticket keep it as the default: %j", async (options) => {
  expect(await auto(options).ok("pipeline")).toBe(await project().ok("pipeline"));
});

describe("a sentence", () => {
  const source = (label, more = "") =>
    `export const sum = () => 3;\n\n\nexport const label = () => "${label}";\n${more}`;
  const labelTest = nodeTest("labels", 'assert.equal(shop.label(), "No items");');
  const proofs = [{ ac: "AC-1", command: "node --test test/label.test.js" }];
  const fix = { "src/shop.js": source("No items"), "test/label.test.js": labelTest };
  const sumTest = shopSample.files["test/sum.test.js"];

  async function run({ write = fix, answer = done({ proofs }), script, config } = {}) {
    const p = auto({
      sample: shopSample,
      files: { "src/shop.js": source("Nothing") },
      config: { strength: {}, limits: { rounds: 1 }, ...config },
      script: { implement: [{ write, answer }], ...script },
    });
    return { p, status: await p.json("run", "--name", "label", "--text", "An empty list says No items") };
  }

  test("takes one turn with a test added to an old file, and the PR says that nobody else read it", async () => {
    const added = `${sumTest}test("labels", () => assert.equal(shop.label(), "No items"));\n`;
    const { p, status } = await run({
      write: { "src/shop.js": source("No items"), "test/sum.test.js": added },
      answer: done({ proofs: [{ ac: "AC-1", command: "node --test test/sum.test.js" }] }),
    });
    ends(status, "ready");
    expect(p.steps()).toEqual(["implement"]);
    expect(await p.ok("pr", "label")).toContain("No second agent read this change");
  });

  test.each([
    [
      "a hunk that no test holds",
      {
        write: { ...fix, "src/shop.js": source("No items").replace("() => 3", "(list) => (list.length < 9 ? 3 : 4)") },
      },
    ],
    ["a file that can take no fault", { write: { ...fix, "rates.json": "{}\n" } }],
    [
      "a line added to an old test",
      { write: { ...fix, "test/sum.test.js": sumTest.replace("  assert.eq", "  shop.label();\n  assert.eq") } },
    ],
    [
      "a hook added beside an old test",
      { write: { ...fix, "test/sum.test.js": `${sumTest}test.beforeEach(() => shop.label());\n` } },
    ],
    ["faults turned off", { config: { strength: { faults: 0 } } }],
    ["no check", { config: { checks: {} } }],
  ])("gets a validator for %s", async (_, options) => {
    const { p, status } = await run(options);
    ends(status, "ready");
    expect(p.steps().slice(0, 2)).toEqual(["implement", "validate"]);
    expect(await p.ok("pr", "label")).not.toContain("No second agent");
  });

  test("gets a tester if the developer gives no proof, whose tests the developer may then not change", async () => {
    const wrong = { write: { "src/shop.js": source("None") }, answer: done() };
    const bent = { write: { "test/label.test.js": labelTest.replace("No items", "None") }, answer: done({ proofs }) };
    const script = {
      implement: [wrong, bent],
      "write-tests": [{ write: { "test/label.test.js": labelTest }, answer: done({ proofs }) }],
    };
    const { p, status } = await run({ script });
    expect(status.status).not.toBe("ready");
    expect(p.steps().slice(0, 3)).toEqual(["implement", "write-tests", "implement"]);
    expect(p.git("show", "ticket/label:test/label.test.js")).toContain("No items");
  });
});

test("a prompt names what its diff leaves out, and begins alike for every ticket", async () => {
  const files = { "yarn.lock": "locked-line\n".repeat(50), "notes.md": `${"prose ".repeat(12_000)}\n` };
  const p = auto({ script: withRight(files) });
  ends(await p.run(), "ready");
  const { prompt } = p.calls("validate")[0];
  expect(prompt).toMatch(/\+ {2}divide\)[^]*no room for these files.*\s+- `notes.md`[^]*lock files.*\s+- `yarn.lock`/);
  expect(prompt).not.toMatch(/locked-line|prose prose/);
  expect(prompt.indexOf("JSON Schema")).toBeLessThan(prompt.indexOf("## The ticket"));
  expect(fs.readFileSync(p.recordFile, "utf8")).toContain('"version":3');
});
