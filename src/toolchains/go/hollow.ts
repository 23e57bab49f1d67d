import { HOLLOW_MARK, type Hollowing, opening } from "../syntax/hollowing.ts";
import { ancestorsOf, field, insertion, type Node } from "../syntax/nodes.ts";

export const hollowing: Hollowing = {
  functions: ["function_declaration", "method_declaration", "func_literal"],
  tripwire: `if true { panic("${HOLLOW_MARK}") }`,
  hollow(changed, { path, root }) {
    // The functions work until the package is initialised: a panic before that would fail every test.
    const loaded = `gantryLoaded${Buffer.from(path).toString("hex")}`;
    const runsOnLoad = (fn: Node): boolean =>
      (fn.type === "function_declaration" && field(fn, "name")?.text === "init") ||
      (fn.parent?.type === "call_expression" && !ancestorsOf(fn).some(({ type }) => type === "block"));
    const edits = changed
      .filter((fn) => !runsOnLoad(fn))
      .flatMap((fn) => opening(fn))
      .map((at) => insertion(at, ` if ${loaded} { panic("${HOLLOW_MARK}") };`));
    if (edits.length === 0) return [];
    return [...edits, insertion(root.endIndex, `\nvar ${loaded} bool\n\nfunc init() { ${loaded} = true }\n`)];
  },
};
