import { stepNow } from "../../engine/alone.ts";
import type { TurnReport, TurnStarted, Written } from "../../engine/events.ts";
import {
  type AgentStep,
  BOTH_ROLES,
  isReview,
  isWriter,
  stepOf,
  writesCode,
  writesTests,
} from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { keep, wantsSigning, writeCommit } from "../../git/commits.ts";
import { commitMessage, CONVENTIONAL, styled } from "../../git/message.ts";
import { compare, readFiles } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { maskAllSecrets, pushesAnything } from "../../run/publishing/scan.ts";
import { pathKind } from "../../scope/rules.ts";
import { oneLine } from "../../system/text.ts";
import { changeType } from "../change-title.ts";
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
  const texts = await readFiles(run.repo.git, tree, paths);
  return {
    own: paths.filter((file, index) => owns(file) && hasConflictMarkers(texts[index])),
    others: paths.filter((file) => !owns(file)),
  };
}

type Said = Pick<TurnReport, "summary" | "subject" | "title">;

export const UNFINISHED: Said = { subject: "Keep unfinished work", summary: "The turn stopped for a person." };

/** For an agent that gives none. A role's first commit does what the ticket says, and a later one what its summary says. */
function usualSubject(
  { ticket, accounts, title }: State,
  { step, role }: TurnStarted,
  said: Said,
  validates: boolean,
): string {
  if (validates) return "Test further cases";
  const [sentence = ""] = oneLine(said.summary, 300).split(/(?<=[.!?]) /);
  if (accounts.has(step) && sentence !== "")
    return sentence.replace(/^I(?: have|'ve)? (\w)/, (_, first: string) => first.toUpperCase());
  const whole = said.title ?? title ?? ticket.title;
  return role === "tester" ? `Add tests: ${whole.replace(CONVENTIONAL, (type) => type.slice(-1))}` : whole;
}

async function messageFor(run: Run, turn: TurnStarted, said: Said): Promise<string> {
  const { state, repo } = run;
  const { conflict, baseBranch, branch, config, pipeline, hasCode } = state;
  // First, since a secret that is cut or wrapped would not be found.
  const mask = async (text: string): Promise<string> =>
    pushesAnything(run) ? maskAllSecrets(run, text) : run.secrets.mask(text);
  const safe = { summary: await mask(said.summary), title: said.title && (await mask(said.title)) };
  const own = await mask(said.subject ?? usualSubject(state, turn, safe, isReview(stepOf(pipeline, turn.step))));
  const type = turn.role === "tester" ? "test" : state.feature ? "docs" : hasCode ? "fix" : changeType(state);
  const subject = conflict ? `Merge ${baseBranch} into ${branch}` : styled(own, type, config.commit);
  const body = safe.summary.replace(/\.$/, "") === own.replace(/\.$/, "") ? "" : safe.summary;
  const role = stepNow(state, turn.step).proves ? BOTH_ROLES : turn.role;
  return commitMessage(repo.git, config.commit, { subject, body, role });
}

/** The turn's one commit. While conflicts remain it is a draft of the merge, which the next turn goes on from. */
export async function commitTurn(
  run: Run,
  turn: TurnStarted,
  tree: string,
  said: Said,
  conflicts: string[],
): Promise<Written> {
  const { git } = run.repo;
  const { head, conflict } = run.state;
  const draft = {
    tree: `${tree}^{tree}`,
    parents: conflict?.parents ?? [head],
    message: await messageFor(run, turn, said),
  };
  const commit = await writeCommit(git, draft, wantsSigning(run.gitSettings));
  const changed = run.state.leftOut.size === 0 ? [] : await compare(git, head, commit);
  const restored = changed.map(({ path }) => path).filter((path) => run.state.leftOut.has(path));
  const written = { commit, ...(restored.length > 0 && { restored }) };
  if (conflicts.length === 0) return written;
  await keep(git, run.state.run, "merge", commit);
  return { ...written, conflicts };
}
