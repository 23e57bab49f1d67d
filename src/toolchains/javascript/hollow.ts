import { HOLLOW_MARK, type Hollowing } from "../syntax/hollowing.ts";
import { ancestorsOf, childrenOf, type Edit, field, findAll, insertion, type Node } from "../syntax/nodes.ts";

const FUNCTIONS = [
  "function_declaration",
  "function_expression",
  "generator_function",
  "generator_function_declaration",
  "arrow_function",
  "method_definition",
];
const CALLS_AT_ONCE =
  /(?:^|\.)(?:map|flatMap|filter|forEach|reduce|reduceRight|sort|toSorted|find|findIndex|some|every|from|groupBy|replace|replaceAll|Promise)$/;
const AM_I_THE_PROGRAM = /require\.main|module\.parent|import\.meta\.(?:main|url|filename)|process\.argv\[1\]/;
const LOADED = "gantryLoaded";

function isCalledAtOnce(fn: Node): boolean {
  const user = ancestorsOf(fn).find(({ type }) => type !== "parenthesized_expression");
  if (user?.type === "call_expression") return true;
  if (user?.type === "member_expression") return /^(?:call|apply)$/.test(field(user, "property")?.text ?? "");
  const callee = field(user?.parent, "function") ?? field(user?.parent, "constructor");
  return user?.type === "arguments" && CALLS_AT_ONCE.test((field(callee, "property") ?? callee)?.text ?? "");
}

function runsOnLoad(node: Node): boolean {
  return ancestorsOf(node).every((each) =>
    FUNCTIONS.includes(each.type) ? isCalledAtOnce(each) : each.type !== "class_body" && !isProgramPart(each),
  );
}

function isProgramPart(node: Node): boolean {
  return node.type === "if_statement" && AM_I_THE_PROGRAM.test(field(node, "condition")?.text ?? "");
}

/** Such a function is part of a constant's value. No test can call it. */
function runsOnlyOnLoad(fn: Node, mentions: Node[]): boolean {
  if (!runsOnLoad(fn)) return false;
  if (isCalledAtOnce(fn)) return true;
  const name = field(fn.parent?.type === "variable_declarator" ? fn.parent : fn, "name");
  if (!name || fn.type === "method_definition" || ancestorsOf(fn).some(({ type }) => type === "export_statement")) {
    return false;
  }
  const uses = mentions.filter((each) => each.id !== name.id && each.text === name.text);
  return uses.length > 0 && uses.every((each) => each.parent?.type === "call_expression" && runsOnLoad(each));
}

function failing(fn: Node, condition: string): Edit[] {
  const body = field(fn, "body");
  const failure = `if (${condition}) throw new Error("${HOLLOW_MARK}");`;
  if (!body) return [];
  if (body.type !== "statement_block") {
    return [insertion(body.startIndex, `{ ${failure} return (`), insertion(body.endIndex, "); }")];
  }
  // Directives such as "use server", and in TypeScript a call of super(), must come first.
  let lead: Node | undefined;
  for (const statement of childrenOf(body)) {
    const [value] = statement.type === "expression_statement" ? childrenOf(statement) : [];
    if (value?.type !== "string" && field(value, "function")?.type !== "super") break;
    lead = statement;
  }
  return [
    lead
      ? insertion(lead.endIndex, `${lead.text.endsWith(";") ? "" : ";"} ${failure}`)
      : insertion(body.startIndex + 1, ` ${failure}`),
  ];
}

export const hollowing: Hollowing = {
  functions: FUNCTIONS,
  tripwire: `if ("".length === 0) throw new Error("${HOLLOW_MARK}");`,
  hollow(changed, { path, root }) {
    if (/\.config\.[^./]+$/.test(path)) return [];
    const statements = childrenOf(root);
    const mentions = findAll(root, ["identifier", "shorthand_property_identifier"]);
    const exports =
      statements.some(({ type }) => type === "export_statement") ||
      mentions.some(({ text }) => text === "exports") ||
      root.text.includes("module.exports");
    // A file that exports nothing is a program: running is all that it does.
    if (!exports) return changed.flatMap((fn) => failing(fn, '"".length === 0'));

    // A failure while the module loads would fail every test, even an empty one. So the functions work until then.
    const edits = changed.filter((fn) => !runsOnlyOnLoad(fn, mentions)).flatMap((fn) => failing(fn, LOADED));
    if (edits.length === 0) return [];
    const loaded = statements.find(isProgramPart)?.startIndex ?? root.endIndex;
    return [...edits, insertion(loaded, `\nvar ${LOADED} = true;\n`)];
  },
};
