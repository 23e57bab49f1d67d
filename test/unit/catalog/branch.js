// A real repository on a branch, with gantry's commands called in this process.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { localRunner } from "../../../src/adapters/local/runner.ts";
import { ticketFiles } from "../../../src/adapters/local/ticket-files.ts";
import { main } from "../../../src/cli/main.ts";
import { Terminal } from "../../../src/cli/terminal.ts";
import { project } from "../../kit/project.js";

const assets = fileURLToPath(new URL("../../../assets", import.meta.url));

export const lines = (count, word = "line") => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join("");
export const madeUpToken = ["ghp", "Zk3Vb8Qw1Lr6Tn0Xc5Hd2Js9Mf4Gp7Ya3Ue8"].join("_");

export async function call({ cwd, env }, args, more = {}) {
  const output = { stdout: "", stderr: "" };
  const stream = (name) => ({ write: (text) => (output[name] += text) });
  const terminal = new Terminal({ stdin: {}, stdout: stream("stdout"), stderr: stream("stderr") }, {});
  const ports = {
    tracker: ticketFiles,
    runner: async () => localRunner,
    sandbox: async () => ({ why: "this is a test", fix: "" }),
  };
  const self = [process.execPath, path.join(assets, "../dist/gantry.js")];
  const world = { cwd, env: { ...env, ...more }, terminal, ports, assets, self, onInterrupt() {} };
  const code = await main(args, "0", world);
  return { code, ...output, text: output.stdout + output.stderr };
}

export function onBranch(options = {}, name = "change") {
  const p = project(options);
  p.git("switch", "-q", "-c", name);
  p.file = (base, text) => (p.write({ [`../${base}`]: text }), path.join(p.top, base));
  p.call = (...args) => call(p, args);
  /** One check's entry in the JSON, with the exit code, and its findings as `level file:line`. */
  p.check = async (id, body, ...flags) => {
    const given = body === undefined ? [] : ["--body", p.file("body.md", body)];
    const { code, stdout, text } = await p.call("check", "--only", id, "--json", ...given, ...flags);
    const [check] = JSON.parse(stdout).checks ?? [{ findings: [] }];
    const places = check.findings.map(({ level, file, line }) =>
      `${level} ${[file, line].filter(Boolean).join(":")}`.trim(),
    );
    return { ...check, code, text, places };
  };
  p.result = async (...args) => (await p.check(...args)).result;
  p.fresh = (branch = "change") => p.git("switch", "-q", "-C", branch, "main");
  return p;
}
