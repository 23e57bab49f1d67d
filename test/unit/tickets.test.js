import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UserError } from "../../src/system/errors.ts";
import { parseTicket } from "../../src/tickets/parse.ts";

const read = (text) => parseTicket(text, { id: "cart", source: null });
const texts = (text) => read(text).ticket.criteria.map((each) => each.text);
const ids = (text) => read(text).ticket.criteria.map((each) => each.id);
const unread = (text) => read(text).unread.map((each) => each.text);
const section = (body) =>
  `# Cart\n\nSome context.\n\n## Acceptance criteria\n\n${body}\n\n## Notes\n\n- No criterion\n`;
const FENCE = "```";

function refusal(text) {
  try {
    read(text);
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    return `${error.message}: ${error.why}`;
  }
  throw new Error("the ticket was accepted");
}

const A = "`total([])` returns 0.";
const B = "A negative price is **refused**.";

describe("each way to write two criteria", () => {
  const withIds = [
    `- AC-1: ${A}\n- AC-2: ${B}`,
    `AC-1: ${A}\nAC-2: ${B}`,
    `AC-1: ${A}\nAC-2: ${B}\n---`,
    `AC1 ${A}\nAC2 ${B}`,
    `AC 1. ${A}\n\nAC 2. ${B}`,
    `ac-1) ${A}\nAC #2 – ${B}`,
    `**AC-1:** ${A}\n**AC-2**: ${B}`,
    `- [ ] **AC-1** — ${A}\n- [x] [AC-2] ${B}`,
    `1. (AC-1) ${A}\n2. \`AC-2\` ${B}`,
    `- AC-1: ${A}\nAC-2: ${B}`,
    `### AC-1: ${A}\n### AC-2 ${B}`,
    `### AC-1\n\n${A}\n\n### AC-2\n${B}`,
    `**AC-1**\n\n${A}\n\n**AC-2**\n${B}`,
    `| ID | Criterion |\n|--|--|\n| AC-1 | ${A} |\n| **AC-2** | ${B} |`,
    `| AC-1 | ${A} |\n|--|--|\n| AC-2 | ${B} |`,
  ];
  const marks = [
    "-",
    "*",
    "+",
    "•",
    "–",
    "◦",
    "✅",
    "- [ ]",
    "* [X]",
    "- []",
    "[ ]",
    "☐",
    "1.",
    "1)",
    "(1)",
    "a)",
    "> -",
  ];
  const withoutIds = [
    ...marks.map((mark) => `${mark} ${A}\n${mark} ${B}`),
    `    - ${A}\n    - ${B}`,
    `- ${A}\n\n - ${B}`,
    `•\t${A}\n•\t${B}`,
    `-\u00a0${A}\n-\u00a0${B}`,
    `${A}\n${B}`,
    `- [\u00a0]\u00a0${A}\n\x1b[32m- [x] ${B}\x1b[0m`,
    `<!-- One for each line:\n- like this\n-->\n- ${A} <!-- why -->\n<!-- more --> - ${B}`,
    `<ul>\n<li>${A}</li>\n<li>${B}</li>\n</ul>`,
    `# | Criterion | Done\n--|--|--\n1 | ${A} | [ ]\n2 | ${B} | [x]`.replace("#", "No."),
  ];
  const both = [
    { id: "AC-1", text: A },
    { id: "AC-2", text: B },
  ];

  test.each([...withIds, ...withoutIds])("%j", (body) => {
    expect(read(section(body))).toMatchObject({ ticket: { criteria: both }, unread: [] });
  });

  test.each(withIds)("with no section: %j", (body) => {
    expect(read(`# Cart\n\n- Some context\n\n${body}\n`).ticket.criteria).toEqual(both);
  });

  test.each([
    "## ACCEPTANCE CRITERIA",
    "###### acceptance criteria: ##",
    "##Acceptance Criteria",
    "Acceptance criteria\n---",
    "## ✅ Acceptance criteria (all must pass)",
    "## :dart: 3. Acceptance-Criteria",
    "## Acceptance criteria for the cart",
    "## Acceptance criteria / Definition of done",
    "**Acceptance criteria**",
    "__Acceptance criteria:__",
    "✅ **Acceptance criteria**:",
    "Some context.\nAcceptance criteria:",
    "- context\nAcceptance criteria:",
    "Acceptance Criteria",
    "3. Acceptance criteria",
    "h2. Acceptance criteria",
    "<details><summary><b>Acceptance criteria</b></summary>",
    "## AC",
    "ACs:",
    "## Definition of Done (DoD)",
    "Done when:",
    "## Success criteria",
    "## Functional requirements",
    "### Expected behavior",
    "**Expected behaviour**",
  ])("under %j", (heading) => {
    const text = `# Cart\n\n${heading}\n- ${A}\n- ${B}\n\n## Links\n\n- none of these\n`;
    expect(read(text)).toMatchObject({ ticket: { title: "Cart", criteria: both }, unread: [] });
  });

  test("CRLF and a byte order mark change nothing, and the body is the text as given", () => {
    const text = `\ufeff${section(`- ${A}\n- ${B}`)}`.replaceAll("\n", "\r\n");
    expect(read(text).ticket).toEqual({ id: "cart", title: "Cart", body: text, criteria: both, source: null });
  });
});

