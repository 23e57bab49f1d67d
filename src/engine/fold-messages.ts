import { configAmendments } from "./amendments.ts";
import { grant, isConsent, refusedBy, rememberProven } from "./consent.ts";
import type { Decision } from "./decision.ts";
import type { Feedback, Message } from "./events.ts";
import { isExecution } from "./feature/feature.ts";
import { forgetRejections, raise } from "./findings.ts";
import { listenerAfter } from "./listener.ts";
import { isAgentStep, movesOn, type Role, stepOf } from "./pipeline.ts";
import { addRequests } from "./requests.ts";
import { openQuestions, type Question, type State } from "./state.ts";
import { adoptCriteria, currentVisit, forgetFailures, voidWork } from "./transitions.ts";

/** What the message decides, if a person sent it. It is read before the message lifts the stop. */
export function decisionIn({ stop, visit }: State, message: Message): Decision | undefined {
  const at = { cause: stop?.cause ?? "gate", step: visit?.step ?? "" };
  switch (message.type) {
    case "approved":
      return message.unattended ? undefined : { kind: "approved", ...at, choice: message.choice };
    case "rejected":
      return { kind: "rejected", ...at, text: message.text };
    case "revised": {
      const comments = (message.feedback ?? []).map(({ author, text }) => `${author}: ${text}`);
      return { kind: "revised", text: [message.text, ...comments].filter(Boolean).join(" ") };
    }
    case "check-skipped":
      return { kind: message.type, name: message.name };
    case "host-allowed":
      return { kind: message.type, name: message.host };
    case "path-allowed":
      return { kind: message.type, name: message.path };
    case "agent-set":
      return { kind: message.type, role: message.role };
    case "round-allowed":
    case "config-reloaded":
    case "retried":
      return { kind: message.type };
    default:
      return undefined;
  }
}

export function applyMessage(state: State, message: Message): void {
  switch (message.type) {
    case "paused":
      state.paused = true;
      return;
    case "cancelled":
      state.cancelled = true;
      state.cancelledBecause = message.because;
      return;
    case "steered":
      direct(state, message.role, message.text);
      return;
    case "agent-set":
      state.agents[message.role] = message.agent;
      state.unpricedRole = null;
      stopWaiting(state, message.role);
      if (message.role !== "developer") state.objections.clear();
      return;
    case "resumed":
      state.acceptedText = state.stop?.held ?? state.acceptedText;
      state.paused = false;
      state.resumes += 1;
      tryAgain(state);
      return;
    case "base-moved":
      Object.assign(state, { hasBaseMoved: !state.feature, baseMerged: false, baseMerges: 0 });
      (state.feature ? tryAgain : goOn)(state);
      return;
    case "rebased":
      if (message.baseBranch !== state.baseBranch) state.formerBase = state.base;
      Object.assign(state, {
        hasBaseMoved: false,
        baseBranch: message.baseBranch,
        verdict: null,
        ci: null,
        baseMerged: false,
        wantsBase: true,
      });
      if (state.parent) state.parent = { ...state.parent, onto: message.onto };
      state.interruptions.add("verdict");
      goOn(state);
      return;
    case "child-ended":
      if (state.visit && isExecution(stepOf(state.pipeline, state.visit.step)) && state.stop?.cause !== "problem")
        tryAgain(state);
      return;
    case "retried":
      tryAgain(state);
      return;
    case "config-reloaded":
      state.earlierConfigs.push(state.config);
      state.acceptedText = state.stop?.held ?? state.acceptedText;
      if (verdictSettings(message) !== verdictSettings(state)) {
        state.verdict = null;
        state.trial = null;

        state.interruptions.add("verdict");
      }
      state.amendments.push(...configAmendments(state.config, message.config));
      Object.assign(state, { config: message.config, pipeline: message.pipeline, paused: false, unpricedRole: null });
      state.resumes += 1;
      tryAgain(state);
      return;
    case "round-allowed":
      state.extraRounds += 1;
      if (state.stop?.cause === "rounds" || state.stop?.cause === "impasse") goOn(state);
      return;
    case "path-allowed":
      allowPath(state, message.path);
      return;
    case "host-allowed":
      state.allowedHosts.add(message.host);
      if (state.stop?.status === "blocked") tryAgain(state);
      return;
    case "check-skipped":
      state.skippedChecks.add(message.name);
      if (state.stop?.status !== "blocked") return;
      state.interruptions.add("verdict");
      tryAgain(state);
      return;
    case "answered":
      answer(state, message.question, message.answer);
      return;
    case "approved": {
      if (message.unattended) state.unattendedGates.push(currentVisit(state).step);
      const listener = listenerAfter(state, message.choice);
      if (message.note !== undefined && listener) direct(state, listener, message.note);
      approve(state, message.choice);
      return;
    }
    case "rejected":
      reject(state, message.text);
      return;
    case "revised":
      if (message.requests) addRequests(state, message.requests);
      revise(state, message.text, message.feedback ?? []);
      return;
    default:
      throw new Error(`unknown event ${JSON.stringify((message as { type?: unknown }).type)}`);
  }
}

function direct(state: State, role: Role, text: string): void {
  state.directives.push({ role, text });
  if (role !== "developer") state.objections.clear();
}

