// A real Temporal development server on loopback, and real workers, each in a folder of its own.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { BIN, processes, until } from "../../../kit/scratch.js";
import { freePort, isListening } from "../../port.js";
import { TEMPORAL } from "../install.mjs";

async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

function isIn(folder, pid) {
  try {
    return fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
  } catch {
    return false;
  }
}

/** A copy of the package, as `npm install -g` lays it out beside these packages, whose own are out of its sight. */
export function installCopy(top, ...beside) {
  const source = path.join(BIN, "../..");
  const modules = path.join(top, "lib/node_modules");
  for (const name of ["dist", "assets", "package.json"])
    fs.cpSync(path.join(source, name), path.join(modules, "gantry", name), { recursive: true });
  for (const name of ["@vscode/tree-sitter-wasm", ...beside]) {
    fs.mkdirSync(path.join(modules, name, ".."), { recursive: true });
    fs.symlinkSync(path.join(source, "node_modules", name), path.join(modules, name));
  }
  return path.join(modules, "gantry/dist", path.basename(BIN));
}

class Worker {
  log = "";

  constructor(home, args, env) {
    Object.assign(this, { home, args, env: { PATH: process.env.PATH, HOME: home, MACHINE: "far", ...env } });
    fs.mkdirSync(home);
  }

  async start() {
    const from = this.log.length;
    const { home, env } = this;
    this.child = spawn(process.execPath, this.args, { cwd: home, env, stdio: "pipe" });
    this.child.stderr.on("data", (text) => (this.log += text));
    await until("a worker", () => {
      if (this.child.exitCode !== null) throw new Error(`The worker has ended:\n${this.log}`);
      return this.log.includes("serves the queue", from);
    });
    return this;
  }

  /** Its own process alone. */
  kill() {
    return kill(this.child);
  }

  /** With its jobs and their agents, as when the machine loses power. */
  async unplug() {
    await this.kill();
    for (let left; (left = processes().filter(({ pid }) => isIn(this.home, pid))).length > 0;)
      spawnSync("kill", ["-KILL", ...left.map(({ pid }) => `${pid}`)], { stdio: "ignore" });
  }
}

export async function startFleet() {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-fleet-")));
  const port = await freePort();
  const env = { TEMPORAL_ADDRESS: `127.0.0.1:${port}` };
  const options = { env: { ...env, HOME: top }, encoding: "utf8", maxBuffer: Infinity };
  const bin = installCopy(top, "@temporalio/worker");
  const workers = [];
  let server;
  const fleet = {
    env,
    temporal: (...args) => JSON.parse(execFileSync(TEMPORAL, [...args, "--output", "json"], options)),
    /** A project's `runner`, with a new exchange. */
    config(more = {}) {
      const exchange = fs.mkdtempSync(path.join(top, "exchange-"));
      execFileSync("git", ["init", "-q", "--bare", exchange]);
      return { type: "temporal", exchange, ...more };
    },
    addWorker(flags = [], more = {}) {
      const worker = new Worker(path.join(top, `worker-${workers.length + 1}`), [bin, "worker", ...flags], {
        ...env,
        ...more,
      });
      workers.push(worker);
      return worker.start();
    },
    async start() {
      const flags = ["--headless", "--ip", "127.0.0.1", "--port", `${port}`, "--db-filename", `${top}/temporal.db`];
      const quick = ["--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF"];
      server = spawn(TEMPORAL, ["server", "start-dev", ...flags, ...quick], { env: { HOME: top }, stdio: "ignore" });
      await until("Temporal", () => isListening(port));
    },
    stop: () => kill(server),
    async remove() {
      await Promise.all([...workers.map((worker) => worker.unplug()), fleet.stop()]);
      fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await fleet.start();
  return fleet;
}
