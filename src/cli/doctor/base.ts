import { loadPipeline } from "../../config/pipelines.ts";
import { RECORD_VERSION } from "../../engine/events.ts";
import { initialState } from "../../engine/state.ts";
import { describeEnd, succeeded } from "../../run/commands.ts";
import { openWorkshop, remoteOf, type Run } from "../../run/context.ts";
import { checkSigning, findBase } from "../../run/preflight.ts";
import { chooseSandbox } from "../../run/sandbox/choose.ts";
import { inThrowawayCopies } from "../../run/throwaway.ts";
import { inJudgingTurn, Judge } from "../../steps/judge/judge.ts";
import { UserError } from "../../system/errors.ts";
import { readEnd } from "../../system/files.ts";
import { Progress } from "../progress.ts";
import { diagnose, type Diagnosis, type Probe } from "./probe.ts";

async function runChecks(run: Run, signal: AbortSignal): Promise<Diagnosis[]> {
  const { config, base, baseBranch } = run.state;
  const judge = new Judge(run, "checks", signal);
  const hint = (await chooseSandbox(run, config))
    ? "; if the sandbox is in its way, open the path under sandboxPaths"
    : "";
  const diagnoses: Diagnosis[] = [];
  for (const [key, setting] of Object.entries(config.checks)) {
    const { run: line, cwd } = typeof setting === "string" ? { run: setting, cwd: undefined } : setting;
    const name = `check ${key}`;
    const diagnosis = await judge.execute({ copy: "base", label: baseBranch, commit: base }, { line, cwd }, (ran) => {
      const output = run.secrets.mask(readEnd(ran.log, 8000)).trim().split("\n").slice(-10).join("\n");
      return Promise.resolve<Diagnosis>(
        succeeded(ran)
          ? { name, status: "ok", detail: `${line} passes on ${baseBranch}` }
          : {
              ...{
                name,
                status: "problem",
                detail: `${line} ${describeEnd(run, ran.end)} on ${baseBranch}\n${output}`.trim(),
              },
              fix: `make it pass in a fresh checkout of ${baseBranch}, with what worktree.setup and worktree.copy add${hint}`,
            },
      );
    });
    diagnoses.push(diagnosis);
  }
  return diagnoses;
}

/** Finds the base as a run would, and runs each check on it in a judge copy. */
export const probeBase: Probe = async ({ world, repo, config, options }) => {
  if (!repo || !config) return [];
  const progress = new Progress(world.terminal);
  try {
    const workshop = await openWorkshop(world, repo, progress);
    const found: Diagnosis[] = [];
    const warn = (detail: string): void =>
      void found.push({
        name: "base",
        status: "warning",
        detail,
        fix: "see that `git fetch` works, and push what runs should start from",
      });
    const search = { config, remote: remoteOf(workshop, config), refs: [], isWork: () => false, warn };
    const { branch, commit } = await findBase(workshop, search);
    await checkSigning(workshop, commit);
    if (found.length === 0) found.push({ name: "base", status: "ok", detail: `${branch} at ${commit.slice(0, 10)}` });

    if (Object.keys(config.checks).length === 0) {
      const fix = "add your test command under `checks` in .gantry/config.yaml, such as `unit: make test`";
      return [
        ...found,
        { name: "checks", status: "warning", detail: "there are none, so only proofs judge a change", fix },
      ];
    }
    if (!options.checks) return [...found, { name: "checks", status: "skipped", detail: "--no-checks was given" }];

    const state = initialState({
      ...{ type: "started", version: RECORD_VERSION, run: "doctor", id: "doctor", config, allowedPaths: [] },
      ...{ branch, baseBranch: branch, base: commit, head: commit },
      pipeline: await loadPipeline({ root: repo.root, assets: world.assets }, config.profile),
      ticket: { id: "doctor", title: "", body: "", criteria: [], source: null },
    });
    const interrupt = new AbortController();
    const { signal } = interrupt;
    world.onInterrupt(() => interrupt.abort(new UserError("the checks were interrupted", { fix: "run them again" })));
    const checked = await diagnose("checks", () =>
      inThrowawayCopies(workshop, state, (run) => inJudgingTurn(run, signal, () => runChecks(run, signal))),
    );
    return [...found, ...checked];
  } finally {
    progress.close();
  }
};
