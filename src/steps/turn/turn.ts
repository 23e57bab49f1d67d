import fs from "node:fs";
import { remoteOfConfig } from "../../config/sections/runner.ts";
import { stepNow } from "../../engine/alone.ts";
import type { Event, TurnResult, TurnStarted } from "../../engine/events.ts";
import { hasHandoff, isWriter, seatOf } from "../../engine/pipeline.ts";
import { standingProofs } from "../../engine/requests.ts";
import { seatAt } from "../../engine/transitions.ts";
import type { Harness, Pulse, Report } from "../../ports/harness.ts";
import type { JobEnd } from "../../ports/runner.ts";
import { addUsage } from "../../ports/usage.ts";
import type { Run } from "../../run/context.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { fence } from "../../system/fenced.ts";
import { describeEnd, limitsOf } from "../../workspace/commands.ts";
import { copyOf, WORK } from "../../workspace/copies/provide.ts";
import { takeSnapshot } from "../../workspace/copies/snapshot.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import { release } from "../../workspace/sandbox/confine.ts";
import { remembered } from "../../workspace/workspace.ts";
import { fillTemplate } from "../template.ts";
import { answerSchema, Malformed, parseAnswer } from "./answer.ts";
import { keepWork, type TurnAtWork } from "./at-work.ts";
import { withWorkBeside } from "./beside.ts";
import { collectReading, collectWriting, type Concluded } from "./collect.ts";
import { jobFolders, removeLinksLeft, repairFolders, turnFiles, wasSandboxed } from "./files.ts";
import { isReadOnly, launch, SHARED, startAgent } from "./launch.ts";
import { afterRefusals } from "./refused.ts";
import { afterRenewal } from "./renewal.ts";
import { toTurnReport } from "./report.ts";

const MINUTE = 60_000;
const NEARLY_FULL = 4 * 1024 * 1024;

function atWork(
  run: Run,
  turn: TurnStarted,
  writtenOnBase: TurnAtWork["writtenOnBase"] = () => Promise.resolve([]),
): TurnAtWork {
  const step = stepNow(run.state, turn.step);
  return {
    run,
    step,
    turn,
    writtenOnBase,
    copy: copyOf(run.workspace, isWriter(step) ? WORK : `read-${seatOf(turn.step, turn.focus).replace(":", ".")}`),
  };
}

interface Ended {
  folder: string;
  end: JobEnd;
  report: Report;
  adopted: boolean;
}

type FailedTurn = Extract<TurnResult, { kind: "crashed" | "rate-limited" | "unusable" | "lost" }>;

/** Starts one call of the agent, or adopts it if a supervisor already has, and waits for its end. */
async function attend(
  at: TurnAtWork,
  harness: Harness,
  folder: string,
  start: () => Promise<void>,
  signal: AbortSignal,
): Promise<Ended> {
  const { run, step, turn } = at;
  const seat = seatOf(turn.step, turn.focus);
  const adopted = run.runner.hasStarted(folder);
  try {
    run.observer.activity(run.state.run, seat, "starting");
    if (!adopted) await start();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const report = { kind: "unusable", reason: inFull(error), fix: error.fix } as const;
    return { folder, end: { kind: "lost" }, report, adopted };
  }

  const follower = harness.follow(turnFiles(folder));
  const pulse = (): Pulse => {
    const now = follower.poll();
    run.observer.activity(run.state.run, seat, run.secrets.mask(now.latest ?? ""));
    return now;
  };
  const follow = (): Promise<JobEnd> => run.runner.follow(folder, { ...limitsOf(run.state.config), signal, pulse });
  const end = await (hasHandoff(step, "validation")
    ? (await import("./probes.ts")).answeringProbes(at, folder, signal, follow)
    : follow());
  release(folder);
  removeLinksLeft(folder);
  return { folder, end, report: follower.finish(end.kind === "exited" ? end.code : null), adopted };
}

const startedJobs = ({ run, turn }: TurnAtWork): string[] =>
  jobFolders(run.files, turn.turn).filter((folder) => run.runner.hasStarted(folder));

function maskLogs(at: TurnAtWork): void {
  for (const folder of startedJobs(at))
    for (const each of new Set([folder, turnFiles(folder).out])) at.run.secrets.maskLogs(each);
}

/** Sees a turn to its result. */
export async function performTurn(run: Run, turn: TurnStarted, signal: AbortSignal): Promise<Event> {
  if (!turn.isBlind) return performSeeing(run, turn, signal);
  return (await import("./blind.ts")).performBlind(run, turn, (...blind) => performSeeing(...blind, signal));
}

async function performSeeing(run: Run, turn: TurnStarted, signal: AbortSignal): Promise<Event> {
  const { takes } = turn;
  return withWorkBeside(run, turn, signal, async (writtenOnBase) => {
    const at = atWork(run, turn, writtenOnBase);
    const isShared =
      isReadOnly(at.step, await run.ports.harness(turn.agent.harness)) &&
      turn.attempt === 1 &&
      !remoteOfConfig(run.state.config);
    if (isShared && (await chooseSandbox(run, run.state.config)))
      at.copy = remembered(run.workspace, SHARED, () => copyOf(run.workspace, SHARED));
    if (!takes) return callAgent(at, signal);
    const snapshot = { tree: takes.kept, nested: [], editedSubmodules: [] };
    return {
      type: "turn-ended",
      turn: turn.turn,
      result: await collectWriting(at, { kind: "answered", account: takes.account }, snapshot),
    };
  });
}

