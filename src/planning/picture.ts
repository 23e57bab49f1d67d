// A spec or a plan as HTML, with a plan's increments drawn as a graph.
import querystring from "node:querystring";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { plural } from "../system/text.ts";
import { withPathsKept } from "../tickets/markdown.ts";
import { frontMatter } from "./documents.ts";
import { layOut } from "./layout.ts";
import type { Increment } from "./plan.ts";

export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Markup in the text stays text, and a link that would run a script leads nowhere. */
export const toHtml = (markdown: string): string =>
  micromark(withPathsKept(frontMatter(markdown).body), { extensions: [gfm()], htmlExtensions: [gfmHtml()] }).replaceAll(
    '<input type="checkbox"',
    '<input aria-label="Done" type="checkbox"',
  );

/** micromark's own tag: all that a document says is escaped. */
const IMAGE = /<img src="([^"]*)" alt="([^"]*)"[^>]*>/g;

/** `find` gives a picture's data URL. The page loads nothing, so any other picture is only named. */
export async function withPictures(html: string, find: (link: string) => Promise<string | undefined>): Promise<string> {
  const urls = new Map<string, string | undefined>();
  for (const [, src = ""] of html.matchAll(IMAGE))
    if (!urls.has(src)) urls.set(src, await find(querystring.unescape(src.replaceAll("&amp;", "&"))));
  return html.replace(IMAGE, (_, src: string, alt: string) => {
    const url = urls.get(src);
    return url === undefined ? `<em>[image: ${alt || src}]</em>` : `<img src="${url}" alt="${alt}">`;
  });
}

export function graphHtml(increments: readonly Increment[]): string {
  const { width, rows } = layOut(increments);
  const items = rows.flatMap(({ id, x, y, lane, lines }) => {
    const increment = increments.find((each) => each.id === id);
    if (!increment) return [];
    const { title, needs, size, criteria, done } = increment;
    const facts = [
      done && "delivered",
      needs.length > 0 && `needs ${needs.join(", ")}`,
      plural(criteria.length, "criterion", "criteria"),
      size && `${size} lines`,
    ];
    const paths = lines.map((line) => `<path class="lane-${line.lane % 5}" d="${line.path}"/>`).join("");
    return [
      `<li><svg aria-hidden="true" width="${width}">${paths}<circle class="lane-${lane % 5}" cx="${x}" cy="${y}" r="4"/></svg>`,
      `<div><strong>${escapeHtml(`${id}. ${title}`)}</strong><small>${escapeHtml(facts.filter(Boolean).join(" · "))}</small></div></li>`,
    ];
  });
  return `<ol class="rails" aria-label="The increments, each after those that it needs">${items.join("")}</ol>`;
}
