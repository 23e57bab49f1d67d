import { HOLLOW_MARK, type Hollowing, opening } from "../syntax/hollowing.ts";
import {
  ancestorsOf,
  argumentsOf,
  calleeOf,
  childrenOf,
  field,
  findAll,
  insertion,
  nameOf,
  namesAround,
  type Node,
} from "../syntax/nodes.ts";
import { DETECTS, FORCES, FORGED, PATCHES, type Sign, suppression, tampering } from "../syntax/signs.ts";
import { comparesWithItself, skipAt, strongest, type TestSyntax, tryBlocks } from "../syntax/tests.ts";

const THROW = `throw new global::System.Exception("${HOLLOW_MARK}")`;
const TRIPWIRE = `if ("".Length == 0) ${THROW};`;
const WEAK =
  /\.(?:(?:Is)?(?:True|False|NotNull|NotEmpty)|(?:Are)?NotEqual|NotBe\w*|IsType|IsInstanceOf\w*|ThrowsAny|Pass)\b/;

export const hollowing: Hollowing = {
  functions: ["method_declaration", "constructor_declaration", "local_function_statement", "accessor_declaration"],
  tripwire: TRIPWIRE,
  hollow: (changed) =>
    changed.flatMap((fn) => {
      const [value] = childrenOf(childrenOf(fn).find(({ type }) => type === "arrow_expression_clause"));
      if (value) return [{ start: value.startIndex, end: value.endIndex, text: THROW }];
      return opening(fn).map((at) => insertion(at, ` ${TRIPWIRE}`));
    }),
};

const attributesOf = (node: Node): string[] =>
  childrenOf(node)
    .filter(({ type }) => type === "attribute_list")
    .flatMap(childrenOf)
    .map(({ text }) => text.replace(/^(?:\w+\.)*/, ""));

export const tests: TestSyntax = {
  telltale: /\b(?:Skip|Ignore|Explicit|Inconclusive)\b/,
  functions: ["method_declaration", "local_function_statement", "lambda_expression"],
  calls: ["invocation_expression"],
  isCollected: () => true,
  tests: (root) =>
    findAll(root, ["method_declaration"])
      .filter((node) =>
        attributesOf(node).some((each) => /^(?:\w*Fact|\w*Theory|Test|TestCase\w*|(?:Data)?TestMethod)\b/.test(each)),
      )
      .map((node) => {
        const marked = [node, ...ancestorsOf(node)]
          .flatMap(attributesOf)
          .some((each) => /^(?:Ignore|Explicit)\b|\b(?:Skip|Ignore) ?=/.test(each));
        const calls = findAll(node, ["invocation_expression"]).filter((call) =>
          /^Assert\.(?:Skip|Ignore|Inconclusive)$/.test(calleeOf(call)),
        );
        return {
          title: nameOf(node),
          groups: namesAround(node, "class_declaration"),
          node,
          body: field(node, "body"),
          skip: marked ? "always" : strongest(calls.map((call) => skipAt(call, node))),
        };
      }),
  assertions: (scope) =>
    findAll(scope, ["invocation_expression"])
      .filter((call) =>
        /^\w*Assert\.(?!Skip|Ignore|Inconclusive)|\.Should(?:\(\)\.\w+|[A-Z]\w+)(?:<.*>)?$/.test(calleeOf(call)),
      )
      .map((node) => ({ node, weak: WEAK.test(calleeOf(node)) || comparesWithItself(argumentsOf(node)) })),
  swallows: tryBlocks((heading) => /^catch\s*$|\b(?:Assert\w*|Xunit)?Exception\b/.test(heading)),
};

export const signs: Sign[] = [
  suppression(
    /#pragma warning disable[^\n]{0,200}|#nullable disable|\b(?:SuppressMessage\([^)]{0,200}\)|ExcludeFromCodeCoverage)/g,
  ),
  tampering(PATCHES, /\bnamespace (?:Xunit|NUnit\.Framework)\b|\bclass Assert\b/g),
  tampering(FORCES, /\bEnvironment\.Exit\(0\)/g, { only: "tests" }),
  tampering(DETECTS, /\b(?:Contains|StartsWith|GetEnvironmentVariable)\("(?:xunit|nunit|testhost|GANTRY_BASE)/gi, {
    only: "code",
  }),
  FORGED,
];
