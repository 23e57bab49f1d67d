// Where a run stands, why, and what a person does next.
import type { Stop } from "../engine/events.ts";
import { isHandedOff } from "../engine/feature/feature.ts";
import { gateChoices, shownAtGate } from "../engine/messages.ts";
import { isDelivery, stepOf } from "../engine/pipeline.ts";
import { openQuestions, type State } from "../engine/state.ts";
import { commandFor, type Remedy } from "../system/remedy.ts";
import { shellWord } from "../system/text.ts";
import type { AtWork } from "./at-work.ts";
import type { Away } from "./away.ts";

export type StatusName =
  "running" | "ready" | "merged" | "awaiting_human" | "paused" | "blocked" | "interrupted" | "failed" | "cancelled";

/** What a record cannot say. */
export interface Outside {
  supervisor: number | null;
  queued?: boolean;
  atWork?: AtWork[];
  /** A worker supervises it. */
  away?: Away;
  /** It is another clone's, as that last pushed it. */
  elsewhere?: { isActive: boolean; heard: string };
  merged?: boolean;
  /** Why a run that ended ready no longer is. */
  voided?: string;
  /** Its forge wants the base merged in. */
  behind?: boolean;
  /** The base has commits that its verdict has not met. */
  baseMoved?: boolean;
}

export interface Standing {
  status: StatusName;
  reason: string | null;
  next_step: string;
  /** The commands that `next_step` names, and that this run can take. */
  remedies: Remedy[];
}

/** Writes a remedy as its command, and notes that the next step names it. */
type Offer = (remedy: Remedy) => string;

function nextStepAtStop(state: State, stop: Stop, run: string, offer: Offer): string {
  const resume = (): string => offer({ type: "resume" });
  const approve = (): string =>
    offer({ type: "approve", choices: gateChoices(state), seen: shownAtGate(state)?.digest });
  const reject = (): string => offer({ type: "reject" });
  for (const remedy of stop.remedies ?? []) offer(remedy);
  switch (stop.cause) {
    case "question":
      return offer({ type: "answer", question: openQuestions(state)[0]?.id ?? "" });
    case "gate":
    case "waiver":
    case "unproven":
    case "deferral":
      return `${shownAtGate(state) ? `read it with gantry show ${run}, then: ` : ""}${approve()}, or: ${reject()}`;
    case "rewritten": {
      const { source, issue } = state.ticket;
      const yes = approve();
      const amend =
        source === null ? "" : `correct them in ${issue ? source : shellWord(source)}, then: ${resume()}; or `;
      return `if the words still hold: ${yes}; otherwise ${amend}have the tests mended: ${reject()}`;
    }
    case "protected": {
      const [path, ...more] = state.visit?.seats.flatMap(({ held }) => held?.paths ?? []) ?? [];
      const allow =
        path !== undefined && more.length === 0
          ? offer({ type: "allow-path", path })
          : `${approve()} (as allow-path for each)`;
      return `${allow}, or: ${reject()}`;
    }
    case "rounds":
    case "impasse": {
      const open = state.unsettled.filter(({ status }) => status === "open");
      const lifts = new Map(open.flatMap(({ remedy }) => (remedy ? [[commandFor(run, remedy), remedy] as const] : [])));
      const ways = [...lifts.values()].slice(0, 2).map(offer);
      const again = offer({ type: "allow-round" });
      if (stop.cause === "rounds") return [again, ...ways].join(", or: ");
      const steer = offer({
        type: "steer",
        role: open.at(-1)?.area === "tests" ? "tester" : "developer",
        hint: "<a hint>",
      });
      return [...ways, `${steer}, then: ${again}`].join(", or: ");
    }
    case "base":
    case "children":
      if (!stop.remedies) resume();
      return stop.fix ?? resume();
    case "cost":
      return `${stop.fix ?? "raise that limit"} in .gantry/config.yaml, then: ${offer({ type: "reload" })}`;
    case "crashes":
      return `${offer({ type: "retry" })} (gantry logs ${run} shows what the agent said)`;
    case "agent":
      return [
        `${resume()} once that is mended, or for a protected path: gantry allow-path ${run} <path>`,
        ...(stop.fix === undefined ? [] : [stop.fix]),
      ].join("; ");
    case "objection":
      return `commit a correction to ${state.follows ? (state.pr?.url ?? state.follows.ref.replace(/^refs\/heads\//, "")) : state.branch}, then: ${resume()}`;
    default:
      if (stop.fix === undefined) return resume();
      return stop.remedies ? stop.fix : `${stop.fix}, then: ${resume()}`;
  }
}

