// `gantry check`, and the commands that run one of its checks.
import os from "node:os";
import pMap from "p-map";
import type { Check, Result, Subject } from "../../catalog/check.ts";
import { judgeAll, judgeOne, type Demands } from "../../catalog/judge.ts";
import { isOk } from "../../catalog/report/report.ts";
import { toolsOf, type Tool } from "../../catalog/tools/tool.ts";
import type { Repo } from "../../git/repo.ts";
import { UserError } from "../../system/errors.ts";
import { EXIT, type World } from "../world.ts";
import { chooseChecks, isBuiltIn, namesIn, type RunTool } from "./choose.ts";
import type { CheckOptions } from "./options.ts";
import { showReport } from "./show.ts";
import { openSubject, type Opened } from "./subject.ts";

/** With no configuration, the tools are those that `init` would write down. */
async function toolsFor({ subject, repo, isConfigured }: Opened): Promise<Tool[]> {
  if (isConfigured || !repo) return toolsOf(subject.config);
  return toolsOf(await (await import("../../config/detect/detect.ts")).detect(repo, repo.root));
}

function prover(world: World, repo: Repo, { config, branch, pr }: Subject, signal: AbortSignal): Subject["prove"] {
  if (!branch) return undefined;
  const outside = { config, base: branch.base, head: branch.head, baseBranch: pr.baseBranch ?? "main" };
  return async (proofs) => {
    const [{ openWorkshop }, { proveOutside }, { Progress }] = await Promise.all([
      import("../../run/context.ts"),
      import("../../steps/judge/outside.ts"),
      import("../progress.ts"),
    ]);
    const progress = new Progress(world.terminal);
    return proveOutside(await openWorkshop(world, repo, progress), outside, proofs, signal).finally(() =>
      progress.close(),
    );
  };
}

/** Side by side, but for K10: a mutation tool fills the checkout with altered copies that the others would read. */
async function judgeChosen(checks: Check[], subject: Subject, demands: Demands): Promise<Result[]> {
  const runs = checks.filter(({ id, name }) => name !== undefined || id === "proof");
  const [mutating, others] = [runs.filter(({ id }) => id === "K10"), runs.filter(({ id }) => id !== "K10")];
  const concurrency = subject.config.judge.oneAtATime ? 1 : Math.max(4, os.availableParallelism());
  const judge = (check: Check): Promise<Result> => judgeOne(check, subject, demands);
  const reading = checks.filter((check) => !runs.includes(check));
  const [ran, read] = await Promise.all([pMap(others, judge, { concurrency }), judgeAll(reading, subject, demands)]);
  const results = [...ran, ...read, ...(await pMap(mutating, judge, { concurrency: 1 }))];
  const order = [...others, ...reading, ...mutating];
  return checks.flatMap((check) => results[order.indexOf(check)] ?? []);
}

async function judge(world: World, options: CheckOptions, needs: "branch" | "text"): Promise<number> {
  const { terminal } = world;
  const opened = await openSubject(world, options, needs);
  const { subject, repo, hasWork } = opened;
  let only = options.only && namesIn(options.only);
  if (!only && !hasWork) {
    terminal.note("There is no commit here that the base branch lacks, so only the configuration is checked.");
    only = ["config", ...(options.ticket ? ["K21"] : [])];
  }

  const interrupt = new AbortController();
  const { signal } = interrupt;
  const listen = (): void =>
    world.onInterrupt(() => interrupt.abort(new UserError("it was interrupted", { fix: "run it again" })));
  const runTool: RunTool = async (tool) => {
    const [{ runInCheckout }, runner] = await Promise.all([
      import("../../steps/judge/in-checkout.ts"),
      world.ports.runner(),
    ]);
    return runInCheckout({ root: repo?.root ?? world.cwd, env: world.env, runner, signal }, tool, subject);
  };
  const checks = chooseChecks(subject, only?.every(isBuiltIn) ? [] : await toolsFor(opened), runTool, only);
  if (checks.some(({ id, name }) => name !== undefined || id === "proof")) listen();
  subject.prove = repo && prover(world, repo, subject, signal);

  const results = await judgeChosen(checks, subject, { named: only !== undefined, complete: opened.inPullRequest });
  signal.throwIfAborted();
  if (options.strict) for (const each of results) if (each.result === "warned") each.result = "failed";
  const { branch, profile } = subject;
  const report = { base: branch?.base ?? null, head: branch?.head ?? null, profile: profile?.name ?? null, results };
  showReport(world, report, options);
  return isOk(report) ? EXIT.done : EXIT.failed;
}

export const check = (world: World, options: CheckOptions): Promise<number> => judge(world, options, "branch");

export function checkWriting(world: World, files: string[], options: CheckOptions): Promise<number> {
  const onChanges = files.length === 0 && (options.body === undefined || options.base !== undefined);
  return judge(
    world,
    { ...options, only: ["K17"], files: onChanges ? undefined : files },
    onChanges ? "branch" : "text",
  );
}

export function checkEvidence(world: World, file: string | undefined, options: CheckOptions): Promise<number> {
  return judge(world, { body: file, ...options, only: ["K14"] }, "text");
}

export function checkSpecialists(world: World, file: string | undefined, options: CheckOptions): Promise<number> {
  return judge(world, { body: file, ...options, only: ["K20"] }, "branch");
}

export function checkReady(world: World, tickets: string[], options: CheckOptions): Promise<number> {
  return judge(world, { ...options, only: ["K21"], ticket: tickets }, "text");
}
