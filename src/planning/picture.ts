// A spec or a plan as HTML, with a plan's increments drawn as a graph.
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { clip, plural } from "../system/text.ts";
import { frontMatter } from "./documents.ts";
import { layOut } from "./layout.ts";
import type { Increment } from "./plan.ts";

export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Markup in the text stays text, and a link that would run a script leads nowhere. */
export const toHtml = (markdown: string): string =>
  micromark(frontMatter(markdown).body, { extensions: [gfm()], htmlExtensions: [gfmHtml()] });

/** The page's column of text. */
const ROOM = 800;

export function graphSvg(increments: readonly Increment[]): string {
  const { width, height, box, nodes: corners, edges: routes } = layOut(increments, ROOM);
  const edges = routes.map(({ path }) => `<path d="${path}"/>`);
  const nodes = increments.map(({ id, title, size, criteria, done }) => {
    const facts = [done && "delivered", plural(criteria.length, "criterion", "criteria"), size && `${size} lines`]
      .filter(Boolean)
      .join(" · ");
    return [
      `<g class="${done ? "done" : "open"}" transform="translate(${corners[id]?.x ?? 0} ${corners[id]?.y ?? 0})"><title>${escapeHtml(title)}</title>`,
      `<rect width="${box.width}" height="${box.height}" rx="8"/><text x="12" y="23">${escapeHtml(clip(`${id}. ${title}`, 23))}</text>`,
      `<text x="12" y="41" class="facts">${facts}</text></g>`,
    ].join("");
  });
  return `<svg role="img" aria-label="The increments, each after those that it depends on" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${edges.join("")}${nodes.join("")}</svg>`;
}
