import { expect, test } from "vitest";
import { TICKET } from "../kit/calc.js";
import { KIRO, KIRO_TASKS, OPEN_SPEC } from "../kit/formats.js";
import { ends, project } from "../kit/project.js";
import { asks } from "../kit/script.js";

test("a ticket's open question is asked before any turn, once, and wait gives up after its time", async () => {
  const p = project({ script: { "write-tests": [{ hold: "tests" }] } });
  p.write({ [p.sample.ticket]: `${TICKET}\n## Open questions\n\n- Which rounding?\n- Which base?\n` });
  expect(ends(await p.run(), "awaiting_human").questions.map(({ question }) => question)).toEqual([
    expect.stringContaining("Which rounding?"),
    expect.stringContaining("Which base?"),
  ]);
  expect(p.calls()).toEqual([]);

  p.write({ [p.sample.ticket]: `${TICKET}\n## Open questions\n\n- Which rounding?\n` });
  await p.ok("answer", p.name, "Q1", "Down.");
  expect(await p.json("wait", p.name, "--timeout", "0.3")).toMatchObject({ code: 124, status: "running" });
  expect((await p.gantry("wait", "--timeout", "soon")).stderr).toMatch(/cannot read "soon"/);
  p.release("tests");
  ends(await p.wait(), "ready");
  expect(p.calls("write-tests")[0].prompt).toContain("Answer: Down.");
});

test("an OpenSpec change is one ticket, which an edit of its specs changes and a switch of branch does not", async () => {
  const p = project({ script: { "write-tests": [{ answer: asks("Sure?") }] } });
  p.git("switch", "-q", "-c", "cards");
  p.commit("Propose cards", OPEN_SPEC);
  const [file, text] = Object.entries(OPEN_SPEC)[1];
  const criteria = async () =>
    (await p.ok("resume", "add-cards"), await p.json("wait", "add-cards")).criteria.map((each) => each.text).join();
  expect(await p.json("run", "openspec/changes/add-cards")).toMatchObject({ run: "add-cards", title: "Add cards" });
  p.commit("Mend", { [file]: text.replace("30 is left", "30 remains") });
  p.git("switch", "-q", "main");
  expect(await criteria()).toMatch(/^Cards: Enough[^]*30 remains$/);
});

test("a task list is no ticket", async () => {
  const p = project({ files: { "cards/tasks.md": KIRO_TASKS, "cards/requirements.md": KIRO } });
  expect((await p.gantry("run", "cards/tasks.md")).stderr).toMatch(
    /list of tasks[^]*gantry execute[^]*requirements\.md/,
  );
});

test("the board believes a woostack plan's own status, and lists its fixes", async () => {
  const plan = (status) => `---\nstatus: ${status}\n---\n# A plan\n\n- [ ] Step 1\n`;
  const p = project({
    files: {
      ".woostack/plans/a.md": plan("done"),
      ".woostack/plans/b.md": plan("abandoned"),
      ".woostack/fixes/c.md": plan("hardened"),
    },
  });
  expect([...(await p.json("board"))]).toMatchObject([
    { phase: "done" },
    { phase: "abandoned" },
    { name: "c", phase: "planned", next_step: "gantry execute .woostack/fixes/c.md" },
  ]);
  expect((await p.gantry("execute", "b")).stderr).toMatch(/says that it is abandoned/);
});

test("Cornerstone's personas, deltas and bold sections are read, and a named check with no input fails", async () => {
  const p = project();
  const check = (ids) => p.gantry("check", "--only", ids);
  expect(await check("K18,K19")).toMatchObject({ code: 1, text: expect.stringMatching(/(nothing to judge[^]*){2}/) });

  const change = (verb, title) =>
    `## ${verb} cards.R1: ${title}\n\n### Scenario: paying\n- WHEN it pays\n- THEN less is left\n`;
  p.write({
    "constitution/personas.md":
      "# Personas\n\n## A buyer\n\n- id: buyer\n- jobs:\n  - buyer.J1: When I pay, I want a card, so that it is a gift.\n",
    "docs/plans/7.md": "# Cards\n\nPersonas: buyer, ghost\n\n1. It pays: buyer.J1, and buyer.J2.\n",
    "docs/plans/3.spec.md": `---\napply_order: 1\n---\n\n${change("ADDED", "Pay")}`,
    "docs/plans/7.spec.md": change("MODIFIED", "Pay in part"),
    "pr.md": ["Evidence", "Decision log", "Review findings", "Confidence"]
      .map((name) => `**${name}**\nSome.\n`)
      .join("\n"),
  });
  const { text } = await check("K18,K19");
  expect([text.match(/(?<=does not have ").*(?=")/g), text]).toEqual([
    ["ghost", "buyer.J2"],
    expect.stringContaining("applied 3.spec.md"),
  ]);
  await p.ok("spec", "apply", "7");
  expect(p.read(".gantry/requirements/cards.md")).toMatch(/\*\*cards\.R1\*\*: Pay in part\n[^]*less is left/);
  expect([(await check("K19")).code, (await p.gantry("check-evidence", "pr.md")).code]).toEqual([0, 0]);
});
