import { forEachSettled } from "../../system/batches.ts";
import { setupMayBuild } from "../../workspace/copies/setup.ts";
import { sealedHead } from "../variants.ts";
import { reachOf } from "./reach.ts";
import type { Attempt, TestRuns, WrongVersion, WrongVersionResult } from "./test-runs.ts";

// Whether the tests notice a wrong version of the head.

const isOpen = (attempt: Attempt): boolean => attempt === undefined || attempt === "survived" || attempt === "cut-off";

/**
 * Each version meets the proofs, and if it survives those, the tests of the suites that reach it. The versions go into
 * copies that were set up for the head, which keeps builds incremental. Setup may have built the old code, so a survivor
 * is believed only if its file is known to be read as it is, or else after a setup of its own.
 */
export async function tryWrongVersions<T extends WrongVersion>(
  runs: TestRuns,
  versions: readonly T[],
  onSurvivor?: (version: T, status: WrongVersionResult) => void,
): Promise<Map<T, WrongVersionResult>> {
  const { trees, commands } = runs;
  const mayBeBuilt = ({ file }: T): boolean => setupMayBuild(trees.workspace, file);
  const attempts = new Map<T, Attempt>();
  const proofs = commands.filter(({ isSuite }) => !isSuite);
  await sideBySide(runs, versions, async (version) => attempts.set(version, await runs.try(version, proofs, true)));

  const open = versions.filter((version) => isOpen(attempts.get(version)));
  const { unreached, suitesFor } = await reachOf(runs, open, open.some(mayBeBuilt));
  await sideBySide(runs, open, async (version) => {
    const earlier = attempts.get(version);
    const later = unreached.has(version) ? "unreached" : await runs.try(version, suitesFor(version), true);
    const status = later === undefined || (later === "survived" && earlier === "cut-off") ? earlier : later;
    attempts.set(version, status);
    if (status === "unreached" || (status === "survived" && !mayBeBuilt(version))) onSurvivor?.(version, status);
  });

  const takesEffect = [...attempts].flatMap(([{ file }, status]) =>
    status === "caught" || status === "slow" ? file : [],
  );
  for (const version of open) {
    if (attempts.get(version) !== "survived" || takesEffect.includes(version.file) || !mayBeBuilt(version)) continue;
    const confirmed = runs.try(version, [...proofs, ...suitesFor(version)], false);
    attempts.set(version, await confirmed.catch((error: unknown) => runs.unbuilt(error)));
  }
  return new Map(
    [...attempts].flatMap(([version, status]) =>
      status === undefined || status === "out-of-time" ? [] : [[version, status] as const],
    ),
  );
}

async function sideBySide<T>(runs: TestRuns, items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  await forEachSettled(items, await runs.trees.width(sealedHead(runs.subject.diff)), work);
}
