// What a record from another clone would do on this machine, for a person to read before they trust it.
import type { Agent, Config } from "../../config/schema.ts";
import { ROLES } from "../../engine/pipeline.ts";
import { agentsFor, runningTurns, type State } from "../../engine/state.ts";

function commandsOf(config: Config, agents: readonly Agent[]): string[] {
  const { setup, format, teardown, copy, env } = config.worktree;
  const { read = [], write = [] } = config.sandboxPaths ?? {};
  const labelled = { setup, format, teardown, notify: config.notify.command };
  return [
    ...Object.values(config.checks).map(
      (check) => `check: ${typeof check === "string" ? check : `${check.run} (in ${check.cwd ?? "."})`}`,
    ),
    ...Object.entries(labelled).flatMap(([label, line]) => (line === undefined ? [] : [`${label}: ${line}`])),
    ...copy.map((glob) => `copy from your checkout: ${glob}`),
    ...[...env, ...agents.flatMap((agent) => agent.env ?? [])].map((name) => `pass on the variable: ${name}`),
    ...agents.map(({ harness, command, args }) =>
      [`agent: ${harness}`, ...[command, args].flatMap((words) => (words ? JSON.stringify(words) : []))].join(" "),
    ),
    ...(config.sandbox === "required" ? [] : ["run without a sandbox where there is none"]),
    ...(config.sandbox === "off" ? ["run without a sandbox"] : []),
    ...((config.runner?.type ?? "local") === "local" ? [] : [`send the code to: ${JSON.stringify(config.runner)}`]),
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

export const proofCommands = (state: State): string[] =>
  state.proofs.flatMap(({ command }) => (command === null ? [] : [`proof: ${command}`]));

/** What going on with this record would run that the local configuration does not hold. */
export function foreignCommands(state: State, local: Config): string[] {
  const own = new Set(
    commandsOf(
      local,
      ROLES.flatMap((role) => agentsFor({ agents: {}, config: local }, role)),
    ),
  );
  const agents = [...ROLES.flatMap((role) => agentsFor(state, role)), ...runningTurns(state).map(({ agent }) => agent)];
  const shown = (local.sandboxPaths?.hide ?? []).filter((place) => !state.config.sandboxPaths?.hide?.includes(place));
  const exposed = shown.map((place) => `leave in sight: ${place}`);
  return [...new Set([...commandsOf(state.config, agents), ...exposed, ...proofCommands(state)])].filter(
    (command) => !own.has(command),
  );
}
