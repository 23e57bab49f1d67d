import type { VNode } from "preact";
import type { Graph, RunDetail } from "../../src/cli/view/api.ts";
import { toneOf } from "../parts/badge.tsx";

const WIDTH = 168;
const HEIGHT = 38;
const PITCH = 56;
const LANE = 11;

type Edge = Graph["edges"][number];

export function Pipeline({ graph: { steps, edges }, status }: Pick<RunDetail, "graph" | "status">): VNode {
  const rowOf = (name: string): number => steps.findIndex((step) => step.name === name);
  const isStraight = ({ from, to }: Edge): boolean => rowOf(to) === rowOf(from) + 1;
  // All ways to one step share a lane beside the column, and the nearer the step, the further in.
  const lanes = [...new Set(edges.filter((edge) => !isStraight(edge)).map(({ to }) => rowOf(to)))].sort(
    (a, b) => b - a,
  );
  function route(edge: Edge): string {
    const from = rowOf(edge.from) * PITCH;
    const to = rowOf(edge.to) * PITCH;
    if (isStraight(edge)) return `M${WIDTH / 2} ${from + HEIGHT}V${to - 1}m-3.5 -4.5l3.5 4.5l3.5 -4.5`;
    const x = WIDTH + 20 + LANE * lanes.indexOf(rowOf(edge.to));
    const start = from + HEIGHT - 11;
    const end = to + 11;
    const turn = end < start ? -6 : 6;
    return `M${WIDTH} ${start}H${x - 6}q6 0 6 ${turn}V${end - turn}q0 ${turn} -6 ${turn}H${WIDTH + 1}m4.5 -3.5l-4.5 3.5l4.5 3.5`;
  }
  const isDone = ["ready", "merged"].includes(status.status);
  const passed = steps.filter(({ visits, name }) => visits > 0 && name !== "ready");
  const label = `The pipeline. Passed: ${passed.map(({ name, visits }) => (visits > 1 ? `${name} ${visits} times` : name)).join(", ")}`;
  const width = WIDTH + 16 + LANE * lanes.length;
  const height = steps.length * PITCH - PITCH + HEIGHT + 4;
  return (
    <svg class="graph" role="img" aria-label={label} width={width} viewBox={`-2 -2 ${width} ${height}`}>
      {edges
        .toSorted((one, other) => one.taken - other.taken)
        .map((edge) => (
          <path
            key={`${edge.from} ${edge.to}`}
            d={route(edge)}
            class={`edge ${edge.taken > 0 ? "taken" : ""} ${edge.back ? "back" : ""}`}
            data-edge={`${edge.from} ${edge.to}`}
          >
            <title>{`${edge.from} → ${edge.to}: ${edge.outcomes.join(", ")} (taken ${edge.taken}×)`}</title>
          </path>
        ))}
      {steps.map(({ name, who, visits }, row) => {
        const isHere = name === "ready" ? isDone : name === status.step;
        const look = isHere ? `here ${toneOf(status.status)}` : visits > 0 && name !== "ready" ? "seen good" : "plain";
        return (
          <g key={name} class={`node ${look}`} transform={`translate(0 ${row * PITCH})`}>
            <title>{name}</title>
            <rect width={WIDTH} height={HEIGHT} rx={who ? 8 : HEIGHT / 2} />
            <circle cx="16" cy={HEIGHT / 2} r="4" />
            <text x="29" y={who ? 17 : 23.5}>
              {name.length > 16 ? `${name.slice(0, 15)}…` : name}
            </text>
            <text x="29" y="30.5" class="who">
              {who}
            </text>
            {visits > 1 && (
              <text x={WIDTH - 10} y="23" class="who times">
                ×{visits}
              </text>
            )}
          </g>
        );
      })}
    </svg>
  );
}
