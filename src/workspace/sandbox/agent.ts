// What a turn gets that a check does not: its agent's program, login and model.
import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { AGENT_PROGRAMS, needsCommand } from "../../config/sections/agents.ts";
import { variablesFor } from "../../ports/harness.ts";
import type { Place } from "../../ports/sandbox.ts";
import { pickEnv } from "../../system/env.ts";
import { isFile, readStart } from "../../system/files.ts";
import { hostsIn } from "../../system/hosts.ts";
import { remembered, type Workspace } from "../workspace.ts";
import { installationOf } from "./programs.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|bash)$/;
const MOST_BYTES = 64 * 1024;

const isAbsoluteFile = (word: string): boolean => path.isAbsolute(word) && fs.existsSync(word) && isFile(word);

/** A command may start one of the agent programs. It gets the logins of those that its words or its script name. */
function agentsBehind({ repo }: Workspace, agent: Agent): Agent[] {
  if (!needsCommand(agent.harness)) return [agent];
  const words = [...(agent.command ?? []), ...(agent.args ?? [])];
  const scripts = words
    .map((word) => path.resolve(repo.root, word))
    .filter(isAbsoluteFile)
    .map((file) => readStart(file, MOST_BYTES));
  const text = [
    ...words.map((word) => (/\s/.test(word) ? word : path.basename(word))),
    ...scripts.filter((each) => !each.includes("\0")),
  ].join("\n");
  // Not a name that is a part of a path, such as `.codex/auth.json`.
  const named = AGENT_PROGRAMS.filter((name) => new RegExp(String.raw`(?<![\w.])${name}(?![\w/.])`).test(text));
  return [agent, ...named.map((harness) => ({ ...agent, harness }))];
}

export async function agentNeeds(workspace: Workspace, agent: Agent): Promise<{ places: Place[]; hosts: string[] }> {
  const all = await Promise.all(
    agentsBehind(workspace, agent).map(async (each) => {
      const harness = await workspace.ports.harness(each.harness);
      const own = pickEnv(workspace.env, variablesFor(harness, agent, workspace.env));
      const addresses = Object.entries(own).flatMap(([name, value]) => (/_proxy$/i.test(name) ? [] : hostsIn(value)));
      const env = { ...pickEnv(workspace.env, ["HOME", "XDG_*"]), ...own };
      return { places: harness.places(each, env), hosts: [...harness.hosts(each, env), ...addresses] };
    }),
  );
  return { places: all.flatMap(({ places }) => places), hosts: all.flatMap(({ hosts }) => hosts) };
}

/** The folders of all agent programs, which may be anywhere. */
export function agentFolders(workspace: Workspace): Promise<string[]> {
  return remembered(workspace, "agent folders", async () => {
    const all = AGENT_PROGRAMS.map(async (harness) =>
      (await workspace.ports.harness(harness)).places({ harness }, workspace.env),
    );
    return (await Promise.all(all)).flat().flatMap((place) => (place.use === "state" ? [place.path] : []));
  });
}

/** The programs that a command line starts, and the folder of a script, which holds what that loads. */
export function filesToStart(argv: readonly string[]): string[] {
  return argv.filter(isAbsoluteFile).flatMap((file) => {
    const isProgram = (fs.statSync(file).mode & 0o111) !== 0;
    return [
      ...(SCRIPT.test(file) ? [path.dirname(file)] : []),
      ...(isProgram || SCRIPT.test(file) ? installationOf(file) : []),
    ];
  });
}
