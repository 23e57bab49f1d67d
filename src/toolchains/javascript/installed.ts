import * as z from "zod";
import { parseJson } from "../../system/fenced.ts";
import type { Installed } from "../toolchain.ts";

const named = z.object({ name: z.string().min(1) });

export const installed: Installed = {
  folder: /^node_modules$/,
  leadsBack: (path) => /^(?:\.bin|@[^/]+)$/.test(path),
  caches: /^\.(?:cache|tmp|vite.*)$/,
  twins(_file, manifest, list) {
    const name = named.safeParse(parseJson(manifest)).data?.name;
    if (name === undefined) return [];
    // pnpm keeps its copy of a folder here, where only another package may see it.
    const stored = list(".pnpm").filter((entry) => entry.startsWith(`${name.replace("/", "+")}@file`));
    return [name, ...stored.map((entry) => `.pnpm/${entry}`)];
  },
  // It has to work as a module of either kind, and to pass a compiler that has no types for Node.
  tripwire: (variable, name) =>
    `\n// @ts-ignore\n;((p) => p?.getBuiltinModule?.("fs").writeFileSync(p.env.${variable} + "/${name}", ""))(globalThis.process);\n`,
};
