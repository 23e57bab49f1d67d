import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Job, type JobEnd, MOST_OUTPUT, type Runner, type Watch } from "../../ports/runner.ts";
import { readIfThere, sizeOf, writeWhole } from "../../system/files.ts";
import { endFamily, family, findProcess, isAlive, type ProcessRef } from "../../system/processes.ts";
import { AwakeClock, Wakeup } from "../../system/time.ts";

// The shell waits for a go, so no job runs before its process is on file. Afterwards it ends its own group:
// it can do so safely even with no supervisor, whereas the group's id may be reused once the shell is gone.
// For a job that ends with its parent, the pipe stays open, and closes only when the parent is gone.
const WRAPPER = `read -r go || exit
folder=$1 input=$2 after=$3; shift 3
if [ "$after" = tied ]; then { { read -r _ <&3; kill -s KILL 0; } & } 3<&0; fi
"$@" <"$input"
echo $? >"$folder/exit"
[ "$after" = stay ] || kill -s KILL 0`;

const TICK = 100;
const SLOW_TICK = 3000;
const ASKING_IS_CHEAP = os.platform() === "linux";
/** How long an agent that has answered may stay before it is ended: in silence, and at all. */
const LINGER = { silent: 5000, talking: 30_000 };
const LONG_SILENCE = 20_000;

interface Launched {
  leader: ProcessRef;
  marker: string;
  leavesServices: boolean;
}

const bells = new Map<string, Wakeup>();

function readLaunched(folder: string): Launched | undefined {
  const text = readIfThere(path.join(folder, "process"));
  return text ? (JSON.parse(text) as Launched) : undefined;
}

function readEnd(folder: string): JobEnd | undefined {
  const verdict = readIfThere(path.join(folder, "ended"));
  const kind = (["timeout", "idle", "flood", "answered", "decided"] as const).find((each) => each === verdict);
  if (kind) return { kind };
  const code = readIfThere(path.join(folder, "exit"));
  return code?.endsWith("\n") ? { kind: "exited", code: Number(code) } : undefined;
}

function start(job: Job): void {
  fs.mkdirSync(job.folder, { recursive: true });
  const stdout = fs.openSync(path.join(job.folder, "stdout"), "a");
  const stderr = job.oneLog ? stdout : fs.openSync(path.join(job.folder, "stderr"), "a");
  const token = randomUUID();
  const leavesServices = job.leavesServices ?? false;
  const after = leavesServices ? "stay" : job.endsWithParent ? "tied" : "end";
  const args = [job.folder, job.input ?? "/dev/null", after, ...job.argv];
  const child = spawn("/bin/sh", ["-c", WRAPPER, "gantry", ...args], {
    cwd: job.cwd,
    env: { ...job.env, GANTRY_JOB: token },
    stdio: ["pipe", stdout, stderr],
    detached: true,
  });
  for (const fd of new Set([stdout, stderr])) fs.closeSync(fd);

  const wakeup = new Wakeup();
  // A start that fails shows as a missing process, just below.
  child
    .on("error", () => undefined)
    .on("exit", () => wakeup.wake())
    .unref();
  child.stdin?.on("error", () => undefined);
  try {
    const leader = child.pid === undefined ? undefined : findProcess(child.pid);
    if (!leader) throw new Error(`a shell could not be started in ${job.cwd}`);
    const launched: Launched = { leader, marker: `GANTRY_JOB=${token}`, leavesServices };
    writeWhole(path.join(job.folder, "process"), JSON.stringify(launched));
    bells.set(job.folder, wakeup);
    child.stdin?.write("go\n");
    if (after !== "tied") child.stdin?.end();
  } catch (error) {
    child.stdin?.end();
    throw error;
  }
}

async function watchUntilEnd(folder: string, leader: ProcessRef, watch: Watch): Promise<JobEnd> {
  const wakeup = bells.get(folder) ?? new Wakeup();
  const clock = new AwakeClock();
  let size = 0;
  let lastHeard = 0;
  let answeredAt = Infinity;
  let nextLook = 0;
  let askedAt = -1;
  for (;;) {
    // In this order: a process that is seen dead has had its chance to leave an exit code.
    // Where asking costs a process, as on macOS, it is done less often. An exit code is still seen at once.
    const alive = clock.read() < nextLook || isAlive(leader);
    if (!ASKING_IS_CHEAP && clock.read() >= nextLook) nextLook = clock.read() + SLOW_TICK;
    const end = readEnd(folder) ?? (alive ? undefined : { kind: "lost" as const });
    if (end) return end;
    watch.signal.throwIfAborted();

    const now = clock.read();
    const pulse = watch.pulse?.();
    const written = sizeOf(path.join(folder, "stdout")) + sizeOf(path.join(folder, "stderr"));
    if (written !== size || pulse?.busy) [size, lastHeard] = [written, now];
    answeredAt = pulse?.answered ? Math.min(answeredAt, now) : Infinity;

    let silence: "idle" | "decided" | undefined = now - lastHeard > watch.idleLimit ? "idle" : undefined;
    if (!silence && now - lastHeard > Math.min(LONG_SILENCE, watch.idleLimit / 2) && askedAt < lastHeard) {
      askedAt = lastHeard;
      if (await watch.isDecided?.()) silence = "decided";
    }
    const overdue = now > watch.timeLimit ? "timeout" : silence;
    const lingers = now - Math.max(answeredAt, lastHeard) > LINGER.silent || now - answeredAt > LINGER.talking;
    const flood = written > MOST_OUTPUT * 1024 * 1024 ? "flood" : undefined;
    const kind = pulse?.answered && (overdue || lingers) ? "answered" : (overdue ?? flood);
    if (kind) {
      writeWhole(path.join(folder, "ended"), kind);
      return { kind };
    }
    await wakeup.wait(TICK);
  }
}

async function stop(folder: string): Promise<void> {
  const launched = readLaunched(folder);
  bells.delete(folder);
  if (launched) await endFamily(launched.leader, launched.marker);
}

export const localRunner: Runner = {
  hasStarted: (folder) => readLaunched(folder) !== undefined,
  isRunning(folder) {
    const launched = readLaunched(folder);
    return launched !== undefined && isAlive(launched.leader);
  },
  hasLeftProcesses(folder) {
    const launched = readLaunched(folder);
    return (
      launched !== undefined && family(launched.leader, launched.marker).some(({ pid }) => pid !== launched.leader.pid)
    );
  },
  start,
  stop,
  async follow(folder, watch) {
    const launched = readLaunched(folder);
    if (!launched) return { kind: "lost" };
    const end = await watchUntilEnd(folder, launched.leader, watch);
    if (!(launched.leavesServices && end.kind === "exited")) await stop(folder);
    return end;
  },
};
