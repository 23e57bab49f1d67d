import { featureProblems, strayFeatureSteps } from "./feature/validate.ts";
import { finalStretch, type Follow, forward, reach, stepsAmong } from "./graph.ts";
import {
  edgeFor,
  edgesOf,
  ENDS,
  givesProofs,
  hasHandoff,
  isAgentStep,
  isCheck,
  isReview,
  isTesters,
  isWriter,
  movesOn,
  onwardOutcome,
  type Pipeline,
  PROGRAMS,
  type Step,
  stepOf,
  writesCode,
} from "./pipeline.ts";
import { reportProblems } from "./report.ts";

/** Outcomes that any turn may end with. They wait for a person, so they take no edge. */
export const ASKING_OUTCOMES: readonly string[] = ["question", "blocked"];
export const OUT_OF_SCOPE = "out-of-scope";
/** Takes the place of another objection when the tester should go first. A pipeline need not route it. */
export const TESTS_AT_FAULT = "tests-at-fault";

const OBJECTIONS = ["changes_requested", "failed", "conflict", TESTS_AT_FAULT];

/** What is wrong with a pipeline, one sentence each. A pipeline with no problems always ends. */
export function pipelineProblems(pipeline: Pipeline): string[] {
  const steps = Object.entries(pipeline.steps);
  const local = [...startProblems(pipeline), ...steps.flatMap(([name, step]) => stepProblems(pipeline, name, step))];
  // The rest walks the graph, which takes edges that lead somewhere.
  if (local.length > 0) return local;
  const own =
    pipeline.delivers === "feature"
      ? featureProblems(pipeline)
      : [
          ...strayFeatureSteps(pipeline),
          ...(pipeline.delivers === "report" ? reportProblems : unjudgedPaths)(pipeline),
        ];
  return [...unreachable(pipeline), ...endlessLoops(pipeline), ...own];
}

function startProblems(pipeline: Pipeline): string[] {
  const { start, shape, sentence, steps } = pipeline;
  const missing = Object.entries({ start, shape, "sentence.step": sentence?.step ?? null }).flatMap(([key, name]) =>
    name === null || Object.hasOwn(steps, name) ? [] : [`${key}: there is no step "${name}"`],
  );
  if (missing.length > 0 || !sentence) return missing;
  if (!writesCode(stepOf(pipeline, sentence.step))) return [`sentence.step: "${sentence.step}" writes no code`];
  return Object.values(steps).some(isTesters)
    ? []
    : [
        "sentence: it needs a step with handoff: proofs, for a developer that gives none. Add one, or set sentence to null",
      ];
}

function knownOutcomes(step: Step): readonly string[] | undefined {
  if (step.kind === "program") return PROGRAMS[step.program].outcomes;
  return isReview(step) ? ["approved", "changes_requested", TESTS_AT_FAULT] : undefined;
}

function stepProblems(pipeline: Pipeline, name: string, step: Step): string[] {
  const problems: string[] = [];
  const edges = edgesOf(step);
  const known = knownOutcomes(step);
  if (ENDS.includes(name)) problems.push(`"${name}" is an end of every pipeline; give the step another name`);
  if (edges.length === 0) problems.push("it has no outcome; add one under next");

  for (const { outcome, to, costsRound } of edges) {
    if (known && !known.includes(outcome)) problems.push(`unknown outcome "${outcome}"; it has ${known.join(", ")}`);
    if ([...ASKING_OUTCOMES, OUT_OF_SCOPE].includes(outcome)) problems.push(`gantry handles the outcome "${outcome}"`);
    if (costsRound && Object.hasOwn(step.next, outcome)) problems.push(`"${outcome}" is under both next and back`);
    if (!Object.hasOwn(pipeline.steps, to) && (costsRound || !ENDS.includes(to))) {
      problems.push(`"${outcome}" leads to "${to}", which is no step`);
    } else if (known && OBJECTIONS.includes(outcome) && !costsRound && to !== "blocked") {
      problems.push(`"${outcome}" is an objection: put it under back, or lead it to blocked`);
    } else if (hasHandoff(step, "criteria") && movesOn(step, outcome) && pipeline.steps[to]?.kind !== "gate") {
      problems.push("it proposes criteria, so a gate must follow it");
    }
  }
  for (const outcome of known ?? (step.kind === "gate" ? ["rejected"] : [])) {
    if (outcome !== TESTS_AT_FAULT && !edgeFor(step, outcome)) {
      problems.push(`the outcome "${outcome}" leads nowhere; add it under next or back`);
    }
  }
  if (step.kind === "gate" && edges.every((edge) => edge.outcome === "rejected")) {
    problems.push('a gate needs a choice besides "rejected", such as "approved"');
  }
  if (step.when && step.kind === "program" && step.program !== "try-proofs")
    problems.push(`the program ${step.program} cannot be skipped, so it takes no when`);
  if (step.when && step.kind === "gate" && (step.document !== undefined || onwardOutcome(step) !== "approved"))
    problems.push("only a gate with no document, whose first choice is approved, takes a when");
  if (step.when && onwardOutcome(step) === undefined)
    problems.push("it has a when, and no outcome under next to go on by");
  if (step.kind === "parallel" && !hasHandoff(step, "review")) problems.push("a parallel step takes handoff: review");
  if (isAgentStep(step) && isReview(step) && isWriter(step)) problems.push("a step that judges cannot also write");
  return problems.map((problem) => `steps.${name}: ${problem}`);
}

function unreachable(pipeline: Pipeline): string[] {
  const reached = reach(pipeline, [pipeline.start, pipeline.shape ?? pipeline.start]);
  const lost = Object.keys(pipeline.steps).filter((name) => !reached.includes(name));
  return [
    ...lost.map((name) => `steps.${name}: unreachable; no outcome leads to it`),
    ...(reached.includes("ready") ? [] : ["no outcome leads to ready"]),
  ];
}

// Rounds are counted, a person answers a gate each time (but an approval stands), and the base is merged once.
const isFree: Follow = (edge, from) =>
  !edge.costsRound &&
  !(from.kind === "gate" && edge.outcome !== "approved") &&
  !(from.kind === "program" && edge.outcome === "merged");

function endlessLoops(pipeline: Pipeline): string[] {
  const looping = Object.entries(pipeline.steps).filter(([name, step]) => {
    const onward = edgesOf(step).flatMap((edge) => (isFree(edge, step) ? [edge.to] : []));
    return reach(pipeline, onward, isFree).includes(name);
  });
  if (looping.length === 0) return [];
  const names = looping.map(([name]) => name).join(", ");
  return [`a loop with no limit through ${names}: move the outcome that returns from next to back`];
}

function unjudgedPaths(pipeline: Pipeline): string[] {
  const stretch = finalStretch(pipeline);
  const [check] = stretch;
  if (check === undefined)
    return ["nothing judges the result: add a step with program: check after the last that writes"];

  const writers = stepsAmong(pipeline, Object.keys(pipeline.steps), isWriter);
  const skipsCheck = (name: string): boolean =>
    reach(pipeline, [name], (_, from) => from !== stepOf(pipeline, check)).includes("ready");
  const beforeProofs = reach(pipeline, [pipeline.start], (edge, from) => forward(edge, from) && !givesProofs(from));
  return [
    ...[...new Set([pipeline.start, ...writers])]
      .filter(skipsCheck)
      .map((name) => `steps.${name}: a path leads from it to ready without passing "${check}"`),
    ...stepsAmong(pipeline, beforeProofs, isCheck).map(
      (name) => `steps.${name}: no step before it names the proofs (handoff: proofs or change-and-proofs)`,
    ),
  ];
}
