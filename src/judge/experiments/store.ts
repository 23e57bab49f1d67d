// The results of experiments. Those of the untouched base are kept on disk, for all runs on that commit.
import path from "node:path";
import { gantryFolder } from "../../git/repo.ts";
import { ageOf, listFolder, readJson, writeWhole } from "../../system/files.ts";
import { holderOf, unlock, waitForLock } from "../../system/lock.ts";
import { removeTree } from "../../system/remove.ts";
import { Trees } from "../../workspace/trees.ts";
import { remembered } from "../../workspace/workspace.ts";
import type { Observation } from "./observation.ts";

/** Services and unpinned dependencies change under a commit that does not. */
const MAX_AGE = 24 * 60 * 60_000;
const MOST_IN_MEMORY = 500;

/** Which results of earlier judgings may stand in. One of this judging always does. */
export type Reuse = "none" | "passed" | "any";

interface Wanted {
  key: string;
  attempt: number;
  reuses: Reuse;
  isShared: boolean;
}

const hasPassed = ({ failed, proofs }: Observation): boolean =>
  !failed && proofs.every(({ kind }) => kind === "passed");

const isRecent = (file: string): boolean => ageOf(file) < MAX_AGE;

/** Runs that start together wait for the one that measures. */
async function fromDisk(
  { workspace, signal }: Trees,
  key: string,
  accepts: (stored: Observation) => boolean,
  measure: () => Promise<Observation>,
): Promise<Observation> {
  const folder = gantryFolder(workspace.repo, "baselines");
  const file = path.join(folder, `${key}.json`);
  const lock = path.join(folder, key);
  await waitForLock(lock, 100, signal);
  try {
    const stored = isRecent(file) ? (readJson(file) as Observation | undefined) : undefined;
    if (stored && accepts(stored)) return stored;
    const measured = await measure();
    // Masking may change a test's name. Only a result that was measured in the same judging is ever compared.
    if (measured.kind !== "timeout")
      writeWhole(file, JSON.stringify(workspace.secrets.maskProse({ ...measured, list: [], failures: [] })));
    for (const old of listFolder(folder).map((name) => path.join(folder, name)))
      if (!isRecent(old) && !holderOf(old.replace(/\.json$/, ""))) removeTree(old);
    return measured;
  } finally {
    unlock(lock);
  }
}

export async function storedOr(
  trees: Trees,
  wanted: Wanted,
  measure: () => Promise<Observation>,
): Promise<Observation> {
  const { workspace } = trees;
  const memory = remembered(
    workspace,
    "observations",
    () => new Map<string, { observation: Observation; by: Trees }>(),
  );
  // To keep the runs that passed and repeat the others would make any flaky command green in the end.
  const everFailed = remembered(workspace, "failed experiments", () => new Set<string>());
  const accepts = (stored: Observation): boolean =>
    wanted.reuses === "any" || (wanted.reuses === "passed" && hasPassed(stored) && !everFailed.has(wanted.key));
  const name = `${wanted.key}-${wanted.attempt}`;
  // After `resume`, a person may have mended what no key can see.
  const key = `${name} ${workspace.settings.generation}`;
  const known = memory.get(key);
  if (known && (known.by === trees || accepts(known.observation))) return known.observation;
  const measureAndKeep = async (): Promise<Observation> => {
    const observation = await measure();
    if (!hasPassed(observation)) everFailed.add(wanted.key);
    if (observation.kind !== "timeout") memory.set(key, { observation, by: trees });
    for (const oldest of memory.keys()) if (memory.size > MOST_IN_MEMORY) memory.delete(oldest);
    return observation;
  };
  return wanted.isShared ? fromDisk(trees, name, accepts, measureAndKeep) : measureAndKeep();
}
