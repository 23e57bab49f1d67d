// No needless turn, install or experiment.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { CALC, PROOFS } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { approves, done, objects } from "../../kit/script.js";

const finding = { summary: "Say that it truncates.", file: "calc.sh" };
const corrected = (lines) => ({ write: { "calc.sh": CALC.right + "# It truncates.\n".repeat(lines) } });
const reviewsOf = (p, run) => p.calls("review").filter(({ head }) => head === run.head);

describe("reviews", () => {
  test.each([
    [1, ["security"]],
    [80, ["quality", "security", "tests"]],
  ])("a correction of %i lines is read by %o", async (lines, focuses) => {
    const p = project({
      script: { "review:security": [{ answer: objects(finding) }, {}], implement: [{}, corrected(lines)] },
    });
    const again = reviewsOf(p, ends(await p.run(), "ready"));
    expect(again.map(({ focus }) => focus).sort()).toEqual(focuses);
    expect(again[0].prompt).toMatch(/## What has changed since it was reviewed[^]*\+# It truncates/);
    expect(again.map(({ prompt }) => prompt).join()).toMatch(/Your focus is the tests/);
    expect(p.calls("validate")).toHaveLength(2);
  });

  test("after a turn that changed nothing, findings stand, and a contested one goes back to its reviewer", async () => {
    const contest = { finding: "R-1", response: "It says so.", contested: true, evidence: "Line 2." };
    const implement = [{}, {}, { answer: done({ responses: [contest] }) }];
    const p = project({ script: { "review:quality": [{ answer: objects(finding) }, {}], implement } });
    expect(ends(await p.run(), "ready").round).toBe(2);
    expect(p.calls("implement")[2].prompt).toContain("so it stands");
    expect([p.calls("review").length, p.calls("validate").length]).toEqual([4, 1]);
  });

  test("a change with no product code gets one reviewer", async () => {
    const tests = {
      write: {},
      answer: done({
        proofs: PROOFS.map(({ ac }) => ({ ac, command: "sh test/add.sh" })),
        nothingToProve: "Only words.",
      }),
    };
    const p = project({
      script: {
        "write-tests": [tests],
        implement: [{ write: { "README.md": "Words.\n" } }],
        review: [{ answer: approves() }],
      },
    });
    expect(reviewsOf(p, ends(await p.run(), "ready"))).toHaveLength(1);
  });
});

test("limits.tokens stops a run whose agent reports no dollars, and no cost is shown", async () => {
  const answer = { ...done({ proofs: PROOFS }), usage: { inputTokens: 90, outputTokens: 20 } };
  const p = project({ script: { "write-tests": [{ answer }] }, config: { limits: { tokens: 100 } } });
  expect(ends(await p.run(), "blocked")).toMatchObject({
    reason: expect.stringContaining("110 tokens"),
    cost: { usd: null, turns: 1 },
  });
});

test("a head that has not changed is not checked again", async () => {
  const p = project({ script: { "review:quality": [{ answer: objects(finding) }] } });
  const log = path.join(p.top, "log");
  p.configure({ checks: { unit: `echo "$GANTRY_COPY" >> ${log}` }, strength: { faults: 0 } });
  p.commit("Configure");
  ends(await p.run(), "blocked");
  expect(fs.readFileSync(log, "utf8").match(/head/g)).toHaveLength(1);
});

test("checks run at once, and status says which are at work", async () => {
  const p = project();
  const go = path.join(p.top, "go");
  const waiting = `[ -e test/zero.sh ] || exit 0; until [ -e ${go} ]; do sleep 0.05; done`;
  p.configure({ checks: { one: `${waiting} # one`, two: `${waiting} # two` }, strength: { faults: 0 } });
  p.commit("Configure");
  await p.ok("start", "tickets/divide.md");
  await until(
    "both checks",
    async () =>
      (await p.json("status", "divide")).at_work.filter(({ command }) => /^head: .* # /.test(command)).length === 2,
  );
  fs.writeFileSync(go, "");
  expect(ends(await p.json("wait", "divide"), "ready").at_work).toEqual([]);
});

test("an install is shared by copies and runs, no write reaches another, and a finished run frees it", async () => {
  const p = project({
    files: { ".gitignore": "node_modules\n", "deps.txt": "1\n" },
    script: { "write-tests": [{ sh: "echo spoilt > node_modules/a/file" }] },
  });
  const log = path.join(p.top, "log");
  const setup = `echo ran >> ${log}; mkdir -p node_modules/a; cp deps.txt node_modules/a/file`;
  const unit = "cmp deps.txt node_modules/a/file && echo spoilt > node_modules/a/other";
  p.configure({ worktree: { setup, inputs: ["deps.txt"] }, checks: { unit } });
  p.commit("Configure");
  ends(await p.run(), "ready");
  ends(await p.run("--name", "again"), "ready");
  expect(fs.readFileSync(log, "utf8")).toBe("ran\n");
  const left = fs.readdirSync(p.env.GANTRY_HOME, { recursive: true }).filter((file) => file.endsWith("a/file"));
  expect(left).toEqual([expect.stringContaining(".installs")]);

  p.git("merge", "-q", p.branch);
  await p.ok("status");
  expect(fs.readdirSync(p.env.GANTRY_HOME, { recursive: true }).filter((file) => file.includes("/divide/"))).toEqual(
    [],
  );
});
