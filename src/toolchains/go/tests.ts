import { ancestorsOf, argumentsOf, calleeOf, childrenOf, field, findAll, insertion, nameOf } from "../syntax/nodes.ts";
import { comparesWithItself, type Skip, skipAt, strongest, type TestSyntax } from "../syntax/tests.ts";

export const tests: TestSyntax = {
  telltale: /\.Skip(?:f|Now)?\(|^\/\/go:build ignore/m,
  functions: ["function_declaration", "method_declaration", "func_literal"],
  isCollected: (path) => /(?:^|\/)[^/_.][^/]*_test\.go$/.test(path) && !/(?:^|\/)testdata\//.test(path),
  tests(root) {
    const constraint = /^\/\/go:build (.*)/m.exec(root.text.slice(0, childrenOf(root)[0]?.startIndex))?.[1];
    const fromFile: Skip =
      constraint === undefined ? undefined : constraint.trim() === "ignore" ? "always" : "sometimes";
    return childrenOf(root)
      .filter((node) => /^(?:function|method)_declaration$/.test(node.type))
      .filter((node) => /^(?:Test|Fuzz|Example)(?![a-z])/.test(nameOf(node)) && nameOf(node) !== "TestMain")
      .map((node) => {
        const calls = findAll(node, ["call_expression"]).filter((call) =>
          /^(?:t|tb|f|\w+\.T\(\))\.Skip(?:f|Now)?$/.test(calleeOf(call)),
        );
        const skip = strongest([fromFile, ...calls.map((call) => skipAt(call, node))]);
        return { title: nameOf(node), groups: [], node, body: field(node, "body"), skip };
      });
  },
  skip({ node, body }) {
    const context = nameOf(childrenOf(field(node, "parameters"))[0]);
    return body && context ? insertion(body.startIndex + 1, `\n\t${context}.Skip();`) : undefined;
  },
  calls: ["call_expression"],
  assertions: (scope) =>
    findAll(scope, ["call_expression"]).flatMap((node) => {
      const callee = calleeOf(node);
      if (/^(?:t|tb|f)\.(?:Error|Fatal|Fail)(?:f|Now)?$/.test(callee)) {
        // What is checked is in the `if` around the call.
        const test = ancestorsOf(node, scope)
          .slice(0, 4)
          .find(({ type }) => type === "if_statement");
        return { node: test ?? node, weak: /^false\b|&& false$/.test(field(test, "condition")?.text ?? "") };
      }
      if (!/^(?:assert|require)[.A-Z]/.test(callee)) return [];
      return {
        node,
        weak:
          /\.(?:True|Not\w+|Error|Greater\w*|Less\w*)$/.test(callee) || comparesWithItself(argumentsOf(node).slice(1)),
      };
    }),
};
