import fs from "node:fs";
import path from "node:path";
import type { Imported } from "./imported.ts";

const FILE = ".factory/factory.config.ts";

/** Its configuration is a program, which `init` does not run. */
export function importBernard(root: string): Imported | undefined {
  if (!fs.existsSync(path.join(root, FILE))) return undefined;
  const note = `found bernard's ${FILE}, which is a program, so its agent, base branch, setup command and pipelines were not imported; gantry docs from-bernard (from-bernard.md) says where each goes`;
  return { from: [], config: {}, files: {}, notes: [note] };
}
