import type { Judgement, Subject } from "../../catalog/check.ts";
import { leniency } from "../../catalog/judge.ts";
import { judgeMutants, reportFile, stampOf } from "../../catalog/tools/mutation.ts";
import { type Call, callOf, type Tool, toolApplies, toolsOf } from "../../catalog/tools/tool.ts";
import type { NewFinding } from "../../engine/events.ts";
import type { CheckVerdict, Showing } from "../../engine/verdict.ts";
import { readEnd } from "../../system/files.ts";
import { succeeded } from "../../workspace/commands.ts";
import type { Change } from "./change.ts";
import { failureExcerpt } from "./excerpt.ts";
import type { Judge, Side } from "./judge.ts";
import { inWords } from "./refusal.ts";

export interface Checked {
  verdict: CheckVerdict;
  finding?: NewFinding;
  /** The check's output on the untouched base, if it fails there too. */
  brokenOnBase?: string;
  /** The check, if it passed and may be one that runs tests. */
  passedTests?: Check;
}

export interface Check extends Call {
  id: string;
  name: string;
}

interface Failure {
  kind: Showing["kind"];
  why: string;
  output: string;
  /** The changed files that its output names. */
  named: string[];
  /** It exited with 0, and only the runner's report says otherwise. */
  quiet: boolean;
}

const readsCode = ({ id, name }: Check): boolean =>
  ["K1", "K2", "K8", "K9"].includes(id) || /lint|type|format|fmt|style|vet|clippy/i.test(name);

function failureOf(judge: Judge, change: Change, side: Side, check: Check): Promise<Failure | undefined> {
  return judge.execute(side, check, async (ran) => {
    const quiet = succeeded(ran);
    if (quiet && readsCode(check)) return undefined;
    const { kind, why, output } = await judge.read(ran, check.line);
    if (quiet && kind !== "failed" && kind !== "no-tests") return undefined;
    const text = readEnd(ran.log, 1024 * 1024);
    const folder = check.cwd === undefined ? "" : `${check.cwd.replace(/^\.\/|\/$/g, "")}/`;
    const named = change.paths.filter((file) =>
      text.includes(file.startsWith(folder) ? file.slice(folder.length) : file),
    );
    const ended = quiet ? `did not really pass: ${why}` : ran.ending;
    return { kind, why: ended, output: output ?? failureExcerpt(ran.log), named, quiet };
  });
}

export const showCheck = (judge: Judge, side: Side, check: Check): Promise<Showing> =>
  judge.execute(side, check, (ran) => judge.read(ran, check.line));

async function passesTests(judge: Judge, side: Side, check: Check): Promise<boolean> {
  const { kind, tests } = await showCheck(judge, side, check);
  return kind === "passed" && tests !== undefined;
}

async function runCheck(judge: Judge, change: Change, check: Check, proofsPass: boolean): Promise<Checked> {
  const { name, line: command } = check;
  const failure = await failureOf(judge, change, change.headSide, check);
  const passed: Checked = { verdict: { name, command, result: "passed" } };
  if (!readsCode(check)) passed.passedTests = check;
  // A report that contradicts the exit code counts only where the base's is in order: some commands are just like that.
  if (!failure || (failure.quiet && !(await passesTests(judge, change.untouchedBase, check)))) return passed;
  if (proofsPass && failure.kind !== "timeout" && !(await failureOf(judge, change, change.headSide, check))) {
    return { ...passed, verdict: { name, command, result: "flaky", why: `${failure.why}, then passed` } };
  }

  const verdict: CheckVerdict = { name, command, result: "failed", why: failure.why };
  // The base lacks some of the files that such a command is given.
  const seen = failure.quiet || check.args ? undefined : await failureOf(judge, change, change.untouchedBase, check);
  const onBase = seen?.quiet ? undefined : seen;
  // A project's first tests, or a package that the change adds, have nothing to run on the base.
  const isNew =
    onBase && onBase.kind !== failure.kind && (onBase.kind === "no-tests" || onBase.kind === "missing-command");
  if (onBase && !isNew) return { verdict, brokenOnBase: `${onBase.why}\n${onBase.output.slice(-1200)}`.trim() };

  // While a proof fails, a type error in its test most likely means that the code is not there yet.
  const inTests =
    proofsPass &&
    readsCode(check) &&
    failure.named.length > 0 &&
    failure.named.every((file) => change.kindOf(file) === "test");
  const summary = `The check ${name} (${command}) ${failure.why}.`;
  return {
    verdict,
    finding: { severity: "blocking", area: inTests ? "tests" : "code", summary, detail: failure.output },
  };
}

/** Survivors mean that the tests are too weak, so they are the tester's. */
async function runMutants(judge: Judge, change: Change, check: Check, tool: Tool, subject: Subject): Promise<Checked> {
  const { name, line: command } = check;
  const {
    summary,
    problems = [],
    notices = [],
  } = await judge.execute(change.headSide, check, async (ran): Promise<Judgement> => {
    if (succeeded(ran))
      return judgeMutants(tool, subject, ran.root, (stampOf(reportFile(tool, ran.root)) ?? 0) > ran.began);
    return { summary: ran.ending, problems: [{ message: failureExcerpt(ran.log), fix: "" }] };
  });
  const why = summary ?? [...problems, ...notices][0]?.message;
  if (problems.length === 0) return { verdict: { name, command, result: "passed", why } };
  const area = problems.some(({ file }) => file !== undefined) ? "tests" : "code";
  const detail = `${inWords({ problems })}\n${problems[0]?.fix ?? ""}`.trim();
  return {
    verdict: { name, command, result: "failed", why },
    finding: { severity: "blocking", area, summary: `The check ${name} (${command}) fails: ${why ?? ""}`, detail },
  };
}

/** Every configured check of the profile on the head, even after one has failed. */
export async function runChecks(
  judge: Judge,
  change: Change,
  subject: Subject,
  proofsPass: boolean,
): Promise<Checked[]> {
  const results: Checked[] = [];
  for (const tool of toolsOf(subject.config).filter((each) => toolApplies(each, subject))) {
    const { id, name } = tool;
    const call = await callOf(tool, subject);
    if ("skipped" in call) {
      results.push({ verdict: { name, command: tool.run, result: "skipped", why: call.skipped } });
      continue;
    }
    const check = { ...call, id, name };
    const checked = await (id === "K10"
      ? runMutants(judge, change, check, tool, subject)
      : runCheck(judge, change, check, proofsPass));
    const { verdict } = checked;
    const lenient = verdict.result === "failed" ? leniency(tool, subject) : undefined;
    results.push(
      lenient === undefined
        ? checked
        : { verdict: { ...verdict, result: "warned", why: `${verdict.why ?? ""}; ${lenient}` } },
    );
  }
  return results;
}
