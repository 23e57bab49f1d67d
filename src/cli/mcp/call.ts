import { spawn } from "node:child_process";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { parseJson } from "../../system/fenced.ts";
import type { World } from "../world.ts";

const LONGEST = 60_000;
const LONGEST_JSON = 4 * 1024 * 1024;

/** Runs a command in a process of its own, so that nothing it prints can mix with the protocol. An abort ends it. */
export function call({ self, cwd, env }: World, argv: string[], signal?: AbortSignal): Promise<CallToolResult> {
  const [program, ...args] = self;
  const isJson = argv[1] === "--json";
  const child = spawn(program, [...args, ...argv], { cwd, env, signal, stdio: ["ignore", "pipe", "pipe"] });
  let [stdout, stderr] = ["", ""];
  child.stdout
    .setEncoding("utf8")
    .on("data", (more: string) => (stdout = (stdout + more).slice(isJson ? -LONGEST_JSON : -LONGEST)));
  child.stderr.setEncoding("utf8").on("data", (more: string) => (stderr = (stderr + more).slice(-LONGEST)));

  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      const value = isJson ? parseJson(stdout) : undefined;
      const data = Array.isArray(value) ? { runs: value } : (value as Record<string, unknown> | undefined);
      // A run that has failed or needs a person is a result, whatever the exit code.
      const isError = data ? "error" in data : code !== 0;
      const texts = isError ? [stderr || stdout] : [stdout, stderr].filter((text) => text.trim() !== "");
      resolve({
        content: texts.map((text) => ({ type: "text", text })),
        isError,
        structuredContent: isError ? undefined : data,
      });
    });
  });
}