describe("what belongs to an item", () => {
  test.each([
    ["- one that\n  wraps\n- two that\nwraps lazily", ["one that wraps", "two that wraps lazily"]],
    ["1. one\n  - a\n    - b\n2. two", ["one\n- a\n  - b", "two"]],
    ["- one\n\n  more of it\n- two", ["one\nmore of it", "two"]],
    [`- one\n  ${FENCE}\n  - x\n  AC-9: y\n  ${FENCE}\n- two`, [`one\n${FENCE}\n- x\nAC-9: y\n${FENCE}`, "two"]],
    [`- prints:\n\n${FENCE}\nok\n${FENCE}\n- two`, [`prints:\n${FENCE}\nok\n${FENCE}`, "two"]],
    ["AC-1: refuses\n- a\n- b\n\nAC-2: two", ["refuses\n- a\n- b", "two"]],
    [
      "### AC-1: Empty\n\nIt is 0.\n\n- also null\n\n#### Why\nBecause.",
      ["Empty\nIt is 0.\n- also null\nWhy\nBecause."],
    ],
    ["**AC-1: Empty**\n\nIt is 0.\n\n**AC-2: Full**\n- a", ["Empty\nIt is 0.", "Full\n- a"]],
    ["- AC-1: one\n  - AC-1.1: part\n- AC-2: as in\n  AC-1 but twice", ["one\n- AC-1.1: part", "as in AC-1 but twice"]],
    ["404 - the page is missing.\n500: it broke.", ["404 - the page is missing.", "500: it broke."]],
    ["- Guests\n  - AC-1: one\n  - AC-2: two", ["one", "two"]],
    [
      "- keeps `<!-- this -->`\n- [x](https://example.com) opens",
      ["keeps `<!-- this -->`", "[x](https://example.com) opens"],
    ],
    ["- AC 230V is shown\n- `__init__` runs", ["AC 230V is shown", "`__init__` runs"]],
    ["| Input | Output |\n|-|-|\n| `a \\| b` | 2 |", ["Input: `a | b`; Output: 2"]],
    ["| Criterion | Priority |\n|-|-|\n| one | high |", ["one (Priority: high)"]],
    ["### Empty cart\nIt is 0.\n### Full cart\nIt adds up.", ["Empty cart\nIt is 0.", "Full cart\nIt adds up."]],
  ])("%j", (body, expected) => expect(texts(section(body))).toEqual(expected));
});

