import {
  ancestorsOf,
  childrenOf,
  contains,
  edited,
  field,
  findAll,
  fingerprint,
  insertion,
  isComment,
  type Node,
} from "../syntax/nodes.ts";
import { parse } from "../syntax/parse.ts";
import type { InlineTests } from "../toolchain.ts";

const MAY_HOLD_TESTS = /#!?\s*\[[^\]#]{0,200}(?:test|quickcheck)/;

const TEST_FUNCTION = /^#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)[(\]]/;
const ONLY_IN_TESTS = /^#!?\[cfg\((?:test|all\((?:[^()]*,)?test(?:,.*)?\))\)\]$/;

export const compact = (attribute: Node): string => attribute.text.replace(/\s+/g, "");
export const marksTest = (attribute: Node): boolean => TEST_FUNCTION.test(compact(attribute));
const marksTestOnly = (attribute: Node): boolean => ONLY_IN_TESTS.test(compact(attribute));

/** The grammar has an item's attributes as the siblings before it. */
export function attributesOf(item: Node): Node[] {
  const found: Node[] = [];
  for (let each = item.previousNamedSibling; each; each = each.previousNamedSibling) {
    if (each.type === "attribute_item") found.unshift(each);
    else if (!isComment(each)) break;
  }
  return found;
}

/** The modules and `impl` blocks around a node, as one name. */
function placeOf(node: Node): string {
  return [node, ...ancestorsOf(node)]
    .filter(({ type }) => type === "mod_item" || type === "impl_item" || type === "trait_item")
    .map((each) => ["name", "trait", "type"].flatMap((name) => field(each, name)?.text ?? []).join(" for "))
    .reverse()
    .join("::");
}

interface TestItem {
  /** The item's attributes, and then the item. */
  nodes: Node[];
  item: Node;
  start: number;
  end: number;
}

/** The outermost items that exist only for tests. A statement or a field under `cfg(test)` changes the code itself. */
export function testItems(root: Node): TestItem[] {
  const found: TestItem[] = [];
  for (const list of [root, ...findAll(root, ["declaration_list"])]) {
    if (found.some(({ item }) => contains(item, list)) || ancestorsOf(list).some(({ type }) => type === "block"))
      continue;
    const children = childrenOf(list);
    const all = children.some((each) => each.type === "inner_attribute_item" && marksTestOnly(each));
    for (const item of children.filter(({ type }) => type !== "attribute_item")) {
      const attributes = attributesOf(item);
      if (!all && !attributes.some((each) => marksTest(each) || marksTestOnly(each))) continue;
      let first = attributes[0] ?? item;
      // A doc comment that is left behind would belong to the next item, or to none.
      while (first.previousNamedSibling?.text.startsWith("///")) first = first.previousNamedSibling;
      found.push({ nodes: [...attributes, item], item, start: first.startIndex, end: item.endIndex });
    }
  }
  return found;
}

function pieces(item: Node): string[] {
  const label = [placeOf(item), ...attributesOf(item).map((each) => fingerprint(each))].join(" ");
  const body = item.type === "mod_item" ? field(item, "body") : undefined;
  if (!body) return [`${label} ${fingerprint(item)}`];
  const inner = childrenOf(body).filter(({ type }) => type !== "attribute_item");
  const settings = inner.filter(({ type }) => type === "inner_attribute_item").map((each) => fingerprint(each));
  return [[label, ...settings].join(" "), ...inner.flatMap(pieces)];
}

/** Layout and plain comments belong to neither part. */
function split(text: string): ReturnType<InlineTests["split"]> {
  return parse("rust", [text], ([root]) => {
    const items = testItems(root);
    const omitted = new Set(items.flatMap(({ nodes }) => nodes.map(({ id }) => id)));
    // A condition on a module around the tests, or on the whole file, switches them off as well.
    const conditions = items
      .flatMap(({ item }) => ancestorsOf(item))
      .flatMap((each) => [
        ...attributesOf(each),
        ...childrenOf(each).filter(({ type }) => type === "inner_attribute_item"),
      ])
      .map((each) => fingerprint(each))
      .filter((each) => /^# !? ?\[ cfg \(/.test(each));
    return {
      code: fingerprint(root, omitted),
      tests: [...items.flatMap(({ item }) => pieces(item)), ...new Set(conditions)].sort(),
      broken: root.hasError,
    };
  });
}

/** Tests of a module that the base lacks are left out. */
async function graft(base: string, head: string): Promise<string> {
  const wanted = await parse("rust", [head], ([root]) =>
    testItems(root).map(({ item, start, end }) => ({
      place: placeOf(item.parent ?? root),
      text: head.slice(start, end),
    })),
  );
  return parse("rust", [base], ([root]) => {
    const removals = testItems(root).map(({ start, end }) => ({ start, end, text: "" }));
    const ends = new Map(
      findAll(root, ["declaration_list"])
        .filter((list) => !removals.some(({ start, end }) => start <= list.startIndex && list.endIndex <= end))
        .map((list) => [placeOf(list), list.endIndex - 1]),
    ).set("", base.length);
    const insertions = wanted.flatMap(({ place, text }) => {
      const at = ends.get(place);
      return at === undefined ? [] : [insertion(at, `\n${text}\n`)];
    });
    return edited(base, [...removals, ...insertions]);
  });
}

export const inlineTests: InlineTests = {
  name: "the #[cfg(test)] items and #[test] functions",
  mayHold: (text) => MAY_HOLD_TESTS.test(text),
  nodes: (root) => testItems(root).flatMap(({ nodes }) => nodes),
  split,
  graft,
};
