import path from "node:path";
import { profileOf } from "../config/profile.ts";
import { Diff } from "../git/diff.ts";
import { branchName } from "../git/repo.ts";
import { type Subject, today } from "../judge/check.ts";
import type { Run } from "../run/context.ts";
import { asCode } from "../scope/layout.ts";
import { configuredRules, type Rules } from "../scope/rules.ts";
import { isInside } from "../system/files.ts";
import { oneLine } from "../system/text.ts";
import { Trees } from "../workspace/trees.ts";

// A run, as the judge sees it.

/** Who may write where, in this run. */
export function rulesOf({ state, repo }: Pick<Run, "state" | "repo">): Rules {
  const { source, issue, includes } = state.ticket;
  const ticket = source === null || issue ? undefined : path.resolve(repo.root, source);
  const rules = configuredRules(state.config, [...state.testLayout, ...state.imported.map(asCode)]);
  const included = source === null || includes === undefined ? [] : [path.join(path.dirname(source), includes)];
  return {
    ...rules,
    protected: [...rules.protected, ...included, ...(state.parent?.documents ?? [])],
    allowed: [...state.consents.protected],
    ticket: ticket !== undefined && isInside(repo.root, ticket) ? path.relative(repo.root, ticket) : null,
  };
}

export function subjectOf(
  run: Pick<Run, "state" | "repo">,
  head = run.state.head,
  base = run.state.base,
): Subject & { diff: Diff } {
  const { config, pipeline, ticket, branch, baseBranch, follows, explanations } = run.state;
  const headBranch = follows ? branchName(follows.ref) : branch;
  return {
    config,
    selected: [profileOf(pipeline)],
    paths: rulesOf(run),
    tickets: [ticket],
    guarded: true,
    today: today(),
    pr: { headBranch, baseBranch, defaultBranch: baseBranch, labels: ticket.labels ?? [] },
    skippedChecks: [...run.state.skippedChecks],
    diff: new Diff(run.repo, base, head),
    explain({ file = "" }) {
      const given = explanations.get(file);
      const isForCriterion = given && ticket.criteria.some(({ id }) => id === given.ac);
      return isForCriterion ? `The agent says that ${given.ac} calls for it: ${oneLine(given.reason, 500)}` : undefined;
    },
  };
}

/** Does `work` with the run's judge copies, and alone in the repository where the configuration asks for that. */
export function judging<T>(
  { state, workspace, judgeSlots, observer }: Pick<Run, "state" | "workspace" | "judgeSlots" | "observer">,
  step: string,
  signal: AbortSignal,
  work: (trees: Trees) => Promise<T>,
): Promise<T> {
  const trees = new Trees(workspace, signal, (text) => observer.activity(state.run, step, text));
  return state.config.judge.oneAtATime ? judgeSlots.alone(state.run, signal, () => work(trees)) : work(trees);
}
