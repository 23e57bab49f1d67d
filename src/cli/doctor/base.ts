import type { Subject } from "../../catalog/check.ts";
import { leniency, today } from "../../catalog/judge.ts";
import { callOf, type Tool, toolsOf } from "../../catalog/tools/tool.ts";
import { loadPipeline } from "../../config/pipelines.ts";
import { RECORD_VERSION } from "../../engine/events.ts";
import { initialState } from "../../engine/state.ts";
import { findBase } from "../../run/base.ts";
import { openWorkshop, remoteOf, type Run } from "../../run/context.ts";
import { checkSigning } from "../../run/preflight.ts";
import { inThrowawayCopies } from "../../run/throwaway.ts";
import { inJudgingTurn, Judge } from "../../steps/judge/judge.ts";
import { rulesOf } from "../../steps/rules.ts";
import { UserError } from "../../system/errors.ts";
import { readEnd } from "../../system/files.ts";
import { succeeded } from "../../workspace/commands.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import { Progress } from "../progress.ts";
import { diagnose, type Diagnosis, type Probe } from "./probe.ts";

async function runCheck(judge: Judge, tool: Tool): Promise<Diagnosis> {
  const { run } = judge;
  const { config, base, baseBranch } = run.state;
  const name = `check ${tool.name}`;
  const subject: Subject = {
    config,
    selected: [],
    paths: rulesOf(run),
    pr: { labels: [] },
    inRun: false,
    today: today(),
  };
  const call = await callOf(tool, subject);
  // Such as a command that is given the changed files, and mutation testing.
  if ("skipped" in call || tool.id === "K10") return { name, status: "skipped", detail: "it needs a change to judge" };

  const failure = await judge.execute({ copy: "base", label: baseBranch, commit: base }, call, (ran) => {
    const output = run.secrets.mask(readEnd(ran.log, 8000)).trim().split("\n").slice(-10).join("\n");
    return Promise.resolve(succeeded(ran) ? undefined : `${ran.ending} on ${baseBranch}\n${output}`);
  });
  if (failure === undefined) return { name, status: "ok", detail: `${tool.run} passes on ${baseBranch}` };
  const hint = (await chooseSandbox(run, config))
    ? "; if the sandbox is in its way, open the path under sandboxPaths"
    : "";
  return {
    name,
    status: leniency(tool, subject) === undefined ? "problem" : "warning",
    detail: `${tool.run} ${failure}`.trim(),
    fix: `make it pass in a fresh checkout of ${baseBranch}, with what worktree.setup and worktree.copy add${hint}`,
  };
}

async function runChecks(run: Run, signal: AbortSignal): Promise<Diagnosis[]> {
  const judge = new Judge(run, "checks", signal);
  const diagnoses: Diagnosis[] = [];
  for (const tool of toolsOf(run.state.config)) diagnoses.push(await runCheck(judge, tool));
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