describe("scenarios", () => {
  const one = "Given a cart\nAnd a code\nWhen I pay\nThen it is cheaper";
  const two = "Given no cart\nWhen I pay\nThen it fails\nBut nothing is charged";
  const each = (text, prefix) => text.replace(/^/gm, prefix);
  const titled = [`Scenario: Code\n${one}`, `Scenario: None\n${two}`];

  test.each([
    [`${one}\n\n${two}`, [one, two]],
    [`${one}\n${two}`, [one, two]],
    [each(`${one}\n${two}`, "- "), [one, two]],
    [`${one}\n${two}`.replaceAll("\n", "\n\n"), [one, two]],
    [titled.join("\n\n"), titled],
    [`Scenario: Code\n${each(one, "  ")}\nScenario: None\n${each(two, "- ")}`, titled],
    [`### ${titled[0]}\n### ${titled[1]}`, titled],
    [`${FENCE}\n${one}\n\n${two}\n${FENCE}`, [one, two]],
    [
      `${FENCE}gherkin\nFeature: Pay\n  Background:\n    Given a shop\n  @slow\n${each(titled.join("\n"), "  ")}\n${FENCE}`,
      titled,
    ],
    ["- Given a, when b, then c\n- Given d, when e, then f", ["Given a, when b, then c", "Given d, when e, then f"]],
    ["**Given** a\n**When** b\n**Then** c", ["**Given** a\n**When** b\n**Then** c"]],
    ["When a\nThen b\nWhen c\nThen d", ["When a\nThen b", "When c\nThen d"]],
    [
      "Scenario Outline: N\nGiven <n>\nThen ok\n\nExamples:\n| n |\n| 1 |",
      ["Scenario Outline: N\nGiven <n>\nThen ok\nExamples:\n| n |\n| 1 |"],
    ],
    [`AC-1: Code\n${one}\n\nAC-2: None\n\n${two}`, [`Code\n${one}`, `None\n${two}`]],
  ])("%j", (body, expected) => {
    expect(texts(section(body))).toEqual(expected);
    // With no heading, label or id, steps may as well tell how to reproduce a bug.
    expect(texts(`# Cart\n\n${body}\n`)).toEqual(/^[-* ]*(?:Given|When)/.test(body) ? [] : expected);
  });

  test("items that merely begin with When or Given stay apart", () => {
    const items = [
      "When it is empty, it is 0",
      "When it is full, it adds up",
      "Given a code, it is less",
      "Given two, one counts",
      "When it fails, it says so",
    ];
    expect(texts(section(each(items.join("\n"), "- ")))).toEqual(items);
  });

  test("a label over one scenario is its title", () => {
    expect(texts(section(`**Code**\n${one}\n\n**None**\n${two}`))).toEqual([`**Code**\n${one}`, `**None**\n${two}`]);
  });
});

describe("what is not read is reported", () => {
  test("with its line number", () => {
    const text = `## AC\nAll of these hold.\n\n### Guests\n- one\n- [ ]\n- TBD\n- ~~old~~\n\n**Members**\n- two\n\n${FENCE}js\n- x\n${FENCE}\n`;
    expect(texts(text)).toEqual(["one", "two"]);
    expect(read(text).unread.map(({ line }) => line)).toEqual([2, 4, 6, 7, 8, 10, 13, 14, 15]);
  });

  test("notes inside the section", () => {
    const text = section("- one\n**Out of scope**\n- refunds\n\n### Errors\n- two");
    expect(texts(text)).toEqual(["one", "two"]);
    expect(unread(text)).toEqual(["**Out of scope**", "- refunds", "### Errors"]);
  });

  test("a weaker section, wherever it stands", () => {
    const text = "## Requirements\n- r\n## Definition of done\n- d\n## Acceptance criteria\n- a\n";
    expect(texts(text)).toEqual(["a"]);
    expect(unread(text)).toEqual(["- r", "- d"]);
  });

  test("a remark on a criterion, while a new id elsewhere is one more", () => {
    const text =
      "## AC\n- AC-1: one\n## Edge cases\n- AC-2: two\n## Rollout\n- AC-1: behind a flag\n## Out of scope\n- AC-3: later";
    expect(texts(text)).toEqual(["one", "two"]);
    expect(unread(text)).toEqual(["- AC-1: behind a flag", "- AC-3: later"]);
  });

  test("no word of the section is lost, whatever it holds", () => {
    const starts = [
      "",
      "- ",
      "  - ",
      "1. ",
      "• ",
      "- [ ] ",
      "### ",
      "**",
      "Given ",
      "When ",
      "Then ",
      "Scenario: ",
      "> ",
      "    ",
      "Note: ",
      "| ",
    ];
    const between = fc.constantFrom("\n", "\n\n", ":\n", "**\n", " |\n", `\n${FENCE}\n`);
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.constantFrom(...starts), between), { maxLength: 12 }), (parts) => {
        const body = parts.map(([start, end], index) => `${start}Word${index}x${end}`).join("");
        const shown = JSON.stringify([texts(`## AC\n${body}`), unread(`## AC\n${body}`)]);
        for (const index of parts.keys()) expect(shown).toContain(`Word${index}x`);
      }),
      { numRuns: 500 },
    );
  });
});

