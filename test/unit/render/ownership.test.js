// The user's text is the same, byte for byte, after any series of renders.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, onTestFinished, test } from "vitest";
import { HOOK_SCRIPT } from "../../../src/render/agents/layout.ts";
import { planFiles } from "../../../src/render/plan.ts";

const RUNS = { seed: 8, numRuns: 150 };
const saved = (text) =>
  fc
    .tuple(text, fc.boolean(), fc.boolean())
    .map(([each, crlf, bom]) => (bom ? "\uFEFF" : "") + (crlf ? each.replaceAll("\n", "\r\n") : each));

/** Renders each list of outputs in turn, and returns the file's text after each. */
function renderer() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-own-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  return (original, series) => {
    let text = original;
    let known = [];
    return series.map((outputs) => {
      fs.writeFileSync(path.join(root, "shared"), text);
      const [plan = { after: text, owned: [] }] = planFiles(root, outputs, known);
      expect(plan.drift).toBeUndefined();
      known = plan.owned;
      return (text = plan.after);
    });
  };
}

/** Whether `text` is `original` with one stretch put in. */
function onlyAdds(original, text) {
  let same = 0;
  while (same < original.length && original[same] === text[same]) same++;
  return text.length >= original.length && text.endsWith(original.slice(same));
}

test("blocks leave all other text alone, and leave no trace", () => {
  const render = renderer();
  const piece = fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 8 }),
    fc.constantFrom("\n", "\n\n", "$&", "```", "<!-- x -->", "{}", " "),
  );
  const page = saved(fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join("")));
  const blocks = fc
    .tuple(fc.subarray(["a", "b", "c"]), fc.constantFrom("One.", "$1 $&\nTwo."))
    .map(([ids, text]) => ids.map((component) => ({ kind: "block", path: "shared", component, text })));
  const property = fc.property(page, fc.array(blocks, { maxLength: 4 }), (original, series) => {
    const texts = render(original, [...series, []]);
    for (const [index, outputs] of series.entries()) {
      expect(texts[index].startsWith(original)).toBe(true);
      expect(texts[index].match(/gantry:begin/g) ?? []).toHaveLength(outputs.length);
    }
    expect(texts.at(-1)).toBe(original);
  });
  fc.assert(property, RUNS);
});

test("an entry leaves the user's keys, comments and layout alone, and leaves no trace", () => {
  const render = renderer();
  const gap = fc.constantFrom("", " ", "\n", "\n\t", "\n    ", " // a, note\n", " /* b, */ ");
  const list = (open, close, items) =>
    fc.tuple(items, fc.array(gap, { minLength: 9, maxLength: 9 }), fc.boolean()).map(([all, gaps, trailing]) => {
      const inner = all.map((item, index) => gaps[2 * index] + item + gaps[2 * index + 1]).join(",");
      return `${open}${inner}${trailing && all.length > 0 ? "," : ""}${gaps[8]}${close}`;
    });
  const object = (key, value) =>
    list(
      "{",
      "}",
      value.chain((text) => fc.shuffledSubarray([`"${key}": ${text}`, '"z":1.50', '"é": ["//", {}]'])),
    );
  const hooks = list("[", "]", fc.subarray(['{"matcher":"x"}', '{ "hooks": [] }']));
  const entry = (matcher) => ({
    kind: "entry",
    path: "shared",
    component: "hook",
    at: ["hooks", "Pre"],
    value: { matcher, run: HOOK_SCRIPT },
  });
  const property = fc.property(saved(object("hooks", object("Pre", hooks))), (original) => {
    const [first, second, last] = render(original, [[entry("a")], [entry("b")], []]);
    expect([onlyAdds(original, first), onlyAdds(original, second), last]).toEqual([true, true, original]);
    const errors = [];
    const read = (text) => parse(text.replace("\uFEFF", ""), errors, { allowTrailingComma: true });
    expect(read(second).hooks.Pre).toEqual(
      expect.arrayContaining([entry("b").value, ...(read(original).hooks?.Pre ?? [])]),
    );
    expect(errors).toEqual([]);
  });
  fc.assert(property, RUNS);
});
