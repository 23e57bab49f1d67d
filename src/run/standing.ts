// Where a run stands, why, and what a person does next.
import { isHandedOff } from "../engine/feature/feature.ts";
import { gateChoices, shownAtGate } from "../engine/messages.ts";
import { isDelivery, stepOf } from "../engine/pipeline.ts";
import { openQuestions, type State } from "../engine/state.ts";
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
  merged?: boolean;
  /** Why a run that ended ready no longer is. */
  voided?: string;
  /** Its forge wants the base merged in. */
  behind?: boolean;
}

export interface Standing {
  status: StatusName;
  reason: string | null;
  next_step: string;
}

function nextStepAtStop(state: State, run: string): string {
  const resume = `gantry resume ${run}`;
  switch (state.stop?.cause) {
    case "question":
      return `gantry answer ${run} ${openQuestions(state)[0]?.id ?? ""} "<your answer>"`;
    case "gate":
    case "waiver":
    case "unproven":
    case "deferral": {
      const choices = gateChoices(state);
      const shown = shownAtGate(state);
      const [read, seen] = shown ? [`read it with gantry show ${run}, then: `, ` --seen ${shown.digest}`] : ["", ""];
      return `${read}gantry approve ${run}${choices.length > 1 ? ` <${choices.join("|")}>` : ""}${seen}, or: gantry reject ${run} "<what to change>"`;
    }
    case "rewritten": {
      const { source, issue } = state.ticket;
      const amend =
        source === null ? "" : `correct them in ${issue ? source : shellWord(source)}, then: ${resume}; or `;
      return `if the words still hold: gantry approve ${run}; otherwise ${amend}have the tests mended: gantry reject ${run} "<what to change>"`;
    }
    case "protected": {
      const paths = state.visit?.seats.flatMap(({ held }) => held?.paths ?? []) ?? [];
      const allow =
        paths.length === 1
          ? `gantry allow-path ${run} ${shellWord(paths[0] ?? "")}`
          : `gantry approve ${run} (as allow-path for each)`;
      return `${allow}, or: gantry reject ${run} "<what to do instead>"`;
    }
    case "rounds":
    case "impasse": {
      const helps = state.unsettled.flatMap(({ status, help }) =>
        status === "open" && help ? [help.replace("<run>", run)] : [],
      );
      const ways = [...new Set(helps)].slice(0, 2);
      const steer = `gantry steer ${run} ${state.unsettled.findLast(({ status }) => status === "open")?.area === "tests" ? "tester" : "developer"} "<a hint>"`;
      const again = `gantry allow-round ${run}`;
      return (state.stop.cause === "rounds" ? [again, ...ways] : [...ways, `${steer}, then: ${again}`]).join(", or: ");
    }
    case "base":
    case "children":
      return state.stop.fix ?? resume;
    case "cost":
      return `${state.stop.fix ?? "raise that limit"} in .gantry/config.yaml, then: ${resume} --reload-config`;
    case "crashes":
      return `gantry retry ${run} (gantry logs ${run} shows what the agent said)`;
    case "agent":
      return [
        `${resume} once that is mended, or for a protected path: gantry allow-path ${run} <path>`,
        ...(state.stop.fix === undefined ? [] : [state.stop.fix]),
      ].join("; ");
    case "objection":
      return `commit a correction to ${state.follows ? (state.pr?.url ?? state.follows.ref.replace(/^refs\/heads\//, "")) : state.branch}, then: ${resume}`;
    default:
      // Each of these lets the run go on by itself.
      if (state.stop?.fix !== undefined && /gantry (?:allow-host|resume) /.test(state.stop.fix)) return state.stop.fix;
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

export function standingOf(state: State, outside: Outside): Standing {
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
