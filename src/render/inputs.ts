// All that a render depends on, read and validated.
import fs from "node:fs";
import path from "node:path";
import { CONFIG_FILE, loadConfig } from "../config/load.ts";
import { loadPipeline } from "../config/pipelines.ts";
import type { Sources } from "../config/prompts.ts";
import type { Config } from "../config/schema.ts";
import type { Pipeline } from "../engine/pipeline.ts";
import type { Env } from "../system/env.ts";
import { UserError } from "../system/errors.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { sourceOf } from "./source.ts";

export interface Inputs extends Sources {
  config: Config;
  /** The default profile comes first. */
  pipelines: Pipeline[];
  version: string;
  /** What CI gives to `npm install`, unless `render.install` is set. */
  source: string | undefined;
  previous: Manifest | undefined;
  /** Only dates what the manifest does not know yet. */
  today: string;
  note: (text: string) => void;
}

export function dayOf({ SOURCE_DATE_EPOCH: epoch }: Env): string {
  return new Date(/^\d{1,11}$/.test(epoch ?? "") ? Number(epoch) * 1000 : Date.now()).toISOString().slice(0, 10);
}

export const daysAfter = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);

export const selectedProfiles = ({ profile, profiles = {}, rules }: Config): string[] => [
  ...new Set([profile, ...Object.keys(profiles), ...(rules.profiles ?? [])]),
];

function checkVersion(version: string, pinned: string | undefined, last: string | undefined): void {
  if (pinned !== undefined && pinned !== version) {
    throw new UserError(`${CONFIG_FILE} pins gantry ${pinned}, and this is gantry ${version}`, {
      fix: `install gantry ${pinned}; or set render.version to ${version} and run gantry render`,
    });
  }
  if (pinned === undefined && last !== undefined && version.localeCompare(last, "en", { numeric: true }) < 0) {
    throw new UserError(`gantry ${last} rendered this repository, and this is the older gantry ${version}`, {
      fix: `install gantry ${last}; or, to go back, set render.version to ${version} and run gantry render`,
    });
  }
}

export async function readInputs(
  given: Sources,
  today: string,
  note: Inputs["note"] = () => undefined,
): Promise<Inputs> {
  const sources = { root: fs.realpathSync.native(given.root), assets: given.assets };
  const config = loadConfig(sources.root);
  const previous = readManifest(sources.root);
  const { version } = JSON.parse(fs.readFileSync(path.join(given.assets, "../package.json"), "utf8")) as {
    version: string;
  };
  checkVersion(version, config.render.version, previous?.gantry);
  const pipelines = await Promise.all(selectedProfiles(config).map((name) => loadPipeline(sources, name, config)));
  // The manifest's comes first, so that everybody with this version renders the same.
  const kept = previous?.gantry === version ? previous.source : undefined;
  const source = config.render.install === undefined ? (kept ?? sourceOf(sources)) : undefined;
  return { ...sources, config, pipelines, version, source, previous, today, note };
}
