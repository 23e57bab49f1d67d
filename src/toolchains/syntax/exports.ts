import { ancestorsOf, field, findAll, fingerprint, type Node } from "./nodes.ts";

// What a file offers to others.

export interface Exported {
  /** With the classes around it, as in `Cart.add`. */
  name: string;
  /** The file only has it for its own use, so it is not missed when it goes. */
  isImported?: boolean;
  /** Its declaration up to its body, where the file shows that. `tokens` are the same whatever the layout. */
  signature?: { text: string; tokens: string };
}

/** As the grammars of Java, C# and PHP call them. */
export const TYPES_AND_METHODS = ["class", "interface", "enum", "record", "method", "constructor"].map(
  (kind) => `${kind}_declaration`,
);

const nameOf = (node: Node): string | undefined =>
  field(node, node.type === "impl_item" ? "type" : "name")?.text.replace(/<.*/s, "");

export function signatureOf(node: Node): Exported["signature"] {
  const body = field(node, "body");
  const text = node.text.slice(0, (body?.startIndex ?? node.endIndex) - node.startIndex);
  return { text: text.replace(/\s*(?:=>|:)?\s*$/, ""), tokens: fingerprint(node, new Set(body ? [body.id] : [])) };
}

/** For a language whose declarations say themselves whether they are public. `types` are the node types to look at. */
export const declaredAs =
  (types: readonly string[], isPublic: (node: Node, name: string) => boolean) =>
  (root: Node): Exported[] =>
    findAll(root, types).flatMap((node) => {
      const chain = [node, ...ancestorsOf(node)].filter(({ type }) => types.includes(type) || type === "impl_item");
      const names = chain.map((each) => nameOf(each) ?? "");
      // What a function declares inside itself is its own.
      const isLocal = chain.slice(1).some((each) => /function|method|constructor/.test(each.type));
      const isOffered = chain.every((each, index) => each.type === "impl_item" || isPublic(each, names[index] ?? ""));
      if (isLocal || !isOffered || names.includes("")) return [];
      const receiver = /(\w+)(?:\[.*\])?\)$/.exec(field(node, "receiver")?.text ?? "")?.[1];
      return { name: [receiver ?? [], names.reverse()].flat().join("."), signature: signatureOf(node) };
    });

/** Whether the words before its name hold this modifier. */
export const hasModifier =
  (modifier: RegExp) =>
  (node: Node, name: string): boolean =>
    modifier.test(
      node.text.slice(0, (field(node, "name")?.startIndex ?? node.startIndex + name.length) - node.startIndex),
    );
