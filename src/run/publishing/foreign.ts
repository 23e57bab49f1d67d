// What a record from another clone would do on this machine, for a person to read before they trust it.
import type { Agent, Config } from "../../config/schema.ts";
import { everyAgent } from "../../engine/agents.ts";
import { runningTurns, type State } from "../../engine/state.ts";

function commandsOf(config: Config, agents: readonly Agent[]): string[] {
  const { setup, services, reset, servers = {}, format, teardown, copy, env } = config.worktree;
  const { read = [], write = [] } = config.sandboxPaths ?? {};
  const labelled = { setup, "outside the sandbox": services, format, teardown, notify: config.notify.command };
  return [
    ...Object.values(config.checks).map(
      (check) => `check: ${typeof check === "string" ? check : `${check.run} (in ${check.cwd ?? "."})`}`,
    ),
    ...Object.entries(labelled).flatMap(([label, line]) => (line === undefined ? [] : [`${label}: ${line}`])),
    ...(reset === undefined ? [] : [`outside the sandbox: ${reset}`]),
    ...Object.values(servers).flatMap(({ run, ready }) => [`server: ${run}`, `server: ${ready}`]),
    ...copy.map((glob) => `copy from your checkout: ${glob}`),
    ...[...env, ...agents.flatMap((agent) => agent.env ?? [])].map((name) => `pass on the variable: ${name}`),
    ...agents.map(({ harness, command, args }) =>
      [`agent: ${harness}`, ...[command, args].flatMap((words) => (words ? JSON.stringify(words) : []))].join(" "),
    ),
    ...(config.sandbox === "required" ? [] : ["run without a sandbox where there is none"]),
    ...(config.sandbox === "off" ? ["run without a sandbox"] : []),
    ...((config.runner?.type ?? "local") === "local" ? [] : [`send the code to: ${JSON.stringify(config.runner)}`]),
    ...(config.network === "open" ? ["reach any host"] : config.network.allow.map((host) => `reach the host: ${host}`)),
    ...read.map((place) => `open for reading: ${place}`),
    ...[...write, ...agents.flatMap((agent) => agent.folders ?? [])].map((place) => `open for writing: ${place}`),
    ...[config.remote.name, config.remote.push ?? []].flat().map((name) => `push to the remote: ${name}`),
    ...(config.remote.branch === true ? ["push the branch, also with no PR"] : []),
    ...(config.remote.record ? ["push the record"] : []),
    ...[config.forge.url, config.forge.api, config.tracker?.url].flatMap((url) =>
      url ? [`send your token to: ${url}`] : [],
    ),
    ...(config.forge.repo === undefined ? [] : [`write to the repository: ${config.forge.repo}`]),
    ...(config.forge.maintainers ?? []).map((name) => `obey the comments of: ${name}`),
  ];
}

export const proofCommands = ({ proofs, addedTests, probes }: State): string[] =>
  Object.entries({ proof: proofs, test: addedTests, probe: probes }).flatMap(([kind, all]) =>
    all.flatMap(({ command }) => (command === null ? [] : [`${kind}: ${command}`])),
  );

/** What going on with this record would run that the local configuration does not hold. */
export function foreignCommands(state: State, local: Config): string[] {
  const own = new Set(commandsOf(local, everyAgent({ agents: {}, config: local })));
  const agents = [...everyAgent(state), ...runningTurns(state).map(({ agent }) => agent)];
  const shown = (local.sandboxPaths?.hide ?? []).filter((place) => !state.config.sandboxPaths?.hide?.includes(place));
  const exposed = shown.map((place) => `leave in sight: ${place}`);
  const hosts = [...state.allowedHosts].map((host) => `reach the host: ${host}`);
  // These commits are what services run from, and what setup gets the registry logins for.
  const trusted = state.trust?.base === undefined ? [] : [`trust the files of ${state.trust.base} as the base's`];
  const outside = state.config.worktree.services === undefined ? [] : [`run services from the files of ${state.base}`];
  return [
    ...new Set([
      ...commandsOf(state.config, agents),
      ...exposed,
      ...hosts,
      ...trusted,
      ...outside,
      ...proofCommands(state),
    ]),
  ].filter((command) => !own.has(command));
}
