import type { VNode } from "preact";
import type { Card, FeatureDetail } from "../../src/cli/view/api.ts";
import { link } from "../lib/route.ts";
import { labelOf, toneOf } from "../parts/badge.tsx";

interface Props extends Pick<Card, "increments"> {
  graph: NonNullable<FeatureDetail["graph"]>;
}

/** It keeps its size and scrolls, so that its text stays readable. */
export function Increments({ increments, graph: { width, height, box, nodes, edges } }: Props): VNode {
  return (
    <div
      class="card scroll padded"
      tabIndex={0}
      role="group"
      aria-label="The increments, each after those that it needs"
    >
      <svg class="graph" width={width} height={height}>
        {edges.map(({ from, to, path }) => (
          <path key={`${from} ${to}`} class="edge need" d={path} data-edge={`${from} ${to}`}>
            <title>{`${to} needs ${from}`}</title>
          </path>
        ))}
        {increments.map(({ id, title, progress, held, run }) => {
          const look = `node ${held ? "here" : "seen"} ${toneOf(held ?? progress)}`;
          const node = (
            <g key={id} class={look} transform={`translate(${nodes[id]?.x ?? 0} ${nodes[id]?.y ?? 0})`}>
              <title>{title}</title>
              <rect {...box} rx="8" />
              <text x="12" y="23">{`${id}. ${title.length > 22 ? `${title.slice(0, 21)}…` : title}`}</text>
              <circle cx="16" cy="37" r="3.5" />
              <text x="25" y="41" class="who">
                {labelOf(held ?? progress)}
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
