import { type Strength, strengthInWords, type Survivor, survivorInWords } from "../../engine/strength.ts";
import type { Diff } from "../../git/diff.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { milliseconds } from "../../system/time.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import type { Trees } from "../../workspace/trees.ts";
import { type Check, type Judgement, onDiff, type Problem, type Result, type Subject } from "../check.ts";
import { faultsIn } from "./faults.ts";
import { testCommands, TestRuns, type WrongVersionResult } from "./test-runs.ts";
import { tryWrongVersions } from "./wrong-versions.ts";

// strength: small faults go into the changed lines, and the tests should notice them.

function notTried({ head }: Diff, count: number, why: string): Strength {
  return { head, fates: {}, survivors: [], overLimit: 0, outOfTime: 0, cutOff: { count, why } };
}

async function measure(subject: Subject, diff: Diff, trees: Trees, earlier: readonly Result[]): Promise<Judgement> {
  const { faults: most, time } = subject.config.strength;
  // Where every proof passes without the change, the old lines are known to pass too.
  const criteria = earlier.flatMap((each) => each.proofs ?? []);
  const mayUndo = criteria.length === 0 || criteria.some(({ result }) => result === "proven");
  const all = await faultsIn(subject, diff, { mayUndo });
  if (all.length === 0) return { skipped: "no changed line can take a fault" };
  const chosen = all.slice(0, most);
  const fates: Strength["fates"] = {};
  const proofs = earlier.flatMap((each) => [...(each.proofs ?? []), ...(each.added ?? [])]);
  const commands = await testCommands({ ...subject, diff }, proofs);
  if (commands.length === 0) return { skipped: "no check runs tests" };
  const { noFaults, cutsOff } = await sealOf(trees.workspace);
  if (noFaults !== undefined)
    return { strength: notTried(diff, all.length, noFaults), skipped: `no fault was tried, since ${noFaults}` };
  const deadline = Date.now() + milliseconds(time);
  const runs = new TestRuns(trees, { ...subject, diff }, commands, deadline);
  const survivorOf = ({ id, file, line, change }: Survivor, status: WrongVersionResult | undefined): Survivor => ({
    id,
    file,
    line,
    change,
    unreached: status === "unreached" || undefined,
  });
  const statuses = await tryWrongVersions(runs, chosen, (fault, status) =>
    trees.workspace.notice(`${fault.file}:${fault.line}: ${survivorInWords(survivorOf(fault, status))}`),
  );
  let cutOff = 0;
  for (const [{ id }, status] of statuses) {
    if (status === "cut-off") cutOff += 1;
    else fates[id] = status === "unreached" ? "survived" : status;
  }
  if (!runs.hasTests && Date.now() < deadline) return { skipped: "no test passes in a clean copy of the branch" };

  const tried = chosen.filter(({ id }) => fates[id]);
  const survivors = tried
    .filter(({ id }) => fates[id] === "survived")
    .map((fault) => survivorOf(fault, statuses.get(fault)))
    .sort((one, other) => one.file.localeCompare(other.file) || one.line - other.line);
  const strength: Strength = {
    head: diff.head,
    fates: Object.fromEntries(tried.map(({ id }) => [id, fates[id] ?? "slow"])),
    survivors,
    overLimit: all.length - chosen.length,
    outOfTime: chosen.length - tried.length - cutOff,
    cutOff: cutOff > 0 ? { count: cutOff, why: cutsOff ?? "" } : undefined,
  };
  const found = survivors.map((survivor): Problem => ({
    file: survivor.file,
    line: survivor.line,
    area: "tests",
    message: `${survivorInWords(survivor).replace("no", "No")}.`,
  }));
  const summary = strengthInWords(strength);
  if (!subject.config.rules.block.includes("strength")) return { strength, summary, notices: found };
  return {
    strength,
    summary,
    problems: found.map((each) => ({ ...each, fix: "Add a test that fails for this fault." })),
  };
}

export const strength: Check = {
  id: "strength",
  title: "Strength of the tests",
  stage: "check",
  phase: "faults",
  profiles: "code",
  judge: onDiff(async (subject, diff, { trees, earlier }) => {
    if (subject.config.strength.faults === 0) return { skipped: "strength.faults is 0" };
    if (!trees || subject.proofs?.only) return { skipped: "it is not measured here" };
    if (earlier.some(({ result }) => result === "failed")) return { skipped: "other checks fail" };
    try {
      return await measure(subject, diff, trees, earlier);
    } catch (error) {
      if (!(error instanceof UserError) || trees.signal.aborted || subject.config.rules.block.includes("strength"))
        throw error;
      return { skipped: `it could not be measured, since ${inFull(error)}` };
    }
  }),
};
