import type { State } from "../engine/state.ts";
import type { ProofVerdict } from "../engine/verdict.ts";
import { openRepo, readBranch, type Repo } from "../git/repo.ts";
import { openWorkshop, type Run } from "../run/context.ts";
import { lookUpRun, repoOfRun, runFiles } from "../run/layout.ts";
import { proofCommands } from "../run/publishing/foreign.ts";
import { readRecord } from "../run/record.ts";
import { inThrowawayCopies } from "../run/throwaway.ts";
import { mergeBaseOf } from "../steps/base.ts";
import { Change } from "../steps/judge/change.ts";
import { inJudgingTurn, Judge } from "../steps/judge/judge.ts";
import { proveAll } from "../steps/judge/proofs.ts";
import { UserError } from "../system/errors.ts";
import { safeName } from "../system/text.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { confirmCommands, localConfig, newerOnRemote, notFound } from "./from-remote.ts";
import { Progress } from "./progress.ts";
import { showCriteria } from "./show-status.ts";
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

async function proveAgain(
  run: Run,
  signal: AbortSignal,
): Promise<{ head: string; base: string; proofs: ProofVerdict[] }> {
  const { state } = run;
  const head = (await readBranch(run.repo.git, state.branch))?.commit ?? state.head;
  const base = head === state.head ? state.base : await mergeBaseOf(run, head);
  const judge = new Judge({ ...run, state: { ...state, head, base } }, "prove", signal);
  const change = await Change.between(run, base, head);
  return { head, base, proofs: await inJudgingTurn(run, signal, () => proveAll(judge, change, state.proofs, null)) };
}

export async function prove(world: World, name: string, options: { json?: boolean; yes?: boolean }): Promise<number> {
  const { terminal } = world;
  const repo = await openRepo(world.cwd, world.env);
  const state = await stateOf(world, repo, name, options.yes ?? false);
  if (state.proofs.length === 0)
    throw new UserError(`run ${state.run} has no proofs yet`, {
      fix: `see where it stands: gantry status ${state.run}`,
    });

  const progress = new Progress(terminal);
  const workshop = await openWorkshop(world, repoOfRun(repo, runFiles(repo, state.run)), progress);
  await chooseSandbox(world, state.config, (text) => terminal.advise(text));
  const interrupt = new AbortController();
  world.onInterrupt(() => interrupt.abort(new UserError("the proofs were interrupted", { fix: "run them again" })));
  const { head, base, proofs } = await inThrowawayCopies(workshop, state, (run) =>
    proveAgain(run, interrupt.signal),
  ).finally(() => progress.close());

  const criteria = state.ticket.criteria.map(({ id, text }) => {
    const proof = workshop.secrets.maskProse(proofs.find(({ ac }) => ac === id));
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
  const holds =
    criteria.every(({ result, recorded }) => result !== "failed" && (recorded !== "proven" || result === "proven")) &&
    (!state.pipeline.requireProven || criteria.some(({ result }) => result === "proven"));
  if (options.json) terminal.json({ run: state.run, holds, head, base, criteria });
  else {
    showCriteria(terminal, criteria);
    terminal.out(
      holds ? ["green", "\nThe proofs hold"] : ["red", "\nThe proofs do not hold"],
      ` at ${head.slice(0, 10)}, against ${base.slice(0, 10)}.`,
    );
  }
  return holds ? EXIT.done : EXIT.failed;
}
