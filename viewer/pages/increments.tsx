import type { VNode } from "preact";
import type { FeatureDetail } from "../../src/cli/view/api.ts";
import { link } from "../lib/route.ts";
import { Badge } from "../parts/badge.tsx";

type Increment = FeatureDetail["card"]["increments"][number];

/** The one word for an increment, in the graph, in the table and on the board. */
export const wordFor = ({ held, progress }: Increment): string => held ?? progress;

export function Title({ increment: { id, title, run } }: { increment: Increment }): VNode {
  return run === null ? <>{`${id}. ${title}`}</> : <a href={link("runs", run)}>{`${id}. ${title}`}</a>;
}

export function Increments({ card, graph: { width, rows } }: FeatureDetail): VNode {
  return (
    <ol class="card rails" aria-label="The increments, each after those that it needs">
      {rows.map(({ id, x, y, lane, lines }) => {
        const increment = card.increments.find((each) => each.id === id);
        return (
          increment && (
            <li key={id}>
              <svg aria-hidden="true" width={width}>
                {lines.map(({ path, lane: own, from }) => (
                  <path key={path} class={`lane-${own % 5}`} d={path} data-edge={from && `${from} ${id}`} />
                ))}
                <circle class={`lane-${lane % 5}`} cx={x} cy={y} r="4" />
              </svg>
              <div class="cluster">
                <strong>
                  <Title increment={increment} />
                </strong>
                <span class="muted grow">{increment.needs.length > 0 && `needs ${increment.needs.join(", ")}`}</span>
                <Badge of={wordFor(increment)} />
              </div>
            </li>
          )
        );
      })}
    </ol>
  );
}
