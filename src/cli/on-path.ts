import which from "which";
import type { Env } from "../system/env.ts";

export const isOnPath = (env: Env, program: string): boolean =>
  which.sync(program, { path: env.PATH ?? "", nothrow: true }) !== null;
