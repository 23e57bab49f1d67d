// Runs a command beside `worktree.servers`, inside the command's own sandbox, and ends them after it.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readEnd } from "../system/files.ts";
import { PORT_IN_USE, type Server, SERVER_EXIT, type ServersPlan } from "../workspace/servers/plan.ts";

const LONGEST_START = 60_000;
const LONGEST_STOP = 10_000;
const TICK = 50;
/** An agent calls it. It leaves a request, and waits until that is gone. */
const RESTART = `#!/bin/sh
at=$(dirname "$0")/$1
[ -e "$at.log" ] || { echo "There is no server called $1." >&2; exit 2; }
: >"$at.restart"
while [ -e "$at.restart" ]; do sleep 0.1; done
[ ! -s "$at.failed" ] || { cat "$at.failed" >&2; exit 1; }
`;

const [given = "", program = "", ...args] = process.argv.slice(2);
const plan = JSON.parse(given) as ServersPlan;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "servers-"));
// So that a test's `pkill node` spares it.
process.title = "gantry-servers";

const hasEnded = ({ exitCode, signalCode }: ChildProcess): boolean => (exitCode ?? signalCode) !== null;

/** False if no process of the group is left. */
function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  try {
    return pid !== undefined && process.kill(-pid, signal);
  } catch {
    return false;
  }
}

class Running {
  #child: ChildProcess | undefined;

  constructor(readonly server: Server) {}

  file(kind: "log" | "restart" | "failed"): string {
    return path.join(folder, `${this.server.name}.${kind}`);
  }

  async answers(): Promise<boolean> {
    const probe = spawn("/bin/sh", ["-c", this.server.ready], { stdio: "ignore", timeout: LONGEST_STOP });
    await once(probe, "exit");
    return probe.exitCode === 0;
  }

  report(what: string): string {
    const log = fs.existsSync(this.file("log")) ? readEnd(this.file("log"), 2000).trim() : "";
    return `worktree.servers.${this.server.name} ${what}${log && `:\n${log}`}`;
  }

  get death(): string | undefined {
    if (!this.#child || !hasEnded(this.#child)) return undefined;
    const { exitCode, signalCode } = this.#child;
    const hint = exitCode === 0 ? ", and must stay in the foreground" : "";
    return this.report(`ended with ${exitCode ?? signalCode ?? ""}${hint}`);
  }

  /** Says why it failed, if it does. */
  async start(): Promise<string | undefined> {
    const log = fs.openSync(this.file("log"), "w");
    this.#child = spawn("/bin/sh", ["-c", this.server.run], { stdio: ["ignore", log, log], detached: true });
    fs.closeSync(log);
    for (const end = Date.now() + LONGEST_START; Date.now() < end;) {
      const answers = await this.answers();
      if (answers || this.death !== undefined) return this.death;
      await sleep(TICK);
    }
    return this.report(`did not answer within ${LONGEST_START / 1000} seconds`);
  }

  /** A database gets the time to close its files, which may be frozen next. */
  async stop(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    signalGroup(child, "SIGTERM");
    const end = Date.now() + LONGEST_STOP;
    while (signalGroup(child, 0) && Date.now() < end) await sleep(TICK / 5);
    signalGroup(child, "SIGKILL");
  }

  async restartIfAsked(): Promise<void> {
    if (!fs.existsSync(this.file("restart"))) return;
    await this.stop();
    fs.writeFileSync(this.file("failed"), (await this.start()) ?? "");
    fs.rmSync(this.file("restart"));
  }
}

const servers = plan.servers.map((server) => new Running(server));

async function runCommand(): Promise<number> {
  fs.writeFileSync(path.join(folder, "restart"), RESTART, { mode: 0o755 });
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, GANTRY_SERVERS: folder } });
  const ended = once(child, "exit");
  while (!hasEnded(child)) {
    await Promise.race([ended, sleep(4 * TICK)]);
    for (const each of servers) await each.restartIfAsked();
  }
  const { exitCode, signalCode } = child;
  const code = exitCode ?? 128 + os.constants.signals[signalCode ?? "SIGKILL"];
  return Object.values<number>(SERVER_EXIT).includes(code) ? 1 : code;
}

function refuse(code: number, why: string): number {
  fs.writeSync(2, `\n${why}\n`);
  return code;
}

async function main(): Promise<number> {
  // In their order, since an application may need its database.
  const failures: string[] = [];
  for (const each of servers) {
    if (plan.mayMeetOthers && (await each.answers()))
      return refuse(SERVER_EXIT.taken, each.report("answers before it has been started"));
    const failure = await each.start();
    if (plan.mayMeetOthers && PORT_IN_USE.test(each.report("")))
      return refuse(SERVER_EXIT.taken, each.report("finds its port in use"));
    if (failure !== undefined && plan.areRequired) return refuse(SERVER_EXIT.failed, failure);
    if (failure !== undefined) failures.push(failure);
  }
  const code = await runCommand();
  const failure = failures[0] ?? servers.map(({ death }) => death).find(Boolean);
  return code === 0 || failure === undefined ? code : refuse(plan.areRequired ? SERVER_EXIT.failed : code, failure);
}

async function finish(code: number): Promise<never> {
  for (const each of servers.toReversed()) await each.stop();
  fs.rmSync(folder, { recursive: true, force: true });
  process.exit(code);
}

process.on("SIGTERM", () => void finish(128 + os.constants.signals.SIGTERM));
void main().then(finish);
