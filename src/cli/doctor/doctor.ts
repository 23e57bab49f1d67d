import { loadConfig, withUserAgents } from "../../config/load.ts";
import { openRepo } from "../../git/repo.ts";
import { asUserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import type { Terminal, Tone } from "../terminal.ts";
import { EXIT, type World } from "../world.ts";
import { probeAgents } from "./agents.ts";
import { probeBase } from "./base.ts";
import { probeForge } from "./forge.ts";
import { diagnose, type Diagnosis, type Patient, type Probe } from "./probe.ts";
import { probeConfiguration, probeGit } from "./repository.ts";
import { probeRemoteRunner } from "./runner.ts";
import { probeSandbox } from "./sandbox.ts";

/** In this order, the slowest last. The name is for a probe that throws. */
const PROBES: Record<string, Probe> = {
  git: probeGit,
  configuration: probeConfiguration,
  agents: probeAgents,
  forge: probeForge,
  runner: probeRemoteRunner,
  sandbox: probeSandbox,
  base: probeBase,
};

const TONES: Record<Diagnosis["status"], Tone> = { ok: "green", skipped: "dim", warning: "yellow", problem: "red" };
const MARGIN = " ".repeat(9);

async function admit(world: World, options: Patient["options"]): Promise<Patient> {
  const patient: Patient = { world, options };
  try {
    patient.repo = await openRepo(world.cwd, world.env);
    patient.config = withUserAgents(loadConfig(patient.repo.root), world.env);
  } catch (error) {
    if (!asUserError(error)) throw error;
  }
  return patient;
}

function show(terminal: Terminal, diagnosis: Diagnosis): void {
  const { status, name, detail } = diagnosis;
  terminal.out(
    [TONES[status], status.padEnd(MARGIN.length)],
    ["bold", name],
    `: ${detail.replaceAll("\n", `\n${MARGIN}  `)}`,
  );
  if ("fix" in diagnosis) terminal.out(`${MARGIN}fix: ${diagnosis.fix}`);
}

export async function doctor(
  world: World,
  options: { checks: boolean; json?: boolean; fix?: boolean; yes?: boolean },
): Promise<number> {
  if (options.fix) return (await import("./fix.ts")).fixConfiguration(world, options);
  const { terminal } = world;
  const patient = await admit(world, options);
  const findings: Diagnosis[] = [];
  for (const [name, probe] of Object.entries(PROBES)) {
    for (const diagnosis of await diagnose(name, () => probe(patient))) {
      findings.push(diagnosis);
      if (!options.json) show(terminal, diagnosis);
    }
  }
  const count = (status: Diagnosis["status"]): number => findings.filter((each) => each.status === status).length;
  const ok = count("problem") === 0;
  if (options.json)
    terminal.json({ ok, findings: findings.map((each) => ({ ...each, fix: "fix" in each ? each.fix : null })) });
  else terminal.out(`\n${plural(count("problem"), "problem")}, ${plural(count("warning"), "warning")}.`);
  return ok ? EXIT.done : EXIT.failed;
}
