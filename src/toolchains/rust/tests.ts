import { ancestorsOf, childrenOf, field, findAll, insertion, nameOf, namesAround, type Node } from "../syntax/nodes.ts";
import { type Skip, strongest, type TestSyntax } from "../syntax/tests.ts";
import { attributesOf, compact, marksTest } from "./inline-tests.ts";

function rustSkip(attribute: Node): Skip {
  const text = compact(attribute);
  if (/^#\[ignore\b|^#!?\[cfg\((?:any\(\)|false)\)\]/.test(text)) return "always";
  return /^#\[cfg_attr\(.*\bignore\b/.test(text) || (/^#!?\[cfg\(/.test(text) && !/^#!?\[cfg\(test\)/.test(text))
    ? "sometimes"
    : undefined;
}

export const tests: TestSyntax = {
  telltale: /#\[ignore\b|\bcfg\((?:any\(\)|false)\)/,
  functions: ["function_item", "closure_expression"],
  isCollected: () => true,
  tests: (root) =>
    findAll(root, ["function_item"])
      .filter((node) => attributesOf(node).some(marksTest))
      .map((node) => {
        const outer = ancestorsOf(node);
        const inner = outer.flatMap((each) => childrenOf(each).filter(({ type }) => type === "inner_attribute_item"));
        const skip = strongest([...[node, ...outer].flatMap(attributesOf), ...inner].map(rustSkip));
        // `should_panic` stands before the function, and changes what it asserts.
        const text = [...attributesOf(node), node].map((each) => each.text).join("\n");
        return {
          text,
          title: nameOf(node),
          groups: namesAround(node, "mod_item"),
          node,
          body: field(node, "body"),
          skip,
        };
      }),
  skip: ({ node }) => insertion(node.startIndex, `#[ignore]\n${" ".repeat(node.startPosition.column)}`),
  calls: ["call_expression"],
  assertions: (scope) =>
    findAll(scope, ["macro_invocation"]).flatMap((node) => {
      const name = field(node, "macro")?.text.split("::").at(-1) ?? "";
      if (!/^(?:debug_|prop_)?assert/.test(name)) return [];
      const excused = attributesOf(scope.parent ?? scope).some((each) => compact(each).startsWith("#[should_panic"));
      const same = /^\w+!\(([^,]{1,200}), ?\1\)$/.test(node.text);
      return {
        node,
        weak: excused || same || name.endsWith("_ne") || (name.endsWith("assert") && !/==|matches!/.test(node.text)),
      };
    }),
};
