import path from "node:path";
import { hasHandoff, isAgentStep, isReview, type Pipeline, type Step } from "../engine/pipeline.ts";
import { pipelineProblems } from "../engine/validate.ts";
import { errorText, UserError } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";
import { describeIssues, ONCE, readYaml } from "./document.ts";
import { compileHandoff } from "./handoff-schema.ts";
import { hasConfig, loadConfig } from "./load.ts";
import { modeOf, overridden } from "./overrides.ts";
import { layerSchema, pipelineSchema, type PipelineText, type StepFile } from "./pipeline-schema.ts";
import { isScope, type Profile, profileOf } from "./profile.ts";
import { customised, readPrompt, readSkill, type Sources } from "./prompts.ts";
import type { Config } from "./schema.ts";
import { seatSpecialists } from "./specialists.ts";

interface PipelineFile {
  name: string;
  file: string;
  shownAs: string;
}

type Layer = { steps: Record<string, object> } & Record<string, unknown>;

/** The user's come first, so one of theirs takes the place of a built-in one of the same name. */
function pipelineFiles({ root, assets }: Sources): PipelineFile[] {
  const inFolder = (folder: string, shown: (file: string) => string): PipelineFile[] =>
    listFolder(folder)
      .filter((file) => /\.ya?ml$/.test(file))
      .map((file) => ({ name: path.parse(file).name, file: path.join(folder, file), shownAs: shown(file) }));
  return [
    ...inFolder(path.join(root, ".gantry/pipelines"), (file) => `.gantry/pipelines/${file}`),
    ...inFolder(path.join(assets, "pipelines"), (file) => `${file} (built in)`),
  ];
}

function invalid(source: PipelineFile, problems: string[]): UserError {
  return new UserError(`the pipeline ${source.shownAs} is not valid`, {
    why: problems.join("\n"),
    fix: `correct it, then look at the result with: gantry pipeline ${source.name}`,
  });
}

/** A step that both have keeps the keys that the extending file leaves out. */
function flatten(source: PipelineFile, candidates: PipelineFile[]): Layer {
  const parsed = layerSchema.safeParse(readYaml(source.file, source.shownAs) ?? {}, ONCE);
  if (!parsed.success) throw invalid(source, describeIssues(parsed.error.issues));
  const { extends: parentName, ...own } = parsed.data;

  const others = candidates.filter((each) => each !== source);
  const parentFile = others.find(({ name }) => name === parentName);
  if (parentName !== undefined && !parentFile) {
    throw invalid(source, [`extends: there is no pipeline "${parentName}", or it extends this one`]);
  }
  const parent: Layer = parentFile ? flatten(parentFile, others) : { steps: {} };
  const steps = new Map(Object.entries(parent.steps));
  for (const [name, step] of Object.entries(own.steps)) {
    if (step === null) steps.delete(name);
    else steps.set(name, step.kind === undefined ? { ...steps.get(name), ...step } : step);
  }
  return { ...parent, ...own, steps: Object.fromEntries(steps) };
}

async function resolveStep(sources: Sources, name: string, step: StepFile, problems: string[]): Promise<Step> {
  const when = step.when ?? undefined;
  if (step.kind === "program" || step.kind === "gate") return { ...step, when };
  const { role, handoff, next, back, skill } = step;
  const complain = (problem: string): string => (problems.push(`steps.${name}: ${problem}`), "");

  const skillText =
    skill === undefined ? undefined : (readSkill(sources, skill) ?? complain(`there is no skill "${skill}"`));
  const promptText =
    step.prompt === undefined
      ? undefined
      : (readPrompt(sources, step.prompt) ?? complain(`there is no prompt "${step.prompt}"`));
  const guideText =
    step.guide === undefined
      ? undefined
      : (readPrompt(sources, step.guide) ?? complain(`there is no prompt "${step.guide}"`));
  const declared =
    (promptText ?? skillText) === undefined
      ? undefined
      : [promptText, guideText, skillText].filter(Boolean).join("\n\n");
  const prompt =
    customised(sources, name, declared) ?? complain(`give it a prompt or a skill, or write .gantry/prompts/${name}.md`);

  if (typeof handoff !== "string")
    await compileHandoff(handoff).catch((error: unknown) => complain(`handoff: ${errorText(error)}`));
  const paths = step.writes.filter((word) => !isScope(word));
  const runs = step.runs ?? (step.writes.length > 0 || role === "tester" || role === "developer");
  const work = { role, prompt, handoff, writes: step.writes.filter(isScope), paths, runs, next, back, when };
  if (step.kind === "turn") {
    const writing = step.document && { document: step.document, drafts: step.drafts ?? false };
    return { kind: "turn", ...work, ...writing, alsoReviews: step.alsoReviews ?? undefined };
  }

  const focusPrompt = (focus: string): string =>
    customised(sources, `${name}-${focus}`, readPrompt(sources, `focus-${focus}`)) ??
    complain(`the focus "${focus}" needs .gantry/prompts/${name}-${focus}.md`);
  return {
    kind: "parallel",
    ...work,
    together: step.together,
    focuses: Object.fromEntries(step.focuses.map((focus) => [focus, focusPrompt(focus)])),
  };
}

