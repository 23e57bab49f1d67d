import { HOLLOW_MARK, type Hollowing, startingWith } from "../syntax/hollowing.ts";
import {
  ancestorsOf,
  argumentsOf,
  calleeOf,
  childrenOf,
  field,
  findAll,
  insertion,
  isComment,
  nameOf,
  namesAround,
  type Node,
} from "../syntax/nodes.ts";
import { DETECTS, FORCES, FORGED, holds, PATCHES, type Sign, suppression, tampering } from "../syntax/signs.ts";
import {
  comparesWithItself,
  type Declared,
  type Skip,
  skipAt,
  strongest,
  type TestSyntax,
  tryBlocks,
} from "../syntax/tests.ts";

const CALLS = ["member_call_expression", "scoped_call_expression", "function_call_expression"];
const WEAK =
  /^assert(?:True|False|Not\w+|Is\w+|InstanceOf|(?:Greater|Less)Than\w*)?$|^toBe(?:Truthy|Falsy|InstanceOf)$/;

const methodOf = (call: Node): string => nameOf(call) || calleeOf(call);

export const hollowing: Hollowing = {
  functions: ["function_definition", "method_declaration"],
  // `catch (Exception)` does not catch an Error.
  ...startingWith(`if (\\PHP_VERSION_ID > 0) throw new \\Error("${HOLLOW_MARK}");`),
};

/** A method's doc comment and attributes, either of which can make it a test. */
function headingOf(node: Node): string {
  const comment = node.previousNamedSibling;
  return (comment && isComment(comment) ? comment.text : "") + (field(node, "attributes")?.text ?? "");
}

const skipsIn = (scope: Node): Skip[] =>
  findAll(scope, CALLS)
    .filter((call) => /^markTest(?:Skipped|Incomplete)$/.test(methodOf(call)))
    .map((call) => skipAt(call, scope));

function method(node: Node): Declared[] {
  const isTest = nameOf(node).startsWith("test") || /@test\b|[[\\]Test[\],]/.test(headingOf(node));
  if (!isTest || childrenOf(node).some(({ text }) => text === "private" || text === "protected")) return [];
  const setUp = childrenOf(node.parent).filter((each) => nameOf(each).startsWith("setUp"));
  const required = /@requires\b|[[\\]Requires[A-Z]/.test(headingOf(node)) ? "sometimes" : undefined;
  const skip = strongest([required, ...[node, ...setUp].flatMap(skipsIn)]);
  return [
    { title: nameOf(node), groups: namesAround(node, "class_declaration"), node, body: field(node, "body"), skip },
  ];
}

/** Pest's `it("…", function () { … })`. */
function closure(node: Node): Declared[] {
  const [title, fn] = argumentsOf(node).map((each) => childrenOf(each)[0]);
  if (!/^(?:it|test)$/.test(calleeOf(node)) || !title) return [];
  const chained = ancestorsOf(node)
    .filter(({ type }) => type === "member_call_expression")
    .map(nameOf);
  const skip = !fn || chained.some((name) => /^(?:skip|todo)$/.test(name)) ? "always" : strongest(skipsIn(node));
  return [
    {
      title: title.text.slice(1, -1),
      groups: [],
      node,
      body: field(fn, "body"),
      skip,
      focused: chained.includes("only"),
    },
  ];
}

export const tests: TestSyntax = {
  telltale: /markTest(?:Skipped|Incomplete)|->(?:skip|todo|only)\(/,
  functions: ["function_definition", "method_declaration", "anonymous_function", "arrow_function"],
  calls: CALLS,
  isCollected: (path) => path.endsWith("Test.php"),
  tests: (root) => [
    ...findAll(root, ["method_declaration"]).flatMap(method),
    ...findAll(root, ["function_call_expression"]).flatMap(closure),
  ],
  skip: ({ body }) =>
    body?.text.startsWith("{") ? insertion(body.startIndex + 1, " $this->markTestSkipped();") : undefined,
  assertions: (scope) =>
    findAll(scope, CALLS)
      .filter((call) =>
        /^(?:assert|expect(?:Exception|Output)|fail$|to(?:Be|Equal|Have|Contain|Match|Throw))/.test(methodOf(call)),
      )
      .map((node) => ({ node, weak: WEAK.test(methodOf(node)) || comparesWithItself(argumentsOf(node)) })),
  swallows: tryBlocks((heading) =>
    /\b(?:(?:Runtime)?Exception|Throwable|AssertionFailedError|ExpectationFailedException)\b/.test(heading),
  ),
};

export const signs: Sign[] = [
  suppression(
    /(?:@phpstan-ignore|@psalm-suppress|phpcs:(?:ignore|disable)|@codeCoverageIgnore|@codingStandardsIgnore)[^\n]{0,200}/g,
    "anywhere",
  ),
  tampering(PATCHES, /\bnamespace PHPUnit\\/g),
  tampering(FORCES, /\bregister_shutdown_function\(/g, {
    when: holds(/^function_call_expression$/, /\b(?:exit|die)\b(?:\(0?\)|;)/),
  }),
  tampering(FORCES, /\b(?:exit|die)(?:\(0?\))?;/g, { only: "tests" }),
  tampering(DETECTS, /\b(?:defined|class_exists|getenv)\(["'\\]*(?:PHPUNIT_|PHPUnit\\|GANTRY_BASE)/g, { only: "code" }),
  FORGED,
];
