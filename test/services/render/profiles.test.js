// Whole runs of the profiles, the modes and an eval. The agent is scripted.
import fs from "node:fs";
import { expect, test } from "vitest";
import { calcSample } from "../../kit/calc.js";
import { ends, project, results } from "../../kit/project.js";
import { done } from "../../kit/script.js";

const { honest } = calcSample;

test("a rendered repository runs bug-fix unattended, and the PR says what no person saw", async () => {
  const p = project({
    config: {
      render: { harnesses: ["claude"] },
      limits: { size: 1 },
      profiles: { "bug-fix": { size: 1, waivers: { review: "A sample.", K7: "Samples are large." } } },
    },
    files: { "bug.md": "# It is wrong\n\nMend it.\n" },
    script: {
      shape: [
        {
          answer: done({ criteria: honest["write-tests"].answer.handoff.proofs.map(({ ac }) => `Case ${ac} works.`) }),
        },
      ],
    },
  });
  await p.ok("render");
  p.commit("Render");
  ends(await p.json("run", "bug.md", "--profile", "bug-fix", "--name", "waits"), "awaiting_human");
  expect(
    results(ends(await p.json("run", "bug.md", "--profile", "bug-fix", "--mode", "unattended"), "ready")),
  ).toContain("proven");
  expect(p.steps()).toEqual(["shape", "shape", "write-tests", "implement", "validate"]);
  expect(await p.ok("pr", "bug")).toMatch(/No person saw the gate `agree`[^]*waives `review`: A sample/);
});

test("triage and audit end with a report, and a spike keeps its code on a spike's branch", async () => {
  const turn = (more) => [{ answer: done({ summary: "Ask @team.\nIt is slow." }), ...more }];
  const p = project({
    files: { "ask.md": "# Is it slow?\n" },
    script: {
      triage: turn(),
      audit: [{ answer: done({ summary: "" }) }],
      investigate: turn({ write: { "test/try.js": "1;\n" } }),
    },
  });
  const run = (profile) => p.json("run", "ask.md", "--profile", profile, "--name", profile);
  ends(await run("triage"), "ready");
  expect(await p.ok("pr", "triage")).toMatch(/a model's report[^]*> It is slow\./);
  expect(await p.ok("pr", "triage")).not.toContain("Ask @team");
  expect(ends(await run("audit"), "blocked").reason).toContain("no turn has written a report");
  expect(ends(await run("spike"), "ready").branch).toBe("spike/spike");
  p.git("switch", "-q", "spike/spike");
  expect((await p.gantry("check", "--only", "K16")).code).toBe(1);
});

/** One turn that writes the code, the tests and the proofs. */
const whole = {
  write: { ...honest["write-tests"].write, ...honest.implement.write },
  answer: done({ ...honest.implement.answer.handoff, ...honest["write-tests"].answer.handoff }),
};

test("eval runs a ticket with and without a component, and touches nothing here", async () => {
  const p = project({
    config: {
      render: { harnesses: ["claude"] },
      profile: "dependency-update",
      profiles: { "dependency-update": { triggers: [] } },
      limits: { crashes: 0 },
    },
    script: { implement: [{ ...whole, sh: "grep -rq 'The hint' . || exit 1" }] },
  });
  p.write({ ".gantry/local/instructions/hint.md": "The hint.\n" });
  const before = p.git("status", "--short", "--branch");
  const result = await p.json("eval", "instruction.hint", p.sample.ticket, "--repeat", "1");
  expect(result, result.stderr).toMatchObject({
    code: 0,
    with: { passed: 1, turns: 3 },
    without: { passed: 0, runs: 1 },
    verdict: "no evidence",
  });
  expect([p.git("status", "--short", "--branch"), await p.ok("status", "--json")]).toEqual([before, "[]\n"]);
});

test("refresh names what a stand-in for a later Claude Code lacks", async () => {
  const p = project({
    files: { claude: "#!/bin/sh\necho 9.0.0 --print --verbose\n" },
    config: { agents: { default: { harness: "claude", command: ["./claude"] } } },
  });
  fs.chmodSync(`${p.root}/claude`, 0o755);
  const result = await p.json("refresh", "claude");
  expect(result).toMatchObject({ code: 1, installed: "9.0.0", missing: expect.arrayContaining(["--json-schema"]) });
  expect(result.missing).not.toContain("--print");
});