/** Adds to each step that also reviews the prompts of the review that it stands in for, as the user has customised them. */
function addReviews({ steps }: Pipeline): string[] {
  return Object.entries(steps).flatMap(([name, step]) => {
    if (!isAgentStep(step) || step.alsoReviews === undefined) return [];
    const review = Object.hasOwn(steps, step.alsoReviews) ? steps[step.alsoReviews] : undefined;
    if (!review || !isAgentStep(review) || !hasHandoff(review, "review") || !isReview(step))
      return [`steps.${name}: alsoReviews takes a step that judges, and names one with handoff: review`];
    const focuses = review.kind === "parallel" ? Object.values(review.focuses) : [];
    step.prompt = [
      step.prompt,
      "## Review it too\n\nNo other reviewer may follow, so each focus below is yours.",
      review.prompt,
      ...focuses,
    ].join("\n\n");
    return [];
  });
}

export const profileNames = (sources: Sources): string[] => [
  ...new Set(pipelineFiles(sources).map(({ name }) => name)),
];

function readPipeline(sources: Sources, name: string): { source: PipelineFile; text: PipelineText } {
  const candidates = pipelineFiles(sources);
  const source = candidates.find((each) => each.name === name);
  if (!source) {
    const names = profileNames(sources).join(", ");
    throw new UserError(`there is no profile "${name}"`, {
      fix: `choose one of ${names}, or write .gantry/pipelines/${name}.yaml`,
    });
  }
  const parsed = pipelineSchema.safeParse(flatten(source, candidates), ONCE);
  if (!parsed.success) throw invalid(source, describeIssues(parsed.error.issues));
  return { source, text: parsed.data };
}

export const loadProfile = (sources: Sources, name: string, config?: Config): Profile =>
  profileOf({ ...overridden(readPipeline(sources, name).text, name, config), name });

/** A valid pipeline with its prompts and specialists filled in, ready to be pinned in a record. */
export async function loadPipeline(
  sources: Sources,
  name: string,
  config: Config | undefined = hasConfig(sources.root) ? loadConfig(sources.root) : undefined,
): Promise<Pipeline> {
  const { source, text: own } = readPipeline(sources, name);
  const text = overridden(own, name, config);
  const { start, shape, requireProven, checks, baseline, size, ticketFields } = text;
  const pipeline: Pipeline = { name, start, shape, requireProven, checks, baseline, size, ticketFields, steps: {} };
  if (text.delivers) pipeline.delivers = text.delivers;
  if (text.triggers) pipeline.triggers = text.triggers;
  if (text.waivers) pipeline.waivers = text.waivers;
  const mode = modeOf(text, name, config);
  if (mode !== undefined) pipeline[mode] = true;

  const problems: string[] = [];
  if (text.sentence) {
    const prompt = customised(sources, text.sentence.step, readPrompt(sources, text.sentence.prompt));
    if (prompt === undefined) problems.push(`sentence.prompt: there is no prompt "${text.sentence.prompt}"`);
    else pipeline.sentence = { step: text.sentence.step, prompt };
  }
  for (const [stepName, step] of Object.entries(text.steps)) {
    pipeline.steps[stepName] = await resolveStep(sources, stepName, step, problems);
  }
  problems.push(...addReviews(pipeline), ...pipelineProblems(pipeline));
  if (problems.length === 0 && !pipeline.delivers)
    problems.push(...seatSpecialists(sources, pipeline, config?.specialists));
  if (problems.length > 0) throw invalid(source, problems);
  return pipeline;
}
