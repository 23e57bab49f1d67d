// Every feature's phase, from its branches, its PRs and its records.
import { posix } from "node:path";
import { localConfig } from "../config/load.ts";
import { isHandedOff } from "../engine/feature/feature.ts";
import { hasForge, type State } from "../engine/state.ts";
import { listRefs, readSettings, type Repo, resolveCommit } from "../git/repo.ts";
import { FEATURE_PREFIX, featureName, PLAN_FOLDERS, SPEC_FOLDERS, statusIn } from "../planning/documents.ts";
import { type Phase, phaseOf, type Progress } from "../planning/phase.ts";
import { type Increment, parsePlan, type Plan } from "../planning/plan.ts";
import { checkoutStore, commitStore } from "../planning/store.ts";
import type { Forge } from "../ports/forge.ts";
import type { Services } from "../run/context.ts";
import { BRIEF, detectForge, forgeOf } from "../run/hosting.ts";
import { childName } from "../run/increments.ts";
import { runFiles } from "../run/layout.ts";
import { type Observation, observe } from "../run/observe.ts";
import type { StatusName } from "../run/standing.ts";
import { inFull, UserError } from "../system/errors.ts";
import { commandFor } from "../system/remedy.ts";
import { oneLine, shellWord } from "../system/text.ts";

export interface Card {
  name: string;
  title: string;
  phase: Phase;
  /** What the spec's front matter says, and whether that is no longer true. */
  status: string | null;
  stale: boolean;
  spec: string | null;
  plan: string | null;
  run: string | null;
  problem: string | null;
  /** What a person does next, where the feature waits for that. */
  next_step: string | null;
  increments: {
    id: string;
    title: string;
    needs: string[];
    progress: Progress;
    /** How its run stands, while only a person can move it. */
    held: StatusName | null;
    run: string | null;
    pr: string | null;
  }[];
}

const FOLDERS = [...SPEC_FOLDERS, ...PLAN_FOLDERS];

interface Sources {
  /** Of the features whose documents are in the usual folders. */
  names: string[];
  /** By path: the base branch's documents, and the newest of each. */
  onTrunk: Map<string, string>;
  texts: Map<string, string>;
  branches: Map<string, string>;
  runs: Map<string, Observation>;
  prefix: string;
  forge: Forge | undefined;
}

const ignoringBad = (error: unknown): undefined => {
  if (!(error instanceof UserError)) throw error;
  return undefined;
};

async function gather(
  world: Pick<Services, "env" | "ports">,
  repo: Repo,
  offline: boolean,
  among: readonly string[],
): Promise<Sources> {
  const { git, root } = repo;
  const host = { ...world, repo, gitSettings: await readSettings(git) };
  const config = offline ? localConfig(repo) : await detectForge(host, localConfig(repo));
  const remote = `refs/remotes/${config.remote.name}`;
  const refs = Object.entries(await listRefs(git, remote, "refs/heads")).reverse();
  const branches = new Map(refs.map(([ref, commit]) => [ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ""), commit]));
  const trunks =
    config.baseBranch === undefined
      ? [`${remote}/HEAD`, `${remote}/main`, "main", "master", "HEAD"]
      : [`${remote}/${config.baseBranch}`, config.baseBranch];
  const trunk = (await Promise.all(trunks.map((name) => resolveCommit(git, name)))).find(Boolean);
  const onTrunk = trunk === undefined ? new Map<string, string>() : await commitStore(git, trunk).under(FOLDERS);

  const texts = new Map([...(await checkoutStore(root).under(FOLDERS)), ...onTrunk]);
  for (const [branch, commit] of branches) {
    if (!branch.startsWith(FEATURE_PREFIX)) continue;
    for (const [file, text] of await commitStore(git, commit).under(FOLDERS))
      if (FEATURE_PREFIX + featureName(file) === branch && !onTrunk.has(file)) texts.set(file, text);
  }
  const runs = new Map<string, Observation>();
  const elsewhere = new Map<string, string>();
  for (const name of among) {
    const seen = await observe(repo, world.ports.tracker, runFiles(repo, name)).catch(ignoringBad);
    if (seen?.state.feature ?? seen?.state.parent) runs.set(name, seen);
  }
  // A task list is wherever its tool keeps it.
  for (const { feature, head } of [...runs.values()].map(({ state }) => state)) {
    const files = [feature?.paths.plan, feature?.paths.spec]
      .filter((file) => file !== undefined)
      .filter((file) => !FOLDERS.includes(posix.dirname(file)));
    if (files.length === 0) continue;
    const merged = trunk === undefined ? [] : [...(await commitStore(git, trunk).read(files))];
    for (const [file, text] of merged) onTrunk.set(file, text);
    for (const [file, text] of [...(await commitStore(git, head).read(files)), ...merged]) elsewhere.set(file, text);
  }
  const forge = !offline && hasForge(config) ? await forgeOf(host, config, BRIEF).catch(ignoringBad) : undefined;
  return {
    onTrunk,
    names: [...texts.keys()].map(featureName),
    texts: new Map([...texts, ...elsewhere]),
    branches,
    runs,
    forge,
    prefix: config.branchPrefix,
  };
}

/** A run that is merged may only be in its feature's branch. */
const PROGRESS: Partial<Record<StatusName, Progress>> = {
  ready: "in-review",
  merged: "in-review",
  cancelled: "cancelled",
};
const HELD: readonly StatusName[] = ["awaiting_human", "paused", "blocked", "interrupted", "failed"];

