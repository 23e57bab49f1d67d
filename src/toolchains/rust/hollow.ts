import { HOLLOW_MARK, type Hollowing, opening } from "../syntax/hollowing.ts";
import { childrenOf, contains, field, findAll, insertion, type Node } from "../syntax/nodes.ts";
import { testItems } from "./inline-tests.ts";

const TRIPWIRE = `assert!(false, "${HOLLOW_MARK}");`;

const isConst = (fn: Node): boolean =>
  childrenOf(fn).some(({ type, text }) => type === "function_modifiers" && text.includes("const"));

export const hollowing: Hollowing = {
  functions: ["function_item"],
  tripwire: TRIPWIRE,
  hollow(changed, { path, root }) {
    // Build scripts and procedural macros run in the compiler, and so does a const fn that a constant calls.
    if (/(?:^|\/)build\.rs$/.test(path) && !path.includes("src/")) return [];
    if (root.text.includes("#[proc_macro")) return [];
    const evaluated = new Set(
      [
        ...findAll(root, ["const_item", "static_item", "const_block", "array_type", "enum_variant"]),
        ...findAll(root, ["function_item"]).filter(isConst),
      ]
        .flatMap((node) => findAll(node, ["call_expression"]))
        .map((call) => field(call, "function")?.text.split(/::|\./).at(-1)),
    );
    const tests = testItems(root);
    return changed
      .filter((fn) => !tests.some(({ item }) => contains(item, fn)))
      .filter((fn) => !(isConst(fn) && evaluated.has(field(fn, "name")?.text)))
      .flatMap((fn) => opening(fn, "inner_attribute_item"))
      .map((at) => insertion(at, ` ${TRIPWIRE}`));
  },
};
