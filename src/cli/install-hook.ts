// The user's own stop hook: a script, an entry in each agent's settings, and a switch in each repository.
import fs from "node:fs";
import path from "node:path";
import { openRepoIfAny } from "../git/repo.ts";
import { LAYOUTS } from "../render/agents/all.ts";
import { ownFileText, STOP_SCRIPT, type StopFormat, stopItems, stopScript } from "../render/hook/stop.ts";
import { entry, NEW_JSON } from "../render/ownership/entry.ts";
import { inXdg } from "../system/env.ts";
import { errorText, UserError } from "../system/errors.ts";
import { readIfThere, resolved, writeWhole } from "../system/files.ts";
import { shellWord } from "../system/text.ts";
import { findSandbox } from "../workspace/sandbox/choose.ts";
import type { AgentProgram } from "./installed-agents.ts";
import type { World } from "./world.ts";

export type Outcome =
  { result: "installed" | "updated" | "current" | "removed" } | { result: "kept" | "failed"; why: string; fix: string };

export type Row = Outcome & { agent: string; file: string };

const SWITCH = "gantry.hook";

const scriptOf = ({ env }: World): string => inXdg(env, "DATA", STOP_SCRIPT);

/** The settings with gantry's items put in or taken out. All else in them stays as it is. */
function merged(text: string, file: string, items: [string, object][], isWanted: boolean): string {
  return items.reduce((settings, [event, item]) => {
    const part = entry(settings, file, ["hooks", event]);
    if ("damage" in part) throw new Error(part.damage);
    return isWanted ? part.put(JSON.stringify(item)).text : part.remove({ keys: 2, padded: true });
  }, text);
}

function change(file: string, format: StopFormat, items: [string, object][], isWanted: boolean): Outcome | undefined {
  try {
    const old = readIfThere(file);
    if (!isWanted && !old?.includes(STOP_SCRIPT)) return undefined;
    const whole = isWanted ? ownFileText(format, items) : undefined;
    const text = format.ownFile ? whole : merged(old?.trim() ? old : NEW_JSON, file, items, isWanted);
    if (text === old) return { result: "current" };
    if (text === undefined) fs.rmSync(file);
    else {
      // Settings are often a link into a repository of dotfiles, and may hold keys that only their owner can read.
      const real = resolved(file);
      const mode = fs.statSync(real, { throwIfNoEntry: false })?.mode;
      writeWhole(real, text, mode);
    }
    return { result: !isWanted ? "removed" : old?.includes(STOP_SCRIPT) ? "updated" : "installed" };
  } catch (error) {
    const why = (error instanceof UserError && error.why) || errorText(error);
    return { result: "failed", why, fix: "correct the file, and run this again" };
  }
}

async function changeAll(world: World, agents: readonly AgentProgram[], isWanted: boolean): Promise<Row[]> {
  const rows: Row[] = [];
  for (const agent of agents) {
    const { stop } = LAYOUTS[agent];
    const skills = (await world.ports.harness(agent)).skills?.(world.env);
    if (!stop || skills === undefined) continue;
    const file = path.join(path.dirname(skills), stop.userPath);
    // To these programs, the exit code of a shell that finds no script means "go on".
    const items = stopItems(stop, (moment) => `sh ${shellWord(scriptOf(world))} ${agent} ${moment} || true`);
    const outcome = change(file, stop, items, isWanted);
    if (outcome) rows.push({ agent, file, ...outcome });
  }
  return rows;
}

/** Returns what the user should know beside the rows. */
export async function installHook(world: World, agents: AgentProgram[]): Promise<{ rows: Row[]; notes: string[] }> {
  const without = agents.filter((agent) => !LAYOUTS[agent].stop);
  const notes = without.map((agent) => `${agent} has no hook that can send an agent back, so it got none.`);
  if (without.length === agents.length) return { rows: [], notes };
  writeWhole(scriptOf(world), stopScript(world, world.self));
  const rows = await changeAll(world, agents, true);
  const repo = await openRepoIfAny(world.cwd, world.env);
  await repo?.git(["config", "--local", SWITCH, "true"]);
  notes.push(
    `The hook is on in ${repo ? `${repo.root}. To turn it on in another repository` : "no repository yet. To turn it on in one"}, run there: git config ${SWITCH} true`,
  );
  if (agents.includes("codex")) notes.push("Codex runs a new hook only once you have trusted it, under /hooks.");
  const sandbox = await findSandbox(world);
  if ("why" in sandbox) notes.push(`The hook needs a sandbox, and ${sandbox.why}. To get one, ${sandbox.fix}`);
  return { rows, notes };
}

/** `isAll`: no agent was named, so nothing of it is to stay. */
export async function removeHook(world: World, agents: readonly AgentProgram[], isAll: boolean): Promise<Row[]> {
  const rows = await changeAll(world, agents, false);
  if (!isAll) return rows;
  fs.rmSync(scriptOf(world), { force: true });
  const repo = await openRepoIfAny(world.cwd, world.env);
  await repo?.git.attempt(["config", "--local", "--unset", SWITCH, "true"]);
  return rows;
}
