// Finding and ending processes. Linux has /proc; macOS is asked through ps.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "./errors.ts";

/** A process id together with its start time, so that a reused id is another process. */
export interface ProcessRef {
  pid: number;
  stamp: string;
}

interface Row {
  pid: number;
  parent: number;
  group: number;
}

const hasProc = process.platform === "linux";
/** The place of the start time among the fields of `statOf`. */
const START = 19;
let bootId: string | undefined;

function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, "latin1");
  } catch {
    // It has ended, or is somebody else's.
    return "";
  }
}

/** The fields of /proc/<pid>/stat after the name, which may hold spaces and brackets. */
function statOf(pid: number): string[] {
  const stat = readProc(`${pid}/stat`);
  return stat === "" ? [] : stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function ps(...args: string[]): string[] {
  const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" }, maxBuffer: 256 * 1024 * 1024 } as const;
  const { stdout, error } = spawnSync("/bin/ps", args, options);
  if (error) {
    throw new UserError("gantry cannot watch its processes, since /bin/ps does not start", {
      why: "macOS lets no sandboxed program start it",
      fix: "start gantry outside any sandbox, such as that of the agent which calls it",
      cause: error,
    });
  }
  return stdout
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function findProcess(pid: number): ProcessRef | undefined {
  if (!hasProc) {
    const [state, ...started] = ps("-o", "stat=,lstart=", "-p", String(pid))[0]?.split(/\s+/) ?? [];
    return state === undefined || state.startsWith("Z") ? undefined : { pid, stamp: started.join("-") };
  }
  const stat = statOf(pid);
  if (stat.length === 0 || stat[0] === "Z") return undefined;
  bootId ??= readProc("sys/kernel/random/boot_id").slice(0, 8);
  return { pid, stamp: `${bootId}-${stat[START] ?? ""}` };
}

export function thisProcess(): ProcessRef {
  const self = findProcess(process.pid);
  if (!self) throw new Error("gantry cannot see its own process");
  return self;
}

export function isAlive({ pid, stamp }: ProcessRef): boolean {
  return findProcess(pid)?.stamp === stamp;
}

const allPids = (): number[] => fs.readdirSync("/proc").map(Number).filter(Number.isInteger);

/** When each process started, in ticks since the boot, and when that was read. */
const starts = new Map<number, { tick: number; seen: number }>();
/** Far less than it takes the system to hand an id out again. */
const TRUST = 10_000;

function startOf(pid: number): number {
  const start = starts.get(pid) ?? { tick: Number(statOf(pid)[START] ?? Infinity), seen: Date.now() };
  starts.set(pid, start);
  return start.tick;
}

/** A process inherits its environment, so none that is older than the leader has the leader's marker. */
function withMarker(leader: ProcessRef, marker: string): number[] {
  if (!hasProc)
    return ps("-axwwE", "-o", "pid=,command=").flatMap((line) =>
      line.includes(marker) ? [Number.parseInt(line)] : [],
    );
  for (const [pid, { seen }] of starts) if (Math.abs(Date.now() - seen) > TRUST) starts.delete(pid);
  const since = Number(leader.stamp.split("-")[1]);
  return allPids().filter((pid) => !(startOf(pid) < since) && readProc(`${pid}/environ`).includes(`${marker}\0`));
}

function allRows(): Row[] {
  const rows = hasProc
    ? allPids().map((pid) => [pid, ...statOf(pid).slice(1, 3)])
    : ps("-ax", "-o", "pid=,ppid=,pgid=").map((line) => line.split(/\s+/));
  return rows.map(([pid, parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }));
}

/** The leader's group, all that carry the marker (a daemon leaves the group, but keeps its environment), and their offspring. */
export function family(leader: ProcessRef, marker: string): ProcessRef[] {
  const group = isAlive(leader) ? leader.pid : undefined;
  const found = new Set(withMarker(leader, marker));
  if (group === undefined && found.size === 0) return [];
  const rows = allRows();
  for (const row of rows) if (row.group === group) found.add(row.pid);
  for (const pid of found) for (const row of rows) if (row.parent === pid) found.add(row.pid);
  found.delete(process.pid);
  return [...found].flatMap((pid) => findProcess(pid) ?? []);
}

function signalAll(processes: ProcessRef[], signal: NodeJS.Signals): void {
  for (const each of processes.filter(isAlive)) {
    try {
      process.kill(each.pid, signal);
    } catch {
      // It ended by itself just now.
    }
  }
}

/** Asks a whole process tree to end, then kills what is left. `marker` is a `NAME=value` in its environment. */
export async function endFamily(leader: ProcessRef, marker: string): Promise<void> {
  let members = family(leader, marker);
  // Again after each kill, since one of them may have forked meanwhile.
  for (let pass = 0; members.length > 0 && pass < 20; pass += 1) {
    signalAll(members, pass === 0 ? "SIGTERM" : "SIGKILL");
    for (let waited = 0; waited < 1000 && members.some(isAlive); waited += 10) await sleep(10);
    members = [...members.filter(isAlive), ...family(leader, marker)];
  }
}
