import { ancestorsOf, childrenOf, contains, type Edit, field, type Node } from "./nodes.ts";

/** `sometimes`: on a condition, such as the platform. */
export type Skip = "always" | "sometimes" | undefined;

export interface Declared {
  title: string;
  /** The titles of the groups or classes around it. */
  groups: string[];
  node: Node;
  body: Node | undefined;
  skip: Skip;
  focused?: boolean;
  /** All of its source, where that reaches beyond `node`. */
  text?: string;
}

/** How tests are written in one language. */
export interface TestSyntax {
  /** True for every file that skips or focuses a test. It spares the others the parser. */
  telltale: RegExp;
  /** The node types of functions. */
  functions: readonly string[];
  /** Whether runners pick a file of this name up without being told. */
  isCollected(path: string): boolean;
  tests(root: Node): Declared[];
  /** Marks a test as skipped. Without this, a test that has to be taken out of a run is deleted. */
  skip?(test: Declared): Edit | undefined;
  /** Where a test is an expression: one that holds these, which may be none. */
  sequence?(tests: string[]): string;
  /** What stands where a test or an import was deleted, in a language that has no empty blocks. */
  placeholder?: string;
  /** A `weak` one would accept many wrong values, as a test for truth does. */
  assertions(scope: Node): { node: Node; weak: boolean }[];
  /** The node types of calls. */
  calls: readonly string[];
  /** Whether `outer` keeps the failure of an assertion inside it from failing the test. */
  swallows?(outer: Node, assertion: Node): boolean;
}

export function strongest(skips: readonly Skip[]): Skip {
  return skips.includes("always") ? "always" : skips.find(Boolean);
}

/** What a call that skips the test amounts to, given where it stands. */
export function skipAt(call: Node, limit?: Node): Skip {
  const conditional = ancestorsOf(call, limit).some(
    (each) =>
      /^(?:if|unless|switch|expression_switch|catch|except|rescue|binary|ternary|conditional)(?:_|$)/.test(each.type) &&
      !/^\(?true\)?$/i.test(field(each, "condition")?.text ?? ""),
  );
  return conditional ? "sometimes" : "always";
}

/** Comparing a value with itself checks nothing. */
export function comparesWithItself([first, second]: readonly (Node | undefined)[]): boolean {
  return first !== undefined && first.text === second?.text;
}

/** For a language with `try` blocks. `catchesFailures` gets a handler's text up to its body. */
export const tryBlocks =
  (catchesFailures: (heading: string) => boolean) =>
  (outer: Node, assertion: Node): boolean =>
    outer.type === "try_statement" &&
    contains(field(outer, "body"), assertion) &&
    childrenOf(outer).some(
      ({ type, text }) =>
        /^(?:catch|except)_clause$/.test(type) &&
        catchesFailures(text.split(/[:{]\s/)[0] ?? "") &&
        !/\b(?:throw|raise|[fF]ail|FAIL|reject)\b|\bdone\(\w/.test(text),
    );
