// The checks that read a PR's text or a ticket.
import fc from "fast-check";
import { expect, test } from "vitest";
import { evidence } from "../../../src/judge/rules/evidence.ts";
import { readiness } from "../../../src/judge/rules/readiness.ts";
import { specialists } from "../../../src/judge/rules/specialists.ts";
import { judgeOne as judgeSubject } from "../../../src/judge/judge.ts";
import { configSchema } from "../../../src/config/schema.ts";
import { Page } from "../../../src/tickets/page.ts";
import { proofTable } from "../../../src/judge/text/proof-table.ts";
import { proseRules } from "../../../src/judge/text/prose.ts";
import { waiverIn } from "../../../src/judge/text/sections.ts";
import { checkedParts, commandCell } from "../../../src/steps/pr/checks.ts";
import { parseTicket } from "../../../src/tickets/parse.ts";

const configOf = (given) => configSchema.parse({ version: 1, ...given, rules: { adoption: "all", ...given?.rules } });
const judgeOne = (check, subject, selection) =>
  judgeSubject(check, { selected: [], pr: {}, ...subject, config: configOf(subject.config) }, selection);
const page = (text) => new Page(text, "it");
const messages = ({ problems }) => problems.map(({ message }) => message).join("\n");

test.each([
  ["## Waiver (P10)\n\nOne table.", true],
  ["\ufeff###### Size **WAIVER**\u00a0(p10) ##\r\n* One table.\r\n", true],
  ["\x1b[1m## Waiver (P10)\x1b[0m\nOne table.", true],
  ["Waiver (P10)\n---\nOne table.", true],
  ["## Waiver (P10)\n### Why\nOne table.", true],
  ["- Waiver (P10): one table.", false],
  ["- ## Waiver (P10)\n  One table.", false],
  ["> ## Waiver (P10)\n> One table.", false],
  ["## Waiver (K6)\nOne table.", false],
  ["## Waiver (P10)\n\n## Notes\nText.", false],
  ["# Waiver (P10)\n\n## Evidence\nText.", false],
  ["## Waiver (P10)\n_None._", false],
  ["## Waiver (P10)\n- [ ] tbd\n\n---\n<br>", false],
  ["## Waiver (P10)\n\nProfile: quick", false],
  ["## Waiver (P10)\n<!-- Say why.\n\nAt length. -->", false],
  ["## Waiver (P10)\n<!-- Never closed", false],
  ["~~~\n## Waiver (P10)\nOne table.\n~~~", false],
  ["    ## Waiver (P10)\n    One table.", false],
  ["<!--\n\n## Waiver (P10)\n\nOne table.\n\n-->", false],
  ["## Notes <!-- Waiver (P10) -->\nOne table.", false],
])("%j is a waiver: %s", (body, isOne) => {
  expect(waiverIn(page(body), "P10") !== undefined).toBe(isOne);
});

test("a page past the limits is refused before it is parsed", () => {
  expect(() => page(`${"> ".repeat(5000)}x`)).toThrow("nested too deeply");
  expect(() => page("x".repeat(200_000))).toThrow("too large");
});

test("K14 names each section that is missing or empty", async () => {
  const judge = (text) => judgeOne(evidence, { config: {}, pr: { body: page(text) } });
  const body = "# EVIDENCE:\n```\nok\n```\n## 2. Decision log\nCents.\n## Review findings\nNone\n### Confidence\nHigh.";
  expect((await judge(body)).result).toBe("passed");
  const broken = body.replace("Cents.", "<!-- Say. -->\nTODO").replace("### Confidence", "```\n### Confidence");
  expect(messages(await judge(broken))).toMatch(
    /^The Decision log section, at line 5 .* is empty.\n.* no Confidence section.$/,
  );
});

test.each([
  ["Ticket: 7\n## Specialist: db\nNo findings.", ["DB"], "passed", 0],
  ["", ["docs"], "passed", 0],
  ["Ticket: 7\n## Specialist: db\n- low: High traffic is slow.\n- High-level naming is odd.", ["db"], "passed", 0],
  ["## Specialist: db\nNo findings.", ["db"], "failed", 0],
  ["Ticket: 7", ["db"], "failed", 0],
  ["Ticket: 7\n## Specialist: db\nTBD", ["db"], "failed", 0],
  ["Ticket: 7\n## Specialist: db\n* **High**: it locks.", ["db"], "failed", 0],
  ["Ticket: 7\n## DB specialist\nIt locks (severity: high).", ["db"], "failed", 0],
  ["Ticket: 7\n## Specialist: db\n| What | Severity |\n| - | - |\n| It locks | high |", ["db"], "failed", 0],
  ["Ticket: 7\n## Specialist: ui\n- high: no contrast.", ["ui"], "passed", 1],
  ["", ["ui"], "failed", 1],
  ["Ticket: 7\n## Waiver (K20)\nNo table changes.", ["db"], "passed", 2],
  ["Ticket: 7\n## Waiver (K20)\n", ["db"], "failed", 0],
])("K20: %j with the labels %j has %s", async (text, labels, result, notices) => {
  const config = { specialists: { db: { labels: ["db"], blocks: true }, ui: { labels: ["ui"] } } };
  const judged = await judgeOne(specialists, { config, pr: { body: page(text), labels } });
  expect([judged.result, judged.notices.length]).toEqual([result, notices]);
});

