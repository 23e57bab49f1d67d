// The two programs that hand work to the forge: `publish` as a draft, and `deliver` for good.
import path from "node:path";
import type { Merged, NewFinding, PullRequest } from "../engine/events.ts";
import { edgeFor, stepOf } from "../engine/pipeline.ts";
import { readinessGaps } from "../engine/readiness.ts";
import { ownsPull, type State } from "../engine/state.ts";
import { keep } from "../git/commits.ts";
import { judge } from "../judge/judge.ts";
import { refusalOf } from "../judge/report/report.ts";
import type { Run } from "../run/context.ts";
import { pushBranch } from "../run/publishing/branch.ts";
import { pathKind } from "../scope/rules.ts";
import { UserError } from "../system/errors.ts";
import { writeWhole } from "../system/files.ts";
import { Page } from "../tickets/page.ts";
import { mergeBase } from "./base.ts";
import { prText } from "./pr/text.ts";
import { type Ending, objection } from "./program.ts";
import { rulesOf, subjectOf } from "./subject.ts";

const onForge = (): Promise<typeof import("./forge/hand-in.ts")> => import("./forge/hand-in.ts");

/** With no PR to hold it, the text is kept beside the run's record, for any tool that takes a body file. */
async function proposeLocally(run: Run, step: string, outcome: string): Promise<PullRequest> {
  const { state, assets, files } = run;
  const isLast = edgeFor(stepOf(state.pipeline, step), outcome)?.to === "ready";
  const body = prText(assets, state, isLast ? undefined : "the run is still at work");
  if (isLast && readinessGaps(state).length === 0) await judgeProposal(run, body);
  writeWhole(path.join(files.folder, "pr.md"), body);
  return state.pr ?? { number: null, url: null };
}

export async function publish(run: Run, step: string, signal: AbortSignal): Promise<Ending> {
  if (ownsPull(run.state)) return { outcome: "published", pr: (await (await onForge()).proposeDraft(run, signal)).pr };
  await pushBranch(run);
  return { outcome: "published", pr: await proposeLocally(run, step, "published") };
}

type Conflict = Pick<NonNullable<State["conflict"]>, "paths" | "described">;

export function conflictFindings(run: Run, { paths, described = {} }: Conflict): NewFinding[] {
  const kindOf = pathKind(rulesOf(run));
  return paths.map((file) => {
    // Git has words of its own for any conflict but one of lines.
    const words = Object.hasOwn(described, file) ? described[file] : undefined;
    const task = words ? "leave each file as it should be, or delete it" : "remove the conflict markers";
    return {
      severity: "blocking",
      area: kindOf(file) === "test" ? "tests" : "code",
      file,
      summary: `Merging ${run.state.baseBranch} gave a conflict in ${file}. ${words ?? ""}`.trim(),
      detail: `The merge is in your work tree. Keep what both sides meant, and ${task}; gantry commits it.`,
    };
  });
}

export async function deliver(run: Run, step: string, signal: AbortSignal): Promise<Ending> {
  const { state } = run;
  if (state.conflict) return objection(state, step, "conflict", conflictFindings(run, state.conflict));
  // Once only: a busy base would otherwise keep the run checking for ever.
  const merged = state.baseMerged ? undefined : await mergeBase(run);
  if (merged) return afterMerge(run, step, merged, signal);
  if (!ownsPull(state)) return { outcome: "delivered", pr: await proposeLocally(run, step, "delivered") };
  await judgeProposal(run, prText(run.assets, state));
  const handedIn = await (await onForge()).handIn(run, signal);
  return "outcome" in handedIn ? handedIn : afterMerge(run, step, handedIn.merged, signal);
}

async function afterMerge(run: Run, step: string, asGitMerged: Merged, signal: AbortSignal): Promise<Ending> {
  const { state } = run;
  const merged = asGitMerged.conflicts
    ? await (await import("./relock.ts")).withLocksRegenerated(run, asGitMerged, signal)
    : asGitMerged;
  if (!merged.conflicts) return { outcome: "merged", merged };

  const kindOf = pathKind(rulesOf(run));
  const guarded = merged.conflicts.filter((file) => kindOf(file) === "protected");
  if (guarded.length > 0) {
    const reason = `merging ${state.baseBranch} gives a conflict in ${guarded.join(", ")}, which no agent may change`;
    return { outcome: "blocked", problem: { reason, fix: `merge ${state.baseBranch} into ${state.branch} yourself` } };
  }
  await keep(run.repo.git, state.run, "merge", merged.commit);
  const findings = conflictFindings(run, { paths: merged.conflicts, described: merged.described });
  return { ...objection(state, step, "conflict", findings), merged };
}

/** Throws unless the PR's final text passes its checks. The ticket may have been edited, so that is read again. */
async function judgeProposal(run: Pick<Run, "state" | "repo">, text: string): Promise<void> {
  const subject = subjectOf(run);
  subject.pr.body = new Page(text, "the PR's text");
  const reports = [
    await judge(subject, undefined, { stage: "deliver" }),
    await judge(subject, undefined, { stage: "start" }),
  ];
  const problem = refusalOf(reports.flatMap(({ results }) => results));
  if (problem) throw new UserError(problem.reason, { fix: problem.fix });
}
