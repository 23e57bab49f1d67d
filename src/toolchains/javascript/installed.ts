import * as z from "zod";
import { parseJson } from "../../system/fenced.ts";
import type { Installed } from "../toolchain.ts";

const named = z.object({ name: z.string().min(1) });

/** By lock file: where its package manager notes what it has installed. */
const RECORDS = { "package-lock.json": ".package-lock.json", "pnpm-lock.yaml": ".pnpm/lock.yaml" };
const DIGEST = /sha512-[\w+/=]+/g;

export const installed: Installed = {
  folder: /^node_modules$/,
  leadsBack: (path) => /^(?:\.bin|@[^/]+)$/.test(path),
  caches: /^\.(?:cache|tmp|vite.*)$/,
  twins({ manifest, isOwn }, list) {
    const name = named.safeParse(parseJson(manifest)).data?.name;
    // A package's tools may depend on its published version, which any install would bring too.
    if (name === undefined || (isOwn && !/"workspaces"|"(?:file|link|workspace):/.test(manifest))) return [];
    // pnpm keeps its copy of a folder here, where only another package may see it.
    const stored = list(".pnpm").filter((entry) => entry.startsWith(`${name.replace("/", "+")}@file`));
    return [name, ...stored.map((entry) => `.pnpm/${entry}`)];
  },
  outdatedBy: (read) =>
    Object.entries(RECORDS).find(([lock, record]) => {
      const wanted = new Set(read(`../${lock}`)?.match(DIGEST));
      return (
        wanted.size > 0 &&
        read(record)
          ?.match(DIGEST)
          ?.some((digest) => !wanted.has(digest))
      );
    })?.[0],
  // It has to work as a module of either kind, and to pass a compiler that has no types for Node.
  tripwire: (variable, name) =>
    `\n// @ts-ignore\n;((p) => p?.getBuiltinModule?.("fs").writeFileSync(p.env.${variable} + "/${name}", ""))(globalThis.process);\n`,
};
