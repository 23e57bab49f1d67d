export const DOCUMENTS = ["design", "spec", "plan"] as const;
export type DocumentKind = (typeof DOCUMENTS)[number];

export const ROLES = ["tester", "developer", "reviewer", "planner", "shaper"] as const;
export type Role = (typeof ROLES)[number];

/** In a commit's trailer: the developer has written the tests too. */
export const BOTH_ROLES = "developer-and-tester";

export const SCOPES = ["tests", "new-tests", "code"] as const;
export type Scope = (typeof SCOPES)[number];

/** The handoffs whose meaning gantry knows. */
export const HANDOFFS = [
  "summary",
  "criteria",
  "proofs",
  "change",
  "change-and-proofs",
  "validation",
  "review",
] as const;
export type HandoffKind = (typeof HANDOFFS)[number];
export type JsonSchema = Record<string, unknown>;

/** `runsProject`: it runs the project's code, so it goes wherever the run's turns go. */
export const PROGRAMS = {
  "try-proofs": { outcomes: ["useful", "useless"], forFeatures: false, runsProject: true },
  check: { outcomes: ["passed", "failed", "tests-at-fault"], forFeatures: false, runsProject: true },
  publish: { outcomes: ["published"], forFeatures: false, runsProject: false },
  deliver: {
    outcomes: ["delivered", "merged", "conflict", "failed", "tests-at-fault"],
    forFeatures: false,
    runsProject: false,
  },
  "check-document": { outcomes: ["passed", "failed"], forFeatures: true, runsProject: false },
  propose: { outcomes: ["published"], forFeatures: true, runsProject: false },
  execute: { outcomes: ["executed"], forFeatures: true, runsProject: false },
} as const;
export type Program = keyof typeof PROGRAMS;

/** Where an edge may lead besides a step. */
export const ENDS: readonly string[] = ["ready", "blocked"];

/** What a step's `when` may name. */
export const CONDITIONS = [
  "attended",
  "tester",
  "code-to-write",
  "document-to-draft",
  "several-lines",
  "large",
  "migration",
  "dependency",
  "security",
  "edited-tests",
  "uncaught-faults",
  "weakened-tests",
  "weak-proof",
  "unchecked",
  "specialist",
] as const;
export type Condition = (typeof CONDITIONS)[number];

interface Edges {
  /** Work that moves on passes the step by, unless one of these holds. */
  when?: Condition[];
  /** Outcome to step. */
  next: Record<string, string>;
  /** The same, at the cost of a round. */
  back: Record<string, string>;
  /** In a feature: the document that it writes, checks or shows. */
  document?: DocumentKind;
}

interface AgentWork extends Edges {
  role: Role;
  prompt: string;
  handoff: HandoffKind | JsonSchema;
  writes: Scope[];
  /** Further globs that it may write. */
  paths: string[];
  /** Whether the agent may run commands, and so needs a work tree that is set up. */
  runs: boolean;
  /** The step whose prompt and focuses its own prompt includes. */
  alsoReviews?: string;
  /** For a developer that writes tests too. With `all-or-none`, a tester follows if its answer names no proofs. */
  proves?: "all-or-none" | "requests";
}

interface TurnStep extends AgentWork {
  kind: "turn";
  /** It writes its document's first text, and so is left out where a person has. */
  drafts?: boolean;
}

interface ParallelStep extends AgentWork {
  kind: "parallel";
  /** One turn for each entry, with this text added to its prompt. */
  focuses: Record<string, string>;
  /** Those of the focuses that take a turn only for a change that matches them. */
  specialists?: Record<string, { blocks: boolean }>;
  /** One turn takes all the focuses that have no agent of their own. */
  together?: boolean;
}

interface ProgramStep extends Edges {
  kind: "program";
  program: Program;
  /** The status that `check-document` gives the spec. */
  marks?: string;
}

export interface GateStep extends Edges {
  kind: "gate";
  question: string;
  /** Where the run goes when its document has changed. */
  recheck?: string;
}

export type AgentStep = TurnStep | ParallelStep;
export type Step = AgentStep | ProgramStep | GateStep;

