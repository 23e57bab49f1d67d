import * as z from "zod";
import { describeIssues, ONCE } from "../../config/document.ts";
import { compileHandoff } from "../../config/handoff-schema.ts";
import type { TurnReport } from "../../engine/events.ts";
import {
  type AgentStep,
  edgesOf,
  givesProofs,
  type HandoffKind,
  isReview,
  type JsonSchema,
  movesOn,
} from "../../engine/pipeline.ts";
import { isRequest } from "../../engine/requests.ts";
import type { WrongPatch } from "../../engine/strength.ts";
import type { Criterion } from "../../engine/ticket.ts";
import { ASKING_OUTCOMES, TESTS_AT_FAULT } from "../../engine/validate.ts";
import type { Proof } from "../../engine/verdict.ts";
import { clip } from "../../system/text.ts";
import {
  HANDOFF_SCHEMAS,
  questionSchema,
  reasonSchema,
  type ReportedFinding,
  type ReportedProbe,
  type ReportedProof,
} from "./handoffs.ts";

/** An account as the agent gave it, before gantry has judged its findings and its outcome. */
export type Claim = Omit<TurnReport, "findings" | "wrongPatches" | "probes"> & {
  probes?: ReportedProbe[];
  findings?: ReportedFinding[];
  wrongPatches?: WrongPatch[];
};

type Parts = Omit<Claim, "outcome" | "proofs"> & { proofs?: ReportedProof[] };

export type Answer =
  { kind: "claim"; claim: Claim } | { kind: "asked"; question: string } | { kind: "blocked"; reason: string };

/** The turn is repeated, and told this message. */
export class Malformed extends Error {}

export function outcomesOf(step: AgentStep): string[] {
  return edgesOf(step).flatMap(({ outcome }) => (isReview(step) && outcome === TESTS_AT_FAULT ? [] : [outcome]));
}

const schemaCache = new Map<z.ZodType, JsonSchema>();

function toJson(schema: z.ZodType): JsonSchema {
  const json = schemaCache.get(schema) ?? {
    ...z.toJSONSchema(schema, { io: "input", target: "draft-7" }),
    $schema: undefined,
  };
  schemaCache.set(schema, json);
  return json;
}

export function answerSchema(step: AgentStep): JsonSchema {
  // A schema's own references start at its root, so its definitions move there with it.
  const { definitions, $defs, ...handoff } =
    typeof step.handoff === "string" ? toJson(HANDOFF_SCHEMAS[step.handoff]) : step.handoff;
  return {
    type: "object",
    properties: {
      outcome: { type: "string", enum: [...outcomesOf(step), ...ASKING_OUTCOMES] },
      handoff: { anyOf: [{ ...handoff, $schema: undefined }, toJson(questionSchema), toJson(reasonSchema)] },
    },
    required: ["outcome", "handoff"],
    definitions,
    $defs,
  };
}

function parse<T>(schema: z.ZodType<T>, value: unknown, ...path: string[]): T {
  const parsed = schema.safeParse(value, ONCE);
  if (parsed.success) return parsed.data;
  throw new Malformed(describeIssues(parsed.error.issues, undefined, path).slice(0, 10).join("; "));
}

/** Models write null, or an empty text, for what they leave out. Only a null `command` means something. */
function withoutNulls(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > 4) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  const entries = Object.entries(value).filter(
    ([key, item]) =>
      (item !== null || key === "command") &&
      (item !== "" || !["subject", "title", "description", "test"].includes(key)),
  );
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item, depth + 1)]));
}

function knownClaim(kind: HandoffKind, handoff: unknown): Parts {
  switch (kind) {
    case "criteria": {
      const { summary, criteria } = parse(HANDOFF_SCHEMAS.criteria, handoff, "handoff");
      const texts = criteria.map((each) => (typeof each === "string" ? each : each.text).replace(/^AC-\d+:\s*/, ""));
      return { summary, criteria: texts.map((text, index) => ({ id: `AC-${index + 1}`, text })) };
    }
    case "validation": {
      const { criteria, ...rest } = parse(HANDOFF_SCHEMAS.validation, handoff, "handoff");
      return { ...rest, validation: criteria };
    }
    default:
      return parse<Parts>(HANDOFF_SCHEMAS[kind], handoff, "handoff");
  }
}

async function ownClaim(schema: JsonSchema, given: unknown): Promise<Parts> {
  const problemOf = await compileHandoff(schema);
  // A null may be what the schema asks for, so it is dropped only from an answer that fails with it.
  const handoff = problemOf(given) === undefined || problemOf(withoutNulls(given)) ? given : withoutNulls(given);
  const problem = problemOf(handoff);
  if (problem !== undefined) throw new Malformed(problem);
  const summary = z.object({ summary: z.string() }).safeParse(handoff).data?.summary ?? "";
  return { summary: clip(summary, 20_000), data: handoff };
}

/** The proofs in the ticket's order, exactly one for each criterion. A request may go without. */
function orderedProofs(proofs: readonly ReportedProof[], criteria: readonly Criterion[]): Proof[] {
  const stray = proofs.find(({ ac }) => !criteria.some(({ id }) => id === ac));
  if (stray) throw new Malformed(`handoff.proofs: the ticket has no criterion ${stray.ac}`);
  const due = criteria.filter((each) => !isRequest(each) || proofs.some(({ ac }) => ac === each.id));
  return due.map(({ id }) => {
    const [proof, ...more] = proofs.filter(({ ac }) => ac === id);
    if (!proof || more.length > 0) throw new Malformed(`handoff.proofs: ${id} needs exactly one entry`);
    if (proof.deferred && proof.command !== null)
      throw new Malformed(`handoff.proofs: ${id} is deferred, so its command is null`);
    return {
      ac: id,
      command: proof.command,
      expect: proof.expect || undefined,
      repeated: proof.repeated || undefined,
      reason: typeof proof.deferred === "string" ? proof.deferred : proof.reason,
      deferred: proof.deferred ? true : undefined,
    };
  });
}

/** Throws Malformed unless `value` is an answer to this step. A criterion that it leaves out keeps a `standing` proof. */
export async function parseAnswer(
  step: AgentStep,
  criteria: readonly Criterion[],
  value: unknown,
  standing: readonly Proof[] = [],
): Promise<Answer> {
  const envelope = z.object({
    outcome: z.enum([...outcomesOf(step), ...ASKING_OUTCOMES]),
    handoff: z.record(z.string(), z.unknown()),
  });
  const { outcome, handoff } = parse(envelope, value);
  if (outcome === "question") return { kind: "asked", ...parse(questionSchema, handoff, "handoff") };
  if (outcome === "blocked") return { kind: "blocked", ...parse(reasonSchema, handoff, "handoff") };

  const parts =
    typeof step.handoff === "string"
      ? knownClaim(step.handoff, withoutNulls(handoff))
      : await ownClaim(step.handoff, handoff);
  // The tester's proofs are not the developer's to replace.
  const theirs = step.proves === "requests" ? criteria.filter((each) => !isRequest(each)) : [];
  const own = criteria.filter((each) => !theirs.includes(each));
  const given = (parts.proofs ?? []).filter(({ ac }) => !theirs.some(({ id }) => id === ac));
  const isDue = givesProofs(step) && movesOn(step, outcome) && (step.proves === undefined || given.length > 0);
  const kept = standing.filter(({ ac }) => own.some(({ id }) => id === ac) && !given.some((each) => each.ac === ac));
  const proofs = isDue ? orderedProofs([...given, ...kept], own) : undefined;
  return { kind: "claim", claim: { ...parts, outcome, proofs } };
}
