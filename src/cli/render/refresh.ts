// Holds an adapter against the installed program. It asks only for the version and the help, so no model is called.
import { hasConfig, loadConfig } from "../../config/load.ts";
import type { Agent } from "../../config/schema.ts";
import { AGENT_PROGRAMS } from "../../config/sections/agents.ts";
import { openRepo } from "../../git/repo.ts";
import type { Harness } from "../../ports/harness.ts";
import { programCalled } from "../../render/agents/all.ts";
import { findProgram } from "../../steps/turn/agent-program.ts";
import { type Env, pickEnv } from "../../system/env.ts";
import { UserError } from "../../system/errors.ts";
import { runProgram } from "../../system/programs.ts";
import { printable } from "../../system/text.ts";
import { EXIT, type World } from "../world.ts";

async function ask(argv: readonly string[], env: Env): Promise<string> {
  const { ok, stdout, stderr } = await runProgram(argv, { env });
  if (!ok) throw new UserError(`${argv.join(" ")} failed`, { why: stderr, fix: "install the program again" });
  return printable(`${stdout}\n${stderr}`);
}

/** Every command line that the adapter can make, less the program. */
function commandLines(harness: Harness, { harness: name }: Agent, { cwd, assets }: World): string[][] {
  const files = { folder: cwd, out: cwd, request: "r", answer: "a", stdout: "o", stderr: "e" };
  const agent = { harness: name, model: "model", effort: "high" };
  const answerSchema = { type: "object", properties: {} };
  const turn = {
    agent,
    answerSchema,
    files,
    checkout: cwd,
    cwd,
    assets,
    env: {},
    sandboxed: false,
    session: "session",
  };
  return (["read", "run", "write"] as const).map((access) => harness.launch({ ...turn, access }).argv.slice(1));
}

export async function refresh(world: World, given: string, options: { json?: boolean }): Promise<number> {
  const { terminal } = world;
  const name = programCalled(given);
  if (!name)
    throw new UserError(`there is no adapter for "${given}"`, { fix: `name one of ${AGENT_PROGRAMS.join(", ")}` });
  const { root } = await openRepo(world.cwd, world.env).catch(() => ({ root: world.cwd }));
  const configured = hasConfig(root) ? Object.values(loadConfig(root).agents) : [];
  const agent = configured.find((each) => each.harness === name) ?? { harness: name };
  const harness = await world.ports.harness(name);
  const command = [
    findProgram({ repo: { root }, env: world.env }, harness, agent, "default"),
    ...(agent.command ?? []).slice(1),
  ];
  const env = pickEnv(world.env, ["PATH", "HOME", "XDG_*", ...harness.env]);

  const lines = commandLines(harness, agent, world);
  const subcommand = lines[0]?.slice(0, 1).filter((word) => !word.startsWith("-")) ?? [];
  const installed = /\d+\.\d+\.\d+/.exec(await ask([...command, "--version"], env))?.[0] ?? null;
  const listed = new Set((await ask([...command, ...subcommand, "--help"], env)).match(/--[a-z][\w-]*/gi));
  const used = [...new Set(lines.flat().flatMap((word) => /^--[a-z][\w-]*/i.exec(word) ?? []))].sort();
  const missing = used.filter((option) => !listed.has(option));
  const { title, tested = null } = harness;
  const differences = [
    ...(installed === tested
      ? []
      : [`the version is ${installed ?? "unknown"}, and the adapter was tested with ${tested ?? "none"}`]),
    ...missing.map((option) => `the adapter passes ${option}, which the program's help does not list`),
  ];

  if (options.json) terminal.json({ harness: name, installed, tested, options: used, missing, differences });
  else if (differences.length === 0)
    terminal.out(
      `${title} ${installed ?? ""} is the tested version, and lists all ${used.length} options that gantry passes.`,
    );
  else {
    terminal.out(`${title} differs from its adapter:`);
    for (const each of differences) terminal.out(`  ${each}`);
    terminal.out(
      missing.length > 0
        ? `Turns may fail. Update gantry, or install ${title} ${tested ?? ""}.`
        : "It lists every option that gantry passes. Its output was not compared.",
    );
  }
  return differences.length === 0 ? EXIT.done : EXIT.failed;
}
