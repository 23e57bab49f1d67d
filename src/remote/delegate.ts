// The supervisor's side of a job: send the order, wait, and take in the result.
import fs from "node:fs";
import path from "node:path";
import type { Work } from "../engine/decide.ts";
import type { Event, TurnStarted } from "../engine/events.ts";
import { seatOf } from "../engine/pipeline.ts";
import { keep } from "../git/commits.ts";
import type { Progress, RemoteJob } from "../ports/remote-runner.ts";
import type { Run } from "../run/context.ts";
import type { TopJudge } from "../steps/feature/finish.ts";
import { inFull, UserError } from "../system/errors.ts";
import { readIfThere } from "../system/files.ts";
import { keptOf, listRefs, pack, RECORD, takeKept, unpack } from "./bundle.ts";
import { checksJob, jobRef, type RemoteWork, turnJob } from "./jobs.ts";
import { Link } from "./link.ts";
import { writeLogs } from "./logs.ts";
import { commitsOf, fromProblem, type Outcome, recordBytes, type Result, type WorkJob } from "./requests.ts";
import { signed } from "./sign.ts";
import type { Transport } from "./transport.ts";

/** A person waits for `cancel`. */
const CANCEL_TIME = 60_000;

async function takeResult(
  { repo: { git }, files, state, observer }: Run,
  job: RemoteJob,
): Promise<Outcome | undefined> {
  const bundle = await unpack<Result>(git, jobRef(job.id, "result"));
  if (!bundle) return undefined;
  const { event, kept, logs, notices } = bundle.data;
  await Promise.all([takeKept(git, state.run, kept), writeLogs(git, files, bundle.commit, logs)]);
  for (const text of notices) observer.notice(state.run, text);
  return event;
}

async function fetchResult(run: Run, post: Transport, job: RemoteJob): Promise<Outcome | undefined> {
  await post.fetch(jobRef(job.id, "result"));
  return takeResult(run, job);
}

function show({ observer, state, files }: Run, work: RemoteWork, { activity, log, isQueued }: Progress): void {
  const who = work.type === "turn" ? seatOf(work.turn.step, work.turn.focus) : work.step;
  if (isQueued ?? activity) observer.activity(state.run, who, activity ?? "waiting for a worker");
  if (!log || work.type !== "turn") return;
  const file = path.join(files.turn(work.turn.turn), "stdout");
  const bytes = Buffer.from(log.bytes, "base64");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // At its own place, since a new connection sends the log again from its start.
  const fd = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_CREAT);
  try {
    fs.writeSync(fd, bytes, 0, bytes.length, log.offset);
  } finally {
    fs.closeSync(fd);
  }
}

function incrementRecords({ state, files }: Run): WorkJob["increments"] {
  const names = (state.feature?.children ?? []).flatMap(({ run }) => run ?? []);
  return Object.fromEntries(
    names.flatMap((name) => {
      const record = readIfThere(files.incrementRecord(name));
      return record === undefined ? [] : [[name, record]];
    }),
  );
}

/** Undefined if the job was lost with its machine. */
async function carryOut(run: Run, job: RemoteJob, work: RemoteWork, signal: AbortSignal): Promise<Outcome | undefined> {
  const { git } = run.repo;
  const known = await takeResult(run, job);
  if (known) return known;

  const link = await Link.of(run);
  const post = await link.post(signal);
  const [order, kept] = await Promise.all([link.order(post), listRefs(git, keptOf(run.state.run))]);
  await pack<WorkJob>(git, jobRef(job.id, "order"), {
    data: { ...order, work, increments: incrementRecords(run) },
    files: new Map([[RECORD, recordBytes(run.files)]]),
    commits: [...commitsOf(run.state, kept), work.type === "top" ? work.head : undefined],
  });
  await post.send(jobRef(job.id, "order"));

  const { problem } = await link.runner.attend(job, { signal, progress: (each) => show(run, work, each) });
  const event = await fetchResult(run, post, job);
  if (!event && problem) throw fromProblem(problem);
  return event;
}

/** Gives what the job handed in. A machine that cannot be reached must not keep a run from ending. */
async function cancel(run: Run, job: RemoteJob): Promise<Outcome | undefined> {
  const signal = AbortSignal.timeout(CANCEL_TIME);
  try {
    const link = await Link.of(run);
    await link.runner.cancel(job, signal);
    return await fetchResult(run, await link.post(signal), job);
  } catch (error) {
    if (!(error instanceof UserError) && !signal.aborted) throw error;
    const why = error instanceof UserError ? inFull(error) : "it did not answer in time";
    run.observer.notice(run.state.run, `the job ${job.id} may still be at work on the runner: ${why}`);
    return undefined;
  }
}

async function abortTurn(run: Run, turn: TurnStarted): Promise<Event> {
  const event = await cancel(run, turnJob(run.state, turn));
  const { result, usage } = event?.type === "turn-ended" ? event : { result: undefined, usage: undefined };
  // It may have finished just before.
  const commit = result && "written" in result ? result.written?.commit : undefined;
  if (commit !== undefined) await keep(run.repo.git, run.state.run, `turn-${turn.turn}-cancelled`, commit);
  const kept = commit ?? (result && "kept" in result ? result.kept : undefined);
  return { type: "turn-ended", turn: turn.turn, result: { kind: "lost", kept }, usage };
}

async function judge(run: Run, work: RemoteWork, signal: AbortSignal): Promise<Outcome> {
  const { state, files } = run;
  const job = checksJob(state, files, work.type === "top" ? work.head : state.head);
  try {
    for (let attempt = 0; attempt <= state.config.limits.crashes; attempt += 1) {
      const event = await carryOut(run, job, work, signal);
      if (event) return event;
    }
  } catch (error) {
    // Checks that a supervisor only leaves are adopted by the next.
    if (signal.aborted && (state.cancelled || state.paused)) await cancel(run, job);
    throw error;
  }
  throw new UserError("the checks keep getting lost on the runner", {
    fix: "see whether its machines run out of memory",
  });
}

const lost = ({ turn }: TurnStarted): Event => ({ type: "turn-ended", turn, result: { kind: "lost" } });

/** Does on the run's runner what `perform` does here. */
export async function delegate(run: Run, work: Work, signal: AbortSignal): Promise<Event> {
  if (work.type === "abort-turn") return abortTurn(run, work.turn);
  if (work.type !== "program" && work.type !== "turn") throw new Error(`${work.type} is no work for a runner`);
  const outcome =
    work.type === "program"
      ? await judge(run, work, signal)
      : ((await carryOut(run, turnJob(run.state, work.turn), work, signal)) ?? lost(work.turn));
  if (outcome.type === "top-judged") throw new Error(`the runner answered a ${work.type} with a feature's top`);
  return signed(run, outcome);
}

export const delegateTop: TopJudge = async (run, step, head, signal) => {
  const outcome = await judge(run, { type: "top", step, head }, signal);
  if (outcome.type !== "top-judged") throw new Error(`the runner answered a feature's top with ${outcome.type}`);
  return outcome.judged;
};
