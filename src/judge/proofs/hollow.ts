import type { FileChange } from "../../git/trees.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import type { Hollowing } from "../../toolchains/syntax/hollowing.ts";
import { ancestorsOf, edited, field, findAll, fingerprint, type Node } from "../../toolchains/syntax/nodes.ts";

/** The head's files with each added or changed function made to fail. `changes` holds no test files. */
export async function hollow(changes: FileChange[]): Promise<{ path: string; text: string }[]> {
  const files = [];
  for (const { path, before, after } of changes) {
    const language = languageOf(path);
    if (language === undefined || after === null) continue;
    const { hollowing } = language;
    const known = await withTree(
      path,
      before ?? "",
      (root) => new Set(functionsOf(root, hollowing).map(({ key }) => key)),
    );
    const edits = await withTree(path, after, (root) => {
      const changed = functionsOf(root, hollowing).filter(({ node, key }) => !known.has(key) && !node.hasError);
      return hollowing.hollow(
        changed.map(({ node }) => node),
        { path, root },
      );
    });
    if (edits.length > 0) files.push({ path, text: edited(after, edits) });
  }
  return files;
}

/** A function is known by its place and its own code. A change in a nested function is not a change in the outer one. */
function functionsOf(root: Node, hollowing: Hollowing): { node: Node; key: string }[] {
  const nodes = findAll(root, hollowing.functions);
  const nested = new Set(nodes.map(({ id }) => id));
  return nodes.map((node) => {
    const place = ancestorsOf(node).flatMap((each) => labelOf(each) ?? []);
    const decorators = node.parent?.type === "decorated_definition" ? fingerprint(node.parent, nested) : "";
    return { node, key: [...place, decorators, fingerprint(node, nested)].join("\n") };
  });
}

function labelOf(node: Node): string | undefined {
  if (node.type === "impl_item") return field(node, "type")?.text;
  return (field(node, "name") ?? field(node, node.type.startsWith("assignment") ? "left" : "key"))?.text;
}
