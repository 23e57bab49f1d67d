import path from "node:path";
import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import type { Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { folderOf } from "./home.ts";

const settings = z.object({ mcp_servers: z.record(z.string(), z.object({ url: z.string().optional() })) });

function serversIn(folder: string): [string, { url?: string }][] {
  try {
    const text = readIfThere(path.join(folder, "config.toml")) ?? "";
    return Object.entries(settings.safeParse(parse(text)).data?.mcp_servers ?? {});
  } catch (error) {
    // Codex refuses such a file too, and says where it is wrong.
    if (error instanceof TomlError) return [];
    throw error;
  }
}

/** The setting that turns off every MCP server. Codex 0.177 merges tables, so `mcp_servers={}` would turn off none. */
export function withoutMcpServers(env: Env, cwd: string): string {
  const loaded = new Map([...serversIn("/etc/codex"), ...serversIn(folderOf(env))]);
  // Codex reads a project's file only if it trusts the project, and refuses a server with no command or URL.
  const ofProject = serversIn(path.join(cwd, ".codex")).filter(([name]) => !loaded.has(name));
  const entries = [
    ...[...loaded.keys()].map((name) => `${JSON.stringify(name)}={enabled=false}`),
    ...ofProject.map(([name, { url }]) => {
      const transport = url === undefined ? 'command="false"' : 'url="http://localhost"';
      return `${JSON.stringify(name)}={enabled=false,${transport}}`;
    }),
  ];
  return `mcp_servers={${entries.join(",")}}`;
}
