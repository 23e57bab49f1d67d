// The configuration and the profiles by which a branch is judged.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { CONFIG_FILE, hasConfig, loadConfig } from "../config/load.ts";
import { loadProfile, profileNames } from "../config/pipelines.ts";
import type { Profile } from "../config/profile.ts";
import type { Sources } from "../config/prompts.ts";
import { type Config, configSchema } from "../config/schema.ts";
import type { Git } from "../git/git.ts";
import { listTree, readBlobs } from "../git/trees.ts";
import { UserError } from "../system/errors.ts";

export interface Rulebook {
  config: Config;
  isConfigured: boolean;
  selected: Profile[];
  /** The one that was asked for, if the repository has it and lets a PR name it. */
  profile?: Profile;
}

const RULE_FILE = /^\.gantry\/(?:config\.yaml|pipelines\/[^/]+\.ya?ml)$/;

export function rulebookIn(sources: Sources, asked: string | undefined): Rulebook {
  const isConfigured = hasConfig(sources.root);
  const config = isConfigured ? loadConfig(sources.root) : configSchema.parse({ version: 1 });
  const listed = config.rules.profiles;
  const selected = [...new Set([config.profile, ...(listed ?? [])])].map((name) => loadProfile(sources, name, config));
  const names = listed ? selected.map(({ name }) => name) : profileNames(sources);
  const name = names.find((each) => each.toLowerCase() === asked?.toLowerCase());
  const profile =
    name === undefined
      ? undefined
      : (selected.find((each) => each.name === name) ?? loadProfile(sources, name, config));
  return { config, isConfigured, selected, profile };
}

/** As a commit of the base branch has it, so that no branch can change its own judge. */
export async function rulebookAt(
  git: Git,
  commit: string,
  assets: string,
  asked: string | undefined,
): Promise<Rulebook> {
  const files = (await listTree(git, commit, CONFIG_FILE, ".gantry/pipelines")).filter((file) => RULE_FILE.test(file));
  const blobs = await readBlobs(
    git,
    files.map((file) => `${commit}:${file}`),
  );
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-rules-"));
  try {
    fs.mkdirSync(path.join(root, ".gantry/pipelines"), { recursive: true });
    for (const [index, file] of files.entries()) fs.writeFileSync(path.join(root, file), blobs[index] ?? "");
    return rulebookIn({ root, assets }, asked);
  } catch (cause) {
    if (!(cause instanceof UserError)) throw cause;
    throw new UserError(`on the base branch, ${cause.message}`, { why: cause.why, fix: `there, ${cause.fix}`, cause });
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}
