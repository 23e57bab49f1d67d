import path from "node:path";
import type { Config } from "../config/schema.ts";
import { everyAgent } from "../engine/agents.ts";
import { pickEnv } from "../system/env.ts";
import { readIfThere, writeWhole } from "../system/files.ts";
import type { Services } from "./context.ts";
import type { RunFiles } from "./layout.ts";

// The names of the variables that a run began with and needs. Their values are never stored.

const fileOf = ({ folder }: RunFiles): string => path.join(folder, "variables");

export async function noteVariables({ env, ports }: Services, files: RunFiles, config: Config): Promise<void> {
  const agents = everyAgent({ agents: {}, config });
  const harnesses = await Promise.all(agents.map(({ harness }) => ports.harness(harness)));
  const logins = Object.keys(
    pickEnv(
      env,
      harnesses.flatMap((each) => each.env),
    ),
  ).filter((name) => /KEY$|TOKEN$|BASE_URL$/.test(name));
  const listed = Object.keys(pickEnv(env, [...config.worktree.env, ...agents.flatMap((each) => each.env ?? [])]));
  if (logins.length + listed.length > 0) writeWhole(fileOf(files), [...new Set([...listed, ...logins])].join("\n"));
}

export const variablesOf = (files: RunFiles): string[] => readIfThere(fileOf(files))?.split("\n") ?? [];
