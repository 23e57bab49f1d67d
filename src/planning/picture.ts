// A spec or a plan as HTML, with a plan's increments drawn as a graph.
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { clip, plural } from "../system/text.ts";
import { depthsOf } from "./check-plan.ts";
import { frontMatter } from "./documents.ts";
import type { Increment } from "./plan.ts";

export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Markup in the text stays text, and a link that would run a script leads nowhere. */
export const toHtml = (markdown: string): string =>
  micromark(frontMatter(markdown).body, { extensions: [gfm()], htmlExtensions: [gfmHtml()] });

const [WIDTH, HEIGHT, GAP_X, GAP_Y, LANE] = [208, 52, 20, 44, 12];

export function graphSvg(increments: readonly Increment[]): string {
  const depths = depthsOf(increments);
  const rowOf = (id: string): number => depths.get(id) ?? Math.max(-1, ...depths.values()) + 1;
  const peers = (id: string): Increment[] => increments.filter((each) => rowOf(each.id) === rowOf(id));
  const width = Math.max(1, ...increments.map(({ id }) => peers(id).length)) * (WIDTH + GAP_X) + 2 * LANE;
  const height = (Math.max(0, ...increments.map(({ id }) => rowOf(id))) + 1) * (HEIGHT + GAP_Y) - GAP_Y + 2;
  const middle = (id: string): number =>
    width / 2 + (peers(id).findIndex((each) => each.id === id) - (peers(id).length - 1) / 2) * (WIDTH + GAP_X);
  const top = (id: string): number => rowOf(id) * (HEIGHT + GAP_Y) + 1;

  const edges = increments.flatMap(({ id, needs }) =>
    needs
      .filter((other) => increments.some((each) => each.id === other))
      .map((other) => {
        const bend = (x1: number, y: number, x2: number): string =>
          `C${x1} ${y + GAP_Y / 2} ${x2} ${y + GAP_Y / 2} ${x2} ${y + GAP_Y}`;
        const [x, y] = [middle(other), top(other) + HEIGHT];
        if (rowOf(id) - rowOf(other) === 1) return `<path d="M${x} ${y}${bend(x, y, middle(id))}"/>`;
        // Straight down, it would pass behind a box and seem to end there.
        const lane = x < width / 2 ? LANE / 2 : width - LANE / 2;
        return `<path d="M${x} ${y}${bend(x, y, lane)}V${top(id) - GAP_Y}${bend(lane, top(id) - GAP_Y, middle(id))}"/>`;
      }),
  );
  const nodes = increments.map(({ id, title, size, criteria, done }) => {
    const facts = [done && "delivered", plural(criteria.length, "criterion", "criteria"), size && `${size} lines`]
      .filter(Boolean)
      .join(" · ");
    return [
      `<g class="${done ? "done" : "open"}" transform="translate(${middle(id)} ${top(id)})"><title>${escapeHtml(title)}</title>`,
      `<rect x="${-WIDTH / 2}" width="${WIDTH}" height="${HEIGHT}" rx="8"/><text y="22">${escapeHtml(clip(`${id}. ${title}`, 26))}</text>`,
      `<text y="40" class="facts">${facts}</text></g>`,
    ].join("");
  });
  return `<svg role="img" aria-label="The increments, each below those that it depends on" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${edges.join("")}${nodes.join("")}</svg>`;
}