test("K21 wants the profile's fields, as lines or headings, and neither empty nor vague", async () => {
  const judge = (text, rules) =>
    judgeOne(readiness, {
      config: { rules },
      selected: [{ ticketFields: ["Acceptance criteria", "Goal", "Out of scope"] }],
      tickets: [parseTicket(text, { id: "t", source: "t.md" }).ticket],
    });
  const criteria = "## Acceptance criteria\n- `add 1 2` prints 3.\n";
  expect(
    (await judge(`${criteria}## definition of ready\n+ **Goal:** Shops can add.\n## Out of Scope\nNone`)).result,
  ).toBe("passed");
  expect(
    (await judge(`${criteria}## Definition of Ready\n- Goal:\n  - Shops can add.\n- Out of scope: division`)).result,
  ).toBe("passed");
  const poor = `${criteria}- It works as expected.\n## Notes\nOut of scope: division\n## Definition of Ready\nGoal: make it better`;
  const warned = await judge(poor);
  expect([warned.result, warned.problems.map(({ line }) => line)]).toEqual(["warned", [3, 7, undefined]]);
  const blocked = await judge("## Goal\n\n## Out of scope\nTBD", { block: ["K21"] });
  expect(blocked.result).toBe("failed");
  expect(messages(blocked)).toBe(
    "The ticket has no field Acceptance criteria.\nThe field Goal is empty.\nThe field Out of scope is vague: TBD",
  );
});

test("K17's rules measure prose, and leave code, addresses and quotations alone", () => {
  const rules = { writing: { sentenceWords: 6, paragraphSentences: 2, avoid: { "C++ magic": "templates" } } };
  const slips = (text) =>
    proseRules({ rules })
      .slipsIn(page(text))
      .map(({ span, message }) => `${span[0]} ${message}`);
  expect(
    slips("Run `a b c d e. f` at https://example.com/a.b, e.g. now.\n\n> the the a b c d e\n\n```\nthe the\n```"),
  ).toEqual([]);
  expect(slips("One. Two c++\nmagic. Then the\nthe rest of it all.")).toEqual([
    "1 A paragraph has 3 sentences, and the limit is 2.",
    '1 It says "C++ magic".',
    "2 A sentence has 7 words, and the limit is 6.",
    "2 A word is doubled.",
  ]);
});

test("K17's quick look misses nothing that the parser finds", () => {
  const { slipsIn, mayHaveSlips } = proseRules(
    configOf({ rules: { writing: { sentenceWords: 3, paragraphSentences: 2 } } }),
  );
  const pieces = fc.constantFrom(
    "the ",
    "two words ",
    ". ",
    "\n",
    "\n\n",
    "- ",
    "# ",
    "`",
    "`a. b` ",
    "<!-- a. -->",
    "\n```\n",
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      const text = parts.join("");
      expect(slipsIn(page(text)).filter(({ span }) => !mayHaveSlips(text, [span]))).toEqual([]);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("any command that a run shows is read back as it was", () => {
  const pieces = fc.constantFrom("a", " ", "|", "\\", "`", "\n", "<!--", "-->", "*", "&amp;", "$(x)", ", expecting ");
  const text = fc.array(pieces, { maxLength: 8 }).map((parts) => `x${parts.join("")}`.trim());
  fc.assert(
    fc.property(text, text, (command, expected) => {
      const proof = { ac: "AC-1", command, expect: expected };
      const { longCommands } = checkedParts({
        proofs: [proof],
        ticket: { id: "t", criteria: [{ id: "AC-1" }] },
        pipeline: { name: "p" },
        allowedPaths: [],
      });
      const blocks = longCommands.map(({ label, block }) => `\n${label}:\n\n${block}\n`).join("");
      const body = `| Criterion | Result | Command |\n| - | - | - |\n| **AC-1** x | proven | ${commandCell(proof)} |\n${blocks}`;
      expect(proofTable(page(body))).toMatchObject([proof]);
    }),
    { seed: 7, numRuns: 150 },
  );
});
