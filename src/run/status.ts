import type { Ci } from "../engine/events.ts";
import { isHandedOff, type Child } from "../engine/feature.ts";
import { gateChoices, shownAtGate } from "../engine/messages.ts";
import { isAgentStep, isDelivery, stepOf } from "../engine/pipeline.ts";
import { maxRounds, openQuestions, sandboxUse, type State } from "../engine/state.ts";
import type { ProofResult } from "../engine/verdict.ts";
import { shellWord } from "../system/text.ts";
import type { Away } from "./away.ts";

export type StatusName =
  "running" | "ready" | "merged" | "awaiting_human" | "paused" | "blocked" | "interrupted" | "failed" | "cancelled";

/** What a record cannot say. */
export interface Outside {
  supervisor: number | null;
  queued?: boolean;
  /** A worker supervises it. */
  away?: Away;
  merged?: boolean;
  /** Why a run that ended ready no longer is. */
  voided?: string;
  /** Its forge wants the base merged in. */
  behind?: boolean;
}

/** The JSON that `status`, `run` and `wait` print. Its fields are a promise to users. */
export interface Status {
  run: string;
  title: string;
  profile: string;
  status: StatusName;
  reason: string | null;
  next_step: string;
  step: string | null;
  role: string | null;
  round: number;
  max_rounds: number;
  branch: string;
  head: string;
  pr_number: number | null;
  pr_url: string | null;
  criteria: {
    id: string;
    text: string;
    result: ProofResult | "pending";
    command: string | null;
    weak?: boolean;
    flaky?: boolean;
    note?: string;
  }[];
  checks: { name: string; result: string }[];
  /** The built-in checks. */
  rules: { id: string; result: string }[];
  /** What the forge's checks said of this head, once they have been waited for. */
  ci: Omit<Ci, "head"> | null;
  open_findings: { id: string; severity: string; summary: string; file: string | null; line: number | null }[];
  questions: { id: string; role: string; question: string }[];
  /** What `approve` may choose, while the run waits at a gate. */
  choices: string[];
  /** The document that a feature's gate shows. `approve --seen` takes its digest. */
  gate: ReturnType<typeof shownAtGate>;
  /** A feature's increments that have begun, from the bottom of the stack up. */
  increments: Child[];
  supervisor_pid: number | null;
  cost: { usd: number | null; turns: number; input_tokens: number; output_tokens: number; premium_requests: number };
  /** Whether turns, checks and proofs ran in a sandbox. Null before the first. */
  sandbox: "on" | "off" | "partly" | null;
}

type Standing = Pick<Status, "status" | "reason" | "next_step">;

function nextStepAtStop(state: State, run: string): string {
  const resume = `gantry resume ${run}`;
  switch (state.stop?.cause) {
    case "question":
      return `gantry answer ${run} ${openQuestions(state)[0]?.id ?? ""} "<your answer>"`;
    case "gate":
    case "waiver":
    case "deferral": {
      const choices = gateChoices(state);
      const shown = shownAtGate(state);
      const [read, seen] = shown ? [`read it with gantry show ${run}, then: `, ` --seen ${shown.digest}`] : ["", ""];
      return `${read}gantry approve ${run}${choices.length > 1 ? ` <${choices.join("|")}>` : ""}${seen}, or: gantry reject ${run} "<what to change>"`;
    }
    case "rounds": {
      const path = state.visit?.rejected?.protectedPaths[0];
      return `gantry allow-round ${run}${path === undefined ? "" : `, or: gantry allow-path ${run} ${shellWord(path)}`}`;
    }
    case "children":
      return state.stop.fix ?? resume;
    case "cost":
      return `raise limits.cost in .gantry/config.yaml, then: ${resume} --reload-config`;
    case "crashes":
      return `gantry retry ${run} (gantry logs ${run} shows what the agent said)`;
    case "agent":
      return `${resume} once that is mended, or for a protected path: gantry allow-path ${run} <path>`;
    case "objection":
      return `commit a correction to ${state.follows ? (state.pr?.url ?? state.follows.ref.replace(/^refs\/heads\//, "")) : state.branch}, then: ${resume}`;
    default:
      return state.stop?.fix === undefined ? resume : `${state.stop.fix}, then: ${resume}`;
  }
}

function awayStanding(run: string, { isHandedOver, isQueued, heard }: Away, hasRelay: boolean): Standing {
  const news = heard === undefined ? "" : `; last heard of at ${heard}`;
  if (!hasRelay) {
    const reason = `it is the fleet's, which cannot be reached from here (see .git/gantry/supervisor.log)${news}`;
    return { status: "interrupted", reason, next_step: `gantry doctor, then: gantry wait ${run}` };
  }
  const place = isQueued ? "queued for a worker that takes supervisors" : "supervised by a worker";
  const reason = isHandedOver ? place + news : "being handed over to a worker";
  return { status: "running", reason, next_step: `gantry wait ${run}` };
}

