import { surplus } from "../../system/surplus.ts";
import { withTrees } from "../../toolchains/all.ts";
import {
  ancestorsOf,
  contains,
  field,
  findAll,
  fingerprint,
  lineOf,
  type Node,
} from "../../toolchains/syntax/nodes.ts";
import type { Declared, Skip, TestSyntax } from "../../toolchains/syntax/tests.ts";
import type { Source } from "./source.ts";

export interface Assertion {
  code: string;
  weak: boolean;
  /** What can keep it from failing the test. */
  hindrance: string | undefined;
}

export interface Test {
  source: Source;
  title: string;
  /** With its groups. Empty for the assertions of a plain script. */
  name: string;
  line: number;
  body: string;
  skip: Skip;
  focused: boolean;
  assertions: Assertion[];
}

interface Outline {
  root: Node;
  declared: Declared[];
  /** The file's other functions, by name. */
  helpers: Map<string | undefined, Node>;
}

function outlineOf(syntax: TestSyntax, root: Node): Outline {
  const declared = syntax.tests(root);
  const testIds = new Set(declared.map(({ node }) => node.id));
  const functions = findAll(root, syntax.functions).filter(({ id }) => !testIds.has(id));
  return {
    root,
    declared,
    helpers: new Map(
      functions.map((fn) => [
        (field(fn, "name") ?? field(field(fn, "declarator"), "declarator") ?? field(fn.parent, "name"))?.text,
        fn,
      ]),
    ),
  };
}

const textOf = ({ text, node }: Declared): string => text ?? node.text;
const keyOf = (test: Declared): string => [test.groups, test.title, test.skip, test.focused, textOf(test)].join("\0");

/** The tests of each side, less those that are the same on both, helpers and all. Those can have lost nothing. */
function differing(before: Outline, after: Outline): [Declared[], Declared[]] {
  const names = [...new Set([...before.helpers.keys(), ...after.helpers.keys()])].filter((name) => name !== undefined);
  const changed = names.filter((name) => before.helpers.get(name)?.text !== after.helpers.get(name)?.text);
  const usesChanged = (text = ""): boolean => changed.some((name) => text.includes(name));
  if (names.some((name) => !changed.includes(name) && usesChanged(after.helpers.get(name)?.text)))
    return [before.declared, after.declared];

  const left = (own: Declared[], other: Declared[]): Declared[] => {
    const unmatched = new Set(surplus(own, other, keyOf));
    return own.filter((test) => unmatched.has(test) || usesChanged(textOf(test)));
  };
  return [left(before.declared, after.declared), left(after.declared, before.declared)];
}

/** The tests of a file that may differ between its two texts, as plain data. */
export function inventory(source: Source, before: string, after: string): Promise<[Test[], Test[]]> {
  const syntax = source.language.tests;
  return withTrees(source.path, [before, after], ([oldRoot, newRoot]) => {
    const old = outlineOf(syntax, oldRoot);
    const now = outlineOf(syntax, newRoot);
    const [lost, gained] = differing(old, now);
    return [testsOf(source, old, lost), testsOf(source, now, gained)];
  });
}

function testsOf(source: Source, { root, declared, helpers }: Outline, wanted: Declared[]): Test[] {
  const syntax = source.language.tests;
  const testIds = new Set(declared.map(({ node }) => node.id));
  // What is in a subtest belongs to the subtest.
  const isOwn = (node: Node, scope: Node): boolean => !ancestorsOf(node, scope).some(({ id }) => testIds.has(id));

  // Assertions that were moved into a helper of the same file still count, and an emptied helper shows.
  function assertionsIn(scope: Node, callers: Node[] = []): Assertion[] {
    const helperOf = (node: Node): Node | undefined => {
      const name = (field(node, "function") ?? field(node, "name") ?? field(node, "method"))?.text.replace(
        /^(?:self|this)\./,
        "",
      );
      const helper = name === undefined ? undefined : helpers.get(name);
      return helper && !contains(scope, helper) && callers.length < 2 ? field(helper, "body") : undefined;
    };
    const own = syntax.assertions(scope).filter(({ node }) => isOwn(node, scope) && !helperOf(node));
    const exits = findAll(scope, ["return_statement", "return_expression", "return", "next"]).filter(
      (exit) => !ancestorsOf(exit, scope).some(({ type }) => syntax.functions.includes(type)),
    );
    const borrowed = findAll(scope, syntax.calls).flatMap((call) => {
      const helper = helperOf(call);
      if (!helper || !isOwn(call, scope)) return [];
      const hindrance = hindranceOf(syntax, call, scope, exits);
      return assertionsIn(helper, [...callers, scope]).map((each) => ({
        ...each,
        hindrance: hindrance ?? each.hindrance,
      }));
    });
    return [
      ...own.map(({ node, weak }) => ({
        code: fingerprint(node),
        weak,
        hindrance: hindranceOf(syntax, node, scope, exits),
      })),
      ...borrowed,
    ];
  }

  const tests = wanted.map(({ title, groups, node, body, skip, focused = false }) => ({
    source,
    title,
    name: [...groups, title].join(" > "),
    line: lineOf(node),
    body: body ? fingerprint(body) : "",
    skip,
    focused,
    assertions: body ? assertionsIn(body) : [],
  }));
  if (declared.length > 0 || !source.isTest) return tests;
  const assertions = assertionsIn(root);
  const script = {
    source,
    title: "",
    name: "",
    line: 1,
    body: fingerprint(root),
    skip: undefined,
    focused: false,
    assertions,
  };
  return assertions.length > 0 ? [script] : [];
}

function hindranceOf(syntax: TestSyntax, check: Node, scope: Node, exits: Node[]): string | undefined {
  const outer = ancestorsOf(check, scope);
  if ([...outer, scope].some((each) => syntax.swallows?.(each, check))) return "its failure is now caught";
  // Go returns after a check that has already failed the test.
  const isEarly = (exit: Node): boolean =>
    exit.endIndex <= check.startIndex && !/^t\.(?:Error|Fail)/.test(exit.previousNamedSibling?.text ?? "");
  if (exits.some(isEarly)) return "the test can now return before it";
  return outer.some(({ type }) => /^(?:if|unless)(?:_statement|_expression|_modifier)?$/.test(type))
    ? "it now runs only on a condition"
    : undefined;
}
