// How a feature's increments stand, by their own records, their branches and their PRs.
import type { Child } from "../../engine/feature/feature.ts";
import type { State } from "../../engine/state.ts";
import { isAncestor } from "../../git/repo.ts";
import { parsePlan, type Plan } from "../../planning/plan.ts";
import type { View } from "../../planning/schedule.ts";
import { commitStore, textIn } from "../../planning/store.ts";
import { isHosted } from "../../run/cached-pr-status.ts";
import type { Run } from "../../run/context.ts";
import { PATIENT } from "../../run/hosting.ts";
import { hasRecord, runFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import type { Status } from "../../run/status.ts";
import { lookBack } from "../forge/look-back.ts";
import { openForgeSession, orNotice } from "../forge/session.ts";
import { featureOf } from "./documents.ts";

export interface ChildView extends View {
  state: State;
  status: Status;
  /** Why it is held, where its own status does not say. */
  why?: string;
}

const plans = new Map<string, Plan | undefined>();

export async function planAt({ repo, state }: Pick<Run, "repo" | "state">, commit: string): Promise<Plan | undefined> {
  const file = featureOf(state).paths.plan;
  const key = `${commit}:${file}`;
  if (!plans.has(key)) {
    const text = await textIn(commitStore(repo.git, commit), file);
    if (plans.size > 200) plans.clear();
    plans.set(key, text === undefined ? undefined : parsePlan(text, file));
  }
  return plans.get(key);
}

export async function seeChild(run: Run, name: string): Promise<ChildView | undefined> {
  const files = runFiles(run.repo, name);
  if (!hasRecord(files)) return undefined;
  const { state, status } = await observe(run.repo, run.ports.tracker, files);
  const on = { branch: state.baseBranch, commit: state.parent?.onto ?? null };
  const seen = { state, status, on, own: { branch: state.branch, commit: state.head } };
  if (status.supervisor_pid !== null) return { ...seen, standing: "working" };
  if (status.status === "interrupted") return { ...seen, standing: "void" };
  if (state.stop?.status !== "ready") return { ...seen, standing: "held" };
  if (status.status === "merged")
    return {
      ...seen,
      standing: "held",
      why: `it was merged into ${on.branch}, which the stack no longer stands on; bring its work into ${run.state.baseBranch}`,
    };
  if (on.commit !== null && !(await isAncestor(run.repo.git, on.commit, state.head)))
    return { ...seen, standing: "held", why: `it could not take in ${on.branch}; merge that into ${state.branch}` };
  return { ...seen, standing: status.status === "ready" && status.reason === null ? "ready" : "void" };
}

/** Asks the forge about each PR of the stack, so that the next look sees a merge or a push. */
export async function askForge(run: Run, children: readonly Child[], signal: AbortSignal): Promise<void> {
  for (const { run: name, outcome } of children) {
    const state = name !== null && outcome === "placed" ? (await seeChild(run, name))?.state : undefined;
    if (state?.stop?.status !== "ready" || !isHosted(state)) continue;
    const session = await openForgeSession({ ...run, state, files: runFiles(run.repo, state.run) }, PATIENT, signal);
    await lookBack(session).catch(orNotice(run, `the PR of ${state.run} was not read`));
  }
}
