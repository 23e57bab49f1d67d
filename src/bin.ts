import { writeSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ticketFiles } from "./adapters/local/ticket-files.ts";
import { main } from "./cli/main.ts";
import { Terminal } from "./cli/terminal.ts";
import type { Ports } from "./ports/index.ts";

declare const GANTRY_VERSION: string;

if (process.platform === "win32") {
  const lines = [
    "error: gantry does not run on Windows itself",
    "cause: it needs sh and POSIX process groups",
    "fix:   use WSL: run `wsl --install`, then install Node, git and gantry there, and keep your repository there too",
  ];
  writeSync(2, `${lines.join("\n")}\n`);
  process.exit(1);
}

const nextToThis = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

const self = nextToThis("gantry.js");

const ports: Ports = {
  version: GANTRY_VERSION,
  tracker: ticketFiles,
  programs: { node: process.execPath, folder: nextToThis(".") },
  harness: async (name) =>
    (await import("./adapters/agents/all.ts")).loadHarness(name, [process.execPath, nextToThis("acp-bridge.js")]),
  sandbox: async (env) =>
    process.platform === "darwin"
      ? (await import("./adapters/seatbelt/sandbox.ts")).findSeatbelt(env)
      : (await import("./adapters/bubblewrap/sandbox.ts")).findBubblewrap(env),
  runner: async () => (await import("./adapters/local/runner.ts")).localRunner,
  async remoteRunner(config, setting) {
    if (config.type === "temporal")
      return (await import("./adapters/temporal/runner.ts")).temporalRunner(config, setting, self);
    return config.type === "ssh"
      ? (await import("./adapters/ssh/runner.ts")).sshRunner(config, setting, GANTRY_VERSION)
      : (await import("./adapters/coder/runner.ts")).coderRunner(config, setting, GANTRY_VERSION);
  },
  async serveJobs(setting, host) {
    const { serveJobs } = await import("./adapters/temporal/worker.ts");
    await serveJobs(setting, host, self).catch((error: unknown) => {
      // The SDK's core would keep a failed worker alive, where nothing restarts it. Its jobs are detached.
      setTimeout(() => process.exit(1), 500).unref();
      throw error;
    });
  },
  hosting: async () => (await import("./adapters/hosting/hosting.ts")).hosting,
  telemetry: async () => (await import("./adapters/otel/telemetry.ts")).openTelemetry(GANTRY_VERSION),
  browse: async (url) => (await import("./adapters/desktop/browse.ts")).browse(process.platform, process.env, url),
  notify: async (title, text) =>
    (await import("./adapters/desktop/notify.ts")).notifyDesktop(process.platform, process.env, title, text),
};

// A reader that has gone, as `head` does, or a closed terminal must not take a run down.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

void main(process.argv.slice(2), GANTRY_VERSION, {
  cwd: process.cwd(),
  env: process.env,
  terminal: new Terminal(process, process.env),
  ports,
  assets: nextToThis("../assets"),
  site: nextToThis("site"),
  self: [process.execPath, self],
  onInterrupt(handler) {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => handler(signal));
  },
}).then((code) => (process.exitCode = code));
