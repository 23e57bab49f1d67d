import { type Answers, answersOf } from "../engine/answers.ts";
import type { Ci } from "../engine/events.ts";
import type { Child } from "../engine/feature/feature.ts";
import { gateChoices, shownAtGate } from "../engine/messages.ts";
import { isAgentStep, stepOf } from "../engine/pipeline.ts";
import { proofsToJudge } from "../engine/requests.ts";
import { type Finding, maxRounds, openQuestions, sandboxUse, siblingProposals, type State } from "../engine/state.ts";
import { strengthCounts } from "../engine/strength.ts";
import type { ProofResult } from "../engine/verdict.ts";
import type { AtWork } from "./at-work.ts";
import { type Outside, type Standing, standingOf } from "./standing.ts";

/** The JSON that `status`, `run` and `wait` print. Its fields are a promise to users. */
export interface Status extends Standing {
  run: string;
  title: string;
  profile: string;
  step: string | null;
  role: string | null;
  round: number;
  max_rounds: number;
  branch: string;
  head: string;
  /** It is ready, and the base has since gained commits with which it was not judged. */
  base_moved: boolean;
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
  /** What the tests made of the faults in this head's changed lines. */
  strength: ReturnType<typeof strengthCounts> | null;
  /** What the forge's checks said of this head, once they have been waited for. */
  ci: Omit<Ci, "head"> | null;
  open_findings: {
    id: string;
    severity: string;
    summary: string;
    file: string | null;
    line: number | null;
    kind: Finding["kind"] | null;
  }[];
  /** The probes whose output is the same each time on the base, and differs on the head. */
  differences: { about: string; command: string; before: string; after: string; ac: string | null }[];
  /** For `verify`. */
  answers: Answers | null;
  questions: { id: string; role: string; question: string }[];
  /** What `approve` may choose, while the run waits at a gate. */
  choices: string[];
  /** Other increments of its feature, whose proposed criteria an approval agrees to as well. */
  also_proposed: ReturnType<typeof siblingProposals>;
  /** The document that a feature's gate shows. `approve --seen` takes its digest. */
  gate: ReturnType<typeof shownAtGate>;
  /** A feature's increments that have begun, from the bottom of the stack up. */
  increments: Child[];
  /** The checks, proofs and setup commands that it is waiting for. */
  at_work: AtWork[];
  /** It is another clone's, and all of this is that clone's word. */
  read_only: boolean;
  supervisor_pid: number | null;
  cost: {
    usd: number | null;
    turns: number;
    input_tokens: number;
    output_tokens: number;
    premium_requests: number;
    /** Turns that reported no dollars, and that `usd` leaves out. */ unpriced_turns: number;
  };
  /** Whether turns, checks and proofs ran in a sandbox. Null before the first. */
  sandbox: "on" | "off" | "partly" | null;
}

export const statusInWords = (status: string): string => status.replace("awaiting_human", "waiting for a person");

export function statusOf(state: State, outside: Outside): Status {
  const standing = standingOf(state, outside);
  const verdict = outside.voided === undefined || outside.merged ? state.verdict : null;
  const judged = verdict ?? (state.feature?.top?.head === state.head ? state.feature.top : null);
  const stepName = state.stop?.status === "ready" || state.cancelled ? undefined : state.visit?.step;
  const step = stepName === undefined ? undefined : stepOf(state.pipeline, stepName);
  const proofs = proofsToJudge(state);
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
    base_moved: standing.status === "ready" && (outside.baseMoved === true || outside.behind === true),
    pr_number: state.pr?.number ?? null,
    pr_url: state.pr?.url ?? null,
    criteria: (state.proposed ?? state.ticket.criteria).map(({ id, text }) => {
      const { result = "pending", weak, flaky, note } = verdict?.proofs.find(({ ac }) => ac === id) ?? {};
      return {
        id,
        text,
        result,
        command: proofs.find(({ ac }) => ac === id)?.command ?? null,
        weak,
        flaky,
        note,
      };
    }),
    checks: (judged?.checks ?? []).map(({ name, result }) => ({ name, result })),
    rules: (judged?.rules ?? []).map(({ id, result }) => ({ id, result })),
    strength: verdict?.strength ? strengthCounts(verdict.strength) : null,
    ci: state.ci?.head === state.head ? { result: state.ci.result, checks: state.ci.checks } : null,
    open_findings: state.unsettled
      .filter(({ status }) => status !== "noted")
      .map(({ id, severity, summary, file, line, kind }) => ({
        id,
        severity,
        summary,
        file: file ?? null,
        line: line ?? null,
        kind: kind ?? null,
      })),
    differences: (verdict ? (state.probed?.differences ?? []) : []).map(({ about, command, before, after, ac }) => ({
      about,
      command,
      before,
      after,
      ac: ac ?? null,
    })),
    answers: state.follows && verdict ? answersOf(state) : null,
    questions: openQuestions(state).map(({ id, role, question }) => ({ id, role, question })),
    choices: gateChoices(state),
    also_proposed: siblingProposals(state),
    gate: shownAtGate(state),
    increments: state.feature?.children ?? [],
    at_work: outside.atWork ?? [],
    read_only: outside.elsewhere !== undefined,
    supervisor_pid: outside.supervisor,
    cost: {
      usd,
      turns,
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      premium_requests: premiumRequests,
      unpriced_turns: state.cost.unpriced,
    },
    sandbox: sandboxUse(state),
  };
}
