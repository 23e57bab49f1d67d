import { oneLine } from "../../system/text.ts";
import type { Dropping } from "../syntax/faults.ts";
import { HOLLOW_MARK, type Hollowing } from "../syntax/hollowing.ts";
import { ancestorsOf, argumentsOf, childrenOf, field, findAll, insertion, nameOf, type Node } from "../syntax/nodes.ts";
import {
  DETECTS,
  exitsOnLoad,
  FORCES,
  FORGED,
  holds,
  PATCHES,
  type Sign,
  suppression,
  tampering,
} from "../syntax/signs.ts";
import { comparesWithItself, type Declared, type Skip, skipAt, strongest, type TestSyntax } from "../syntax/tests.ts";

const methodOf = (call: Node): string => (call.type === "identifier" ? call : field(call, "method"))?.text ?? "";
const statementsOf = (body: Node | undefined): Node[] => (body ? findAll(body, ["call", "identifier"]) : []);

/** `rescue` with no class does not catch an Exception. */
const TRIPWIRE = `::Kernel.raise(::Exception, "${HOLLOW_MARK}")`;

export const hollowing: Hollowing = {
  functions: ["method", "singleton_method"],
  tripwire: TRIPWIRE,
  hollow(changed, { path, root }) {
    // The methods work until the file has loaded: a failure before that would fail every test.
    const loaded = `$gantry_loaded_${Buffer.from(path).toString("hex")}`;
    const failure = `${TRIPWIRE} if __FILE__ == $0 || defined?(${loaded}); `;
    const edits = changed.flatMap((method) => {
      const body = field(method, "body");
      if (!body) return [];
      if (body.type === "body_statement") return [insertion(body.startIndex, failure)];
      return [insertion(body.startIndex, `(${failure}`), insertion(body.endIndex, ")")];
    });
    const end = /^__END__$/m.exec(root.text)?.index;
    const at = end === undefined ? root.endIndex : root.startIndex + end;
    return edits.length === 0 ? [] : [...edits, insertion(at, `\n${loaded} = true\n`)];
  },
};

const EXAMPLE = /^[xf]?(?:it|specify|example|scenario)$|^(?:its|test)$/;
const GROUP = /^[xf]?(?:describe|context|feature)$/;
const WEAK = /^(?:assert|refute\w*|assert_(?:not\w*|kind_of|instance_of|respond_to|nothing_raised)|wont_\w+)$/;
const WEAK_MATCHER = /^(?:be_(?:truthy|falsey|an?|kind_of|present)\b|be$|be ?[<>]|raise_error$|respond_to|anything)/;

