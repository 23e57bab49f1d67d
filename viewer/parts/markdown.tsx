// Draws a Markdown tree. HTML in it stays text, and an image is named and never fetched.
import type { Nodes, Root, Table } from "mdast";
import { h, type ComponentChildren, type VNode } from "preact";
import { webAddress } from "../lib/route.ts";
import { Output } from "./layout.tsx";

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "del",
  break: "br",
  thematicBreak: "hr",
};

/** On a phone each cell stands on a line of its own, after its column's name. */
function drawTable({ children: [head, ...rows] }: Table): VNode {
  const names = head?.children ?? [];
  return (
    <div class="scroll" tabIndex={0}>
      <table class="stacking">
        <thead>
          <tr>
            {names.map((name, column) => (
              <th key={column}>{draw(name)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ children: cells }, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>
                  {column > 0 && <span class="column">{names.slice(column, column + 1).map(draw)}: </span>}
                  {draw(cell)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function draw(node: Nodes): ComponentChildren {
  const inner = "children" in node ? node.children.map(draw) : undefined;
  switch (node.type) {
    case "heading":
      return h(`h${Math.min(6, node.depth + 1)}`, null, inner);
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{inner}</ol> : <ul>{inner}</ul>;
    case "listItem":
      if (typeof node.checked !== "boolean") return <li>{inner}</li>;
      return (
        <li class="task">
          <input type="checkbox" disabled checked={node.checked} aria-label={node.checked ? "Done" : "Not done"} />
          <div>{inner}</div>
        </li>
      );
    case "table":
      return drawTable(node);
    case "code":
    case "yaml":
      return <Output text={node.value} />;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "link":
      return webAddress(node.url) ? (
        <a href={node.url} rel="noreferrer" target="_blank">
          {inner}
        </a>
      ) : (
        inner
      );
    case "image":
    case "imageReference":
      return <span class="muted">[image: {node.alt}]</span>;
    case "definition":
      return <p class="muted">{`[${node.label ?? ""}]: ${node.url}`}</p>;
    default: {
      const tag = TAGS[node.type];
      return tag === undefined ? ("value" in node ? node.value : inner) : h(tag, null, inner);
    }
  }
}

export function Markdown({ tree }: { tree: Root }): VNode {
  return <div class="prose">{draw(tree)}</div>;
}
