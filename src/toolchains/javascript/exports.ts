import { type Exported, signatureOf } from "../syntax/exports.ts";
import { childrenOf, field, findAll, fingerprint, nameOf, type Node } from "../syntax/nodes.ts";

const FUNCTIONS = ["arrow_function", "function_expression", "function_declaration", "generator_function_declaration"];
const CLASSES = ["class", "class_declaration", "abstract_class_declaration"];
const COMMON_JS = /^(?:module\.)?exports(?:\.(\w+))?$/;

const declaredIn = (statement: Node): Node[] =>
  /^(?:lexical|variable)_declaration$/.test(statement.type) ? childrenOf(statement) : [statement];

/** A function with its signature, a class with its methods, and anything else by its name alone. */
function offered(name: string, declaration: Node | undefined): Exported[] {
  const node = declaration?.type === "variable_declarator" ? field(declaration, "value") : declaration;
  if (node && FUNCTIONS.includes(node.type)) {
    // The same parameters are the same signature, as an arrow or as a declaration.
    const parts = ["type_parameters", "parameters", "parameter", "return_type"].flatMap(
      (each) => field(node, each) ?? [],
    );
    const isAsync = node.text.startsWith("async");
    const text = `${isAsync ? "async " : ""}${name}${parts.map((part) => (part.type === "identifier" ? `(${part.text})` : part.text)).join("")}`;
    const tokens = `${String(isAsync)} ${parts.map((part) => fingerprint(part)).join(" ")}`
      .replace(/[() ]+/g, " ")
      .trim();
    return [{ name, signature: { text, tokens } }];
  }
  const methods = childrenOf(node && CLASSES.includes(node.type) ? field(node, "body") : undefined)
    .filter((member) => member.type === "method_definition" && !/^(?:private |(?:\w+ )*[#_])/.test(member.text))
    .map((method) => ({ name: `${name}.${nameOf(method)}`, signature: signatureOf(method) }));
  return [{ name }, ...methods];
}

export function exportsOf(root: Node): Exported[] {
  const statements = childrenOf(root);
  const declarations = statements.flatMap((each) => declaredIn(field(each, "declaration") ?? each));
  const resolve = (node: Node | undefined): Node | undefined =>
    node && /identifier$/.test(node.type) ? declarations.find((each) => nameOf(each) === node.text) : node;

  return statements.flatMap((statement): Exported[] => {
    if (statement.type === "export_statement") {
      const declaration = field(statement, "declaration");
      if (statement.children.some((child) => child?.type === "default"))
        return offered("default", declaration ?? resolve(field(statement, "value")));
      if (declaration) return declaredIn(declaration).flatMap((each) => offered(nameOf(each), each));
      const specifiers = findAll(statement, ["export_specifier"]);
      if (specifiers.length === 0) return [{ name: `* from ${field(statement, "source")?.text.slice(1, -1) ?? ""}` }];
      return specifiers.flatMap((each) =>
        offered(field(each, "alias")?.text ?? nameOf(each), resolve(field(each, "name"))),
      );
    }
    const [assignment] = statement.type === "expression_statement" ? childrenOf(statement) : [];
    const target = COMMON_JS.exec(field(assignment, "left")?.text ?? "");
    const value = field(assignment, "right");
    if (!target || !value) return [];
    if (target[1] !== undefined || value.type !== "object") return offered(target[1] ?? "default", resolve(value));
    return childrenOf(value).flatMap((member) =>
      offered(
        (field(member, "key") ?? field(member, "name") ?? member).text,
        resolve(field(member, "value") ?? member),
      ),
    );
  });
}