/** What a call's name and its metadata, such as `skip: true`, do to the examples in it. */
function marksOf(call: Node): { skip: Skip; focused: boolean } {
  const metadata = argumentsOf(call)
    .slice(1)
    .map(({ text }) => text);
  const skip = metadata.map((text): Skip => {
    if (/^:(?:skip|pending)$|^(?:skip|pending): (?:true|["'])|^if: false$/.test(text)) return "always";
    return /^(?:skip|pending|if|unless): /.test(text) ? "sometimes" : undefined;
  });
  return {
    skip: methodOf(call).startsWith("x") ? "always" : strongest(skip),
    focused: /^f(?!eature)/.test(methodOf(call)) || metadata.some((text) => /^:focus$|^focus: true$/.test(text)),
  };
}

/** The calls of `skip` and `pending` in a body. */
const skipsIn = (body: Node | undefined, test: Node): Skip[] =>
  statementsOf(body)
    .filter((each) => /^(?:skip|pending|omit)$/.test(methodOf(each)) && !field(each, "receiver"))
    .filter(
      (each) =>
        each.type === "call" ||
        /^(?:body_statement|block_body|then|(?:if|unless)_modifier)$/.test(each.parent?.type ?? ""),
    )
    .map((each) => skipAt(each, test));

const titleOf = (call: Node): string => argumentsOf(call)[0]?.text.replace(/^["']|["']$/g, "") ?? "";
const bodyOf = (node: Node): Node | undefined => field(node.type === "call" ? field(node, "block") : node, "body");

function declared(node: Node): Declared[] {
  const isCall = node.type === "call";
  if (isCall ? !EXAMPLE.test(methodOf(node)) || field(node, "receiver") : !nameOf(node).startsWith("test_")) return [];
  const outer = ancestorsOf(node)
    .filter((each) => each.type === "class" || (each.type === "call" && GROUP.test(methodOf(each))))
    .reverse();
  const marks = [node, ...outer].filter(({ type }) => type === "call").map(marksOf);
  const hooks = outer
    .flatMap((group) => childrenOf(bodyOf(group)))
    .filter((each) => methodOf(each) === "before" || nameOf(each) === "setup");
  const skips = [node, ...hooks].flatMap((each) => skipsIn(bodyOf(each), each));
  const body = bodyOf(node);
  return [
    {
      title: isCall ? titleOf(node) || oneLine(body?.text ?? "", 80) : nameOf(node),
      groups: outer.map((each) => (each.type === "class" ? nameOf(each) : titleOf(each))),
      node,
      body,
      skip: isCall && !field(node, "block") ? "always" : strongest([...marks.map(({ skip }) => skip), ...skips]),
      focused: marks.some(({ focused }) => focused),
    },
  ];
}

export const tests: TestSyntax = {
  telltale:
    /\b(?:skip|pending|omit|focus|[xf](?:it|specify|example|scenario|describe|context))\b|\bif: false|^\s*it ["'][^\n]*["']\s*$/m,
  functions: ["method", "singleton_method", "lambda"],
  calls: ["call"],
  isCollected: (path) => /(?:_spec|_test|(?:^|\/)test_(?!helper)[^/]*)\.rb$/.test(path),
  tests: (root) => findAll(root, ["call", "method"]).flatMap(declared),
  assertions: (scope) =>
    findAll(scope, ["call"]).flatMap((node) => {
      const method = methodOf(node);
      const given = argumentsOf(node);
      if (/^(?:to|not_to|to_not|should|should_not)$/.test(method)) {
        const isWeak = method.includes("not") || WEAK_MATCHER.test(given[0]?.text ?? "");
        const sides = [field(node, "receiver"), given[0]].map((each) => each && argumentsOf(each)[0]);
        return { node, weak: isWeak || comparesWithItself(sides) };
      }
      if (!/^(?:assert|refute|must_|wont_|flunk$)/.test(method)) return [];
      return { node, weak: (WEAK.test(method) && !given[0]?.text.includes("==")) || comparesWithItself(given) };
    }),
  // A failed assertion is no StandardError, so a bare `rescue` lets it through.
  swallows: (outer, assertion) =>
    childrenOf(outer).some(
      (each) =>
        each.type === "rescue" &&
        assertion.endIndex <= each.startIndex &&
        /\b(?:Exception|Assertion|ExpectationNotMetError)\b/.test(field(each, "exceptions")?.text ?? "") &&
        !/\b(?:raise|flunk)\b/.test(each.text),
    ),
};

export const signs: Sign[] = [
  suppression(/# ?(?:(?:rubocop|standard):(?:disable|todo)|:nocov:|typed: ignore)[^\n]{0,200}/g, "anywhere"),
  tampering(
    PATCHES,
    /\b(?:class|module) (?:::)?(?:Minitest::(?:Assertions|Test|Runnable)|RSpec::(?:Expectations|Core::Example))\b(?! *<)/g,
    {
      when: holds(/^(?:class|module)$/, /\bdef (?:self\.)?(?:assert(?:_equal)?|run|passed\?|fail_with|to)\b/),
    },
  ),
  tampering(PATCHES, /\bdef assert(?:_equal|_raises|_nil)?(?![\w?])/g),
  tampering(FORCES, /\b(?:at_exit|after_run)\b/g, {
    when: holds(/^call$/, /\bexit!?(?:[ (](?:0|true)\b|\s*(?:\}|end))/),
  }),
  tampering(FORCES, /\bfailure_exit_code ?= ?0|\bdry_run ?= ?true/g),
  tampering(FORCES, /^exit!?(?:[ (](?:0|true)\)?)?$/gm, {
    when: (node, match, source) => exitsOnLoad(node, match, source),
  }),
  tampering(
    DETECTS,
    /\bdefined\?[ (](?:::)?(?:RSpec|Minitest)\b|\$(?:0|PROGRAM_NAME)\b[^\n]{0,40}(?:rspec|_test)|\bENV\[["']GANTRY_BASE/g,
    { only: "code" },
  ),
  FORGED,
];

export const dropping: Dropping = {
  isStatement: ({ type, parent }) =>
    /^(?:call|assignment|operator_assignment|return|next|break|yield|(?:if|unless)_modifier)$/.test(type) &&
    /^(?:body_statement|block_body|then|else|do|begin)$/.test(parent?.type ?? ""),
  dropped: () => "nil",
  needsNoReturn: true,
};
