import which from "which";
import type { Env } from "./env.ts";

export const findOnPath = (env: Env, program: string): string | null =>
  which.sync(program, { path: env.PATH ?? "", nothrow: true });

export const isOnPath = (env: Env, program: string): boolean => findOnPath(env, program) !== null;
