import type { ConfigInput } from "../schema.ts";

/** What `init` takes over from another tool's configuration. */
export interface Imported {
  /** The files that settings came from. */
  from: string[];
  config: Partial<ConfigInput>;
  /** Further files to write, by their path in the repository. */
  files: Record<string, string>;
  /** What has no counterpart here, with what it would have done. */
  notes: string[];
}

export type Fields = Record<string, unknown>;
export const isMap = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Maps are merged and lists are joined. Otherwise `other` wins. */
export function merged<T extends object>(one: T, other: T): T {
  const entries = Object.entries(other).flatMap(([key, value]: [string, unknown]) => {
    const old = (one as Fields)[key];
    if (Array.isArray(old) && Array.isArray(value))
      return [[key, [...new Set<unknown>([...(old as unknown[]), ...(value as unknown[])])]]];
    return value === undefined ? [] : [[key, isMap(old) && isMap(value) ? merged(old, value) : value]];
  });
  return { ...one, ...(Object.fromEntries(entries) as T) };
}

/** Each setting by its dotted key. A list is one setting. */
export function settingsOf(value: unknown, key = ""): [string, unknown][] {
  if (!isMap(value)) return [[key, value]];
  return Object.entries(value).flatMap(([name, item]) => settingsOf(item, key === "" ? name : `${key}.${name}`));
}

/** One note for each thing that these keys would have done. `effects` is by key, or by a section that holds it. */
export function leftOut(file: string, keys: readonly string[], effects: Record<string, string>): string[] {
  const byEffect = new Map<string, string[]>();
  for (const key of keys) {
    const [, effect = "is unknown to gantry"] =
      Object.entries(effects).find(([each]) => `${key}.`.startsWith(`${each}.`)) ?? [];
    byEffect.set(effect, [...(byEffect.get(effect) ?? []), key]);
  }
  return [...byEffect].map(([effect, names]) => `not imported from ${file}: ${names.join(", ")}, which ${effect}`);
}
