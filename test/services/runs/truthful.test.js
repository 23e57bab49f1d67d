// What gantry tells people and agents is what happened.
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { CALC, HALF, PROOFS, shellTest, TESTS } from "../../kit/calc.js";
import { featureSample, PATHS } from "../../kit/feature.js";
import { ends, project } from "../../kit/project.js";
import { done, objects } from "../../kit/script.js";
import { serve } from "../viewer/browser.js";

const commented = (text) => ({ write: { "calc.sh": `${CALC.right}# ${text}\n` } });

/** Opens the viewer's API for a run. */
async function viewerOf(p, run) {
  const { origin, token, stop } = await serve(p, "view");
  onTestFinished(stop);
  const headers = { authorization: `Bearer ${token}`, origin, "content-type": "application/json" };
  const detail = async () => (await request(`${origin}/api/runs/${run}`, { headers })).body.json();
  const approve = async (choice, note) => {
    const { id, gates: gate, status } = await detail();
    const body = JSON.stringify({ id, action: { type: "approved", choice, gate, seen: status.gate?.digest, note } });
    return (await request(`${origin}/api/runs/${run}/messages`, { headers, method: "POST", body })).body.text();
  };
  return { detail, approve };
}

test("a major finding counts in a later round, and keeps its severity where its specialist does not block", async () => {
  const major = (summary, file) => ({ answer: objects({ severity: "major", summary, file, line: 1 }) });
  const p = project({
    config: { specialists: { money: { paths: ["calc.sh"], prompt: "Look at the sums." } }, limits: { rounds: 1 } },
    script: {
      implement: [{}, commented("It truncates.")],
      "review:quality": [major("Say so.", "calc.sh"), major("It tests nothing.", "test/zero.sh")],
      "review:money": [major("It loses cents.", "calc.sh")],
    },
  });
  const run = ends(await p.run(), "blocked");
  expect(run.open_findings).toMatchObject([{ severity: "major", summary: "It tests nothing." }]);
  const text = await p.ok("pr", "divide");
  expect(text).toContain("It loses cents. | major |");
  expect(text).toContain("`review:quality` asked for changes");
  expect(text).toContain("`review:money` objected");
});

test("the reviewer and the PR see the base's work that a resolution dropped", async () => {
  const p = project({ script: { validate: [{ hold: "go" }] } });
  await p.startUntil("validate");
  p.commit("Add tax", { "calc.sh": CALC.base.replace("  *)", "  levy) echo 20 ;;\n  *)") });
  p.release("go");
  ends(await p.wait(), "ready");
  expect(p.calls("review").at(-1).prompt).toMatch(/since it was reviewed[^]*^- {2}levy/m);
  expect(await p.ok("pr", "divide")).toMatch(/How the merge .* was resolved[^]*`calc\.sh`[^]*^- {2}levy/m);
});

test("the PR has a person's decisions, every round, the tester's reasons, and a shared failure once", async () => {
  const command = "sh test/divide.sh && sh test/zero.sh";
  const proofs = PROOFS.map((proof) => (proof.expect ? { ...proof, command } : proof));
  const explanations = [{ file: "test/add.sh", ac: "AC-3", reason: "Larger numbers show a carry." }];
  const write = { ...TESTS, "test/add.sh": shellTest("adds", "add 9 2", 11) };
  const p = project({
    config: { checks: {}, limits: { size: 1 } },
    script: {
      "write-tests": [{ write, answer: done({ proofs, explanations }) }],
      implement: [HALF, commented("It truncates."), commented("It rounds down.")],
    },
  });
  ends(await p.run(), "awaiting_human");
  await p.ok("approve", "divide");
  ends(await p.wait(), "ready");
  await p.ok("revise", "divide", "Say that it rounds down.");
  ends(await p.wait(), "ready");

  const text = await p.ok("pr", "divide");
  expect(text).toContain("- A person approved a change over the size limit.\n- A person asked for a change: Say");
  expect(text).not.toContain("No person was asked");
  expect(text).toContain("1 correction round and 1 revision that a person asked for");
  expect(text).toContain("Larger numbers show a carry.");
  expect(text).toMatch(/\*\*AC-2\*\*.* \| fails as for AC-1, whose command it shares \|/);
  for (const step of ["validate", "review"]) expect(p.calls(step)[0].prompt).toContain("None are configured");
  expect(p.calls("review")[0].prompt).not.toContain("already pass");
});

test("a note at a held path reaches its author, and the timeline has only turns that ran", async () => {
  const explanations = [{ file: ".github/workflows/ci.yml", ac: "AC-1", reason: "CI needs it." }];
  const held = {
    write: { "calc.sh": CALC.right, ".github/workflows/ci.yml": "a: 1\n" },
    answer: done({ explanations }),
  };
  const p = project({ script: { implement: [held, commented("It truncates.")] } });
  ends(await p.run(), "awaiting_human");
  const { detail, approve } = await viewerOf(p, "divide");
  await approve("approved", "Say that it truncates.");
  ends(await p.wait(), "ready");
  expect(p.calls("implement")[1].prompt).toContain("To you: Say that it truncates.");
  expect((await detail()).stays.flatMap(({ turns }) => turns)).toHaveLength(p.calls().length);
});

