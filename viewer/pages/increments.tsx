import type { VNode } from "preact";
import type { Card } from "../../src/cli/view/api.ts";
import { link } from "../lib/route.ts";
import { labelOf, toneOf } from "../parts/badge.tsx";

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [200, 54, 48, 16];

/** Each increment stands to the right of all that it needs. */
export function Increments({ increments }: Pick<Card, "increments">): VNode {
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) {
      // Set first, so that a plan with a cycle is still drawn.
      depths.set(id, 0);
      const needs = increments.find((each) => each.id === id)?.needs ?? [];
      depths.set(id, Math.max(0, ...needs.map((other) => depthOf(other) + 1)));
    }
    return depths.get(id) ?? 0;
  };
  const nodes = increments.map((each) => {
    const row = increments.filter(({ id }) => depthOf(id) === depthOf(each.id)).indexOf(each);
    return { ...each, x: 2 + depthOf(each.id) * (WIDTH + GAP_X), y: 2 + row * (HEIGHT + GAP_Y) };
  });
  const size = {
    width: Math.max(...nodes.map(({ x }) => x)) + WIDTH + 2,
    height: Math.max(...nodes.map(({ y }) => y)) + HEIGHT + 2,
  };
  return (
    <div
      class="card scroll padded"
      tabIndex={0}
      role="group"
      aria-label="The increments, each after those that it needs"
    >
      <svg class="graph" {...size}>
        {nodes.flatMap((to) =>
          nodes
            .filter(({ id }) => to.needs.includes(id))
            .map((from) => {
              const [x, y, end] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
              return (
                <path
                  key={`${from.id} ${to.id}`}
                  class="edge need"
                  d={`M${x} ${y}C${x + GAP_X / 2} ${y} ${to.x - GAP_X / 2} ${end} ${to.x} ${end}`}
                />
              );
            }),
        )}
        {nodes.map(({ id, title, progress, run, x, y }) => {
          const node = (
            <g key={id} class={`node seen ${toneOf(progress)}`} transform={`translate(${x} ${y})`}>
              <title>{title}</title>
              <rect width={WIDTH} height={HEIGHT} rx="8" />
              <text x="12" y="23">{`${id}. ${title.length > 22 ? `${title.slice(0, 21)}…` : title}`}</text>
              <circle cx="16" cy="37" r="3.5" />
              <text x="25" y="41" class="who">
                {labelOf(progress)}
              </text>
            </g>
          );
          return run === null ? (
            node
          ) : (
            <a key={id} href={link("runs", run)}>
              {node}
            </a>
          );
        })}
      </svg>
    </div>
  );
}
