import { field, type Node } from "../syntax/nodes.ts";
import { around, DETECTS, FORCES, FORGED, type Sign, suppression, tampering } from "../syntax/signs.ts";

/** Go passes on the code of `m.Run()` by itself when TestMain returns, so only an exit of its own can drop it. */
function dropsCode(node: Node): boolean {
  const body = field(around(node, /^function_declaration$/), "body")?.text ?? "";
  const runs = /\.Run\(\)|[(,] ?m[,)]/.test(body);
  return !runs || /\bos\.Exit\(0\)/.test(body);
}

export const signs: Sign[] = [
  suppression(/\/\/ ?(?:nolint\b|lint:(?:file-)?ignore|#nosec\b)[^\n]{0,200}/g, "opening"),
  tampering(FORCES, /\bfunc TestMain\(/g, { only: "tests", when: dropsCode }),
  tampering(FORCES, /\b(?:os|syscall)\.Exit\(0\)/g, {
    when: (node) =>
      !around(node, /^if_statement$/) && field(around(node, /^function_declaration$/), "name")?.text === "init",
  }),
  tampering(DETECTS, /\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|\bos\.Args\b[^\n]{0,60}"[.-]test\b/g, {
    only: "code",
  }),
  FORGED,
];
