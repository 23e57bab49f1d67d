// The only way that tests start a real agent program: with no network but loopback, and with nobody's account.
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { AGENT_BINS, SANDBOX_BIN } from "./install.mjs";
import { PROGRAMS } from "./programs.mjs";

export const GANTRY = [process.execPath, fileURLToPath(new URL("../../../dist/gantry.js", import.meta.url))];
const INSIDE = fileURLToPath(new URL("inside.mjs", import.meta.url));

// With its own process ids too, so that nothing outlives the test.
export const UNSHARE = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
export const AS_ROOT = process.getuid() === 0 ? [] : ["--map-root-user"];

export function write(folder, entries) {
  for (const [file, content] of Object.entries(entries)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** A new home folder that points these programs at the scripted model, an empty project, and a way to run in it. */
export function offline(...names) {
  if (!AGENT_BINS.every(fs.existsSync)) throw new Error("The agents are not installed. Run: npm run test:services");
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-offline-")));
  const [home, project] = ["home", "project"].map((name) => path.join(top, name));
  for (const folder of [home, project]) fs.mkdirSync(folder);
  // `hung` appears once the model has left a request unanswered.
  const files = Object.fromEntries(["stdout", "stderr", "hung"].map((name) => [name, path.join(top, name)]));
  const bare = {
    PATH: [...AGENT_BINS, SANDBOX_BIN, path.dirname(process.execPath), "/usr/bin", "/bin"].join(path.delimiter),
    HOME: home,
  };
  for (const name of names) {
    Object.assign(bare, PROGRAMS[name].env);
    write(home, PROGRAMS[name].home);
  }

  /** Resolves with the exit code and output, the model's `requests`, and the processes that were `left`. */
  async function run(argv, { scripts = [], env = {}, input = "" } = {}) {
    write(top, { "order.json": { argv, cwd: project, env: { ...bare, ...env }, input, scripts, files } });
    const inside = [process.execPath, INSIDE, path.join(top, "order.json")];
    const { stdout: output } = await promisify(execFile)("unshare", [...AS_ROOT, ...UNSHARE, ...inside], {
      env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
      maxBuffer: Infinity,
      timeout: 480_000,
      killSignal: "SIGKILL",
    });
    const [stdout, stderr] = [files.stdout, files.stderr].map((file) => fs.readFileSync(file, "utf8"));
    return { ...JSON.parse(output), stdout, stderr };
  }

  return { top, home, project, files, env: bare, run, remove: () => fs.rmSync(top, { recursive: true, force: true }) };
}
