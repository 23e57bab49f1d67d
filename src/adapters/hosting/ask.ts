import type { Env } from "../../system/env.ts";
import { runProgram } from "../../system/programs.ts";

/** What a program prints, if it is installed and content. */
export async function ask(env: Env, ...argv: string[]): Promise<string | undefined> {
  const { ok, stdout } = await runProgram(argv, { env, timeout: 30_000 });
  return (ok && stdout.trim()) || undefined;
}

export function fromEnv(env: Env, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}

export const bearer = (token: string | undefined): string | undefined => token && `Bearer ${token}`;
export const basic = (user: string, token: string): string =>
  `Basic ${Buffer.from(`${user}:${token}`).toString("base64")}`;
