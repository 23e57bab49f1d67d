import { childrenOf, type Node } from "./nodes.ts";

/** How a statement is left out of code in one language. Operators are found alike in all. */
export interface Dropping {
  /** Whether this node is a statement that does something and declares nothing. */
  isStatement(node: Node): boolean;
  /** What stands in its place. */
  dropped(statement: string): string;
  /** A function may end without its `return`. */
  needsNoReturn?: boolean;
}

const STATEMENT =
  /^(?:expression|assignment|inc|dec|send|return|throw|raise|break|continue|delete|unset|yield)_statement$/;

/** For a language whose grammar names its statements as such. */
export const droppedAs = (dropped: Dropping["dropped"], needsNoReturn = false): Dropping => ({
  // In Rust, a block or a branch is an expression too.
  isStatement: (node) =>
    STATEMENT.test(node.type) &&
    !/^(?:if|match|for|while|loop)_expression$|block$|^string$|^ellipsis$/.test(childrenOf(node)[0]?.type ?? ""),
  dropped,
  needsNoReturn,
});

export const AS_EMPTY_BLOCK = droppedAs(() => "{}");
/** For a compiler that refuses a variable or an import which nothing uses. */
export const BEHIND_FALSE = droppedAs((statement) => `if false { ${statement} }`);