/** An answer that cannot be used is asked for again in the same conversation. */
async function callAgent(at: TurnAtWork, signal: AbortSignal): Promise<Event> {
  const { run, turn } = at;
  const harness = await run.ports.harness(turn.agent.harness);
  let ended = await attend(at, harness, run.files.turn(turn.turn), () => launch(at, harness, signal), signal);
  if (ended.report.kind === "unusable" && startedJobs(at).length === 0)
    return { type: "turn-ended", turn: turn.turn, result: ended.report };

  let { usage } = ended.report;
  let concluded = await conclude(at, ended);
  for (const folder of repairFolders(run.files, turn.turn)) {
    const { session } = ended.report;
    if (concluded.kind !== "crashed" || session === undefined || !at.copy.exists) break;
    const view = { reason: concluded.reason, schema: fence(JSON.stringify(answerSchema(at.step))) };
    const call = { folder, session, prompt: fillTemplate(run.assets, "repair.md", view) };
    run.observer.notice(
      run.state.run,
      run.secrets.mask(`asking the ${turn.role} to correct its answer: ${concluded.reason}`),
    );
    ended = await attend(at, harness, folder, () => startAgent(at, harness, call, signal), signal);
    usage = addUsage(usage, ended.report.usage, harness.sessionTotals);
    concluded = await conclude(at, ended);
  }

  const explained = afterRenewal(at, harness, ended, afterRefusals(at, ended.folder, ended.end, concluded));
  const result = await withFiles(at, explained, signal);
  if (isWriter(at.step) && at.copy.exists) at.copy.remember({ saved: at.copy.memo.at });
  maskLogs(at);
  return { type: "turn-ended", turn: turn.turn, result, usage, sandboxed: startedJobs(at).every(wasSandboxed) };
}

/** Ends a cancelled turn. Its work stays in the work tree, and is kept under a ref too. */
export async function abortTurn(run: Run, turn: TurnStarted): Promise<Event> {
  const at = atWork(run, turn);
  const jobs = startedJobs(at);
  for (const folder of jobs) {
    await run.runner.stop(folder);
    release(folder);
  }
  maskLogs(at);
  const kept = isWriter(at.step) && jobs.length > 0 ? await keepWork(at, "cancelled") : undefined;
  return { type: "turn-ended", turn: turn.turn, result: { kind: "lost", kept } };
}

async function withFiles(at: TurnAtWork, result: Concluded | FailedTurn, signal: AbortSignal): Promise<TurnResult> {
  const writes = isWriter(at.step);
  if (result.kind === "answered" || result.kind === "asked" || result.kind === "blocked") {
    return writes
      ? collectWriting(at, result, await takeSnapshot(at.copy), signal)
      : collectReading(at, result, signal);
  }
  return writes ? { ...result, kept: await keepWork(at, result.kind) } : result;
}

async function conclude(at: TurnAtWork, { end, report, adopted }: Ended): Promise<Concluded | FailedTurn> {
  const { run, step, turn, copy } = at;
  if (!copy.exists) return { kind: adopted ? "lost" : "crashed", reason: "its work tree was deleted" };
  switch (report.kind) {
    case "answer":
      try {
        const answer = await parseAnswer(step, run.state.ticket.criteria, report.value, standingProofs(run.state));
        return answer.kind === "claim" ? { kind: "answered", account: await toTurnReport(at, answer.claim) } : answer;
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        return { kind: "crashed", reason: `its answer was refused: ${error.message}` };
      }
    case "rate-limit": {
      // With no reset time, or one that has passed, the wait doubles so that a stuck limit is not hammered.
      const backOff = (first: number): number =>
        Date.now() + Math.min(30 * MINUTE, first * 2 ** seatAt(run.state, turn.focus).waits);
      return {
        kind: "rate-limited",
        said: report.said,
        until: Math.max(report.until ?? 0, backOff(report.until === undefined ? MINUTE / 2 : 1000)),
      };
    }
    case "unusable":
      return { kind: "unusable", reason: report.reason, fix: report.fix };
    case "crash":
      if (isNearlyFull(copy.folder) || isNearlyFull(run.files.folder)) {
        return { kind: "unusable", reason: "the disk is full", fix: "free some disk space" };
      }
      if (end.kind === "lost" && adopted) return { kind: "lost" };
      return {
        kind: "crashed",
        reason:
          end.kind === "exited" || end.kind === "answered"
            ? report.reason
            : `the agent ${describeEnd(run.state.config, end)}`,
      };
  }
}

function isNearlyFull(folder: string): boolean {
  const { bavail, bsize, blocks } = fs.statfsSync(folder);
  return bavail * bsize < Math.min(NEARLY_FULL, (blocks * bsize) / 100);
}
