import fs from "node:fs";
import path from "node:path";
import { type CallToolResult, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { unattended } from "../../operations/caller.ts";
import { printable } from "../../system/text.ts";
import { errorLines, explain } from "../show-error.ts";
import { EXIT, type World } from "../world.ts";
import { type Tool, TOOLS } from "./tools.ts";

declare const GANTRY_VERSION: string;

const HEARTBEAT = 10_000;

/** Progress lets a client extend its own limit. */
async function call(world: World, tool: Tool, input: unknown, { mcpReq }: ServerContext): Promise<CallToolResult> {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  const heartbeat = setInterval(() => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: (progress += HEARTBEAT / 1000) };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => undefined);
  }, HEARTBEAT);
  const notes: string[] = [];
  const content = (...texts: string[]): CallToolResult["content"] =>
    [...texts, ...notes.map((note) => `note: ${note}`)].map((text) => ({ type: "text", text: printable(text) }));
  try {
    const answer = await tool.call(unattended(world, notes), input, mcpReq.signal);
    if (typeof answer === "string") return { content: content(answer), isError: false };
    const json = JSON.stringify(answer, null, 2);
    return { content: content(json), isError: false, structuredContent: JSON.parse(json) as Record<string, unknown> };
  } catch (error) {
    return { content: content(`error:${errorLines(explain(error))}`), isError: true };
  } finally {
    clearInterval(heartbeat);
  }
}

function serverFor(world: World): McpServer {
  const instructions = fs.readFileSync(path.join(world.assets, "prompts/mcp-operator.md"), "utf8");
  const server = new McpServer({ name: "gantry", version: GANTRY_VERSION }, { instructions });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const about = {
      description: tool.description,
      inputSchema: tool.input,
      annotations: { readOnlyHint: tool.reads ?? false },
    };
    server.registerTool(name, about, (input, context) => call(world, tool, input, context));
  }
  return server;
}

/** The process lives until the client closes its input. Runs do not depend on it. */
export function mcp(world: World): Promise<number> {
  serveStdio(() => serverFor(world), { onerror: (error) => world.terminal.note(`error: ${error.message}`) });
  return Promise.resolve(EXIT.done);
}
