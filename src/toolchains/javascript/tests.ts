import { ancestorsOf, argumentsOf, childrenOf, field, findAll, insertion, type Node } from "../syntax/nodes.ts";
import {
  comparesWithItself,
  type Declared,
  type Skip,
  skipAt,
  strongest,
  type TestSyntax,
  tryBlocks,
} from "../syntax/tests.ts";

const FUNCTIONS = [
  "arrow_function",
  "function_expression",
  "function_declaration",
  "generator_function",
  "method_definition",
];
const TEST = /^(?:[xf]?it|x?test|x?specify|tape)$/;
const GROUP = /^(?:[xf]?describe|x?context|suite)$/;
const MAY_DECLARE = /(?:[xf]?(?:it|test|specify|describe|context)|tape|suite)\b|[^(.]*\.\s*test\b/y;
const MODIFIER =
  /^(?:only|skip|todo|each|for|concurrent|sequential|serial|failing|fails|fixme|skipIf|runIf|describe|test|it)$/;
const CONTEXT_CHECK =
  /^(?:assert|ok|notOk|true|false|truthy|falsy|is|not|same|like|match|doesNotMatch|throws\w*|doesNotThrow|rejects|error|ifError|pass|fail|snapshot|\w*[eE]quals?)$/;
const WEAK =
  /^(?:assert|ok|notOk|true|truthy|falsy|pass|exists?|isOk|isDefined|doesNot(?:Throw|Reject)|not\w*Equal|not|toBe(?:Truthy|Falsy|Defined|InstanceOf|TypeOf|(?:Greater|Less)Than\w*)|toHaveBeenCalled|an?)$/;

/** `test.each(rows).skip(…)` is test, each, skip. */
function chainOf(node: Node): string[] {
  const names: string[] = [];
  let each: Node | undefined = node;
  for (
    ;
    each?.type === "call_expression" || each?.type === "member_expression";
    each = field(each, "function") ?? field(each, "object")
  ) {
    if (each.type === "member_expression") names.unshift(field(each, "property")?.text ?? "");
  }
  return each?.type === "identifier" || each?.type === "this" ? [each.text, ...names] : [];
}

const endsChain = (node: Node): boolean =>
  field(node.parent, "function")?.id !== node.id && field(node.parent, "object")?.id !== node.id;

function option(call: Node, name: RegExp): string | undefined {
  const pairs = argumentsOf(call).flatMap((each) => (each.type === "object" ? childrenOf(each) : []));
  const pair = pairs.find((each) => name.test((field(each, "key") ?? each).text));
  const value = pair && (field(pair, "value") ?? pair).text;
  return value === "false" ? undefined : value;
}

function declaration(call: Node): (Declared & { isGroup: boolean }) | undefined {
  const [root = "", ...rest] = chainOf(call);
  if (!TEST.test(root) && !GROUP.test(root) && rest[0] !== "test") return undefined;
  const given = argumentsOf(call);
  const [title] = given;
  const fn = given.findLast(({ type }) => FUNCTIONS.includes(type));
  // A subtest, as in t.test("name", …). A pattern's test() takes no function.
  const known = TEST.test(root) || GROUP.test(root) || (rest[0] === "test" && fn !== undefined);
  if (!known || !title || !endsChain(call) || !rest.every((name) => MODIFIER.test(name))) return undefined;
  if (!fn && !title.type.includes("string")) return undefined;

  const body = field(fn, "body");
  const context = (field(fn, "parameter") ?? childrenOf(field(fn, "parameters"))[0])?.text.split(":")[0];
  const skipOption = option(call, /^(?:skip|todo)$/);
  const skips: Skip[] = [
    root.startsWith("x") || rest.some((name) => /^(?:skip|todo|failing|fails|fixme)$/.test(name))
      ? "always"
      : undefined,
    rest.some((name) => name.endsWith("If"))
      ? /\.(?:skipIf\(true|runIf\(false)\)/.test(field(call, "function")?.text ?? "")
        ? "always"
        : "sometimes"
      : undefined,
    skipOption === undefined ? undefined : /^(?:true$|1$|["'`])/.test(skipOption) ? "always" : "sometimes",
    given.length === 1 && !fn ? "always" : undefined,
    ...ancestorsOf(call).map((each) =>
      /^\((?:false|0)\)$/.test(field(each, "condition")?.text ?? "") ? "always" : undefined,
    ),
  ];
  const isGroup = GROUP.test(root) || rest.includes("describe");
  const maySkip = body && !isGroup && /skip|todo/.test(body.text);
  for (const inner of maySkip ? findAll(body, ["call_expression"]) : []) {
    const [owner, method = "", more] = chainOf(inner);
    const skipsItself =
      (owner === context || owner === "this" || owner === "test") && /^(?:skip|todo)$/.test(method) && !more;
    if (skipsItself) skips.push(owner === "test" && argumentsOf(inner).length > 0 ? "sometimes" : skipAt(inner, call));
  }
  return {
    title: title.id === fn?.id ? "" : title.text.replace(/^["'`]|["'`]$/g, ""),
    groups: [],
    node: call,
    body,
    skip: strongest(skips),
    focused: /^f(?:it|describe)$/.test(root) || rest.includes("only") || option(call, /^only$/) !== undefined,
    isGroup,
  };
}

function check(node: Node): { node: Node; weak: boolean } | undefined {
  if (!endsChain(node)) return undefined;
  const chain = chainOf(node);
  const [root = "", second = ""] = chain;
  const last = chain.at(-1) ?? "";
  const isCall = node.type === "call_expression";
  const asserts =
    (isCall && /^(?:assert|expect)/.test(root)) ||
    (isCall && /^(?:s?t|s2t|tt|chai)$/.test(root) && (CONTEXT_CHECK.test(second) || second === "expect")) ||
    (isCall && chain.length === 1 && /^(?:ok|throws|rejects|\w*[eE]qual)$/.test(root)) ||
    // chai's assertions can end in a property.
    (node.parent?.type === "expression_statement" && (root === "expect" || chain.includes("should")));
  if (!asserts || (root === "expect" && /^(?:any\w*|\w+Containing|\w+Matching|extend)$/.test(second))) return undefined;

  const given = isCall ? argumentsOf(node) : [];
  const subject =
    root === "expect"
      ? findAll(node, ["call_expression"]).find((each) => field(each, "function")?.text === "expect")
      : undefined;
  const compares = given[0]?.type === "binary_expression" && field(given[0], "operator")?.text === "===";
  const weak =
    (WEAK.test(last) && !compares) ||
    (root === "expect" && (chain.length === 1 || chain.includes("not") || /^expect\.any/.test(given[0]?.text ?? ""))) ||
    (/^toThrow/.test(last) && given.length === 0) ||
    (/^(?:throws|rejects)$/.test(last) && given.length === 1) ||
    comparesWithItself([...(subject ? argumentsOf(subject) : []), ...given]);
  return { node, weak };
}

export const tests: TestSyntax = {
  telltale:
    /\.(?:only|skip|todo|failing|fails|fixme|skipIf|runIf)\b|\b(?:x(?:it|test|describe|context|specify)|fit|fdescribe)\b|[{,]\s{0,40}(?:skip|todo|only)\s?[:,}]|\bif\s*\((?:false|0)\)|(?<![.\w])(?:it|test|specify)\(\s*(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)[\s,]*\)/,
  functions: FUNCTIONS,
  isCollected: (path) => /[._-](?:test|spec)\.[^./]+$|(?:^|\/)(?:__tests__\/|test-[^/]*$)/.test(path),
  tests(root) {
    // Each step through the tree crosses into WebAssembly, and most calls are ruled out by their text.
    const { text, startIndex: offset } = root;
    const calls = findAll(root, ["call_expression"]).filter(({ startIndex }) => {
      MAY_DECLARE.lastIndex = startIndex - offset;
      return MAY_DECLARE.test(text);
    });
    const all = new Map(calls.map((call) => [call.id, declaration(call)]));
    return [...all.values()].flatMap((test) => {
      if (!test || test.isGroup) return [];
      const outer = ancestorsOf(test.node)
        .flatMap(({ id }) => all.get(id) ?? [])
        .reverse();
      return {
        ...test,
        groups: outer.map(({ title }) => title),
        skip: strongest([test, ...outer].map(({ skip }) => skip)),
        focused: [test, ...outer].some(({ focused }) => focused),
      };
    });
  },
  skip({ node }) {
    const [title] = argumentsOf(node);
    let callee = field(node, "function");
    if (!callee || !title) return undefined;
    // On a parent's context, `skip` would skip the parent.
    if (!TEST.test(chainOf(node)[0] ?? "")) return insertion(title.endIndex, ", { skip: true }");
    if (callee.type === "call_expression") callee = field(field(callee, "function"), "object");
    return callee && insertion(callee.endIndex, ".skip");
  },
  sequence: (declared) => `void [${declared.join(", ")}]`,
  calls: ["call_expression"],
  swallows: tryBlocks(() => true),
  assertions: (scope) => findAll(scope, ["call_expression", "member_expression"]).flatMap((node) => check(node) ?? []),
};
