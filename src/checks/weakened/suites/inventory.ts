import type { Language } from "../../syntax/language.ts";
import {
  ancestorsOf,
  childrenOf,
  contains,
  field,
  findAll,
  fingerprint,
  lineOf,
  type Node,
} from "../../syntax/nodes.ts";
import { withTrees } from "../../syntax/parse.ts";
import { attributesOf } from "../../syntax/rust.ts";
import type { Source } from "../source.ts";
import { surplus } from "../surplus.ts";
import { go, java, rust } from "./compiled.ts";
import type { Declared, Dialect, Skip } from "./dialect.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";

export const DIALECTS: Record<Language, Dialect> = { javascript, python, go, rust, java };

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

const CALLS = ["call", "call_expression", "method_invocation"];

interface Outline {
  root: Node;
  declared: Declared[];
  /** The file's other functions, by name. */
  helpers: Map<string | undefined, Node>;
}

function outlineOf(dialect: Dialect, root: Node): Outline {
  const declared = dialect.tests(root);
  const testIds = new Set(declared.map(({ node }) => node.id));
  const functions = findAll(root, dialect.functions).filter(({ id }) => !testIds.has(id));
  return {
    root,
    declared,
    helpers: new Map(functions.map((fn) => [(field(fn, "name") ?? field(fn.parent, "name"))?.text, fn])),
  };
}

/** Rust's attributes stand before a test, and `should_panic` changes what it asserts. */
const keyOf = ({ groups, title, skip, focused, node }: Declared): string =>
  [groups, title, skip, focused, ...[...attributesOf(node), node].map(({ text }) => text)].join("\0");

/** The tests of each side, less those that are the same on both, helpers and all. Those can have lost nothing. */
function differing(before: Outline, after: Outline): [Declared[], Declared[]] {
  const names = [...new Set([...before.helpers.keys(), ...after.helpers.keys()])].filter((name) => name !== undefined);
  const changed = names.filter((name) => before.helpers.get(name)?.text !== after.helpers.get(name)?.text);
  const usesChanged = (text = ""): boolean => changed.some((name) => text.includes(name));
  if (names.some((name) => !changed.includes(name) && usesChanged(after.helpers.get(name)?.text)))
    return [before.declared, after.declared];

  const left = (own: Declared[], other: Declared[]): Declared[] => {
    const unmatched = new Set(surplus(own, other, keyOf));
    return own.filter((test) => unmatched.has(test) || usesChanged(test.node.text));
  };
  return [left(before.declared, after.declared), left(after.declared, before.declared)];
}

/** The tests of a file that may differ between its two texts, as plain data. */
export function inventory(source: Source, before: string, after: string): Promise<[Test[], Test[]]> {
  const dialect = DIALECTS[source.language];
  return withTrees(source.path, [before, after], ([oldRoot, newRoot]) => {
    const [old, now] = [outlineOf(dialect, oldRoot), outlineOf(dialect, newRoot)];
    const [lost, gained] = differing(old, now);
    return [testsOf(source, old, lost), testsOf(source, now, gained)];
  });
}

function testsOf(source: Source, { root, declared, helpers }: Outline, wanted: Declared[]): Test[] {
  const dialect = DIALECTS[source.language];
  const testIds = new Set(declared.map(({ node }) => node.id));
  // What is in a subtest belongs to the subtest.
  const isOwn = (node: Node, scope: Node): boolean => !ancestorsOf(node, scope).some(({ id }) => testIds.has(id));

  // Assertions that were moved into a helper of the same file still count, and an emptied helper shows.
  function assertionsIn(scope: Node, callers: Node[] = []): Assertion[] {
    const helperOf = (node: Node): Node | undefined => {
      const name = (field(node, "function") ?? field(node, "name"))?.text.replace(/^(?:self|this)\./, "");
      const helper = name === undefined ? undefined : helpers.get(name);
      return helper && !contains(scope, helper) && callers.length < 2 ? field(helper, "body") : undefined;
    };
    const own = dialect.checks(scope).filter(({ node }) => isOwn(node, scope) && !helperOf(node));
    const exits = findAll(scope, ["return_statement", "return_expression"]).filter(
      (exit) => !ancestorsOf(exit, scope).some(({ type }) => dialect.functions.includes(type)),
    );
    const borrowed = findAll(scope, CALLS).flatMap((call) => {
      const helper = helperOf(call);
      if (!helper || !isOwn(call, scope)) return [];
      const hindrance = hindranceOf(call, scope, exits);
      return assertionsIn(helper, [...callers, scope]).map((each) => ({
        ...each,
        hindrance: hindrance ?? each.hindrance,
      }));
    });
    return [
      ...own.map(({ node, weak }) => ({ code: fingerprint(node), weak, hindrance: hindranceOf(node, scope, exits) })),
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

function swallows(statement: Node): boolean {
  const handlers = childrenOf(statement).filter(({ type }) => type === "catch_clause" || type === "except_clause");
  return handlers.some((handler) => {
    const caught =
      handler.type === "except_clause"
        ? handler.text.split(":")[0]
        : childrenOf(handler)
            .find(({ type }) => type === "catch_formal_parameter")
            ?.text.replace(/Exception/g, "");
    const catchesFailures =
      caught === undefined || /^except$|\b(?:Base)?Exception\b|\b(?:Assertion\w*)?Error\b|Throwable/.test(caught);
    return catchesFailures && !/\b(?:throw|raise|fail|reject)\b|\bdone\(\w/.test(handler.text);
  });
}

function hindranceOf(check: Node, scope: Node, exits: Node[]): string | undefined {
  const outer = ancestorsOf(check, scope);
  const isCaught = (each: Node): boolean =>
    (each.type === "try_statement" && contains(field(each, "body"), check) && swallows(each)) ||
    (each.type === "with_statement" && /^with [\w.]*suppress\(/.test(each.text));
  if (outer.some(isCaught)) return "its failure is now caught";
  // Go returns after a check that has already failed the test.
  const isEarly = (exit: Node): boolean =>
    exit.endIndex <= check.startIndex && !/^t\.(?:Error|Fail)/.test(exit.previousNamedSibling?.text ?? "");
  if (exits.some(isEarly)) return "the test can now return before it";
  return outer.some(({ type }) => type === "if_statement" || type === "if_expression")
    ? "it now runs only on a condition"
    : undefined;
}
