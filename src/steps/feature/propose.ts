import { ownsPull } from "../../engine/state.ts";
import type { Run } from "../../run/context.ts";
import { pushBranch } from "../../run/publishing/branch.ts";
import { proposeDraft } from "../forge/hand-in.ts";
import type { Ending } from "../program.ts";

/** Opens the PR that has the documents and no code. A plan that the base branch has already needs none. */
export async function propose(run: Run, _step: string, signal: AbortSignal): Promise<Ending> {
  if (run.state.head === run.state.base) return { outcome: "published" };
  if (ownsPull(run.state)) return { outcome: "published", pr: (await proposeDraft(run, signal)).pr };
  await pushBranch(run);
  return { outcome: "published" };
}
