import { forward, reach } from "../../engine/graph.ts";
import { edgesOf, isAgentStep, type Pipeline, type Step } from "../../engine/pipeline.ts";
import type { Graph } from "./api.ts";

function whoDoes(step: Step | undefined): string {
  if (!step) return "";
  if (!isAgentStep(step)) return step.kind === "gate" ? "you" : "gantry";
  return step.kind === "parallel" ? `${step.role}s` : step.role;
}

/** The pipeline with the path through it. A jump that no edge allows, as after an edit of the ticket, gets one. */
export function graphOf(pipeline: Pipeline, path: readonly string[]): Graph {
  const first = pipeline.shape !== null && path.includes(pipeline.shape) ? pipeline.shape : pipeline.start;
  const all = new Set([...reach(pipeline, [first], forward), ...reach(pipeline, [first]), ...path]);
  const names = [...[...all].filter((name) => name !== "ready" && name !== "blocked"), "ready"];

  const edges = new Map<string, Graph["edges"][number]>();
  const edge = (from: string, to: string): Graph["edges"][number] => {
    const known = edges.get(`${from} ${to}`) ?? { from, to, outcomes: [], back: false, taken: 0 };
    edges.set(`${from} ${to}`, known);
    return known;
  };
  for (const [name, step] of Object.entries(pipeline.steps)) {
    for (const { outcome, to, costsRound } of edgesOf(step)) {
      if (!names.includes(name) || !names.includes(to)) continue;
      edge(name, to).outcomes.push(outcome);
      edge(name, to).back ||= costsRound;
    }
  }
  path.slice(1).forEach((to, index) => (edge(path[index] ?? to, to).taken += 1));
  const visits = (name: string): number => path.filter((each) => each === name).length;
  return {
    steps: names.map((name) => ({ name, who: whoDoes(pipeline.steps[name]), visits: visits(name) })),
    edges: [...edges.values()],
  };
}
