import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { cell, code, plain } from "../../src/steps/markdown.ts";
import { shorten } from "../../src/steps/pr/shorten.ts";
import { fence } from "../../src/system/fenced.ts";

const parse = (text) => fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }).children;
const typesIn = (nodes) => nodes.flatMap((node) => [node.type, ...typesIn(node.children ?? [])]);
const PIECES = [..."`*_~[]()<>|\\#-+!&;:=@ \n", "```", "1.", "a", "b c", "<img src=x>", "<!--", "&lt;", "[x](y)"];
const nasty = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));
const holds = (check) =>
  fc.assert(
    fc.property(nasty, (text) => void check(text)),
    { seed: 1, numRuns: 500 },
  );

test("any text stays text and code spans, in a paragraph of its own", () => {
  holds((text) => {
    const [paragraph, ...more] = parse(plain(text));
    expect([paragraph?.type ?? "paragraph", more]).toEqual(["paragraph", []]);
    expect(typesIn(paragraph?.children ?? []).filter((type) => type !== "text" && type !== "inlineCode")).toEqual([]);
  });
});

test("any text or command stays within its cell of a table", () => {
  holds((text) => {
    const [table] = parse(`| a | b | c |\n| - | - | - |\n| ${cell(plain(text))} | ${cell(code(`x${text}`))} | end |`);
    const [first, second, last, ...more] = table.children[1].children;
    expect([typesIn(second.children), last.children[0].value, more]).toEqual([["inlineCode"], "end", []]);
    expect(typesIn(first.children).filter((type) => type !== "text" && type !== "inlineCode")).toEqual([]);
  });
});

test("no text can close its fence", () => {
  holds((text) => expect(parse(`${fence(text)}\nafter`).map(({ type }) => type)).toEqual(["code", "paragraph"]));
});

test("a code block that is shortened keeps its closing fence", () => {
  const text = `# Title\n\n\`\`\`diff\n${"-a dropped line\n".repeat(500)}\`\`\`\n\n## Proof\n`;
  expect(shorten(text, ({ length }) => length < 400)).toMatch(/-a dropped line\n[^]*\n```\n\n## Proof\n$/);
});
