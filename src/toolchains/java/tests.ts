import {
  ancestorsOf,
  argumentsOf,
  childrenOf,
  field,
  findAll,
  nameOf,
  namesAround,
  type Node,
} from "../syntax/nodes.ts";
import { comparesWithItself, type Skip, strongest, type TestSyntax, tryBlocks } from "../syntax/tests.ts";

const annotationsOf = (node: Node): string[] =>
  childrenOf(childrenOf(node).find(({ type }) => type === "modifiers")).map(({ text }) =>
    text.replace(/^@(?:\w+\.)*/, ""),
  );

function javaSkip(annotation: string): Skip {
  if (/^(?:Disabled|Ignore)\b|^Test\(.*enabled ?= ?false/.test(annotation)) return "always";
  return /^(?:Disabled|Enabled)[A-Z]/.test(annotation) ? "sometimes" : undefined;
}

export const tests: TestSyntax = {
  telltale: /@[\w.]{0,40}(?:Disabled|Ignore)\b|\benabled ?= ?false|\bassume(?:True\(false|False\(true)/,
  functions: ["method_declaration", "lambda_expression"],
  isCollected: (path) => /(?:^|\/)(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT))\.java$/.test(path),
  tests: (root) =>
    findAll(root, ["method_declaration"])
      .filter((node) =>
        annotationsOf(node).some((each) =>
          /^(?:(?:Parameterized|Repeated)?Test|TestFactory|TestTemplate)\b/.test(each),
        ),
      )
      // JUnit 5 passes over a private test without a word.
      .filter((node) => !/\b(?:private|static)$/.test(childrenOf(node)[0]?.text ?? ""))
      .map((node) => {
        const assumptions = findAll(node, ["method_invocation"])
          .filter((call) => /^assume[A-Z]/.test(nameOf(call)))
          .map((call): Skip => (/assume(?:True\(false|False\(true)\b/.test(call.text) ? "always" : "sometimes"));
        const skip = strongest([...[node, ...ancestorsOf(node)].flatMap(annotationsOf).map(javaSkip), ...assumptions]);
        return {
          title: nameOf(node),
          groups: namesAround(node, "class_declaration"),
          node,
          body: field(node, "body"),
          skip,
        };
      }),
  calls: ["method_invocation"],
  swallows: tryBlocks((heading) => /\b(?:Assertion\w*)?Error\b|Throwable/.test(heading)),
  assertions: (scope) =>
    findAll(scope, ["method_invocation"]).flatMap((call) => {
      if (!/^(?:assert|verify|fail$)/.test(nameOf(call))) return [];
      let node = call;
      while (node.parent && field(node.parent, "object")?.id === node.id) node = node.parent;
      const given = argumentsOf(node);
      const weak = /^(?:assert(?:True|False|NotNull|NotEquals|DoesNotThrow)|isNot\w+)$/.test(nameOf(node));
      return {
        node,
        weak: weak || /^(?:Exception|Throwable)\.class$/.test(given[0]?.text ?? "") || comparesWithItself(given),
      };
    }),
};
