// The two programs that hand work to the forge: `publish` as a draft, and `deliver` for good.
import { pathKind } from "../checks/scope/rules.ts";
import type { NewFinding, PullRequest } from "../engine/events.ts";
import { edgeFor, stepOf } from "../engine/pipeline.ts";
import { keep } from "../git/commits.ts";
import type { Run } from "../run/context.ts";
import { gantryFolder } from "../run/layout.ts";
import { pushBranch } from "../run/publishing/branch.ts";
import { readinessGaps } from "../engine/readiness.ts";
import { mergeBase } from "./base.ts";
import { judgeProposal } from "./judge/catalog.ts";
import { prText } from "./pr-text.ts";
import { objection, type Ending } from "./program.ts";
import { rulesOf } from "./rules.ts";

async function propose(run: Run, step: string, outcome: string): Promise<PullRequest> {
  const { state } = run;
  const forge = await run.ports.forge(gantryFolder(run.repo, "runs"));
  const { branch, baseBranch, ticket } = state;
  const isLast = edgeFor(stepOf(state.pipeline, step), outcome)?.to === "ready";
  const body = prText(run.assets, state, isLast ? undefined : "the run is still at work");
  const draft = !isLast || readinessGaps(state).length > 0;
  if (!draft) await judgeProposal(run, body);
  return forge.propose({ run: state.run, branch, baseBranch, title: ticket.title, body, draft });
}

export async function publish(run: Run, step: string): Promise<Ending> {
  await pushBranch(run);
  return { outcome: "published", pr: await propose(run, step, "published") };
}

export function conflictFindings(run: Run, paths: readonly string[]): NewFinding[] {
  const kindOf = pathKind(rulesOf(run));
  return paths.map((file) => ({
    severity: "blocking",
    area: kindOf(file) === "test" ? "tests" : "code",
    file,
    summary: `Merging ${run.state.baseBranch} gave a conflict in ${file}.`,
    detail:
      "The merge is in your work tree. Keep what both sides meant, and remove the conflict markers; gantry commits it.",
  }));
}

export async function deliver(run: Run, step: string): Promise<Ending> {
  const { state } = run;
  if (state.conflict) return objection(state, step, "conflict", conflictFindings(run, state.conflict.paths));
  // Once only: a busy base would otherwise keep the run checking for ever.
  const merged = state.baseMerged ? undefined : await mergeBase(run);
  if (!merged) return { outcome: "delivered", pr: await propose(run, step, "delivered") };
  if (!merged.conflicts) return { outcome: "merged", merged };

  const kindOf = pathKind(rulesOf(run));
  const guarded = merged.conflicts.filter((file) => kindOf(file) === "protected");
  if (guarded.length > 0) {
    const reason = `merging ${state.baseBranch} gives a conflict in ${guarded.join(", ")}, which no agent may change`;
    return { outcome: "blocked", problem: { reason, fix: `merge ${state.baseBranch} into ${state.branch} yourself` } };
  }
  await keep(run.repo.git, state.run, "merge", merged.commit);
  return { ...objection(state, step, "conflict", conflictFindings(run, merged.conflicts)), merged };
}
