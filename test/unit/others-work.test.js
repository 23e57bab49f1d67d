import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { proofTable } from "../../src/judge/text/proof-table.ts";
import { allowedPathsIn } from "../../src/judge/text/sections.ts";
import { evidence } from "../../src/judge/rules/evidence.ts";
import { inert, WORD_JOINER } from "../../src/git/forge-keywords.ts";
import { bodyWith } from "../../src/steps/forge/body.ts";
import { cell, plain } from "../../src/steps/markdown.ts";
import { commandCell, longCommands } from "../../src/steps/pr/checks.ts";
import { isOfUsableSize, shorten } from "../../src/steps/pr/shorten.ts";
import { fillTemplate } from "../../src/steps/template.ts";
import { Page } from "../../src/tickets/page.ts";

test.each([
  ...["Fixes #3", "closes team/shop#3", "Fixes AB#3", "fixes GH-3", "closes !3", "SHOP-1 #close", "Resolves: SHOP-3"],
  ...["Closes https://example.com/team/shop/issues/3", "Closes https://example.com/a/b/-/work_items/3"],
  ...["@maintainer", "@team/owners", "@<6a5d>", "[skip ci]", "[CI SKIP]", "[ci-skip]", "[no ci]", "[skip actions]"],
  ...["[azurepipelines skip]", "[skip azp]", "***NO_CI***", "skip-checks: true"],
])("%s is broken up once, and reads the same", (text) => {
  expect(inert(text)).not.toContain(text);
  expect([inert(text).replaceAll(WORD_JOINER, ""), inert(inert(text))]).toEqual([text, inert(text)]);
});

test.each([
  "SHOP-3 Fix the total",
  "Port it to C#",
  "Merge main into ticket/fix-12",
  "Role: tester",
  "[beta] Skip it!",
])("%s is left alone", (text) => expect(inert(text)).toBe(text));

describe("a PR's text that is too long", () => {
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const textOf = ({ proofs, prose, entries }) =>
    fillTemplate(`${import.meta.dirname}/../../assets`, "pr.md", {
      title: "Division",
      headline: "**Ready** at `1`.",
      ticket: "`divide`",
      profile: "`quick`",
      criteria: proofs.map((proof) => ({
        id: proof.ac,
        result: proof.result,
        text: cell(plain(prose, 600)),
        command: commandCell(proof),
      })),
      longCommands: longCommands(proofs),
      attention: fillTemplate(`${import.meta.dirname}/../../assets`, "attention.md", {
        allowedPaths: ["`ci/a b.yml`"],
        concerns: times(3, (index) => plain(`test/a long name ${index}.js: It lost a test. ${prose}`)),
      }).trim(),
      decisions: times(entries, () => `Assumed: ${plain(prose)}`),
      findings: times(entries, (id) => ({ id, summary: cell(plain(prose, 600)), fate: "open" })),
    });

  test("fits any forge, and keeps what gantry check reads", () => {
    const words = fc.constantFrom("word ", "`<b> #3 @x` ", "| ", "語", "#3 ", "\\");
    const sizes = fc.record({
      prose: fc.array(words, { minLength: 1, maxLength: 5 }).map((some) => some.join("").repeat(200)),
      entries: fc.constantFrom(1, 40, 1100),
      criteria: fc.constantFrom(2, 30, 100),
      command: fc.constantFrom("sh a.sh | cat", `sh a.sh\n\n## b\n${"x".repeat(3900)}`, "a\n".repeat(1900).trim()),
      limit: fc.constantFrom(12_000, 65_536),
    });
    const property = fc.property(sizes, ({ criteria, command, limit, ...rest }) => {
      const resultOf = (index) => (index === criteria - 1 ? "failed" : "proven");
      const proofs = times(criteria, (index) => ({ ac: `AC-${index + 1}`, command, result: resultOf(index) }));
      const text = shorten(textOf({ proofs, ...rest }), isOfUsableSize);
      const inBody = bodyWith("Mine.", text, limit).text;
      expect([isOfUsableSize(text), inBody.length <= limit]).toEqual([true, true]);

      const body = new Page(inBody, "it");
      const claims = proofTable(body);
      expect(new Set(claims.map((claim) => claim.command))).toEqual(new Set([command]));
      expect(claims.at(-1).claimed).toBe("failed");
      expect([evidence.judge({ pr: { body } }).problems, allowedPathsIn(body)]).toEqual([[], ["ci/a b.yml"]]);
      expect(inBody.match(/^- test\/a long name \d\.js: It lost a test/gm)).toHaveLength(3);
      expect(inBody.replace(/`[^`\n]+`/g, "")).not.toMatch(/<b>|#3|@x/);
    });
    fc.assert(property, { seed: 3, numRuns: 12 });
  });
});