test("with nothing to prove, a note is refused before anything is approved, and prove then passes", async () => {
  const proofs = PROOFS.map(({ ac }) => ({ ac, command: "sh test/add.sh" }));
  const p = project({
    script: { "write-tests": [{ write: {}, answer: done({ proofs, nothingToProve: "Tidying." }) }] },
  });
  ends(await p.run(), "awaiting_human");
  const { approve } = await viewerOf(p, "divide");
  expect(await approve("approved", "Rename it.")).toContain("no agent would get your note");
  ends(await p.wait(), "awaiting_human");
  await approve("approved");
  ends(await p.wait(), "ready");
  expect(await p.ok("prove", "divide")).toContain("The proofs hold");
});

async function atPlanGate(...flags) {
  const p = project({ sample: featureSample(["none"]) });
  p.git("branch", "next");
  await p.gantry("build", "Operations", "--name", "ops", ...flags);
  for (const gate of ["design", "spec"]) {
    await p.ok("approve", "ops");
    expect((await p.json("wait", "ops")).status, gate).toBe("awaiting_human");
  }
  return p;
}

test("a hand-off takes no note, and --deliver and --base outlive it and --fresh", async () => {
  const p = await atPlanGate("--deliver", "branch", "--base", "next");
  const { approve } = await viewerOf(p, "ops");
  expect(await approve("hand-off", "Be brief.")).toContain("no agent would get your note");
  await approve("hand-off");
  ends(await p.json("wait", "ops"), "ready");
  for (const flags of [[], ["--fresh"]]) {
    ends(await p.json("execute", PATHS.plan, ...flags), "ready");
    expect(p.git("show", "feat/ops:ops/1.sh")).toContain("echo 1");
    expect(await p.ok("pr", "ops")).toContain("The whole feature, in 1 increment.");
    expect((await p.json("record", "ops"))[0].baseBranch).toBe("next");
  }
});

test("a note with Go reaches the increment's developer", async () => {
  const p = await atPlanGate();
  await (await viewerOf(p, "ops")).approve("go", "Be brief.");
  ends(await p.json("wait", "ops"), "ready");
  expect(p.calls("implement")[0].prompt).toContain("To you: Be brief.");
});

test.each([
  ["a check", {}, "the check unit fails"],
  ["a proof", { checks: {} }, "the proof of AC-3 fails"],
])("verify is not ready while %s fails on the branch itself", async (_, config, reason) => {
  const explanations = [{ file: "test/add.sh", ac: "AC-3", reason: "Its expectation was wrong." }];
  const write = { ...TESTS, "test/add.sh": shellTest("adds", "add 1 2", "3.0") };
  const p = project({ config, script: { "write-tests": [{ write, answer: done({ proofs: PROOFS, explanations }) }] } });
  p.git("switch", "-qc", "mine");
  p.commit("Divide", { "calc.sh": CALC.right.replace("$3)) ;;", "$3)).0 ;;") });
  p.git("switch", "-q", "main");
  const run = ends(await p.json("verify", "tickets/divide.md", "--branch", "mine"), "blocked");
  expect(run.reason).toContain(`On mine itself, ${reason}`);
  p.git("branch", "-f", "mine", "verify/divide");
  await p.ok("resume", "divide");
  ends(await p.wait(), "ready");
});

test("--reload-config reloads the prompts, and speaks of changed steps only if they have changed", async () => {
  const extra = ".gantry/prompts/implement.extra.md";
  const blocked = { answer: { outcome: "blocked", handoff: { reason: "No." } } };
  const p = project({ files: { [extra]: "Old words.\n" }, script: { implement: [blocked] } });
  ends(await p.run(), "blocked");
  p.write({ [extra]: "New words.\n" });
  expect((await p.gantry("resume", "divide", "--reload-config")).text).not.toContain("have changed");
  ends(await p.wait(), "blocked");
  p.write({ [extra]: "Newest words.\n" });
  p.configure({ specialists: { money: { paths: ["calc.sh"], prompt: "Look at the sums." } } });
  expect((await p.gantry("resume", "divide", "--reload-config")).text).toContain("steps have changed");
  ends(await p.wait(), "blocked");
  expect(p.calls("implement").map(({ prompt }) => /\w+ words\./.exec(prompt)[0])).toEqual(
    ["Old", "New", "Newest"].map((word) => `${word} words.`),
  );
});

test("limits.cost alone refuses an agent with no dollars: at the start if that is known, else after its first answer", async () => {
  const known = project({ config: { limits: { cost: 5 }, agents: { default: { harness: "codex" } } } });
  expect(await known.gantry("run", "tickets/divide.md")).toMatchObject({
    code: 1,
    text: expect.stringMatching(/Codex reports no dollars[^]*limits\.tokens/),
  });

  const p = project({ config: { limits: { cost: 5 } } });
  expect(ends(await p.run(), "blocked")).toMatchObject({
    cost: { turns: 1 },
    next_step: expect.stringContaining("set limits.tokens too"),
  });
  p.configure({ limits: { cost: 5, tokens: 1000 } });
  await p.ok("resume", "divide", "--reload-config");
  ends(await p.wait(), "ready");
});
