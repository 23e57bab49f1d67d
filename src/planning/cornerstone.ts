import { posix } from "node:path";
import { yamlValue } from "../tickets/yaml.ts";
import { deltaFile } from "./deltas.ts";
import { frontMatter } from "./documents.ts";
import { type Store, textIn } from "./store.ts";

// Cornerstone's plans and spec deltas are read where they are.

export const CORNERSTONE_CONFIG = ".cornerstone/config.yaml";
export const USUAL_PLANS = "docs/plans";

export const isDeltaFile = (file: string): boolean => /\.spec\.md$/i.test(file);

async function cornerstonePlanFolder(store: Store): Promise<string> {
  const settings = yamlValue((await textIn(store, CORNERSTONE_CONFIG)) ?? "") as
    { paths?: { plans?: unknown } } | null | undefined;
  const given = settings?.paths?.plans;
  const folder = typeof given === "string" ? posix.normalize(given.replace(/\/?\{id\}.*|\/$/, "")) : "";
  return /^(?!\.\.|\/|TODO)./.test(folder) && folder !== "." ? folder : USUAL_PLANS;
}

/** The Markdown files among its plans, which may each have a folder. */
export async function cornerstoneFiles(
  store: Store,
  isWanted: (file: string) => boolean,
): Promise<Map<string, string>> {
  const files = await store.list(await cornerstonePlanFolder(store));
  return store.read(files.filter((file) => file.endsWith(".md") && isWanted(file)));
}

/** The deltas that `stone spec apply` has numbered, by the path that they have among gantry's. */
export async function appliedByCornerstone(store: Store): Promise<Map<string, string>> {
  const deltas = [...(await cornerstoneFiles(store, isDeltaFile))];
  return new Map(
    deltas.flatMap(([file, text]) =>
      frontMatter(text).fields.apply_order === undefined ? [] : [[deltaFile(file), text]],
    ),
  );
}
