import fs from "node:fs";
import path from "node:path";
import { AGENT_PROGRAMS } from "../config/sections/agents.ts";
import { sha256 } from "../system/digest.ts";
import { errorText, UserError } from "../system/errors.ts";
import { readIfThere, writeWhole } from "../system/files.ts";
import { installHook, type Outcome, removeHook, type Row } from "./install-hook.ts";
import { type AgentProgram, installedAgents } from "./installed-agents.ts";
import type { Terminal } from "./terminal.ts";
import { EXIT, type World } from "./world.ts";

const SEAL = /\n<!-- Written by gantry install-skill: \w+ -->\n$/;

/** The digest tells an earlier release's text, which may be replaced, from one that the user has edited. */
const sealed = (text: string): string => `${text}\n<!-- Written by gantry install-skill: ${sha256(text, 16)} -->\n`;

function put(file: string, text: string, force: boolean): Outcome {
  try {
    const old = readIfThere(file);
    if (old === text) return { result: "current" };
    if (old !== undefined && old !== sealed(old.replace(SEAL, ""))) {
      const fix = "to replace it, add --force; your text is then kept as SKILL.md.bak";
      if (!force) return { result: "kept", why: "it is not as gantry wrote it", fix };
      writeWhole(`${file}.bak`, old);
    }
    writeWhole(file, text);
    return { result: old === undefined ? "installed" : "updated" };
  } catch (error) {
    return {
      result: "failed",
      why: errorText(error),
      fix: `make ${path.dirname(file)} a folder that you can write to`,
    };
  }
}

function chosen({ env }: World, names: readonly string[]): AgentProgram[] {
  const fix = `name any of ${AGENT_PROGRAMS.join(", ")}, as in: gantry install-skill claude`;
  const unknown = names.find((name) => !AGENT_PROGRAMS.some((each) => each === name));
  if (unknown !== undefined) throw new UserError(`there is no agent "${unknown}"`, { fix });
  const agents = names.length > 0 ? AGENT_PROGRAMS.filter((name) => names.includes(name)) : installedAgents(env);
  if (agents.length === 0) throw new UserError("no agent program is on your PATH", { fix });
  return agents;
}

const isDone = (rows: readonly Row[]): boolean => rows.every((row) => !("why" in row));

function show(terminal: Terminal, rows: readonly Row[], notes: readonly string[], json = false): number {
  if (json) terminal.json(rows);
  else {
    for (const row of rows) {
      terminal.out(row.agent.padEnd(10), ["why" in row ? "yellow" : "green", row.result.padEnd(11)], row.file);
      if ("why" in row) terminal.out(`  cause: ${row.why}\n  fix:   ${row.fix}`);
    }
    for (const note of notes) terminal.out(note);
  }
  return isDone(rows) ? EXIT.done : EXIT.failed;
}

export async function installSkill(
  world: World,
  names: string[],
  options: { setup?: boolean; force?: boolean; hook?: boolean; removeHook?: boolean; json?: boolean },
): Promise<number> {
  const { terminal } = world;
  if (options.removeHook) {
    const rows = await removeHook(world, chosen(world, names.length > 0 ? names : AGENT_PROGRAMS), names.length === 0);
    return show(terminal, rows, rows.length === 0 ? ["No agent of yours has the hook."] : [], options.json);
  }
  const skill = options.setup ? "gantry-setup/SKILL.md" : "gantry/SKILL.md";
  const text = sealed(fs.readFileSync(path.join(world.assets, "skills", skill), "utf8"));
  const agents = chosen(world, names);
  const rows: Row[] = [];
  for (const agent of agents) {
    const folder = (await world.ports.harness(agent)).skills?.(world.env);
    if (folder === undefined) continue;
    const file = path.join(folder, skill);
    rows.push({ agent, file, ...put(file, text, options.force ?? false) });
  }

  const words = options.setup ? "Set gantry up here." : "Run tickets/my-ticket.md with gantry.";
  const hook = options.hook ? await installHook(world, agents) : undefined;
  const notes = hook?.notes ?? (isDone(rows) ? [`In a new session of your agent, say: "${words}"`] : []);
  return show(terminal, [...rows, ...(hook?.rows ?? [])], notes, options.json);
}
