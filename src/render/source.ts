// Where this gantry came from, so that CI can install the same one. Its name on a public registry may be a stranger's.
import path from "node:path";
import * as z from "zod";
import type { Sources } from "../config/prompts.ts";
import { isInside, readIfThere, readJson } from "../system/files.ts";

const lock = z.object({ packages: z.record(z.string(), z.object({ resolved: z.string().optional() })) });

/** What `npm install` takes on a machine that has only the repository. Undefined for any other place. */
function reachable(place: string, from: string, root: string): string | undefined {
  if (place.startsWith("file:")) {
    const file = path.resolve(from, place.slice("file:".length));
    return file.endsWith(".tgz") && isInside(root, file) ? `./${path.relative(root, file)}` : undefined;
  }
  // CI has no SSH key. A password or a signed query must not be committed.
  const url = URL.parse(place.replace(/^git\+ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/]/, "git+https://$1/"));
  if (!url || !/^(git\+)?https:$/.test(url.protocol)) return undefined;
  return `${url.protocol}//${url.host}${url.pathname}${url.hash}`;
}

/** npm notes where it got a project's dependency. Of a global install it notes nothing, so the build does. */
export function sourceOf({ root, assets }: Sources): string | undefined {
  const own = path.dirname(assets);
  const modules = path.dirname(own);
  const installed = lock.safeParse(readJson(path.join(modules, ".package-lock.json"))).data;
  const places = [
    installed?.packages[`node_modules/${path.basename(own)}`]?.resolved,
    readIfThere(path.join(own, "dist/source.txt"))?.trim(),
  ];
  return places.map((place) => place && reachable(place, path.dirname(modules), root)).find(Boolean);
}
