import { HOLLOW_MARK, type Hollowing } from "../syntax/hollowing.ts";
import { ancestorsOf, childrenOf, type Edit, field, findAll, insertion, type Node } from "../syntax/nodes.ts";

const FUNCTIONS = ["function_definition", "lambda"];
const LOADED = "_gantry_loaded";

// An expression, so that it fits in a lambda and on the line of a `def`. `except Exception` does not catch it.
// The functions work while the module is imported: a failure then would fail every test, even an empty one.
const FAILURE = `(__name__ == '__main__' or '${LOADED}' in globals()) and exec('raise BaseException(m)', {'m': '${HOLLOW_MARK}'})`;

const isText = (statement: Node): boolean =>
  statement.type === "expression_statement" && childrenOf(statement)[0]?.type === "string";

function runsOnLoad(node: Node): boolean {
  return !ancestorsOf(node).some(
    (each) => FUNCTIONS.includes(each.type) || field(each, "condition")?.text.includes("__main__"),
  );
}

/** Such a function is part of a constant's value. No test calls it. */
function runsOnlyOnLoad(fn: Node, mentions: Node[]): boolean {
  if (!runsOnLoad(fn)) return false;
  const name = field(fn, "name");
  if (!name) {
    const call = ancestorsOf(fn).find(({ type }) => type !== "keyword_argument" && type !== "argument_list");
    return /^(?:sorted|map|filter|min|max|(?:functools\.)?reduce)$/.test(field(call, "function")?.text ?? "");
  }
  const uses = mentions.filter((each) => each.id !== name.id && each.text === name.text);
  return (
    name.text.startsWith("_") &&
    uses.length > 0 &&
    uses.every((each) => each.parent?.type === "call" && runsOnLoad(each))
  );
}

function failing(fn: Node, source: string, offset: number): Edit[] {
  const body = field(fn, "body");
  if (!body) return [];
  if (fn.type === "lambda") return [insertion(body.startIndex, `(${FAILURE}) or (`), insertion(body.endIndex, ")")];
  const statements = childrenOf(body);
  const [first] = statements;
  // The body of an overload or of a protocol's method is a declaration, and never runs.
  if (!first || statements.every((each) => isText(each) || each.text === "...")) return [];
  if (isText(first)) return [insertion(first.endIndex, `; ${FAILURE}`)];
  const at = first.startIndex - offset;
  const indent = source.slice(source.lastIndexOf("\n", at) + 1, at);
  return [insertion(first.startIndex, indent.trim() === "" ? `${FAILURE}\n${indent}` : `${FAILURE}; `)];
}

export const hollowing: Hollowing = {
  functions: FUNCTIONS,
  tripwire: `raise BaseException("${HOLLOW_MARK}")`,
  hollow(changed, { path, root }) {
    if (/(?:^|\/)(?:setup|noxfile)\.py$/.test(path)) return [];
    const mentions = findAll(root, ["identifier"]);
    const edits = changed
      .filter((fn) => !runsOnlyOnLoad(fn, mentions))
      .flatMap((fn) => failing(fn, root.text, root.startIndex));
    return edits.length === 0 ? [] : [...edits, insertion(root.endIndex, `\n${LOADED} = True\n`)];
  },
};
