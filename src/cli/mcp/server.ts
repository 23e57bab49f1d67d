import fs from "node:fs";
import path from "node:path";
import { McpServer, type CallToolResult, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { EXIT, type World } from "../world.ts";
import { call } from "./call.ts";
import { TOOLS } from "./tools.ts";

declare const GANTRY_VERSION: string;

const HEARTBEAT = 10_000;

/** Gives the status as it is once the time has run out. Progress lets a client extend its own limit. */
async function wait(world: World, argv: string[], seconds: number, { mcpReq }: ServerContext): Promise<CallToolResult> {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  const heartbeat = setInterval(() => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: (progress += HEARTBEAT / 1000) };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => undefined);
  }, HEARTBEAT);
  const timeUp = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    return await call(world, argv, AbortSignal.any([timeUp, mcpReq.signal]));
  } catch (error) {
    if (!timeUp.aborted) throw error;
    return await call(world, argv.with(0, "status"));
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
    server.registerTool(name, about, (input, context) =>
      name === "wait"
        ? wait(world, tool.argv(input), Number(input.seconds), context)
        : // A command that changes a run is left to finish, even if the client has stopped listening.
          call(world, tool.argv(input), tool.reads ? context.mcpReq.signal : undefined),
    );
  }
  return server;
}

/** The process lives until the client closes its input. Runs do not depend on it. */
export function mcp(world: World): Promise<number> {
  serveStdio(() => serverFor(world), { onerror: (error) => world.terminal.note(`error: ${error.message}`) });
  return Promise.resolve(EXIT.done);
}
