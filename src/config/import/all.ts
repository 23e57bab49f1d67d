import type { Env } from "../../system/env.ts";
import { importBernard } from "./bernard.ts";
import { importCornerstone } from "./cornerstone.ts";
import { importGdt } from "./gdt.ts";
import { type Imported, merged } from "./imported.ts";
import { importWoostack } from "./woostack.ts";

/** From every tool that the repository has used. Where two set the same key, the later one here wins. */
export function importAll(root: string, env: Env, profiles: readonly string[]): Imported {
  const found = [importBernard(root), importWoostack(root), importCornerstone(root, profiles), importGdt(root, env)];
  return found.reduce<Imported>((all, each) => (each ? merged(all, each) : all), {
    from: [],
    config: {},
    files: {},
    notes: [],
  });
}
