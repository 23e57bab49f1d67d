import type { Agent, Config } from "../../config/schema.ts";
import { remoteOfConfig } from "../../config/sections/runner.ts";
import { agentFor, agentsUnder } from "../../engine/agents.ts";
import { ROLES } from "../../engine/pipeline.ts";
import { variablesFor } from "../../ports/harness.ts";
import { findProgram } from "../../steps/turn/agent-program.ts";
import { pickEnv } from "../../system/env.ts";
import { tryProgram } from "../../system/programs.ts";
import { checkOwnSandbox } from "../../workspace/sandbox/choose.ts";
import { installedAgents } from "../installed-agents.ts";
import { diagnose, type Diagnosis, type Patient, type Probe } from "./probe.ts";
import { selfTest } from "./self-test.ts";

interface Use {
  agent: Agent;
  roles: string[];
}

function usesIn(config: Config): Use[] {
  const uses = new Map<string, Use>();
  for (const role of ROLES) {
    for (const [index, agent] of agentsUnder(agentFor({ agents: {}, config }, role)).entries()) {
      const key = JSON.stringify([agent.harness, agent.model, agent.command, agent.env]);
      const roles = uses.get(key)?.roles ?? [];
      const fallbacks = agentFor({ agents: {}, config }, role).fallback?.length ?? 0;
      const use = index === 0 ? role : `${role}'s ${index <= fallbacks ? "fallback" : "other agent"}`;
      uses.set(key, { agent, roles: [...roles, use] });
    }
  }
  return [...uses.values()];
}

const isOlder = (version: string, than: string): boolean => version.localeCompare(than, "en", { numeric: true }) < 0;

async function examine(patient: Patient, name: string, { agent, roles }: Use): Promise<Diagnosis> {
  const { world, repo } = patient;
  const harness = await world.ports.harness(agent.harness);
  const { title, tested } = harness;
  const program = findProgram(
    { repo: repo ?? { root: world.cwd }, env: world.env },
    harness,
    agent,
    roles[0] ?? "default",
  );
  const serves = roles.length === 0 ? "" : `, as ${roles.join(", ")}`;
  // Any option may set a program of the user's own to work.
  if (tested === undefined) return { name, status: "ok", detail: `${program}${serves}; its login is its own affair` };

  const variables = variablesFor(harness, agent, world.env);
  const env = pickEnv(world.env, ["PATH", "HOME", "XDG_*", ...variables]);
  const argv = [program, ...(agent.command ?? []).slice(1), "--version"];
  const { ok, output } = await tryProgram(argv, env);
  if (!ok) return { name, status: "problem", detail: `${program} does not start: ${output}`, fix: harness.install };
  await selfTest(patient, agent);

  const version = /\d+\.\d+\.\d+/.exec(output)?.[0];
  const found = `${title} ${version ?? "of unknown version"}${agent.model ? ` with ${agent.model}` : ""}${serves}`;
  const payer = harness.payer(agent, env);
  // Only a warning, since a login may be in a keychain, where gantry does not look.
  if (payer === undefined)
    return { name, status: "warning", detail: `${found}; no login was found`, fix: harness.logIn };
  const detail = `${found}; paid by ${payer}`;
  if (version === undefined || !isOlder(version, tested)) return { name, status: "ok", detail };
  return {
    name,
    status: "warning",
    detail: `${detail}; gantry was tested with ${tested}`,
    fix: `update it: ${harness.install}`,
  };
}

/** The configured agents, or with no configuration, those that are installed. No model is called. */
export const probeAgents: Probe = async (patient) => {
  const { world, config } = patient;
  if (config && remoteOfConfig(config))
    return [{ name: "agents", status: "skipped", detail: "they run on the runner; call `gantry doctor` there" }];
  const uses = config
    ? usesIn(config)
    : installedAgents(world.env).map((harness) => ({ agent: { harness }, roles: [] }));
  const all = uses.map((use) => {
    const name = `agent ${use.agent.harness}`;
    return diagnose(name, async () => [await examine(patient, name, use)]);
  });
  const ownSandboxes = [...new Set(uses.map(({ agent }) => agent.harness))].map((harness) =>
    diagnose(`sandbox of ${harness}`, async () => {
      if (config) await checkOwnSandbox(world, config, await world.ports.harness(harness));
      return [];
    }),
  );
  return (await Promise.all([...all, ...ownSandboxes])).flat();
};
