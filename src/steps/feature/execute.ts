// The step that executes a plan. It looks at the world, makes what moves it can, and ends with the first change
// to the feature's record, so a supervisor can die at any point of it.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Event } from "../../engine/events.ts";
import type { Child } from "../../engine/feature/feature.ts";
import type { Plan } from "../../planning/plan.ts";
import { type Move, nextMoves, type StackBase } from "../../planning/schedule.ts";
import type { Run } from "../../run/context.ts";
import { runFiles } from "../../run/layout.ts";
import { send } from "../../run/send.ts";
import { statusInWords } from "../../run/status.ts";
import { UserError } from "../../system/errors.ts";
import { sizeOf } from "../../system/files.ts";
import { holderOf } from "../../system/lock.ts";
import type { Remedy } from "../../system/remedy.ts";
import { latestBase } from "../base.ts";
import type { Ending } from "../program.ts";
import { featureOf } from "./documents.ts";
import { finish, type TopJudge } from "./finish.ts";
import { awaitingCriteria, lacksCriteria } from "./shaping.ts";
import { startChild } from "./start-child.ts";
import { askForge, type ChildView, planAt, seeChild } from "./survey.ts";
import { writeTickets } from "./tickets.ts";
import { judgeTop } from "./top.ts";

const POLL = 50;

interface StackPosition {
  plan: Plan;
  isStack: boolean;
  floor: StackBase;
  /** The floor's commit as it is now. */
  commit: string;
}

/** What the lowest increment stands on: the documents' branch, or the base branch once that has the plan. */
async function groundOf(run: Run): Promise<StackPosition> {
  const { branch, baseBranch, head } = run.state;
  const plan = await planAt(run, head);
  if (!plan) throw new UserError("the plan is gone", { fix: `put it back on ${branch}` });
  const isStack = (featureOf(run.state).delivery ?? plan.delivery) === "stack";
  const trunk = isStack ? await latestBase(run) : undefined;
  const shape = (each: Plan | undefined): unknown => each?.increments.map(({ id, title, needs }) => [id, title, needs]);
  return trunk !== undefined && isDeepStrictEqual(shape(await planAt(run, trunk)), shape(plan))
    ? { plan, isStack, floor: { branch: baseBranch, commit: null }, commit: trunk }
    : { plan, isStack, floor: { branch, commit: head }, commit: head };
}

/** An increment's box is ticked in its own branch. So whatever has the tick has the work, however it was merged. */
async function withMerges(
  run: Run,
  { plan, isStack, commit }: StackPosition,
  seen: ReadonlyMap<string, ChildView>,
): Promise<Child[]> {
  const tickedAt = async (at: string): Promise<string[]> =>
    (await planAt(run, at))?.increments.filter(({ done }) => done).map(({ id }) => id) ?? [];
  const known = featureOf(run.state).children.filter(({ id }) => plan.increments.some((each) => each.id === id));
  const below = new Set(await tickedAt(commit));
  const earlier = plan.increments.filter(({ id }) => below.has(id) && !known.some((child) => child.id === id));
  const children: Child[] = earlier.map(({ id, title }) => ({ id, title, run: null, outcome: "merged" }));
  for (const child of known) {
    const view = seen.get(child.id);
    const isMerged = isStack && below.has(child.id);
    children.push({
      ...child,
      ...(isMerged && { outcome: "merged" }),
      ...(view?.status.pr_url && { pr: view.status.pr_url }),
      ...(view?.state.ticket.issue && { mention: view.state.ticket.issue.mention }),
    });
    if (!isMerged && child.outcome === "placed" && view?.standing === "ready")
      for (const id of await tickedAt(view.state.head)) below.add(id);
  }
  return children;
}

function heldUp(
  run: Run,
  { plan, isStack }: StackPosition,
  children: readonly Child[],
  seen: ReadonlyMap<string, ChildView>,
): Ending {
  // On the feature's branch, an increment has done its part. In a stack, it has to stay ready.
  const isDone = ({ outcome }: Child): boolean => outcome === "merged" || (outcome === "placed" && !isStack);
  const unfinished = children.filter((child) => !isDone(child) && seen.get(child.id)?.standing !== "ready");
  const lines = unfinished.map(({ id, run: name }) => {
    const view = seen.get(id);
    if (!view)
      return { text: `increment ${id} has no record in this clone`, fix: `gantry resume ${name ?? ""}`, asks: false };
    const { status, reason, next_step } = view.status;
    const fix = status === "cancelled" ? `gantry execute ${featureOf(run.state).paths.plan} --fresh` : next_step;
    return {
      text: `increment ${id} (${view.state.run}) is ${view.why === undefined ? `${statusInWords(status)}: ${reason ?? ""}` : `held: ${view.why}`}`,
      fix: view.why === undefined ? fix : `gantry resume ${run.state.run}`,
      isHeld: view.why !== undefined,
      asks: status === "awaiting_human",
    };
  });
  const waiting = plan.increments.filter(({ id }) => !children.some((child) => child.id === id)).map(({ id }) => id);
  const reason = [
    ...lines.map(({ text }) => text),
    ...(waiting.length > 0 ? [`not started because of that: ${waiting.join(", ")}`] : []),
  ].join("\n");
  // Otherwise the feature goes on by itself once that increment has.
  const remedies: Remedy[] = !lines[0] || lines[0].isHeld ? [{ type: "resume" }] : [];
  const status = lines.length > 0 && lines.every(({ asks }) => asks) ? "awaiting_human" : "blocked";
  return {
    outcome: "blocked",
    problem: { reason, fix: lines[0]?.fix ?? `gantry resume ${run.state.run}`, remedies, status, cause: "children" },
  };
}

