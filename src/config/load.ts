import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import type { Repo } from "../git/repo.ts";
import type { Env } from "../system/env.ts";
import { UserError } from "../system/errors.ts";
import { describeIssues, ONCE, readYaml } from "./document.ts";
import { type Config, type ConfigInput, configSchema } from "./schema.ts";
import { agentKeys } from "./sections/agents.ts";

export const CONFIG_FILE = ".gantry/config.yaml";

function keysAt(where: readonly PropertyKey[]): string[] {
  type Node = z.core.JSONSchema.JSONSchema;
  const objectIn = (node: unknown): Node | undefined => {
    const schema = typeof node === "object" ? (node as Node) : undefined;
    return schema?.anyOf?.find((each) => each.type === "object") ?? schema;
  };
  let node = objectIn(z.toJSONSchema(configSchema, { io: "input" }));
  for (const key of where) node = objectIn(node?.properties?.[String(key)] ?? node?.additionalProperties);
  return Object.keys(node?.properties ?? {});
}

/** A section whose entries are all commented out reads as null, and means the same as no section. */
function withoutEmptySections(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const isSection = (key: string): boolean => Object.hasOwn(configSchema.shape, key);
  return Object.fromEntries(Object.entries(value).filter(([key, item]) => item !== null || !isSection(key)));
}

export function hasConfig(root: string): boolean {
  return fs.existsSync(path.join(root, CONFIG_FILE));
}

/** Settings that are tied to `single-ticket` would silently stop applying under the default profile. */
function isTiedToSingleTicket({ profiles = {}, rules, checks }: Config): boolean {
  const lists = Object.values(checks).map((check) => (typeof check === "string" ? [] : (check.profiles ?? [])));
  return [Object.keys(profiles), rules.profiles ?? [], ...lists].some(
    (names) => names.includes("single-ticket") && !names.includes("auto"),
  );
}

/** The configuration, or what is wrong with it. */
export function parseConfig(data: unknown): Config | string {
  const given = withoutEmptySections(data ?? {});
  const parsed = configSchema.safeParse(given, ONCE);
  if (!parsed.success) return describeIssues(parsed.error.issues, keysAt).join("\n");
  const isImplied = (given as ConfigInput).profile === undefined && isTiedToSingleTicket(parsed.data);
  return isImplied ? { ...parsed.data, profile: "single-ticket" } : parsed.data;
}

export function loadConfig(root: string): Config {
  if (!hasConfig(root)) {
    const misnamed = fs.existsSync(path.join(root, ".gantry/config.yml"));
    throw new UserError(`this repository has no ${CONFIG_FILE}`, {
      fix: misnamed ? `rename .gantry/config.yml to ${CONFIG_FILE}` : "run: gantry init",
    });
  }
  const parsed = parseConfig(readYaml(path.join(root, CONFIG_FILE), CONFIG_FILE));
  if (typeof parsed !== "string") return parsed;
  throw new UserError(`${CONFIG_FILE} is not valid`, {
    why: parsed,
    fix: "correct it; gantry docs configuration lists every key",
  });
}

export const localConfig = (repo: Repo): Config =>
  hasConfig(repo.root) ? loadConfig(repo.root) : configSchema.parse({ version: 1 });

/** Where a program keeps a user's own settings. */
export const configHome = ({ XDG_CONFIG_HOME, HOME = "/" }: Env): string =>
  XDG_CONFIG_HOME || path.join(HOME, ".config");
export const userConfigFile = (env: Env): string => path.join(configHome(env), "gantry/config.yaml");

const userSchema = z.strictObject({ version: z.literal(1).optional(), agents: agentKeys.agents.unwrap().optional() });

/** Teammates have different agents, so a user's own file may name those. It cannot change how work is judged. */
export function userAgents(env: Env): Config["agents"] | undefined {
  const file = userConfigFile(env);
  if (!fs.existsSync(file)) return undefined;
  const parsed = userSchema.safeParse(withoutEmptySections(readYaml(file, file) ?? {}), ONCE);
  if (parsed.success) return parsed.data.agents;
  throw new UserError(`${file} is not valid`, {
    why: describeIssues(parsed.error.issues, keysAt).join("\n"),
    fix: `correct it; it takes only \`agents\`, and all else belongs in ${CONFIG_FILE}`,
  });
}

export const withUserAgents = (config: Config, env: Env): Config => ({
  ...config,
  agents: userAgents(env) ?? config.agents,
});