/** What a profile asks of a change and its ticket. */
export interface ProfileRules {
  /** Ids of checks besides the baseline. */
  checks?: string[];
  /** False for a profile that changes no code. */
  baseline?: boolean;
  /** In place of `limits.size`. */
  size?: number;
  ticketFields?: string[];
  /** Steps that were taken out and checks that only warn, each with the reason. */
  waivers?: Record<string, string>;
}

export interface Pipeline extends ProfileRules {
  name: string;
  /** Absent for a ticket's. */
  delivers?: "feature" | "report";
  /** Its gates are approved without a person. */
  unattended?: boolean;
  /** The user has asked for that mode, and has not just left the default. */
  attended?: true;
  /** What starts it in CI. */
  triggers?: string[];
  start: string;
  /** Where a ticket with no criteria starts. */
  shape: string | null;
  /** Where a ticket that is one sentence starts, and that step's prompt until a tester takes part. */
  sentence?: { step: string; prompt: string };
  requireProven: boolean;
  steps: Record<string, Step>;
}

/** What a person has told a role. */
export interface Directive {
  role: Role;
  text: string;
}

export interface Edge {
  outcome: string;
  to: string;
  costsRound: boolean;
}

export function stepOf(pipeline: Pipeline, name: string): Step {
  const step = Object.hasOwn(pipeline.steps, name) ? pipeline.steps[name] : undefined;
  if (!step) throw new Error(`the pipeline ${pipeline.name} has no step ${name}`);
  return step;
}

export function agentStepOf(pipeline: Pipeline, name: string): AgentStep {
  const step = stepOf(pipeline, name);
  if (!isAgentStep(step)) throw new Error(`no agent works in the step ${name}`);
  return step;
}

export function edgesOf(step: Step): Edge[] {
  const list = (edges: Record<string, string>, costsRound: boolean): Edge[] =>
    Object.entries(edges).map(([outcome, to]) => ({ outcome, to, costsRound }));
  return [...list(step.next, false), ...list(step.back, true)];
}

export function edgeFor(step: Step, outcome: string): Edge | undefined {
  const edge = edgesOf(step).find((each) => each.outcome === outcome);
  // Red CI goes where a conflict goes, unless the pipeline says otherwise.
  return edge ?? (outcome === "failed" && isDelivery(step) ? edgeFor(step, "conflict") : undefined);
}

/** Whether this outcome moves the work on, rather than back or to a person. */
export function movesOn(step: Step, outcome: string): boolean {
  return Object.hasOwn(step.next, outcome) && step.next[outcome] !== "blocked";
}

/** The outcome with which work passes a step that is skipped. */
export const onwardOutcome = (step: Step): string | undefined =>
  Object.keys(step.next).find((outcome) => outcome !== "rejected" && movesOn(step, outcome));

export const isAgentStep = (step: Step): step is AgentStep => step.kind === "turn" || step.kind === "parallel";
export const isWriter = (step: Step): boolean =>
  isAgentStep(step) && (step.writes.length + step.paths.length > 0 || step.document !== undefined);
export const isCheck = (step: Step): boolean => step.kind === "program" && step.program === "check";
export const isDelivery = (step: Step): boolean => step.kind === "program" && step.program === "deliver";
export const isReview = (step: Step): boolean => hasHandoff(step, "validation", "review");
export const givesProofs = (step: Step): boolean => hasHandoff(step, "proofs", "change-and-proofs");
export const writesCode = (step: Step): boolean => isAgentStep(step) && step.writes.includes("code");
export const isTesters = (step: Step): boolean => givesProofs(step) && !writesCode(step);
export const writesTests = (step: Step): boolean => isAgentStep(step) && step.writes.some((scope) => scope !== "code");

export function hasHandoff(step: Step, ...kinds: HandoffKind[]): boolean {
  return isAgentStep(step) && typeof step.handoff === "string" && kinds.includes(step.handoff);
}

export function focusesOf(step: AgentStep): (string | null)[] {
  return step.kind === "parallel" ? Object.keys(step.focuses) : [null];
}

/** Names one turn's place in the pipeline: `implement`, or `review:security`. */
export function seatOf(step: string, focus: string | null): string {
  return focus === null ? step : `${step}:${focus}`;
}
