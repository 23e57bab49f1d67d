// What the statistics need of one run's record.
import type { ProgramEnded, Recorded } from "../../engine/events.ts";
import { sendsBack } from "../../engine/findings.ts";
import { seatOf, writesCode } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { History, type Turn } from "../../run/history.ts";
import { readRecord } from "../../run/record.ts";
import { oneLine } from "../../system/text.ts";
import type { Catch, Facts } from "./tally.ts";

const caught = (by: string, what: string, at: string): Catch => ({ by, what: oneLine(what, 200), at });

function programCatches({ step, outcome, verdict, ci, findings = [] }: ProgramEnded, at: string): Catch[] {
  const failed = <T extends { result: string }>(all: T[] = []): T[] => all.filter(({ result }) => result === "failed");
  const named = [
    ...failed(verdict?.proofs).map(({ ac, head }) => caught("proofs", `${ac}: ${head?.why ?? "no proof"}`, at)),
    ...failed(verdict?.checks).map(({ name, why }) => caught(`check ${name}`, why ?? "failed", at)),
    ...failed(verdict?.rules).map(({ id, title, why }) => caught(`${id} ${title}`, why ?? "failed", at)),
    ...(ci?.result === "failed" ? [caught("CI", findings[0]?.summary ?? "failed", at)] : []),
  ];
  if (named.length > 0 || outcome === "blocked") return named;
  return findings.filter(sendsBack).map(({ summary }) => caught(step, summary, at));
}

function turnCatches({ step, focus, result, end }: Turn): Catch[] {
  const at = end?.at ?? "";
  if (result?.kind === "rejected") return [caught("write scope", result.paths.join(", "), at)];
  const findings = result?.kind === "answered" ? (result.account.findings ?? []) : [];
  return findings.filter(sendsBack).map(({ summary }) => caught(seatOf(step, focus), summary, at));
}

export function readFacts(record: string): { state: State; last: Recorded; facts: Facts } {
  const history = new History();
  const catches: Catch[] = [];
  const stops: string[] = [];
  const { state, last } = readRecord(record, (event) => {
    history.take(event);
    if (event.type === "program-ended") catches.push(...programCatches(event, event.at));
    if (event.type === "stopped") stops.push(event.cause);
  });
  const { turns } = history;
  const ready = history.legs.find(({ ending }) => ending === "ready");
  const facts: Facts = {
    run: state.run,
    profile: state.pipeline.name,
    finished: ready !== undefined || stops.includes("rounds") || stops.includes("crashes"),
    firstPass: ready?.stays.at(-1)?.round === 0,
    rounds: state.round,
    turns: turns.map((turn) => {
      const step = state.pipeline.steps[turn.step];
      const counts = turn.result !== undefined && !["rate-limited", "unusable"].includes(turn.result.kind);
      const wroteCode = counts && step !== undefined && writesCode(step);
      return { harness: turn.harness, model: turn.model, usd: turn.usage?.usd ?? null, counts, wroteCode };
    }),
    catches: [...catches, ...turns.flatMap(turnCatches)],
  };
  return { state, last, facts };
}
