// `gantry check`, and the commands that run one of its checks.
import type { Repo } from "../../git/repo.ts";
import type { Subject } from "../../judge/check.ts";
import { judge, type Selection } from "../../judge/judge.ts";
import { isOk, type Report } from "../../judge/report/report.ts";
import { builtInNamed, chooseChecks } from "../../judge/select.ts";
import { EXIT, type World } from "../world.ts";
import { type CheckOptions, namesIn } from "./options.ts";
import { showReport } from "./show.ts";
import { detected, openSubject } from "./subject.ts";

/** With no sandbox, faults run only if a person says so, here or with `sandbox: off`. */
async function allowsBareFaults(world: World, subject: Subject, selection: Selection, yes = false): Promise<boolean> {
  const { sandbox, strength } = subject.config;
  const hasFaults = strength.faults > 0 && chooseChecks(subject, selection).some(({ phase }) => phase === "faults");
  if (sandbox !== "auto" || !hasFaults || !(yes || world.terminal.canAsk)) return false;
  const found = await (await import("../../workspace/sandbox/choose.ts")).findSandbox(world);
  if (!("why" in found)) return false;
  const question = `There is no sandbox, since ${found.why}. Run your tests on code with faults in it, with your rights and a throw-away home folder?`;
  return yes || world.terminal.confirm(question);
}

async function reportOn(world: World, repo: Repo | undefined, subject: Subject, selection: Selection): Promise<Report> {
  if (!repo || !chooseChecks(subject, selection).some(({ phase }) => phase))
    return judge(subject, undefined, selection);
  const { withTemporaryTrees } = await import("../temporary-trees.ts");
  const settings = {
    config: subject.config,
    base: subject.diff?.base ?? "HEAD",
    baseBranch: subject.pr.baseBranch ?? "main",
  };
  return withTemporaryTrees(world, repo, "check", settings, (trees) => judge(subject, trees, selection));
}

/** `own` is the id of the one check that a command such as `check-writing` stands for. */
async function run(world: World, options: CheckOptions, needs: "branch" | "text", own?: string): Promise<number> {
  const asked = own === undefined ? options.only : [own];
  const { subject, repo, hasWork, isConfigured, inPullRequest, judged } = await openSubject(
    world,
    { ...options, only: asked },
    needs,
  );
  let only = asked && namesIn(asked);
  if (!only && !hasWork) {
    world.terminal.note("There is no work here that the base branch lacks, so only the configuration is checked.");
    only = ["config", ...(options.ticket ? ["K21"] : [])];
  }
  const needsCommands = !only?.every((name) => !["strength", "proof", undefined].includes(builtInNamed(name)?.id));
  if (repo && !isConfigured && needsCommands) subject.config = await detected(world, repo, subject.config);

  const selection = { only, isImplied: !asked, complete: inPullRequest, keepGoing: true };
  if (await allowsBareFaults(world, subject, selection, options.yes))
    subject.config = { ...subject.config, sandbox: "off" };
  const report = await reportOn(world, repo, subject, selection);
  if (options.strict)
    for (const each of report.results)
      if (["warned", "flaky", "inherited"].includes(each.result)) each.result = "failed";
  showReport(world, { ...report, judged }, options);
  return isOk(report) ? EXIT.done : EXIT.failed;
}

export const check = (world: World, options: CheckOptions): Promise<number> => run(world, options, "branch");

export function checkWriting(world: World, files: string[], options: CheckOptions): Promise<number> {
  const onChanges = files.length === 0 && (options.body === undefined || options.base !== undefined);
  return run(world, { ...options, files: onChanges ? undefined : files }, onChanges ? "branch" : "text", "K17");
}

export function checkEvidence(world: World, file: string | undefined, options: CheckOptions): Promise<number> {
  return run(world, { body: file, ...options }, "text", "K14");
}

export function checkSpecialists(world: World, file: string | undefined, options: CheckOptions): Promise<number> {
  return run(world, { body: file, ...options }, "branch", "K20");
}

export function checkReady(world: World, tickets: string[], options: CheckOptions): Promise<number> {
  return run(world, { ...options, ticket: tickets }, "text", "K21");
}
