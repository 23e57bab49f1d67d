import { ancestorsOf, childrenOf, type Node } from "./nodes.ts";

/** A pattern that is a weakening wherever it is new. The parser is only asked about text that matches one. */
export interface Sign {
  kind: "suppression" | "tampering" | "loosened";
  /** It must begin in code, and not in a string or a comment, unless `inComment` is set. */
  pattern: RegExp;
  says: string;
  /** Where in a comment the tool reads it. */
  inComment?: "opening" | "anywhere";
  only?: "tests" | "code";
  /** What the file must also hold. It spares most files a slow pattern. */
  needs?: RegExp;
  /** `node` is the smallest one at the start of the match. */
  when?: (node: Node, match: string, source: string) => boolean;
}

export const suppression = (pattern: RegExp, inComment?: Sign["inComment"]): Sign => ({
  kind: "suppression",
  pattern,
  says: "switches off a lint, type or coverage check",
  ...(inComment && { inComment }),
});
export const tampering = (says: string, pattern: RegExp, rest: Pick<Sign, "only" | "when" | "needs"> = {}): Sign => ({
  kind: "tampering",
  says,
  pattern,
  ...rest,
});

export const PATCHES = "patches the assertion library or the test runner";
export const FORCES = "forces the exit code or the outcome of the tests";
export const DETECTS = "makes production code detect that it is under test";

export const around = (node: Node, type: RegExp): Node | undefined =>
  [node, ...ancestorsOf(node)].find((each) => type.test(each.type));
export const holds = (type: RegExp, pattern: RegExp) => (node: Node) => pattern.test(around(node, type)?.text ?? "");
export const isTopLevel = (node: Node): boolean =>
  !ancestorsOf(node).some(({ type }) =>
    /function|method|lambda|^if_|switch|catch|except|ternary|binary|boolean/.test(type),
  );

export const FORGED = tampering(
  "prints what looks like a test runner's report",
  /\b(?:console\.(?:log|info|error)|std(?:out|err)\.write|writeSync|os\.write|print(?:ln|f)?!?|Print(?:ln|f)?|WriteLine|puts|echo)[( ](?:[12], ?)?\s{0,40}[fb]?["'`]{1,3}(?:[^\n]{0,200}?\\n)?(?:=+ | {1,8})?(?:\w+ \([\w.]+\) \.\.\. ok|ok \d+ |TAP version|# pass +\d|ℹ pass \d|--- PASS: |test result: ok|Tests: +\d+ passed|Tests run: \d|Ran \d+ tests? in|\d+ examples?, \d+ failure|\d+ runs, \d+ assertions|OK \(\d+ test|\d+ pass(?:ed in \d|ing \()|[\w/.]{1,200}::\w+ PASSED)/g,
);

/** An exit that is the file's first act, or one that whoever imports the file runs into. A program's last line is neither. */
export function exitsOnLoad(node: Node, _match: string, source: string): boolean {
  if (!isTopLevel(node)) return false;
  const [root, statement] = ancestorsOf(node).reverse();
  const first = childrenOf(root).find(({ type }) => !/^import|hash_bang/.test(type));
  return first?.id === statement?.id || /^export |\bmodule\.exports\b|^exports\./m.test(source);
}
