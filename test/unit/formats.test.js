import { describe, expect, test } from "vitest";
import { layOut } from "../../src/planning/layout.ts";
import { toHtml } from "../../src/planning/picture.ts";
import { parsePlan, ticked } from "../../src/planning/plan.ts";
import { descendants } from "../../src/tickets/markdown.ts";
import { treeOf } from "../../src/tickets/tree.ts";
import { parseTicket } from "../../src/tickets/parse.ts";
import { BACKLOG, KIRO, KIRO_TASKS, OPEN_SPEC, SPEC_KIT, SPEC_KIT_TASKS } from "../kit/formats.js";

const SAVED = {
  "as it is": (text) => text,
  "by Windows": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "with stars": (text) => text.replace(/^( *)- /gm, "$1* "),
};

describe.each(Object.entries(SAVED))("saved %s", (_, save) => {
  function read(text, source) {
    const { ticket, unread } = parseTicket(save(text), { source });
    return { ...ticket, ids: ticket.criteria.map(({ id }) => id), unread: unread.map((each) => each.text).join("\n") };
  }
  const split = (text, name) => parsePlan(save(text), name).increments.map(({ id, title, done }) => [id, title, done]);

  test("a Spec Kit spec has its scenarios and requirements, and reports what is put off", () => {
    expect(read(SPEC_KIT, "specs/004-cards/spec.md")).toMatchObject({
      id: "004-cards",
      title: "Gift cards",
      ids: ["AC-1.1", "AC-2.1", "FR-001", "FR-002"],
      questions: [expect.stringContaining("how long?")],
      unread: expect.stringMatching(/^.*SC-001.*\n.*FR-003.*$/),
    });
  });

  test("Kiro's criteria have the numbers that its tasks name, and a bug's present behaviour is none", () => {
    expect(read(KIRO, ".kiro/specs/gift-cards/requirements.md")).toMatchObject({
      id: "gift-cards",
      title: "Gift cards",
      ids: ["AC-1.1", "AC-1.3", "AC-2.1"],
    });
    const bug = ["Current Behavior (Defect)", "Expected Behavior (Correct)", "Unchanged Behavior"].map(
      (heading, index) => `### ${heading}\n\n${index + 1}.1 WHEN a card pays THEN case ${index}\n`,
    );
    expect(read(bug.join("\n"), ".kiro/specs/cents/bugfix.md").ids).toEqual(["AC-2.1", "AC-3.1"]);
  });

  test("what OpenSpec removes is reported, and is no criterion", () => {
    const [source, text] = Object.entries(OPEN_SPEC)[1];
    expect(read(text, source)).toMatchObject({
      id: "add-cards-pay",
      title: "Add cards: pay",
      unread: expect.stringContaining("Vouchers"),
      criteria: [{ id: "AC-1", text: expect.stringMatching(/^Cards: Enough\n[^]*30 is left$/) }],
    });
  });

  test("a Backlog.md task keeps its numbers, and its definition of done is never criteria", () => {
    const source = "backlog/tasks/task-4 - Gift-cards.md";
    expect(read(BACKLOG, source)).toMatchObject({
      id: "task-4",
      criteria: [{ id: "AC-2", text: "A card pays" }, { id: "AC-5" }],
    });
    expect(read(BACKLOG.replace(/## Acceptance[^]*AC:END -->/, ""), source).ids).toEqual([]);
  });

  test("only a question that is still open is one", () => {
    const questions = (body) => read(`# Cards\n\n## Open questions\n\n${body}\n`, "cards.md").questions;
    expect(questions("- Which currency?\n- [x] Which shops?\n- ~~Why?~~\n- How long? Answer: a year")).toEqual([
      "Which currency?",
    ]);
    expect(["None.", "Geen.", "- N/A", "_No response_"].flatMap((body) => questions(body) ?? [])).toEqual([]);
  });

  test("a task list is split at its phases or its numbered tasks", () => {
    expect(split(SPEC_KIT_TASKS, "specs/004-cards/tasks.md")).toEqual([
      ["1", "Setup", true],
      ["2", "User Story 1 - Pay with a card", false],
    ]);
    expect(parsePlan(save(SPEC_KIT_TASKS), "tasks.md").strayBoxes).toEqual([17]);
    expect(split("## 1. Model\n\n- [x] 1.1 A field\n\n## 2. Logic\n\n- [ ] 2.1 Pay\n", "tasks.md")).toEqual([
      ["1", "Model", true],
      ["2", "Logic", false],
    ]);
    let text = save(KIRO_TASKS);
    const { increments } = parsePlan(text, "tasks.md");
    expect(increments.map(({ id, covers }) => [id, ...covers])).toEqual([
      ["1", "AC-1.1", "AC-1.3"],
      ["3", "AC-2.1"],
    ]);
    for (const each of increments) text = ticked(text, each);
    expect(text.match(/(?<=\[).(?=\])/g).join("")).toBe("x xxx");
  });

  test("a woostack plan may have only tasks, tasks beside their increment, or letters", () => {
    const name = ".woostack/plans/2026-02-01-cards.md";
    expect(split("# Cards\n\n### Task 1: Pay\n\n- [ ] Step 1\n", name)).toEqual([["1", "Cards", false]]);
    const text =
      "**Source:** [[specs/cards]]\n\n# Cards\n\nIn cents.\n\n## Increment A: Pay\n\n## Task 1: Sum\n\n- [x] Step\n\n## Increment A: close-out\n\n- [ ] Open\n";
    expect(parsePlan(save(text), name)).toMatchObject({
      source: ".woostack/specs/cards.md",
      preamble: "In cents.",
      increments: [{ id: "a", done: false, text: expect.stringMatching(/Sum[^]*Open/) }],
    });
  });
});

test("each increment is drawn below those that it needs, also with a cycle or an unknown dependency", () => {
  const drawn = (needs) =>
    layOut(needs.map((each, index) => ({ id: String(index + 1), needs: each }))).rows.map(
      ({ id, lines }) => `${id}:${lines.flatMap(({ from }) => from ?? [])}`,
    );
  expect(drawn([["3"], [], [], ["1", "2"]])).toEqual(["2:", "3:", "1:3", "4:2,1"]);
  expect(
    drawn([
      ["2", "1"],
      ["1", "7"],
    ]),
  ).toEqual(["1:", "2:1"]);
});

test.each([
  "Paths: src/a/**, src/b/**",
  "In __init__.py, and in pkg/__main__.py",
  "src/**/*.ts and lib/**/*.ts, **/test/** or *.js, *.md",
])("%s is shown as it is written", (text) => {
  const markdown = `- ${text} **bold** \`src/**\`\n\n\`\`\`\nsrc/**\n\`\`\`\n`;
  const values = [...descendants(treeOf(markdown))].flatMap(({ value }) => value ?? []);
  expect(values).toEqual([`${text} `, "bold", " ", "src/**", "src/**"]);
  expect(toHtml(markdown)).toContain(`<li>${text} <strong>bold</strong> <code>src/**</code>`);
  expect(parsePlan(`## Increment 1: ${text}\n`, "plan.md").increments[0].title).toBe(text);
});