function standingOf(state: State, outside: Outside): Standing {
  const run = shellWord(state.run);
  const resume = `gantry resume ${run}`;
  if (state.cancelled)
    return {
      status: "cancelled",
      reason: state.cancelledBecause ?? "a person cancelled it",
      next_step: state.feature
        ? `gantry build "<the idea>" --name ${run} --fresh`
        : `gantry run ${shellWord(state.ticket.source ?? "<ticket>")} --fresh`,
    };
  if (state.stop?.status === "ready") {
    if (outside.merged) return { status: "merged", reason: null, next_step: "gantry clean" };
    if (outside.voided !== undefined)
      return { status: "blocked", reason: `${outside.voided}, so its verdict is void`, next_step: resume };
    if (state.feature && isHandedOff(state.pipeline, state.feature))
      return { status: "ready", reason: null, next_step: `gantry execute ${shellWord(state.feature.paths.plan)}` };
    if (outside.behind)
      return { status: "ready", reason: `the forge wants ${state.baseBranch} merged in`, next_step: resume };
    return {
      status: "ready",
      reason: null,
      next_step: state.pr?.url ? `review and merge ${state.pr.url}` : `gantry pr ${run}`,
    };
  }
  if (state.paused) return { status: "paused", reason: "a person paused it", next_step: resume };
  if (state.stop)
    return { status: state.stop.status, reason: state.stop.reason, next_step: nextStepAtStop(state, run) };
  if (outside.away) return awayStanding(run, outside.away, outside.supervisor !== null);
  if (outside.supervisor === null)
    return {
      status: "interrupted",
      reason: "its supervisor is gone, and nothing is lost (if it met an error, that is in .git/gantry/supervisor.log)",
      next_step: resume,
    };

  const until = state.visit?.seats.find(({ waitUntil }) => waitUntil !== null)?.waitUntil;
  const waiting =
    typeof until === "number" ? `waiting for a rate limit to reset at ${new Date(until).toISOString()}` : null;
  const awaitsCi =
    state.pr?.head === state.head && state.visit !== null && isDelivery(stepOf(state.pipeline, state.visit.step));
  const reason = outside.queued
    ? `queued: limits.parallel allows ${state.config.limits.parallel} runs at work`
    : (waiting ?? (awaitsCi ? "waiting for CI" : null));
  return { status: "running", reason, next_step: `gantry wait ${run}` };
}

export function statusOf(state: State, outside: Outside): Status {
  const standing = standingOf(state, outside);
  const verdict = outside.voided === undefined || outside.merged ? state.verdict : null;
  const stepName = state.stop?.status === "ready" || state.cancelled ? undefined : state.visit?.step;
  const step = stepName === undefined ? undefined : stepOf(state.pipeline, stepName);
  const { usd, turns, inputTokens, outputTokens, premiumRequests } = state.cost;
  return {
    run: state.run,
    title: state.ticket.title,
    profile: state.pipeline.name,
    ...standing,
    step: stepName ?? null,
    role: step && isAgentStep(step) ? step.role : null,
    round: state.round,
    max_rounds: maxRounds(state),
    branch: state.branch,
    head: state.conflict?.parents[0] ?? state.head,
    pr_number: state.pr?.number ?? null,
    pr_url: state.pr?.url ?? null,
    criteria: (state.proposed ?? state.ticket.criteria).map(({ id, text }) => {
      const { result = "pending", weak, flaky, note } = verdict?.proofs.find(({ ac }) => ac === id) ?? {};
      return {
        id,
        text,
        result,
        command: state.proofs.find(({ ac }) => ac === id)?.command ?? null,
        weak,
        flaky,
        note,
      };
    }),
    checks: (verdict?.checks ?? []).map(({ name, result }) => ({ name, result })),
    rules: (verdict?.rules ?? []).map(({ id, result }) => ({ id, result })),
    ci: state.ci?.head === state.head ? { result: state.ci.result, checks: state.ci.checks } : null,
    open_findings: state.unsettled
      .filter(({ status }) => status !== "noted")
      .map(({ id, severity, summary, file, line }) => ({
        id,
        severity,
        summary,
        file: file ?? null,
        line: line ?? null,
      })),
    questions: openQuestions(state).map(({ id, role, question }) => ({ id, role, question })),
    choices: gateChoices(state),
    gate: shownAtGate(state),
    increments: state.feature?.children ?? [],
    supervisor_pid: outside.supervisor,
    cost: { usd, turns, input_tokens: inputTokens, output_tokens: outputTokens, premium_requests: premiumRequests },
    sandbox: sandboxUse(state),
  };
}