async function progressOf(
  { runs, branches, prefix, forge }: Sources,
  feature: string,
  { id, done }: Increment,
  isMerged: boolean,
): Promise<Pick<Card["increments"][number], "progress" | "run" | "pr">> {
  const name = childName(feature, id);
  const seen = runs.get(name);
  // Once its feature has been started over, a cancelled increment waits to be built again.
  const isReplaced = seen?.state.cancelled && seen.state.parent?.id !== runs.get(feature)?.state.id;
  if (isReplaced && !done) return { run: null, pr: null, progress: "waiting" };
  const status = seen?.status;
  const known = { run: status ? name : null, pr: status?.pr_url ?? null };
  if (isMerged) return { ...known, progress: "merged" };
  // Whatever has the tick has the work, though after a squash its own run cannot tell.
  if (done) return { ...known, progress: "in-review" };
  if (status) return { ...known, progress: PROGRESS[status.status] ?? "executing" };
  const pull = await forge?.findPull(prefix + name).catch(ignoringBad);
  return {
    run: null,
    pr: pull?.url ?? null,
    progress: pull && !pull.draft ? "in-review" : (pull ?? branches.has(prefix + name)) ? "executing" : "waiting",
  };
}

function isPlanning({ feature, pipeline, visit }: State): boolean {
  const step = pipeline.steps[visit?.step ?? ""];
  return feature !== null && !isHandedOff(pipeline, feature) && step?.document !== undefined && step.kind !== "gate";
}

function nextStepOf(
  seen: Observation | undefined,
  phase: Phase,
  plan: string | undefined,
  increments: Card["increments"],
): string | null {
  if (phase === "done" || phase === "abandoned" || seen?.status.status === "running") return null;
  // With no forge, only the ticks show a squash, and the stack above it has yet to follow.
  const isBehind = seen?.state.feature?.children.some(
    ({ id, outcome }) =>
      outcome === "placed" && increments.some((each) => each.id === id && each.progress === "merged"),
  );
  if (seen?.status.status === "ready" && isBehind) return commandFor(shellWord(seen.state.run), { type: "resume" });
  if (seen) return seen.status.next_step;
  return phase === "planned" && plan !== undefined ? `gantry execute ${shellWord(plan)}` : null;
}

async function cardOf(sources: Sources, name: string): Promise<Card> {
  const { texts, onTrunk, runs } = sources;
  const state = runs.get(name)?.state;
  const find = (own: string | undefined, folders: string[]): string | undefined =>
    texts.has(own ?? "")
      ? own
      : [...texts.keys()].find((file) => featureName(file) === name && folders.includes(posix.dirname(file)));
  const specFile = find(state?.feature?.paths.spec, SPEC_FOLDERS);
  const planFile = find(state?.feature?.paths.plan, PLAN_FOLDERS);
  const read = (from: Map<string, string>): Plan | undefined =>
    planFile !== undefined && from.has(planFile) ? parsePlan(from.get(planFile) ?? "", planFile) : undefined;
  let plan: Plan | undefined;
  let merged: Plan | undefined;
  let problem: string | null = null;
  try {
    [plan, merged] = [read(texts), read(onTrunk)];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problem = inFull(error);
  }
  const increments: Card["increments"] = [];
  for (const each of plan?.increments ?? []) {
    const isMerged = merged?.increments.some(({ id, done }) => id === each.id && done) ?? false;
    const found = await progressOf(sources, name, each, isMerged);
    const status = found.progress === "executing" ? runs.get(found.run ?? "")?.status.status : undefined;
    const held = HELD.find((one) => one === status) ?? null;
    increments.push({ id: each.id, title: each.title, needs: each.needs, held, ...found });
  }
  const spec = texts.get(specFile ?? "");
  const status = spec === undefined ? undefined : statusIn(spec);
  const phase = phaseOf({
    status,
    planStatus: plan?.isForeign && !state ? statusIn(texts.get(planFile ?? "") ?? "") : undefined,
    hasSpec: spec !== undefined,
    hasPlan: planFile !== undefined,
    increments: increments.map(({ progress }) => progress),
    isPlanning: state !== undefined && isPlanning(state),
    cancelled: state?.cancelled ?? false,
  });
  const title = oneLine(plan?.title ?? /^# +(.+)/m.exec(spec ?? "")?.[1] ?? state?.ticket.title ?? name);
  // A spec stays approved, whatever becomes of its plan.
  const stale = status !== undefined && status !== phase && !["approved", "planning"].includes(status);
  return {
    name,
    title,
    phase,
    status: status ?? null,
    stale,
    spec: specFile ?? null,
    plan: planFile ?? null,
    run: state ? name : null,
    problem,
    next_step: nextStepOf(runs.get(name), phase, planFile, increments),
    increments,
  };
}

/**
 * Branches are as last fetched. `offline` leaves out the PRs of increments that have no run in this clone.
 * `among` has at least the runs of all features and increments. `texts` are the documents, by path.
 */
export async function boardWithTexts(
  world: Pick<Services, "env" | "ports">,
  repo: Repo,
  { offline, among }: { offline: boolean; among: readonly string[] },
): Promise<{ cards: Card[]; texts: Map<string, string> }> {
  const sources = await gather(world, repo, offline, among);
  const running = [...sources.runs].flatMap(([name, { state }]) => (state.feature ? [name] : []));
  const cards = [];
  for (const name of [...new Set([...sources.names, ...running])].sort()) cards.push(await cardOf(sources, name));
  return { cards, texts: sources.texts };
}