/** Until a child's supervisor ends, or a child that had none is at work again. */
async function untilChange(
  run: Run,
  children: readonly Child[],
  seen: ReadonlyMap<string, ChildView>,
  signal: AbortSignal,
): Promise<void> {
  const watched = children.flatMap(({ id, run: name }) =>
    name === null ? [] : [{ files: runFiles(run.repo, name), isWorking: seen.get(id)?.standing === "working" }],
  );
  const sizes = watched.map(({ files }) => sizeOf(files.record));
  const hasChanged = (): boolean =>
    watched.some(({ files, isWorking }, index) =>
      isWorking ? !holderOf(files.owner) : sizeOf(files.record) !== sizes[index],
    );
  while (!hasChanged()) await sleep(POLL, undefined, { signal });
}

// A child that is resumed and comes back the same would otherwise be resumed for ever.
const revived = new WeakMap<Run["state"], Set<string>>();
const askedAt = new WeakMap<Run["state"], number>();

async function look(run: Run): Promise<Map<string, ChildView>> {
  const { state } = run;
  const tried = revived.get(state) ?? new Set();
  revived.set(state, tried);
  const { children } = featureOf(state);
  const views = await Promise.all(
    children.map(async ({ run: name, outcome }) =>
      name === null || outcome === "merged" ? undefined : seeChild(run, name),
    ),
  );
  return new Map(
    children.flatMap(({ id }, index) => {
      const view = views[index];
      const isStuck = view?.standing === "void" && tried.has(attemptOf(run, view));
      return view
        ? [[id, isStuck ? { ...view, standing: view.status.status === "ready" ? "ready" : "held" } : view]]
        : [];
    }),
  );
}

const attemptOf = ({ state }: Run, view: ChildView): string =>
  `${state.resumes} ${view.state.run} ${view.state.head} ${view.status.reason ?? ""}`;

async function make(
  run: Run,
  move: Move,
  ground: StackPosition,
  children: Child[],
  seen: ReadonlyMap<string, ChildView>,
): Promise<Child[]> {
  if (!("id" in move)) return children;
  const view = seen.get(move.id);
  const increment = ground.plan.increments.find(({ id }) => id === move.id);
  const as = (outcome: Child["outcome"]): Child[] =>
    children.map((child) => (child.id === move.id && child.outcome !== "placed" ? { ...child, outcome } : child));
  if (move.kind === "start" && increment) return [...children, await startChild(run, increment, move.onto, ground)];
  if (!view) return children;
  const files = runFiles(run.repo, view.state.run);
  if (move.kind === "restack") {
    await send(run, run.repo, files, { type: "rebased", baseBranch: move.onto.branch, onto: move.onto.commit });
    return as("restacking");
  }
  if (move.kind === "resume") {
    revived.get(run.state)?.add(attemptOf(run, view));
    await send(run, run.repo, files, { type: "resumed" });
    return children;
  }
  const rank = ({ id, outcome }: Child): number =>
    id === move.id ? 1 : outcome === "placed" || outcome === "merged" ? 0 : 2;
  return as("placed").sort((one, other) => rank(one) - rank(other));
}

export async function execute(
  run: Run,
  step: string,
  signal: AbortSignal,
  checkTop: TopJudge = judgeTop,
): Promise<Event> {
  const { state } = run;
  const feature = featureOf(state);
  const ended = (ending: Ending): Event => ({ type: "program-ended", step, ...ending });
  if (askedAt.get(state) !== state.resumes) await askForge(run, feature.children, signal);
  askedAt.set(state, state.resumes);

  for (;;) {
    signal.throwIfAborted();
    const ground = await groundOf(run);
    const { plan, isStack, floor } = ground;
    await writeTickets(run, plan);
    const seen = await look(run);
    let children = await withMerges(run, ground, seen);
    const unagreed = awaitingCriteria(
      plan.increments,
      [...seen.values()].map((view) => view.state),
    );
    const all = nextMoves({
      increments: plan.increments,
      children,
      views: seen,
      floor,
      isStack,
      held: unagreed.map(({ id }) => id),
    });
    // The first to start has criteria proposed for the others too.
    const [, ...later] = all.filter(
      (move) => move.kind === "start" && plan.increments.some((each) => each.id === move.id && lacksCriteria(each)),
    );
    const moves = all.filter((move) => !later.includes(move));
    const [first] = moves;
    for (const move of moves) children = await make(run, move, ground, children, seen);

    const commit = !isStack && first?.kind === "place" ? seen.get(first.id)?.state.head : undefined;
    if (!isDeepStrictEqual(children, feature.children))
      return { type: "children-changed", children, commit, delivery: isStack ? "stack" : "branch" };
    if (!first) return ended(heldUp(run, ground, children, seen));
    if (first.kind === "finish") return finish(run, step, first.top.commit ?? ground.commit, signal, checkTop);
    if (first.kind === "wait") await untilChange(run, children, seen, signal);
  }
}
