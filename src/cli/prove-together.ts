// `gantry prove` for several ready runs, merged together.
import { localConfig } from "../config/load.ts";
import { profileOf } from "../config/profile.ts";
import { proofsToJudge } from "../engine/requests.ts";
import { standingTests, type State } from "../engine/state.ts";
import type { Proof } from "../engine/verdict.ts";
import { openRepo, readSettings, type Repo } from "../git/repo.ts";
import type { Subject } from "../judge/check.ts";
import { judge } from "../judge/judge.ts";
import { refusalOf } from "../judge/report/report.ts";
import { type MergeOrder, mergeOrder } from "../judge/together.ts";
import { type Caller, noticesTo } from "../operations/caller.ts";
import { observeNow, selectRuns } from "../operations/status.ts";
import { settingsOf } from "../run/context.ts";
import { statusInWords } from "../run/status.ts";
import { latestBase } from "../steps/base.ts";
import { subjectOf } from "../steps/subject.ts";
import { UserError } from "../system/errors.ts";
import { oneLine, shellWord } from "../system/text.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { withTemporaryTrees } from "./temporary-trees.ts";
import type { Terminal } from "./terminal.ts";
import { EXIT, type World } from "./world.ts";

interface Ready {
  state: State;
  /** Of a stack: its top. */
  head: string;
}

function whyNotMergeable({ follows, parent, pipeline }: State, status: string): string | undefined {
  if (status !== "ready") return `it is ${statusInWords(status)}, and not ready`;
  if (follows) return "it only verified somebody else's branch";
  if (parent) return `it is an increment, and goes with its feature ${parent.run}`;
  return pipeline.delivers === "report" ? "it wrote a report" : undefined;
}

/** The named runs in the order given, or else all that are ready, the oldest first. */
async function readyRuns(caller: Caller, repo: Repo, names: readonly string[]): Promise<Ready[]> {
  const ready: Ready[] = [];
  for (const files of selectRuns(repo, [...new Set(names)])) {
    const { state, status } = await observeNow(caller, repo, files);
    const why = whyNotMergeable(state, status.status);
    if (why === undefined) ready.push({ state, head: state.feature?.top?.head ?? state.head });
    else if (names.length > 0)
      throw new UserError(`run ${state.run} cannot be merged with others`, { why, fix: "leave it out" });
  }
  const bases = new Set(ready.map(({ state }) => state.baseBranch));
  if (bases.size > 1)
    throw new UserError(`these runs go into different branches: ${[...bases].join(", ")}`, {
      fix: "name the runs of one of them",
    });
  return names.length > 0 ? ready : ready.sort((a, b) => a.state.startedAt.localeCompare(b.state.startedAt));
}

function proofsOf({ state }: Ready): Proof[] {
  const added = standingTests(state)
    .filter(({ files }) => state.verdict?.added?.some((each) => each.files.join() === files.join()))
    .map(({ files, command, expect }) => ({ ac: files.join(", "), command, expect }));
  return [...(state.feature?.top?.proofs ?? proofsToJudge(state)), ...added].map((proof) => ({
    ...proof,
    ac: `${proof.ac} of ${state.run}`,
  }));
}

function show(terminal: Terminal, baseBranch: string, { order, leftOut }: MergeOrder<Ready>): void {
  if (order.length > 0) terminal.out(`Merge in this order. The checks and all proofs pass after each:\n`);
  for (const [index, { state }] of order.entries())
    terminal.out(`  ${index + 1}. `, ["bold", state.run], ["dim", `  ${state.pr?.url ?? state.branch}`]);
  for (const { change, others, problem, why } of leftOut) {
    const names = others.map(({ state }) => state.run).join(", ");
    const how =
      problem === "conflicts" ? `conflicts with ${names || baseBranch} in` : `breaks with ${names || baseBranch}:`;
    terminal.out("\n", ["red", change.state.run], ` ${how} ${oneLine(why, 600)}`);
    const first = others.length > 0 ? `merge ${names}, then: ` : "";
    terminal.out(`  next: ${first}gantry resume ${shellWord(change.state.run)}`);
  }
}

export async function proveTogether(
  world: World,
  names: readonly string[],
  { json }: { json?: boolean },
): Promise<number> {
  const { terminal } = world;
  const repo = await openRepo(world.cwd, world.env);
  const runs = await readyRuns(world, repo, names);
  // A stranger's ticket puts the whole merge under the stricter terms.
  const lead = (runs.find(({ state }) => state.trust?.stranger) ?? runs[0])?.state;
  if (!lead) throw new UserError("no run is ready", { fix: "see where they stand: gantry status" });
  // Each run has pinned its own configuration, and the merged base will be held to today's.
  const state = { ...lead, config: localConfig(repo), imported: runs.flatMap((each) => each.state.imported) };
  const base = await latestBase({ state, repo, gitSettings: await readSettings(repo.git), observer: noticesTo(world) });
  const settings = {
    ...settingsOf(state),
    base,
    commands: runs.flatMap(proofsOf).flatMap(({ command }) => command ?? []),
    allowedHosts: runs.flatMap((each) => [...each.state.allowedHosts]),
  };
  await chooseSandbox(world, settings.config, (text) => terminal.advise(text));

  const result = await withTemporaryTrees(world, repo, "together", settings, (trees) =>
    mergeOrder(repo.git, base, runs, async (merged, commit) => {
      const subject: Subject = {
        ...subjectOf({ state, repo }, commit, base),
        selected: merged.map((each) => profileOf(each.state.pipeline)),
        skippedChecks: [...state.skippedChecks].filter((name) =>
          runs.every((each) => each.state.skippedChecks.has(name)),
        ),
        proofs: { list: merged.flatMap(proofsOf), only: "head" },
      };
      // The rules about a change have been applied to each. What a merge can break is what runs.
      const wants = ({ id, name }: { id: string; name?: string }): boolean => id === "proof" || name !== undefined;
      return refusalOf((await judge(subject, trees, { stage: "check", wants })).results)?.reason;
    }),
  );

  const ok = result.leftOut.length === 0;
  const nameOf = (each: Ready): string => each.state.run;
  const leftOut = result.leftOut.map(({ change, others, ...clash }) => ({
    run: nameOf(change),
    with: others.map(nameOf),
    ...clash,
  }));
  if (json) terminal.json({ ok, base, order: result.order.map(nameOf), left_out: leftOut });
  else show(terminal, state.baseBranch, result);
  return ok ? EXIT.done : EXIT.failed;
}
