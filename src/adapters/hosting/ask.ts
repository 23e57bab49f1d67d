import { execFile } from "node:child_process";
import type { Env } from "../../system/env.ts";

/** What a program prints, if it is installed and content. */
export function ask(env: Env, program: string, ...args: string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env, timeout: 30_000 }, (error, stdout) =>
      resolve(error ? undefined : stdout.trim() || undefined),
    );
    child.stdin?.end();
  });
}

export function fromEnv(env: Env, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}

export const bearer = (token: string | undefined): string | undefined => token && `Bearer ${token}`;
export const basic = (user: string, token: string): string =>
  `Basic ${Buffer.from(`${user}:${token}`).toString("base64")}`;
