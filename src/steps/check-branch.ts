// The step `check`: the judge's verdict on the head, and what only the branch's history can add to it.
import { Diff } from "../git/diff.ts";
import type { Run } from "../run/context.ts";
import { shellWord } from "../system/text.ts";
import { check } from "./check.ts";
import type { Ending } from "./program.ts";
import { resolutionsIn } from "./resolutions.ts";
import { judging } from "./subject.ts";
import { unmendedOn } from "./verified-branch.ts";

export async function checkBranch(run: Run, step: string, signal: AbortSignal): Promise<Ending> {
  const ending = await check(run, step, signal);
  if (!ending.verdict) return ending;
  const { follows, branch, base, head, pr } = run.state;
  const verdict = { ...ending.verdict, resolutions: await resolutionsIn(new Diff(run.repo, base, head)) };
  if (!follows || ending.outcome !== "passed") return { ...ending, verdict };

  const unmended = await judging(run, step, signal, (trees) => unmendedOn(run, follows.commit, verdict, trees));
  if (unmended.length === 0) return { ...ending, verdict };
  const theirs = pr?.url ?? follows.ref.replace(/^refs\/(?:heads|remotes)\//, "");
  return {
    outcome: "blocked",
    verdict: { ...verdict, unmended },
    problem: {
      reason: `the work passes only with the tester's changes on ${branch}. On ${theirs} itself, ${unmended.join("; ")}`,
      fix: `correct the tests on ${theirs}, or take the tester's there with git merge ${shellWord(branch)}`,
    },
  };
}