function awayStanding(
  run: string,
  { isHandedOver, isQueued, heard }: Away,
  hasRelay: boolean,
): Omit<Standing, "remedies"> {
  const news = heard === undefined ? "" : `; last heard of at ${heard}`;
  if (!hasRelay) {
    const reason = `it is the fleet's, which cannot be reached from here (see .git/gantry/supervisor.log)${news}`;
    return { status: "interrupted", reason, next_step: `gantry doctor, then: gantry wait ${run}` };
  }
  const place = isQueued ? "queued for a worker that takes supervisors" : "supervised by a worker";
  const reason = isHandedOver ? place + news : "being handed over to a worker";
  return { status: "running", reason, next_step: `gantry wait ${run}` };
}

export function standingOf(state: State, outside: Outside): Standing {
  const remedies = new Map<string, Remedy>();
  const standing = standingWith(state, outside, (remedy) => {
    const command = commandFor(shellWord(state.run), remedy);
    remedies.set(command, remedy);
    return command;
  });
  if (!outside.elsewhere) return { ...standing, remedies: [...remedies.values()] };
  const { isActive, heard } = outside.elsewhere;
  const isAtWork = standing.status === "interrupted" && isActive;
  return {
    status: isAtWork ? "running" : standing.status,
    reason: isAtWork ? `in another clone, last heard of at ${heard}` : standing.reason,
    next_step: `another clone has it${state.pr?.url ? `: ${state.pr.url}` : ""}`,
    remedies: [],
  };
}

function standingWith(state: State, outside: Outside, offer: Offer): Omit<Standing, "remedies"> {
  const run = shellWord(state.run);
  const resume = (): string => offer({ type: "resume" });
  if (state.cancelled)
    return {
      status: "cancelled",
      reason: state.cancelledBecause ?? "a person cancelled it",
      next_step: state.feature
        ? `gantry build "<the idea>" --name ${run} --fresh`
        : `gantry run ${shellWord(state.ticket.source ?? "<ticket>")} --fresh`,
    };
  if (state.stop?.status === "ready") {
    const execute =
      state.feature && isHandedOff(state.pipeline, state.feature)
        ? `gantry execute ${shellWord(state.feature.paths.plan)}`
        : undefined;
    if (outside.merged) return { status: "merged", reason: null, next_step: execute ?? "gantry clean" };
    if (outside.voided !== undefined)
      return { status: "blocked", reason: `${outside.voided}, so its verdict is void`, next_step: resume() };
    if (execute !== undefined) return { status: "ready", reason: null, next_step: execute };
    if (outside.behind)
      return { status: "ready", reason: `the forge wants ${state.baseBranch} merged in`, next_step: resume() };
    if (outside.baseMoved)
      return { status: "ready", reason: `${state.baseBranch} has moved since the verdict`, next_step: resume() };
    return {
      status: "ready",
      reason: null,
      next_step: state.pr?.url ? `review and merge ${state.pr.url}` : `gantry pr ${run}`,
    };
  }
  if (state.stop && outside.merged) return { status: "merged", reason: null, next_step: "gantry clean" };
  if (state.paused) return { status: "paused", reason: "a person paused it", next_step: resume() };
  if (state.stop)
    return {
      status: state.stop.status,
      reason: state.stop.reason,
      next_step: nextStepAtStop(state, state.stop, run, offer),
    };
  if (outside.away) return awayStanding(run, outside.away, outside.supervisor !== null);
  if (outside.supervisor === null)
    return {
      status: "interrupted",
      reason: "its supervisor is gone, and nothing is lost (if it met an error, that is in .git/gantry/supervisor.log)",
      next_step: resume(),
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
