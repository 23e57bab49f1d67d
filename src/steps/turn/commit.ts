import type { TurnStarted, Written } from "../../engine/events.ts";
import { type AgentStep, isWriter, writesCode, writesTests } from "../../engine/pipeline.ts";
import { keep, wantsSigning, writeCommit } from "../../git/commits.ts";
import { readTexts } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { maskAllSecrets, pushesAnything } from "../../run/publishing/scan.ts";
import { pathKind } from "../../scope/rules.ts";
import { oneLine } from "../../system/text.ts";
import { rulesOf } from "../subject.ts";
import { hasConflictMarkers } from "./scope.ts";

/** The conflicts that are left after this turn: its own with markers still in them, and other roles'. */
export async function conflictsLeft(
  run: Run,
  step: AgentStep,
  tree: string,
): Promise<{ own: string[]; others: string[] }> {
  const paths = run.state.conflict?.paths ?? [];
  if (paths.length === 0) return { own: [], others: [] };
  const kindOf = pathKind(rulesOf(run));
  const owns = (file: string): boolean =>
    isWriter(step) && (kindOf(file) === "test" ? writesTests(step) : writesCode(step));
  const texts = await readTexts(
    run.repo.git,
    paths.map((file) => `${tree}:${file}`),
  );
  return {
    own: paths.filter((file, index) => owns(file) && hasConflictMarkers(texts[index])),
    others: paths.filter((file) => !owns(file)),
  };
}

async function messageFor(run: Run, turn: TurnStarted, summary: string): Promise<string> {
  const { ticket, conflict, round, baseBranch, branch } = run.state;
  const title = oneLine(ticket.title, 120);
  const prefix = round > 0 ? "Correct: " : turn.role === "tester" ? "Test: " : "";
  const subject = conflict ? `Merge ${baseBranch} into ${branch}` : prefix + title;
  // The summary is one line, and never the last paragraph, so it cannot pass for a trailer.
  const body = oneLine(summary, 2000).replace(/^(?=[\w-]+:)/, "  ");
  const message = [subject, body, `Role: ${turn.role}\n`].filter(Boolean).join("\n\n");
  return pushesAnything(run) ? maskAllSecrets(run, message) : run.secrets.mask(message);
}

/** The turn's one commit. While conflicts remain it is a draft of the merge, which the next turn goes on from. */
export async function commitTurn(
  run: Run,
  turn: TurnStarted,
  tree: string,
  summary: string,
  conflicts: string[],
): Promise<Written> {
  const { git } = run.repo;
  const { head, conflict } = run.state;
  const draft = {
    tree: `${tree}^{tree}`,
    parents: conflict?.parents ?? [head],
    message: await messageFor(run, turn, summary),
  };
  const commit = await writeCommit(git, draft, wantsSigning(run.gitSettings));
  if (conflicts.length === 0) return { commit };
  await keep(git, run.state.run, "merge", commit);
  return { commit, conflicts };
}
