import { reach } from "../graph.ts";
import { ENDS, isAgentStep, type Pipeline, PROGRAMS, type Step, stepOf } from "../pipeline.ts";
import { DOCUMENTS, gateOf, isExecution, restsOn } from "./feature.ts";

const isForFeatures = (step: Step): boolean =>
  step.document !== undefined || (step.kind === "program" && PROGRAMS[step.program].forFeatures);

export function strayFeatureSteps({ steps }: Pipeline): string[] {
  return Object.keys(steps)
    .filter((name) => steps[name] && isForFeatures(steps[name]))
    .map((name) => `steps.${name}: it belongs in a pipeline with \`delivers: feature\``);
}

function stepProblem(step: Step): string | undefined {
  if (isExecution(step)) return step.next.executed === "ready" ? undefined : "executed must lead to ready";
  if (step.document === undefined) return "in a feature, it needs a document: design, spec or plan";
  if (step.kind === "program") return PROGRAMS[step.program].forFeatures ? undefined : "its program is for tickets";
  return isAgentStep(step) && step.writes.length > 0
    ? "in a feature, a turn writes its document and no code"
    : undefined;
}

/** No path may lead around a gate. */
export function featureProblems(pipeline: Pipeline): string[] {
  const steps = Object.entries(pipeline.steps);
  const gates = steps.filter(([, step]) => step.kind === "gate");
  // A pipeline in which no agent writes only executes a plan.
  const wanted = steps.some(([, step]) => isAgentStep(step)) ? DOCUMENTS : (["plan"] as const);
  const problems = steps.flatMap(([name, step]) =>
    stepProblem(step) === undefined ? [] : [`steps.${name}: ${stepProblem(step) ?? ""}`],
  );
  if (gates.length !== wanted.length || wanted.some((kind) => !gateOf(pipeline, kind)))
    return [...problems, `a feature has exactly one gate for each of: ${wanted.join(", ")}`];

  for (const kind of wanted) {
    const [name = "", gate] = gateOf(pipeline, kind) ?? [];
    const recheck = pipeline.steps[gate?.recheck ?? ""];
    if (
      recheck?.kind !== "program" ||
      recheck.program !== "check-document" ||
      recheck.document !== kind ||
      restsOn(recheck).includes(kind)
    ) {
      problems.push(`steps.${name}: recheck must name the step that checks the ${kind} before it`);
      continue;
    }
    const around = reach(
      pipeline,
      [pipeline.start, gate?.recheck ?? ""],
      (edge, from) => from !== gate || edge.outcome === "rejected",
    );
    const past = around.filter((each) =>
      ENDS.includes(each) ? each === "ready" : restsOn(stepOf(pipeline, each)).includes(kind),
    );
    problems.push(...past.map((each) => `a path leads to "${each}" without the approval at "${name}"`));
  }
  return problems;
}
