import { posix } from "node:path";
import type { TriedPatch, WrongPatch } from "../../engine/strength.ts";
import type { Proof } from "../../engine/verdict.ts";
import type { Diff } from "../../git/diff.ts";
import { pathKind } from "../../scope/rules.ts";
import { milliseconds } from "../../system/time.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import type { Trees } from "../../workspace/trees.ts";
import type { Subject } from "../check.ts";
import { testCommands, TestRuns, type WrongVersion } from "./test-runs.ts";
import { tryWrongVersions } from "./wrong-versions.ts";

// Wrong versions that a reviewer has written, to see whether the tests refuse them.

async function versionOf(
  { paths }: Subject,
  diff: Diff,
  { file, from, to }: WrongPatch,
): Promise<WrongVersion | undefined> {
  const isPath = posix.normalize(file) === file && !/^(?:\/|\.\.)|[\0\n]/.test(file);
  const [change] = isPath && pathKind(paths)(file) === "code" ? await diff.read([file]) : [];
  const [before, after, ...more] = change?.after?.split(from) ?? [];
  return after === undefined || more.length > 0 || from === to
    ? undefined
    : { file, text: () => `${before ?? ""}${to}${after}` };
}

/** A patch that does not apply or build, or that runs out of time, is `undecided`. */
export async function tryPatches(
  subject: Subject & { diff: Diff },
  trees: Trees,
  proofs: readonly Pick<Proof, "command" | "expect">[],
  patches: readonly WrongPatch[],
): Promise<TriedPatch[]> {
  if (patches.length === 0) return [];
  const { noFaults, cutsOff } = await sealOf(trees.workspace);
  if (noFaults !== undefined) return patches.map((patch) => ({ ...patch, result: "undecided", notTried: noFaults }));
  const versions = await Promise.all(patches.map((patch) => versionOf(subject, subject.diff, patch)));
  const deadline = Date.now() + milliseconds(subject.config.limits.stepTime);
  const runs = new TestRuns(trees, subject, await testCommands(subject, proofs), deadline);
  const statuses = await tryWrongVersions(
    runs,
    versions.flatMap((each) => each ?? []),
  );
  return patches.map((patch, index) => {
    const version = versions[index];
    const status = version && statuses.get(version);
    if (status === "cut-off") return { ...patch, result: "undecided", notTried: cutsOff };
    return { ...patch, result: status === "caught" ? "refused" : status === "survived" ? "passes" : "undecided" };
  });
}
