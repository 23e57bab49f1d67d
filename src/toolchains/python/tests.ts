import { ancestorsOf, calleeOf, childrenOf, field, findAll, insertion, nameOf, type Node } from "../syntax/nodes.ts";
import {
  comparesWithItself,
  type Declared,
  type Skip,
  skipAt,
  strongest,
  type TestSyntax,
  tryBlocks,
} from "../syntax/tests.ts";

const WEAK = /^assert(?:True|False|IsNotNone|NotEqual|IsNot|IsInstance|Greater\w*|Less\w*|_called)$/;

/** What a decorator, or a value of `pytestmark`, does to a test. */
function marked(text: string): Skip {
  if (/\bskip(?:if|If)\(\s*True\b|\bskipUnless\(\s*False\b/.test(text)) return "always";
  if (/^@[\w.]*\bparametrize\(/.test(text)) return /\bmark\.(?:skip|xfail)/.test(text) ? "sometimes" : undefined;
  if (/(?:^@|\.)skip(?:if|If|Unless)\b/.test(text)) return "sometimes";
  return /(?:^@|mark\.|unittest\.)(?:skip|xfail|expectedFailure)\b/.test(text) ? "always" : undefined;
}

/** The skips that a function, a class or a module puts on the tests in it. */
function skipsOf(scope: Node): Skip[] {
  const decorators = scope.parent?.type === "decorated_definition" ? childrenOf(scope.parent).slice(0, -1) : [];
  const statements = childrenOf(field(scope, "body") ?? scope);
  const settings = statements.filter(({ type }) => type === "expression_statement").map(({ text }) => text);
  const isTest = scope.type === "function_definition";
  const running = statements.filter(
    (each) => isTest || !each.type.endsWith("definition") || nameOf(each).startsWith("setUp"),
  );
  return [
    ...decorators.map(({ text }) => marked(text)),
    ...settings.map((text) =>
      text.startsWith("pytestmark") ? marked(text) : /^__test__ ?= ?False/.test(text) ? "always" : undefined,
    ),
    ...running
      .flatMap((each) => findAll(each, ["call", "raise_statement"]))
      .map((each): Skip => {
        const callee = each.type === "call" ? calleeOf(each) : (each.text.split("(")[0] ?? "");
        if (callee.endsWith("importorskip")) return "sometimes";
        return /^pytest\.(?:skip|xfail)$|\b[sS]kipTest$/.test(callee) ? skipAt(each, scope) : undefined;
      }),
  ];
}

function check(node: Node): { node: Node; weak: boolean } | undefined {
  if (node.type === "assert_statement") {
    const [claim] = childrenOf(node);
    const exact =
      claim?.type === "comparison_operator" &&
      childrenOf(claim).length > 1 &&
      claim.children.some((each) => /^(?:==|is|in)$/.test(each?.type ?? ""));
    const joined = claim?.type === "boolean_operator" && field(claim, "operator")?.text === "and";
    return { node, weak: !(exact || joined) || comparesWithItself(childrenOf(claim)) };
  }
  const name = calleeOf(node).split(".").at(-1) ?? "";
  if (!/^_?assert|^(?:raises|warns|fail)$/.test(name)) return undefined;
  const given = childrenOf(field(node, "arguments"));
  const anyError = /aises$/.test(name) && /^(?:Base)?Exception$/.test(given[0]?.text ?? "");
  return { node, weak: WEAK.test(name) || anyError || comparesWithItself(given) };
}

const catches = tryBlocks((heading) => /^except$|\b(?:Base)?Exception\b|\b(?:Assertion\w*)?Error\b/.test(heading));

export const tests: TestSyntax = {
  telltale: /(?:[@.]skip|\bSkipTest|\bxfail\b|\bexpectedFailure\b|\b__test__\b)/,
  functions: ["function_definition", "lambda"],
  placeholder: "pass",
  isCollected: (path) => /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.py$/.test(path),
  tests(root) {
    const fromModule = skipsOf(root);
    // A later definition of the same name takes the place of an earlier one.
    const byName = new Map<string, Declared>();
    for (const node of findAll(root, ["function_definition"])) {
      const outer = ancestorsOf(node)
        .filter(({ type }) => type === "function_definition" || type === "class_definition")
        .reverse();
      const collected = outer.every(
        (each) =>
          each.type === "class_definition" && (/^Test|Mixin$/.test(nameOf(each)) || field(each, "superclasses")),
      );
      if (!nameOf(node).startsWith("test") || !collected) continue;
      if (node.parent?.type === "decorated_definition" && /^@[\w.]*fixture\b/.test(node.parent.text)) continue;
      const groups = outer.map(nameOf);
      const skip = strongest([...fromModule, ...[node, ...outer].flatMap(skipsOf)]);
      byName.set([...groups, nameOf(node)].join("."), {
        title: nameOf(node),
        groups,
        node,
        body: field(node, "body"),
        skip,
      });
    }
    return [...byName.values()];
  },
  skip({ node }) {
    // unittest's mark would let pytest set up the test's fixtures, which may be what fails.
    const isTestCase = ancestorsOf(node).some((each) => field(each, "superclasses"));
    const mark = isTestCase ? '__import__("unittest").skip("")' : '__import__("pytest").mark.skip';
    return insertion(node.startIndex, `@${mark}\n${" ".repeat(node.startPosition.column)}`);
  },
  calls: ["call"],
  swallows: (outer, assertion) =>
    catches(outer, assertion) || (outer.type === "with_statement" && /^with [\w.]*suppress\(/.test(outer.text)),
  assertions: (scope) => findAll(scope, ["assert_statement", "call"]).flatMap((node) => check(node) ?? []),
};
