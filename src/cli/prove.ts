import { localConfig } from "../config/load.ts";
import { lacking } from "../engine/consent.ts";
import { proofsToJudge } from "../engine/requests.ts";
import type { State } from "../engine/state.ts";
import { openRepo, readBranch, readSettings, type Repo } from "../git/repo.ts";
import { judge } from "../judge/judge.ts";
import { resultOf } from "../judge/report/report.ts";
import { confirmCommands, newerOnRemote, notFound } from "../operations/from-remote.ts";
import { settingsOf } from "../run/context.ts";
import { lookUpRun, repoOfRun, runFiles } from "../run/layout.ts";
import { proofCommands } from "../run/publishing/foreign.ts";
import { readRecord } from "../run/record.ts";
import { mergeBaseOf } from "../steps/base.ts";
import { subjectOf } from "../steps/subject.ts";
import { UserError } from "../system/errors.ts";
import { safeName } from "../system/text.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { showCriteria } from "./show-status.ts";
import { withTemporaryTrees } from "./temporary-trees.ts";
import { EXIT, type World } from "./world.ts";

/** The run from here, or else as the remote has it, to be set up with this clone's own commands. */
async function stateOf(world: World, repo: Repo, name: string, yes: boolean): Promise<State> {
  const files = lookUpRun(repo, name);
  if (files) return readRecord(files.record).state;
  const config = localConfig(repo);
  const retrieved = await newerOnRemote(repo, config, safeName(name));
  if (!retrieved) throw await notFound(repo, config, name);
  if (!yes) await confirmCommands(world.terminal, proofCommands(retrieved.state), `gantry prove ${name} --yes`);
  return { ...retrieved.state, config };
}

export async function proveRun(
  world: World,
  name: string,
  options: { json?: boolean; yes?: boolean },
): Promise<number> {
  const { terminal } = world;
  const repo = await openRepo(world.cwd, world.env);
  const state = await stateOf(world, repo, name, options.yes ?? false);
  if (state.pipeline.delivers === "report" && state.stop?.status === "ready") {
    if (options.json) terminal.json({ run: state.run, holds: true, head: state.head, base: state.base, criteria: [] });
    else terminal.out(`Run ${state.run} wrote a report, which has nothing to prove.`);
    return EXIT.done;
  }
  if (state.feature)
    throw new UserError(`run ${state.run} is a feature, whose proofs belong to its increments`, {
      fix: `prove one of the runs that this lists: gantry status ${state.run}`,
    });
  if (state.proofs.length === 0)
    throw new UserError(`run ${state.run} has no proofs yet`, {
      fix: `see where it stands: gantry status ${state.run}`,
    });

  await chooseSandbox(world, state.config, (text) => terminal.advise(text));
  const own = repoOfRun(repo, runFiles(repo, state.run));
  const head = (await readBranch(repo.git, state.branch))?.commit ?? state.head;
  const services = {
    repo: own,
    gitSettings: await readSettings(repo.git),
    observer: { notice: (_run: string, text: string) => terminal.advise(text) },
  };
  const base = head === state.head ? state.base : await mergeBaseOf({ ...services, state }, head);
  const subject = { ...subjectOf({ state, repo: own }, head, base), proofs: { list: proofsToJudge(state) } };
  const report = await withTemporaryTrees(world, own, state.run, { ...settingsOf(state), base }, (trees) =>
    judge(subject, trees, { only: ["proof"] }),
  );
  const proofs = resultOf(report, "proof")?.proofs ?? [];

  const criteria = state.ticket.criteria.map(({ id, text }) => {
    const proof = proofs.find(({ ac }) => ac === id);
    const { result = "failed", command = null, weak, flaky } = proof ?? {};
    const note = proof?.note ?? (result === "failed" ? proof?.head?.why : undefined);
    return {
      id,
      text,
      result,
      command,
      weak,
      flaky,
      note,
      recorded: state.verdict?.proofs.find(({ ac }) => ac === id)?.result ?? null,
    };
  });
  // That nothing can be proven was settled for one head, and says nothing of commits since.
  const isExcused =
    state.verdict?.unproven !== undefined && state.verdict.head === head && lacking(state, "unproven").length === 0;
  const holds =
    criteria.every(({ result, recorded }) => result !== "failed" && (recorded !== "proven" || result === "proven")) &&
    (!state.pipeline.requireProven || isExcused || criteria.some(({ result }) => result === "proven"));
  if (options.json) terminal.json({ run: state.run, holds, head, base, criteria });
  else {
    showCriteria(terminal, criteria);
    terminal.out(
      holds ? ["green", "\nThe proofs hold"] : ["red", "\nThe proofs do not hold"],
      ` at ${head.slice(0, 10)}, against ${base.slice(0, 10)}.`,
      isExcused ? " The run had nothing to prove, so none has to fail without the change." : "",
    );
  }
  return holds ? EXIT.done : EXIT.failed;
}
