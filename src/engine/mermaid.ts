import { edgesOf, ENDS, type Pipeline, type Step } from "./pipeline.ts";

// Names are limited to letters, digits, `-` and `_` when a pipeline is read, so they need no escaping.
function shape(own: string, step: Step): string {
  const name = step.when ? `${own}, when needed` : own;
  switch (step.kind) {
    case "turn":
      return `["${name}<br/>${step.role}"]`;
    case "parallel":
      return `[["${name}<br/>${step.role}: ${Object.keys(step.focuses).join(", ")}"]]`;
    case "program":
      return `("${name}<br/>gantry")`;
    case "gate":
      return `{"${name}<br/>a person"}`;
  }
}

/** A flowchart in which a dotted arrow costs a round. */
export function toMermaid(pipeline: Pipeline): string {
  const steps = Object.entries(pipeline.steps);
  // Numbered ids, since a step may be called `end` or `graph`, which Mermaid reserves.
  const id = (name: string): string => (ENDS.includes(name) ? name : `s${steps.findIndex(([each]) => each === name)}`);
  const edges = steps.flatMap(([name, step]) => edgesOf(step).map((edge) => ({ ...edge, from: name })));
  return [
    "flowchart TD",
    "  ticket([ticket])",
    ...steps.map(([name, step]) => `  ${id(name)}${shape(name, step)}`),
    ...ENDS.filter((end) => edges.some(({ to }) => to === end)).map((end) => `  ${end}([${end}])`),
    `  ticket --> ${id(pipeline.start)}`,
    ...(pipeline.shape === null ? [] : [`  ticket -->|"no criteria"| ${id(pipeline.shape)}`]),
    ...edges.map((edge) => `  ${id(edge.from)} ${edge.costsRound ? "-.->" : "-->"}|"${edge.outcome}"| ${id(edge.to)}`),
  ].join("\n");
}
