// The catalog's built-in checks, inside a run.
import { Branch } from "../../catalog/branch.ts";
import { BUILT_IN } from "../../catalog/catalog.ts";
import type { Check, Result, Subject } from "../../catalog/check.ts";
import { matchingSpecialists } from "../../catalog/checks/specialists.ts";
import { applies, judgeAll, today } from "../../catalog/judge.ts";
import { Page } from "../../tickets/page.ts";
import { profileOf } from "../../config/profile.ts";
import type { NewFinding } from "../../engine/events.ts";
import type { Verdict } from "../../engine/verdict.ts";
import type { Run } from "../../run/context.ts";
import { UserError } from "../../system/errors.ts";
import type { Ending } from "../program.ts";
import { rulesOf } from "../rules.ts";
import { inWords, MOST_SHOWN, refusalOf } from "./refusal.ts";

export function subjectOf(run: Run): Subject {
  const { config, pipeline, ticket, base, head, branch, baseBranch, follows } = run.state;
  const headBranch = follows?.ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "") ?? branch;
  return {
    ...{ config, selected: [profileOf(pipeline)], paths: rulesOf(run), tickets: [ticket], inRun: true, today: today() },
    pr: { headBranch, baseBranch, defaultBranch: baseBranch, labels: ticket.labels ?? [] },
    branch: new Branch(run.repo.git, base, head),
  };
}

export function judgeStage(stage: Check["stage"], subject: Subject): Promise<Result[]> {
  return judgeAll(
    BUILT_IN.filter((check) => check.stage === stage && applies(check, subject)),
    subject,
  );
}

export interface Ruling {
  verdict: Pick<Verdict, "rules" | "oversize" | "specialists">;
  findings: NewFinding[];
  problem: Ending["problem"];
}

export async function ruleOnHead(subject: Subject): Promise<Ruling> {
  const [results, specialists] = await Promise.all([judgeStage("check", subject), matchingSpecialists(subject)]);
  const failed = results.filter(({ result }) => result === "failed");
  const tooLarge = failed.find(({ size }) => size);
  const takesPerson = (each: Result): boolean => BUILT_IN.some((check) => check.id === each.id && check.takesPerson);
  const rules = results
    .filter((each) => each !== tooLarge && each.result !== "skipped")
    .map((each) => ({ id: each.id, title: each.title, result: each.result, why: inWords(each) || undefined }));
  const findings = failed
    .filter((each) => each !== tooLarge && !takesPerson(each))
    .flatMap(({ id, title, problems }) =>
      problems.slice(0, MOST_SHOWN).map(({ file, line, message, fix }): NewFinding => {
        return { severity: "blocking", area: "code", file, line, summary: `${id} (${title}): ${message}`, detail: fix };
      }),
    );
  return {
    verdict: { rules, oversize: tooLarge?.size, specialists: specialists.length > 0 ? specialists : undefined },
    findings,
    problem: refusalOf(failed.filter(takesPerson)),
  };
}

/** Throws unless the PR's final text passes K14 and K20. The ticket may have been edited, so K21 looks again. */
export async function judgeProposal(run: Run, text: string): Promise<void> {
  const subject = subjectOf(run);
  subject.pr.body = new Page(text, "the PR's text");
  const results = [...(await judgeStage("deliver", subject)), ...(await judgeStage("start", subject))];
  const problem = refusalOf(results.filter(({ result }) => result === "failed"));
  if (problem) throw new UserError(problem.reason, { fix: problem.fix });
}
