// What the statistics need of one run's record.
import fs from "node:fs";
import path from "node:path";
import type { ProgramEnded, Recorded } from "../../engine/events.ts";
import { sendsBack } from "../../engine/findings.ts";
import { seatOf, writesCode } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { gantryFolder, type Repo } from "../../git/repo.ts";
import { History, type Turn } from "../../run/history.ts";
import { runFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { errorCode, UserError } from "../../system/errors.ts";
import { listFolder, readIfThere } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";
import { lessonFile } from "../learn/evidence.ts";
import type { Catch, Facts } from "./tally.ts";

const caught = (by: string, what: string, at: string): Catch => ({ by, what: oneLine(what, 200), at });

function programCatches({ step, outcome, verdict, ci, findings = [] }: ProgramEnded, at: string): Catch[] {
  const failed = <T extends { result: string }>(all: T[] = []): T[] => all.filter(({ result }) => result === "failed");
  const named = [
    ...failed(verdict?.proofs).map(({ ac, head }) => caught("proofs", `${ac}: ${head?.why ?? "no proof"}`, at)),
    ...failed(verdict?.checks).map(({ name, why }) => caught(`check ${name}`, why ?? "failed", at)),
    ...failed(verdict?.rules).map(({ title, why }) => caught(title, why ?? "failed", at)),
    ...(ci?.result === "failed" ? [caught("CI", findings[0]?.summary ?? "failed", at)] : []),
  ];
  if (named.length > 0 || outcome === "blocked") return named;
  return findings
    .filter(sendsBack)
    .slice(0, 1)
    .map(({ summary }) => caught(step, summary, at));
}

function turnCatches({ step, focus, result, end }: Turn): Catch[] {
  const at = end?.at ?? "";
  if (result?.kind === "rejected") return [caught("write scope", result.paths.join(", "), at)];
  const findings = result?.kind === "answered" ? (result.account.findings ?? []) : [];
  return findings
    .filter(sendsBack)
    .slice(0, 1)
    .map(({ summary }) => caught(seatOf(step, focus), summary, at));
}

export function readFacts(record: string): { state: State; last: Recorded; facts: Facts } {
  const history = new History();
  const catches: Catch[] = [];
  const stops: string[] = [];
  // By head and check, since a result is reused where nothing has changed.
  const times = new Map<string, { name: string; ms: number }>();
  let rounds = 0;
  let round = 0;
  const { state, last } = readRecord(record, (event) => {
    // `revise` counts from 0 again, and takes back none of the rounds before it.
    if (event.type === "entered") [rounds, round] = [rounds + Math.max(0, event.round - round), event.round];
    history.take(event);
    if (event.type === "program-ended") catches.push(...programCatches(event, event.at));
    if (event.type === "program-ended")
      for (const { name, ms = 0 } of event.verdict?.checks ?? [])
        times.set(`${event.verdict?.head ?? ""} ${name}`, { name, ms });
    if (event.type === "stopped") stops.push(event.cause);
  });
  const { turns } = history;
  const ready = history.legs.find(({ ending }) => ending === "ready");
  const facts: Facts = {
    run: state.run,
    profile: state.pipeline.name,
    feature: state.feature ? state.run : state.parent?.run,
    finished: !state.feature && (ready !== undefined || stops.includes("rounds") || stops.includes("crashes")),
    firstPass: ready?.stays.at(-1)?.round === 0,
    rounds,
    turns: turns.map((turn) => {
      const step = state.pipeline.steps[turn.step];
      const counts = turn.result !== undefined && !["rate-limited", "unusable"].includes(turn.result.kind);
      const wroteCode = counts && step !== undefined && writesCode(step);
      return { harness: turn.harness, model: turn.model, usd: turn.usage?.usd ?? null, counts, wroteCode };
    }),
    checks: Object.keys(state.config.checks).map((name) => ({
      name,
      ms: [...times.values()].reduce((sum, each) => sum + (each.name === name ? each.ms : 0), 0),
    })),
    catches: [...catches, ...turns.flatMap(turnCatches)],
  };
  return { state, last, facts };
}

export const isLearntIn =
  ({ root }: Repo) =>
  (check: string): boolean =>
    fs.existsSync(path.join(root, lessonFile(check)));

/** Runs that were started over. What they cost was spent all the same. */
export function replacedFacts(repo: Repo): Facts[] {
  const folder = gantryFolder(repo, "kept");
  const newest = new Map<string, { seq: number; facts: Facts }>();
  for (const name of listFolder(folder)) {
    try {
      const { state, last, facts } = readFacts(path.join(folder, name, "record.jsonl"));
      // A run that another clone carried further leaves its shorter record here too.
      const isLive = readIfThere(runFiles(repo, state.run).record)?.split("\n", 1)[0]?.includes(`"${state.id}"`);
      if (!isLive && last.seq > (newest.get(state.id)?.seq ?? 0)) newest.set(state.id, { seq: last.seq, facts });
    } catch (error) {
      if (!(error instanceof UserError) && errorCode(error) !== "ENOENT") throw error;
    }
  }
  return [...newest.values()].map(({ facts }) => facts);
}
