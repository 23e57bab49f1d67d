// A run's events as gdt's records.
import type { Recorded, TurnReport } from "../../engine/events.ts";
import { sendsBack } from "../../engine/findings.ts";
import { apply, fold } from "../../engine/fold.ts";
import { hasHandoff, type Role, seatOf, stepOf, writesCode } from "../../engine/pipeline.ts";
import { maxRounds, type Question, type State } from "../../engine/state.ts";
import type { ProofVerdict } from "../../engine/verdict.ts";
import { clip } from "../../system/text.ts";
import { gdtSubject, writeRecord } from "./gdt-text.ts";

const gdtRole = (role: Role): string => (role === "tester" || role === "reviewer" ? role : "developer");
const some = (text: string | undefined): string => clip(text?.trim() || "(nothing)", 1500);
const idsOf = ({ ticket }: State): string[] =>
  ticket.criteria.map(({ id }) => id).filter((id) => /^AC-[1-9]\d*$/.test(id));

function dispatch(state: State): object {
  const { round, pr, ticket } = state;
  return {
    ...gdtSubject(state),
    round,
    pr_number: pr?.number ?? null,
    issue_body_sha256: ticket.issue?.sha256,
    acceptance_criteria: idsOf(state),
  };
}

export function questionRecord(state: State, { id, role, question }: Question): string {
  return writeRecord("question", {
    role: gdtRole(role),
    ...dispatch(state),
    question_id: id,
    resume_role: gdtRole(role),
    question: clip(question, 20_000),
  });
}

function handoff(state: State, status: string, account?: TurnReport): string {
  const traces = idsOf(state).map((ac) => ({
    ac,
    files: (account?.traceability?.find((each) => each.ac === ac)?.files ?? []).filter(Boolean),
    tests: state.proofs.flatMap((proof) => (proof.ac === ac && proof.command ? [proof.command] : [])),
  }));
  const lists = {
    assumptions: (account?.assumptions ?? []).map(some),
    deviations: (account?.deviations ?? []).map(some),
  };
  return writeRecord("handoff", { role: "developer", status, ...dispatch(state), ac_traceability: traces, ...lists });
}

function findingsOf(state: State, seats: string[], prefix: string): object[] {
  return state.unsettled
    .filter(({ reviewer, id }) => seats.includes(reviewer ?? "") && id.startsWith(prefix))
    .map((finding) => ({ id: finding.id, blocking: sendsBack(finding), summary: some(finding.summary) }));
}

/** What gantry saw itself. A criterion that no command decided is not verified, whatever an agent says. */
function proofResult(ac: string, proof: ProofVerdict | undefined): object {
  const result = proof?.result ?? "pending";
  const ran = proof?.command ? `: ${proof.command}` : "";
  const word = result === "failed" ? "failed" : result === "proven" || result === "holds" ? "passed" : "not_verified";
  return { ac, result: word, evidence: some(`${result}${ran}`) };
}

function turnRecord(state: State, { result }: Extract<Recorded, { type: "turn-ended" }>): string | undefined {
  const { visit, head } = state;
  if (!visit || (result.kind !== "answered" && result.kind !== "asked" && result.kind !== "blocked")) return undefined;
  const step = stepOf(state.pipeline, visit.step);
  const account = result.kind === "answered" ? result.account : undefined;
  if (writesCode(step)) {
    const status = { answered: "ready", asked: "awaiting_human", blocked: "blocked" }[result.kind];
    return account && !Object.hasOwn(step.next, account.outcome) ? undefined : handoff(state, status, account);
  }
  const seats = visit.seats.map(({ focus }) => seatOf(visit.step, focus));
  const outcomes = visit.seats.map((seat, index) =>
    seat.running ? undefined : (seat.outcome ?? state.approvals.get(seats[index] ?? "")),
  );
  if (!account || outcomes.includes(undefined)) return undefined;
  const judged = {
    status: outcomes.every((each) => each === "approved") ? "approved" : "changes_requested",
    ...dispatch(state),
    head,
  };
  if (hasHandoff(step, "validation")) {
    const results = idsOf(state).map((ac) => {
      const tried = account.validation?.find((each) => each.ac === ac);
      return { ac, result: tried?.result ?? "not_verified", evidence: some(tried?.evidence) };
    });
    return writeRecord("test", {
      role: "tester",
      ...judged,
      ac_results: results,
      findings: findingsOf(state, seats, "T-"),
    });
  }
  if (!hasHandoff(step, "review")) return undefined;
  const results = idsOf(state).map((ac) =>
    proofResult(
      ac,
      state.verdict?.proofs.find((each) => each.ac === ac),
    ),
  );
  return writeRecord("review", {
    role: "reviewer",
    ...judged,
    ac_results: results,
    findings: findingsOf(state, seats, "R-"),
  });
}

function recordOf(state: State, event: Recorded): string | undefined {
  const subject = gdtSubject(state);
  // What a person posted as a record stands there already.
  if (!subject || ("message" in event && event.message?.startsWith("record-"))) return undefined;
  switch (event.type) {
    case "turn-ended":
      return turnRecord(state, event);
    case "answered":
      return writeRecord("answer", { ...subject, question_id: event.question, answer: event.answer });
    case "steered":
      return writeRecord("directive", { ...subject, role: gdtRole(event.role), directive: event.text });
    case "round-allowed":
      return writeRecord("round", { ...subject, round: maxRounds(state) });
    default:
      return undefined;
  }
}

/** Each record with the number of the event that it stands for. Questions have comments of their own. */
export function gdtRecords([first, ...rest]: readonly Recorded[]): { seq: number; text: string }[] {
  if (!first) return [];
  const state = fold([first]);
  return rest.flatMap((event) => {
    apply(state, event);
    const text = recordOf(state, event);
    return text === undefined ? [] : [{ seq: event.seq, text }];
  });
}
