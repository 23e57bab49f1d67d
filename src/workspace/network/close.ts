// Closes a job's network, and sends what is allowed through its proxy.
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import type { ClosedNetwork, Rule, Sandbox } from "../../ports/sandbox.ts";
import type { Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { endpointOf, LOCALHOST } from "../../system/hosts.ts";
import { freePort, listeningPorts } from "../../system/listening.ts";
import { TOOLCHAINS } from "../../toolchains/all.ts";
import type { Copy } from "../copies/copy.ts";
import type { Workspace } from "../workspace.ts";
import { chosenHosts, openPorts } from "./allowed.ts";
import type { ProxyPlan } from "./proxy.ts";
import type { Upstream } from "./route.ts";

export interface RelayPlan {
  socket: string;
  /** One with no `target` is the proxy's own port. */
  listeners: { host: string; port: number; target?: string }[];
}

export interface Closed {
  network: ClosedNetwork;
  proxy: ProxyPlan;
  env: Record<string, string>;
  rules: Rule[];
  /** What goes before the command, inside the sandbox. */
  prefix: string[];
}

interface Wanted {
  copy: Copy;
  env: Env;
  /** Besides those that a person has given. */
  hosts: string[];
  /** A proxy that a package manager's settings name. */
  proxy?: string;
  /** A folder that the process can read and not write. */
  given: string;
  refusals: string;
}

const FIRST_OPEN_PORT = 1024;

// Both helpers start with no variables: those of the job may load the project's code, and certificates slow Node down.
const waitFor = (helper: string): string =>
  `{ ${helper} & } | read -r ready || { echo "$0its network could not be set up" >&2; exit 1; }`;
const WITH_RELAY = `${waitFor('/usr/bin/env -i "$1" "$2" "$3" </dev/null')}; shift 3; exec "$@"`;
const WITH_PROXY = `${waitFor('printf %s "$GANTRY_PROXY" | /usr/bin/env -i NODE_EXTRA_CA_CERTS="$3" "$1" "$2"')}
unset GANTRY_PROXY; shift 3; exec "$@"`;

/** The same process, with the proxy as a part of it. So it goes on without a supervisor, and ends with the job. */
export function withOwnProxy<Process extends { argv: string[]; env: Record<string, string> }>(
  { ports: { programs }, env }: Workspace,
  sandbox: Sandbox,
  plan: ProxyPlan,
  job: Process,
): Process {
  const helper = [programs.node, path.join(programs.folder, "sandbox-proxy.js"), env.NODE_EXTRA_CA_CERTS ?? ""];
  return {
    ...job,
    argv: ["/bin/sh", "-c", WITH_PROXY, sandbox.complaint, ...helper, ...job.argv],
    env: { ...job.env, GANTRY_PROXY: JSON.stringify(plan) },
  };
}

function upstreamOf(env: Env, fallback: string | undefined): Upstream {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()] || undefined;
  return { http: read("http_proxy") ?? fallback, https: read("https_proxy") ?? fallback, except: read("no_proxy") };
}

function proxyEnv(workspace: Workspace, sandbox: Sandbox, env: Env, port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const direct = [LOCALHOST, ".localhost", "127.0.0.1", "0.0.0.0", "::1"].join(",");
  const proxy = { url, port, programs: workspace.ports.programs.folder, isShared: !sandbox.hasNamespaces };
  return {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: direct,
    http_proxy: url,
    https_proxy: url,
    no_proxy: direct,
    ...Object.fromEntries(TOOLCHAINS.flatMap((each) => Object.entries(each.sandbox?.viaProxy?.(proxy, env) ?? {}))),
  };
}

/** A database's client knows no proxy. So a name that was allowed with its port gets an address on the loopback. */
function namedListeners(entries: readonly string[]): { name: string; host: string; port: number }[] {
  const named = entries
    .map(endpointOf)
    .filter(
      ({ host, port = 0 }) => port >= FIRST_OPEN_PORT && host !== LOCALHOST && !host.startsWith("*") && !net.isIP(host),
    );
  const names = [...new Set(named.map(({ host }) => host))];
  return named.map(({ host, port = 0 }) => ({ name: host, host: `127.0.77.${names.indexOf(host) + 1}`, port }));
}

export async function closeNetwork(workspace: Workspace, sandbox: Sandbox, wanted: Wanted): Promise<Closed> {
  const { copy, given, refusals } = wanted;
  const hosts = [...wanted.hosts, ...chosenHosts(workspace)];
  const [open, port] = await Promise.all([openPorts(workspace, copy, hosts, listeningPorts), freePort()]);
  const allow = [...new Set([...hosts, ...open.map((each) => `${LOCALHOST}:${each}`)])];
  const plan = { allow, refusals, upstream: upstreamOf(workspace.env, wanted.proxy) };
  const env = proxyEnv(workspace, sandbox, wanted.env, port);
  if (!sandbox.hasNamespaces) {
    const network = { closedPorts: listeningPorts().filter((each) => !open.includes(each)) };
    return { network, proxy: { ...plan, listen: { host: "127.0.0.1", port } }, env, rules: [], prefix: [] };
  }

  const named = namedListeners(chosenHosts(workspace));
  const relay: RelayPlan = {
    socket: path.join(given, "proxy"),
    listeners: [
      { host: "127.0.0.1", port },
      ...open.flatMap((each) =>
        ["127.0.0.1", "::1"].map((host) => ({ host, port: each, target: `${LOCALHOST}:${each}` })),
      ),
      ...named.map((each) => ({ host: each.host, port: each.port, target: `${each.name}:${each.port}` })),
    ],
  };
  const rules: Rule[] = [];
  if (named.length > 0) {
    const standIn = path.join(given, "hosts");
    const own = (readIfThere("/etc/hosts") ?? "").split("\n").filter((line) => /^\s*(?:127\.|::1\s)/.test(line));
    fs.writeFileSync(standIn, [...named.map(({ host, name }) => `${host} ${name}`), ...own, ""].join("\n"));
    rules.push({ path: "/etc/hosts", access: "none", standIn });
  }
  const { node, folder } = workspace.ports.programs;
  const helper = [node, path.join(folder, "sandbox-relay.js"), JSON.stringify(relay)];
  const prefix = ["/bin/sh", "-c", WITH_RELAY, sandbox.complaint, ...helper];
  return { network: { closedPorts: [] }, proxy: { ...plan, listen: { path: relay.socket } }, env, rules, prefix };
}