describe("sections", () => {
  test.each([
    ["**Acceptance criteria**\n- a\n\n**Edge cases**\n- b\n\n**Notes**\n- c", ["a", "b"]],
    ["Acceptance criteria:\n- a\nOut of scope:\n- c", ["a"]],
    ["**Acceptance criteria**\n### Guests\n- a\n### Members\n- b\n## Links\n- c", ["a", "b"]],
    ["- Owner: shop\n- Acceptance criteria:\n  - a\n  - b\n- Due: soon", ["a", "b"]],
    ["## Acceptance criteria\n- a\n## Design\n- c\n## Acceptance criteria (API)\n- b", ["a", "b"]],
    ["## Requirements\n- c\n### Acceptance criteria\n- a", ["a"]],
    ["## Acceptance criteria\n<!-- fill in -->\n- [ ]\n## Done when\n- a", ["a"]],
    ["## Requirements\n- Node 20\n## Work\nAC-1: a", ["a"]],
    [
      "## Steps to reproduce\n1. c\n## Expected behaviour\nIt is 0\nand says so.\n## Actual\nNaN",
      ["It is 0 and says so."],
    ],
    ["Expected: 0\nActual: NaN\n\nThanks!", ["0"]],
    ["**Done when:** it builds.\n\nThanks!", ["it builds."]],
    ["# Cart\n- [ ] a\n- [ ] b\n## Tasks\n- [ ] c", []],
    ["### Requirements\n- [x] I have searched the existing issues", []],
    ["**Expected behaviour**\nIt is 0.\n\n**Versions:**\n- Node 20", ["It is 0."]],
    ["### Expected behaviour\n![screenshot](a.png)", []],
    ["## Criteres d’acceptation\n1. a\n## Hors périmètre\n- c", ["a"]],
    ["**Akzeptanzkriterien:**\n- a\n\n**Annahmen:**\n- c", ["a"]],
    ["## 受け入れ基準（必須）\n- a", ["a"]],
    ["验收标准：\n- a", ["a"]],
    ["## Acceptance criteria\n> Errors go to →\n> AC2. No more.\n\n- **AC1 — a**\n- **AC2 — b**", ["a", "b"]],
    ["# Cart\n\nMake it faster.\n\n- an idea", []],
    ["# Requirements: drop Node 18\n\nIt is old.", []],
    ["## Acceptance criteria\n\n_No response_", []],
    [`# Cart\n${FENCE}md\n## Acceptance criteria\n- AC-1: sample\n${FENCE}`, []],
    ["", []],
  ])("%j", (text, expected) => expect(texts(text)).toEqual(expected));
});

describe("ids", () => {
  test("explicit ones are kept, and the rest take free numbers", () => {
    expect(ids(section("- a\n- AC-1: b\n- AC-07: c\n- d\n- AC 3b: e"))).toEqual([
      "AC-2",
      "AC-1",
      "AC-07",
      "AC-3",
      "AC-3b",
    ]);
  });

  test("a repeated one is refused with its lines", () => {
    expect(refusal("## AC\n- AC-1: a\n- AC-2: b\n- AC01: c")).toContain("AC-1 is on lines 2 and 4");
    expect(refusal("## Guests\nAC-1: a\n## Members\nAC-1: b")).toContain("AC-1 is on lines 2 and 4");
  });
});

test.each([
  ["---\ntitle: From the top\nlabels: [a\n---\n# Heading", "From the top"],
  ['---\ntitle: "Say \\"hi\\""\n---', 'Say "hi"'],
  ["---\ntitle: Fix: issue #12\n---", "Fix: issue #12"],
  ["---\ntitle: >\n  Two\n  lines\n---", "Two lines"],
  ["---\ntitle: ''\n---\n## Fix `total` ##", "Fix `total`"],
  ["---\n# After a rule\n---", "After a rule"],
  ["Underlined\n===", "Underlined"],
  ["## Description\ntext\n## Acceptance criteria\n- a", "cart"],
  ["## AC-1: a", "cart"],
])("the title of %j", (text, title) => expect(read(text).ticket.title).toBe(title));

test.each([
  ["x".repeat(200_000), "the limit is 128 KB"],
  ["x\n".repeat(3001), "has 3001 lines"],
  [`ok\n${"> ".repeat(5000)}x`, "line 2 of ticket cart is nested too deeply"],
  [`${"- ".repeat(5000)}x`, "nested too deeply"],
  [Array.from({ length: 99 }, (_, depth) => `${"  ".repeat(depth)}- x`).join("\n"), "nested too deeply"],
  ["- - x\n".repeat(1001), "too many list items"],
  ["| a | b | c | d |\n".repeat(2001), "too many table cells"],
  [section("- one more\n".repeat(101)), "has 101 criteria"],
])("limit %#", (text, message) => expect(refusal(text)).toContain(message));
