// A turn or the checks, done for a supervisor on another machine with the very code that would do them there.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { agentStepOf, isWriter, seatOf } from "../../engine/pipeline.ts";
import { runningTurns, type State } from "../../engine/state.ts";
import { gantryFolder } from "../../git/repo.ts";
import { openRun, openServices, type Run } from "../../run/context.ts";
import { runFiles } from "../../run/layout.ts";
import { replay } from "../../run/record.ts";
import { perform } from "../../steps/perform.ts";
import { jobFolders } from "../../steps/turn/files.ts";
import { listFolder, writeWhole } from "../../system/files.ts";
import { holderOf, tryLock, unlock, waitForLock } from "../../system/lock.ts";
import { removeTree } from "../../system/remove.ts";
import { oneLine, safeName } from "../../system/text.ts";
import { endLeftoverCommands } from "../../workspace/commands.ts";
import { learnCopiedSecrets } from "../../workspace/copies/copied-secrets.ts";
import { filesToCopy } from "../../workspace/copies/copied.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import { type JobBundle, keptOf, listRefs, pack } from "../bundle.ts";
import { jobRef, keyIn, type RemoteWork } from "../jobs.ts";
import { logsOfTurn, readLogs } from "../logs.ts";
import type { Outcome, Result, WorkJob } from "../requests.ts";
import { askToCancel, type JobAtWork } from "./job.ts";

/** Jobs in one lane use the same work trees. */
function laneOf({ pipeline }: State, work: RemoteWork): string {
  if (work.type !== "turn") return "judge";
  return isWriter(agentStepOf(pipeline, work.turn.step)) ? "work" : `read-${seatOf(work.turn.step, work.turn.focus)}`;
}

/** Ends an older job in the lane, which the run has given up. False if this is the older one. */
async function enterLane({ repo, id, signal }: JobAtWork, lock: string, seq: number): Promise<boolean> {
  while (!tryLock(lock, `${seq}:${id}`)) {
    const [theirs, other] = holderOf(lock)?.note.split(":") ?? [];
    if (Number(theirs) > seq || signal.aborted) return false;
    if (other !== undefined) askToCancel(repo, other);
    await sleep(100);
  }
  return true;
}

/** An agent whose job has died must not go on writing in a work tree. */
async function endGivenUpTurns({ state, files, runner }: Run): Promise<void> {
  const turns = path.dirname(files.turn(1));
  for (const name of listFolder(turns)) {
    const number = Number.parseInt(name);
    if (number <= state.lastTurn && !runningTurns(state).some(({ turn }) => turn === number))
      await runner.stop(path.join(turns, name));
  }
}

/** An agent's script is taken from the checkout. Here that is the base, which no turn of the run has written. */
async function checkOutBase({ repo, state }: Run, work: RemoteWork): Promise<void> {
  const [program = "", script = ""] = work.type === "turn" ? (work.turn.agent.command ?? []) : [];
  const isRelative = (word: string): boolean => /^[^-/]/.test(word) && /[./]/.test(word);
  if (![program, script].some(isRelative)) return;
  const lock = gantryFolder(repo, "checking-out");
  await waitForLock(lock, 50);
  await repo.git(["read-tree", "--reset", "-u", state.base]).finally(() => unlock(lock));
}

async function warnOfWhatIsMissing(run: Run): Promise<void> {
  const { config, run: name } = run.state;
  const warn = (text: string): void => run.observer.notice(name, `on the runner, ${text}`);
  await chooseSandbox(run, config, warn);
  if (config.worktree.copy.length > 0 && (await filesToCopy(run.repo, run.state.config)).length === 0)
    warn(`worktree.copy finds nothing. Your files are not sent there; put its own in ${run.repo.root}`);
}

async function attempt(run: Run, work: RemoteWork, signal: AbortSignal): Promise<Outcome | undefined> {
  try {
    signal.throwIfAborted();
    if (work.type !== "top") return await perform(run, work, signal);
    const { judgeTop } = await import("../../steps/feature/top.ts");
    return { type: "top-judged", judged: await judgeTop(run, work.step, work.head, signal) };
  } catch (error) {
    if (!signal.aborted) throw error;
    return work.type === "turn" ? perform(run, { type: "abort-turn", turn: work.turn }, signal) : undefined;
  }
}

async function packResult(run: Run, id: string, work: RemoteWork, event: Outcome, notices: string[]): Promise<void> {
  const { git } = run.repo;
  const kept = await listRefs(git, keptOf(run.state.run));
  const logs = readLogs(run.files, [
    ...(work.type === "turn" ? logsOfTurn(run.files, work.turn.turn) : []),
    ...listFolder(run.files.evidence)
      .filter((name) => JSON.stringify(event).includes(name))
      .map((name) => path.join(run.files.evidence, name)),
  ]);
  const result = event.type === "turn-ended" ? event.result : undefined;
  await pack<Result>(git, jobRef(id, "result"), {
    data: { ...run.secrets.maskProse({ event }), kept, logs: [...logs.keys()], notices },
    files: logs,
    commits: [
      result && "written" in result ? result.written?.commit : undefined,
      result && "kept" in result ? result.kept : undefined,
      ...Object.values(kept),
    ],
  });
  if (work.type === "turn") for (const folder of jobFolders(run.files, work.turn.turn)) removeTree(folder);
}

/** False if it was cancelled with nothing to hand in. */
export async function doWork(job: JobAtWork, { data, record }: JobBundle<WorkJob>): Promise<boolean> {
  const { work, increments = {} } = data;
  const { id, repo, machine } = job;
  const { state, last } = replay(record.toString().split("\n").slice(0, -1), id);
  const notices: string[] = [];
  let shown = "";
  const services = await openServices(machine, repo, {
    event: () => undefined,
    notice: (_, text) => void notices.push(services.secrets.mask(text)),
    activity(_run, _who, text) {
      if (text !== shown) job.progress({ activity: oneLine(services.secrets.mask((shown = text)), 200) });
    },
  });
  const lane = laneOf(state, work);
  const shared = runFiles(repo, keyIn(id));
  // Within the run's own folder, since another person's feature may have increments of the same names.
  const incrementRecord = (name: string): string => path.join(shared.folder, "increments", safeName(name));
  const files = { ...shared, commands: path.join(shared.commands, lane), incrementRecord };
  // The supervisor signs, since the key is not here.
  const gitSettings = new Map([...services.gitSettings, ["commit.gpgsign", "false"]]);
  const run = openRun({ ...services, gitSettings }, files, state);

  const lock = path.join(files.folder, "lanes", lane);
  if (!(await enterLane(job, lock, last.seq))) return false;
  try {
    // For the teardown, when the run is tidied away.
    writeWhole(files.record, record);
    for (const [name, text] of Object.entries(increments)) writeWhole(incrementRecord(name), text);
    await Promise.all([endLeftoverCommands(run.workspace), endGivenUpTurns(run), checkOutBase(run, work)]);
    await learnCopiedSecrets(run.secrets, run.repo, run.state);
    if (work.type === "turn" && work.turn.turn === 1) await warnOfWhatIsMissing(run);
    const event = await attempt(run, work, job.signal);
    if (event) await packResult(run, id, work, event, notices);
    return event !== undefined;
  } finally {
    unlock(lock);
  }
}
