import * as z from "zod";
import { CONDITIONS, DOCUMENTS, HANDOFFS, type Program, PROGRAMS, ROLES } from "../engine/pipeline.ts";
import { CHECK_ID } from "./check-ids.ts";
import { MODES, triggers } from "./sections/profiles.ts";

const NAME = /^[A-Za-z][\w-]*$/;
const MAX_STEPS = 100;

const name = z.string().regex(NAME, "expected a name of letters, digits, - and _ that starts with a letter");
const edges = {
  next: z.record(name, name).default({}),
  back: z.record(name, name).default({}),
  document: z.enum(DOCUMENTS).optional(),
  // Null takes away what an extended pipeline has.
  when: z.array(z.enum(CONDITIONS)).min(1).nullish(),
};

const agentWork = {
  ...edges,
  role: z.enum(ROLES),
  prompt: z.string().min(1).optional(),
  guide: z.string().min(1).optional(),
  skill: name.optional(),
  writes: z.array(z.string().min(1)).default([]),
  runs: z.boolean().optional(),
  handoff: z.union([z.record(z.string(), z.unknown()), z.enum(HANDOFFS)]).default("summary"),
};

const step = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({
      kind: z.literal("turn"),
      ...agentWork,
      drafts: z.boolean().optional(),
      alsoReviews: name.nullish(),
    }),
    z.strictObject({
      kind: z.literal("parallel"),
      ...agentWork,
      focuses: z.array(name).min(1).max(16),
      together: z.boolean().optional(),
    }),
    z.strictObject({
      kind: z.literal("program"),
      ...edges,
      program: z.enum(Object.keys(PROGRAMS) as Program[]),
      marks: name.optional(),
    }),
    z.strictObject({ kind: z.literal("gate"), ...edges, question: z.string().min(1), recheck: name.optional() }),
  ],
  { error: "expected a kind: turn, parallel, program or gate" },
);

/** A pipeline's file before `extends` is applied: its steps may be partial, or null to remove one. */
export const layerSchema = z.looseObject({
  extends: name.optional(),
  steps: z.record(z.string(), z.record(z.string(), z.unknown()).nullable()).default({}),
});

export const pipelineSchema = z.strictObject({
  description: z.string().optional(),
  delivers: z.enum(["feature", "report"]).optional(),
  mode: z.enum(MODES).optional(),
  triggers: triggers.optional(),
  start: name,
  shape: name.nullable().default(null),
  sentence: z.strictObject({ step: name, prompt: z.string().min(1) }).nullish(),
  requireProven: z.boolean().default(true),
  checks: z.array(z.string().regex(CHECK_ID, "expected the id of a check, such as K4")).optional(),
  baseline: z.boolean().optional(),
  size: z.int().min(1).optional(),
  ticketFields: z.array(z.string().trim().min(1)).optional(),
  steps: z
    .record(name, step)
    .refine((steps) => Object.keys(steps).length <= MAX_STEPS, `a pipeline has ${MAX_STEPS} steps at most`),
});

export type PipelineText = z.output<typeof pipelineSchema>;
export type StepFile = z.output<typeof step>;