/** The settings on which a verdict rests. */
function verdictSettings({ config, pipeline }: Pick<State, "config" | "pipeline">): string {
  const { checks, paths, worktree, rules, specialists, limits } = config;
  const profile = [pipeline.checks, pipeline.baseline, pipeline.size ?? limits.size, pipeline.waivers];
  return JSON.stringify([checks, paths, worktree, rules, specialists, profile, config.strength]);
}

/** Lifts the stop. If its cause remains, `decide` stops the run again. */
function goOn(state: State): void {
  state.stop = null;
  state.impasse = null;
  state.synced = false;
}

/** Forgets what made the step give up, so that it runs again. Turns that have answered stay answered. */
function tryAgain(state: State): void {
  const { visit, stop } = state;
  if ((stop?.cause === "problem" || stop?.cause === "base") && stop.held === undefined && !state.feature)
    state.wantsBase = true;
  if (stop?.status === "ready" && state.ci) {
    // Whatever made a person go on with a ready run, the forge has to be asked again.
    state.ci = null;
    if (!state.feature) state.interruptions.add("verdict");
  }
  goOn(state);
  if (!visit) return;
  const step = stepOf(state.pipeline, visit.step);
  visit.problem = null;
  if (stop?.cause === "objection") state.objections.clear();
  if (stop?.cause === "objection" || isExecution(step)) visit.outcome = null;
  for (const seat of visit.seats) {
    seat.stop = null;
    if (stop) seat.fallbacks = 0;
    if (stop?.cause === "crashes") seat.crashes = 0;
    if (stop?.cause === "objection" && seat.outcome !== null && !movesOn(step, seat.outcome)) seat.outcome = null;
  }
}

/** The old agent's rate limit is not the new one's. */
function stopWaiting({ visit, pipeline }: State, role: Role): void {
  const step = visit && stepOf(pipeline, visit.step);
  if (step && isAgentStep(step) && step.role === role)
    for (const seat of visit.seats) Object.assign(seat, { waitUntil: null, fallbacks: 0, limitedUntil: null });
}

function allowPath(state: State, path: string): void {
  state.consents.protected.add(path);
  if (state.stop?.cause === "protected") tryAgain(state);
  if (state.stop?.status !== "blocked") return;
  if (state.visit?.rejected) {
    // The turn was refused under rules that no longer hold, so its repeat is free.
    forgetRejections(state);
    state.interruptions.add("turn-allowed");
  } else {
    state.interruptions.add("verdict");
  }
  tryAgain(state);
}

function answer(state: State, id: string, text: string): void {
  const question = openQuestions(state).find((each) => each.id === id);
  if (!question) throw new Error(`${id} is not an open question`);
  question.answer = text;
  for (const seat of state.visit?.seats ?? []) if (seat.question === question) seat.question = null;
  goOn(state);
}

function approve(state: State, choice: string): void {
  const cause = state.stop?.cause;
  if (isConsent(cause)) {
    grant(state, cause);
    if (cause === "rewritten") rememberProven(state);
    if (cause === "protected") tryAgain(state);
  } else {
    const visit = currentVisit(state);
    visit.outcome = choice;
    if (choice === "approved") state.approvals.set(visit.step, choice);
    adoptCriteria(state);
  }
  goOn(state);
}

function reject(state: State, text: string): void {
  const seat = state.visit?.seats.find(({ held }) => held);
  if (seat?.held) {
    seat.setback = {
      reason: `A person does not allow ${refusedBy("protected").what} ${seat.held.paths.join(", ")}: ${text}`,
      kept: seat.held.kept,
    };
    seat.held = null;
    tryAgain(state);
    return;
  }
  const cause = state.stop?.cause;
  const refused = isConsent(cause) ? refusedBy(cause) : undefined;
  const summary = refused ? `A person does not accept ${refused.what}: ${text}` : text;
  raise(state, [{ severity: "blocking", area: refused?.area ?? "code", summary }], "person", null);
  if (refused?.area === "tests") state.interruptions.add("proofs");
  else currentVisit(state).outcome = refused ? "failed" : "rejected";
  state.approvals.clear();
  goOn(state);
}

function revise(state: State, text: string, feedback: readonly Feedback[]): void {
  voidWork(state);
  forgetFailures(state);
  Object.assign(state, { earlierRounds: state.earlierRounds + state.round, round: 0, extraRounds: 0 });
  if (text !== "") raise(state, [{ severity: "blocking", area: "code", summary: text }], "person", null);
  for (const { id, discussion, author, text: said, ...place } of feedback)
    raise(state, [{ severity: "blocking", summary: `${author}: ${said}`, ...place }], "person", null, {
      id,
      discussion,
    });
  state.interruptions.add("revision");
  goOn(state);
}

/** Opens a question for each that the ticket leaves open. One that has been answered is not asked again. */
export function askTicketQuestions(state: State): void {
  // A report is often written to answer them, and work that exists is judged as it is.
  const asks = state.pipeline.delivers !== "report" && state.follows === null;
  state.ticketQuestions = (asks ? (state.ticket.questions ?? []) : []).map((text) => {
    const question = `The ticket leaves this open: ${text}`;
    const known = state.questions.find((each) => each.question === question);
    if (known) return known;
    const asked: Question = { id: `Q${state.questions.length + 1}`, role: "shaper", question };
    state.questions.push(asked);
    return asked;
  });
}
