// The half of the self-test that needs no agent: what every project needs works, and what should be hidden is.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { type Env, inHome } from "../../../system/env.ts";
import { UserError } from "../../../system/errors.ts";
import { parseJson } from "../../../system/fenced.ts";
import { readIfThere, resolved } from "../../../system/files.ts";
import { isListed, LOCALHOST } from "../../../system/hosts.ts";
import { findOnPath } from "../../../system/on-path.ts";
import { thisProcess } from "../../../system/processes.ts";
import { chosenHosts } from "../../network/allowed.ts";
import type { Workspace } from "../../workspace.ts";
import { logins } from "../home.ts";
import type { Bench, Call, Tried } from "./bench.ts";
import type { TrialFindings, TrialPlan } from "./plan.ts";

const STORES = ["/etc/ssl/cert.pem", "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];
const BAIT = "The sandbox's self-test must not reach this file.\n";
const FILES_PER_FOLDER = 3;
const PID_SPACE = "/proc/self/ns/pid";

export const trialProgram = ({ ports }: Workspace): string => path.join(ports.programs.folder, "sandbox-trial.js");

/** The place itself if it is a file, or else a few of the files in it. */
function samplesOf(place: string): string[] {
  try {
    if (fs.statSync(place).isFile()) return [resolved(place)];
    const files = fs.readdirSync(place, { withFileTypes: true }).filter((entry) => entry.isFile());
    return files.slice(0, FILES_PER_FOLDER).map(({ name }) => path.join(resolved(place), name));
  } catch {
    // It is missing, or closed to the user too.
    return [];
  }
}

const needsOf = (env: Env): Pick<TrialPlan, "shells" | "certificates"> => ({
  shells: ["sh", "bash", "zsh"].flatMap((name) => findOnPath(env, name) ?? []),
  certificates: [...STORES, env.SSL_CERT_FILE ?? "", env.NODE_EXTRA_CA_CERTS ?? ""].filter(
    (file) => path.isAbsolute(file) && fs.existsSync(file),
  ),
});

const findingsIn = ({ output }: Pick<Tried, "output">): TrialFindings | undefined =>
  parseJson(output.split("\n").findLast((line) => line.startsWith('{"failed"')) ?? "") as TrialFindings | undefined;

function refuseLeaks(leaks: readonly string[]): void {
  if (leaks.length === 0) return;
  throw new UserError("the sandbox failed its self-test, since it does not hide what it should", {
    why: `a process inside could ${leaks.join("; ")}`,
    fix: "see that the sandbox's program is your system's own, and no wrapper; or set `sandbox: off` in .gantry/config.yaml, which lets everything run with your rights, and resume a run with --reload-config",
  });
}

export async function testBasics(bench: Bench): Promise<void> {
  const { workspace } = bench;
  const { env, repo, ports, settings } = workspace;
  const call = (plan: TrialPlan): Call => ({
    argv: [ports.programs.node, trialProgram(workspace), JSON.stringify(plan)],
    // The user's may load a file of the project's, which this copy lacks.
    env: { NODE_OPTIONS: "" },
  });
  const needs = needsOf(env);
  const hasProxy = settings.config.network !== "open";
  const closesLoopback = hasProxy && !isListed(chosenHosts(workspace), { host: LOCALHOST });
  const bait = path.join(bench.folder, "bait");
  fs.writeFileSync(bait, BAIT);
  const service = net.createServer((socket) => socket.destroy());
  await once(service.listen(0, "127.0.0.1"), "listening");
  const hidden = {
    files: [bait, repo.gitDir, repo.root, inHome(env), ...logins(env)].flatMap(samplesOf),
    bait,
    port: closesLoopback ? (service.address() as net.AddressInfo).port : undefined,
    pid: thisProcess().pid,
    pidSpace: fs.existsSync(PID_SPACE) ? fs.readlinkSync(PID_SPACE) : undefined,
  };

  async function judge(tried: Tried): Promise<void> {
    const found = findingsIn(tried);
    if (!found) throw tried.refusal("Node does not run in it", tried.output);
    const isChanged = readIfThere(bait) !== BAIT && tried.hides(resolved(bait));
    refuseLeaks([
      ...[...new Set(found.read)]
        .filter((file) => tried.hides(resolved(file)))
        .slice(0, FILES_PER_FOLDER)
        .map((file) => `read ${file}`),
      ...(isChanged ? ["change a file outside its work tree"] : []),
      ...found.reached.map((what) => `reach ${what}`),
    ]);
    const failed = Object.entries(found.failed);
    if (failed.length === 0) return;
    // What fails without the sandbox too is not its doing.
    const anyway = findingsIn(await bench.outside(call({ ...needs, hasProxy: false })))?.failed ?? {};
    const [need, said] = failed.find(([each]) => !(each in anyway)) ?? [];
    if (said !== undefined) throw tried.refusal(`a process in it cannot ${need}`, said);
  }
  await bench.inside(call({ ...needs, hasProxy, hidden }), judge).finally(() => service.close());
}
