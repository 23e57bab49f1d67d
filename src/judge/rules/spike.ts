// K16: a spike's branch reaches neither the main branch nor the integration branch. It reads only names.
import type { Check } from "../check.ts";

export const spike: Check = {
  id: "K16",
  title: "Spike branches",
  stage: "check",
  profiles: "all",
  takesPerson: true,
  judge({ config, pr: { headBranch, baseBranch, defaultBranch } }) {
    if (headBranch === undefined)
      return { lacks: { message: "HEAD is detached, so the branch has no name.", fix: "Give it with --head-branch." } };
    const summary = `${headBranch} into ${baseBranch ?? "its base"}`;
    const { main, integration } = config.rules.branches;
    const mains = main === undefined ? [config.baseBranch, defaultBranch, "main", "master", "trunk"] : [main];
    // A base that is only a commit may be any branch.
    const isGuarded = baseBranch === undefined || [...mains, integration].includes(baseBranch);
    if (!/^spike\//i.test(headBranch) || !isGuarded) return { summary };
    const message = `${headBranch} is a spike, and must not be merged into ${baseBranch ?? "the main branch"}.`;
    return {
      summary,
      problems: [{ message, fix: "Close the PR, and build what the spike has shown on a new branch." }],
    };
  },
};
