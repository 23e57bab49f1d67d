// A scratch git repository in which the built gantry runs with a scripted agent. All else is real.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { calcSample } from "./calc.js";
import { writeScript } from "./script.js";

export const BIN = process.env.GANTRY_BIN ?? fileURLToPath(new URL("../../dist/gantry.js", import.meta.url));
const AGENT = fileURLToPath(new URL("agent.sh", import.meta.url));

export async function until(what, condition) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Live processes as {pid, command}. */
export function processes() {
  const rows = execFileSync("ps", ["-axww", "-o", "pid=,stat=,command="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => /^\s*(\d+)\s+(\S+)\s+(.*)$/.exec(row))
    .flatMap((row) => (row && !row[2].startsWith("Z") ? [{ pid: Number(row[1]), command: row[3] }] : []));
}

export const isAlive = (pid) => processes().some((each) => each.pid === pid);

function isHeld(lock) {
  try {
    return fs.readFileSync(lock, "utf8") !== "free";
  } catch {
    // It has just changed hands.
    return true;
  }
}

/** One checkout, and the means to use gantry and git in it. */
export class Checkout {
  constructor(root, env) {
    this.root = root;
    this.cwd = root;
    this.env = env;
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.cwd, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** A null text deletes the file. */
  write(files) {
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(this.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (text === null) fs.rmSync(file, { force: true });
      else fs.writeFileSync(file, text);
    }
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.root, name), "utf8");
  }

  commit(message, files = {}) {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Starts gantry. `ended` resolves with {code, signal, stdout, stderr, text}. */
  spawn(args, options = {}) {
    const { nodeArgs = [], env, ...rest } = options;
    const settings = { cwd: this.cwd, env: { ...this.env, ...env }, stdio: ["ignore", "pipe", "pipe"], ...rest };
    const child = spawn(process.execPath, [...nodeArgs, BIN, ...args], settings);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const ended = new Promise((resolve) => {
      child.on("close", (code, signal) => resolve({ code, signal, ...output, text: output.stdout + output.stderr }));
    });
    return { child, output, ended };
  }

  gantry(...args) {
    return this.spawn(args).ended;
  }

  /** Standard output of a command that must succeed. */
  async ok(...args) {
    const { code, stdout, text } = await this.gantry(...args);
    if (code !== 0) throw new Error(`gantry ${args.join(" ")} exited with ${code}:\n${text}`);
    return stdout;
  }

  /** The JSON of a command, with its exit code as `code`. */
  async json(...args) {
    const { code, stdout, stderr } = await this.gantry(...args, "--json");
    return Object.assign(JSON.parse(stdout), { code, stderr });
  }
}

/**
 * `sample` is {ticket, files, config, honest}: a project, and what an honest agent does at each step.
 * `files` and `config` are laid over the sample's; for `script`, see script.js.
 */
export class Scratch extends Checkout {
  constructor({ sample = calcSample, files = {}, config = {}, script = {}, env = {} } = {}) {
    const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-test-")));
    const home = path.join(top, "home");
    super(path.join(top, "project"), {
      PATH: process.env.PATH,
      HOME: home,
      GANTRY_HOME: path.join(top, "state"),
      LANG: "C.UTF-8",
      ...env,
    });
    Object.assign(this, { top, home, sample, agent: path.join(top, "agent"), name: path.parse(sample.ticket).name });
    this.branch = `ticket/${this.name}`;

    for (const folder of [this.root, home, `${this.agent}/calls`, `${this.agent}/released`])
      fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(home, ".gitconfig"), "[user]\nname = Sample\nemail = sample@example.com\n");
    fs.writeFileSync(path.join(home, ".npmrc"), "update-notifier=false\n");
    this.script(script);
    this.git("init", "-q", "-b", "main");
    this.configure(config);
    this.commit("Start", { ...sample.files, ...files });
  }

  /** Writes the configuration. JSON is YAML. */
  configure(config) {
    const sandbox = config.sandbox ?? process.env.GANTRY_TEST_SANDBOX ?? "off";
    const folders = sandbox === "off" ? {} : { folders: [this.agent] };
    const agents = {
      default: { harness: "command", command: ["sh", AGENT, this.agent], ...folders },
      ...config.agents,
    };
    // Off unless a test asks, so that the tests do the same whether or not the machine has one.
    const all = {
      version: 1,
      sandbox,
      notify: { desktop: false },
      // Most tests are about a step, and this profile takes them all.
      profile: "single-ticket",
      ...this.sample.config,
      ...config,
      agents,
    };
    this.write({ ".gantry/config.yaml": JSON.stringify(all, null, 2) });
  }

  script(script) {
    writeScript(this.agent, this.sample.honest, script);
  }

  release(hold) {
    fs.writeFileSync(path.join(this.agent, "released", hold), "");
  }

  /** The agent's calls in order: each one's request, with its prompt, env, pid and cwd. */
  calls(step) {
    const order = path.join(this.agent, "order");
    const rows = fs.existsSync(order) ? this.read(order).split("\n").slice(0, -1) : [];
    return rows
      .map((row) => {
        const [folder, pid, cwd] = row.split("\t");
        const env = Object.fromEntries(
          [...this.read(`${folder}/env`).matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1)),
        );
        return {
          ...JSON.parse(this.read(`${folder}/request`)),
          prompt: this.read(`${folder}/prompt`),
          env,
          pid: Number(pid),
          cwd,
        };
      })
      .filter((call) => step === undefined || call.step === step);
  }

  steps() {
    return this.calls().map(({ step }) => step);
  }

  run(...flags) {
    return this.json("run", this.sample.ticket, ...flags);
  }

  wait() {
    return this.json("wait", this.name);
  }

  /** Starts the run in the background, and returns the first call of a step that the script holds. */
  async startUntil(step) {
    await this.ok("start", this.sample.ticket);
    return until(`the step ${step}`, () => this.calls(step)[0]);
  }

  onBranch(file) {
    return `${this.git("show", `${this.branch}:${file}`)}\n`;
  }

  /** A person's commit on the run's branch. */
  commitOnBranch(message, files) {
    this.git("switch", "-q", this.branch);
    const commit = this.commit(message, files);
    this.git("switch", "-q", "main");
    return commit;
  }

  get recordFile() {
    return path.join(this.root, ".git/gantry/runs", this.name, "record.jsonl");
  }

  /** Adds a bare `origin` that has main, and returns it. */
  addRemote() {
    const remote = new Checkout(path.join(this.top, "origin.git"), this.env);
    this.git("init", "-q", "--bare", "-b", "main", remote.root);
    this.git("remote", "add", "origin", remote.root);
    this.git("push", "-q", "origin", "main");
    return remote;
  }

  clone(name, ...flags) {
    const root = path.join(this.top, name);
    this.git("clone", "-q", ...flags, `file://${this.top}/origin.git`, root);
    return new Checkout(root, this.env);
  }

  /** The processes that were started for this project and still live. */
  leftovers() {
    return processes().filter(({ command }) => command.includes(this.top));
  }

  /** Ends any supervisor, after which the scripted agents notice that their folder is gone. */
  async remove() {
    const owners = path.join(this.root, ".git/gantry/owners");
    const locks = fs.existsSync(owners)
      ? fs.readdirSync(owners, { recursive: true }).filter((name) => name.includes("/"))
      : [];
    if (locks.some((lock) => isHeld(path.join(owners, lock)))) {
      this.cwd = this.root;
      const runs = await this.json("status");
      for (const { run, supervisor_pid } of Array.isArray(runs) ? runs : [])
        if (supervisor_pid) await this.gantry("cancel", run);
    }
    fs.rmSync(this.top, { recursive: true, force: true, maxRetries: 5 });
  }
}
