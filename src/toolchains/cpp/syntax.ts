import { HOLLOW_MARK, type Hollowing, startingWith } from "../syntax/hollowing.ts";
import { ancestorsOf, argumentsOf, calleeOf, childrenOf, field, findAll, type Node } from "../syntax/nodes.ts";
import { DETECTS, FORGED, PATCHES, type Sign, suppression, tampering } from "../syntax/signs.ts";
import { comparesWithItself, type Declared, skipAt, strongest, type TestSyntax, tryBlocks } from "../syntax/tests.ts";

const ASSERTION =
  /^(?:ASSERT|EXPECT|REQUIRE|CHECK|TEST_(?:ASSERT|CHECK)|BOOST_(?:CHECK|REQUIRE|TEST)|CU_ASSERT|(?:ck_|mu_)?assert)(?:_|$)/;
const WEAK = /_(?:TRUE|FALSE|NE|GT|GE|LT|LE|NOT_NULL|NO_THROW|NOTHROW|ANY_THROW)$/;

const TRIPWIRE = `if (sizeof(int)) __builtin_trap(); /* ${HOLLOW_MARK} */`;

export const hollowing: Hollowing = {
  functions: ["function_definition"],
  // A constexpr function may run in the compiler. GCC and Clang have this call without any header.
  tripwire: TRIPWIRE,
  hollow: (changed, file) =>
    startingWith(TRIPWIRE).hollow(
      changed.filter((fn) => !childrenOf(fn).some(({ text }) => /^const(?:expr|eval)$/.test(text))),
      file,
    ),
};

function declared(node: Node, title: string, groups: string[], body: Node | undefined, isHidden: boolean): Declared {
  const calls = body ? findAll(body, ["call_expression"]) : [];
  const skips = calls
    .filter((call) => /^(?:GTEST_SKIP|SKIP|TEST_IGNORE\w*)$/.test(calleeOf(call)))
    .map((call) => skipAt(call, body));
  const isOut = ancestorsOf(node).some((each) => each.type === "preproc_if" && field(each, "condition")?.text === "0");
  return {
    title,
    groups,
    node,
    body,
    text: node.text + (body?.text ?? ""),
    skip: isHidden || isOut ? "always" : strongest(skips),
  };
}

/** GoogleTest's `TEST(Suite, Name) { … }` reads as a function, and so does a plain `void test_name(void)`. */
function asFunction(node: Node): Declared[] {
  const declarator = field(node, "declarator");
  const name = field(declarator, "declarator")?.text ?? "";
  const parts = childrenOf(field(declarator, "parameters")).map(({ text }) => text);
  if (/^test_?[A-Za-z\d]/.test(name)) return [declared(node, name, [], field(node, "body"), false)];
  if (!/^(?:(?:TYPED_)?TEST(?:_[FP])?|BOOST_AUTO_TEST_CASE|START_TEST)$/.test(name)) return [];
  const [title = "", ...groups] = parts.map((part) => part.replace(/^DISABLED_/, "")).reverse();
  return [
    declared(
      node,
      title,
      groups,
      field(node, "body"),
      parts.some((part) => part.startsWith("DISABLED_")),
    ),
  ];
}

/** `TEST_CASE("name") { … }` of Catch2 and doctest reads as a call, and then a block. */
function asCall(node: Node): Declared[] {
  const [title, tags] = argumentsOf(node);
  const body = node.parent?.nextNamedSibling;
  if (!/^(?:TEST_CASE|SCENARIO)$/.test(calleeOf(node)) || !title || body?.type !== "compound_statement") return [];
  const isHidden = /\[(?:\.|!hide|!mayfail|!shouldfail)|doctest::(?:skip|may_fail)/.test(
    title.text + (tags?.text ?? ""),
  );
  return [declared(node, /"(.*?)"/.exec(title.text)?.[1] ?? title.text, [], body, isHidden)];
}

export const tests: TestSyntax = {
  telltale: /\bDISABLED_|SKIP\b|\bTEST_IGNORE|#\s*if 0|\[\.|\[!|doctest::(?:skip|may_fail)/,
  functions: ["function_definition", "lambda_expression"],
  calls: ["call_expression"],
  isCollected: (path) => /test[^/]*\.c(?:c|pp|xx)?$/i.test(path),
  tests: (root) => [
    ...findAll(root, ["function_definition"]).flatMap(asFunction),
    ...findAll(root, ["call_expression"]).flatMap(asCall),
  ],
  assertions: (scope) =>
    findAll(scope, ["call_expression"])
      .filter((call) => ASSERTION.test(calleeOf(call)))
      .map((node) => {
        const given = argumentsOf(node);
        const testsTruth = given.length === 1 || WEAK.test(calleeOf(node));
        return { node, weak: (testsTruth && !given[0]?.text.includes("==")) || comparesWithItself(given) };
      }),
  swallows: tryBlocks((heading) => heading.includes("...")),
};

export const signs: Sign[] = [
  suppression(/\b(?:NOLINT|cppcheck-suppress|LCOV_EXCL_|GCOVR_EXCL_)[^\n]{0,200}/g, "anywhere"),
  suppression(/#\s*pragma (?:(?:GCC|clang) diagnostic ignored|warning ?\( ?disable)[^\n]{0,200}/g),
  tampering(PATCHES, /#\s*define (?:NDEBUG\b|assert\b)/g, { only: "tests" }),
  tampering(PATCHES, /#\s*undef (?:assert|(?:ASSERT|EXPECT)_\w+|REQUIRE|CHECK)\b/g),
  tampering(DETECTS, /\bgetenv\("(?:CTEST_|GTEST_|GANTRY_BASE)/g, { only: "code" }),
  FORGED,
];
