// The process of a turn with an ACP agent. Its arguments are the agent's command line, and its input is the prompt.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { Readable, Writable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import { converse } from "../adapters/acp/conversation.ts";
import { type BridgeSettings, SETTINGS_VARIABLE } from "../adapters/acp/settings.ts";

/** For the agent to save its session once its input has ended. */
const PATIENCE = 3000;

const [program = "", ...args] = process.argv.slice(2);
const order = JSON.parse(process.env[SETTINGS_VARIABLE] ?? "") as BridgeSettings;
const talk = { ...order, cwd: process.cwd(), prompt: fs.readFileSync(0, "utf8") };

const agent = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
agent.on("error", (error) => console.error(error.message)).on("exit", (code) => (process.exitCode = code ?? 1));
agent.stdin.on("error", () => undefined);

const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout) as ReadableStream<Uint8Array>);
void converse(stream, talk, (happening) => console.log(JSON.stringify(happening))).then(() => {
  agent.stdin.end();
  setTimeout(() => process.exit(), PATIENCE).unref();
});
