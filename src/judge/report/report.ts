import type { Refusal } from "../../engine/verdict.ts";
import type { Problem, Result, TestVerdict } from "../check.ts";

export interface Report {
  /** The merge base and the head, where a branch was judged. */
  base: string | null;
  head: string | null;
  profile: string | null;
  results: Result[];
  /** What was judged, in words. */
  judged?: string;
}

type Leveled = Problem & { level: "error" | "warning" | "notice" };

export const isOk = ({ results }: Report): boolean => results.every(({ result }) => result !== "failed");

export function findingsOf({ result, problems, notices }: Result): Leveled[] {
  return [
    ...problems.map((problem): Leveled => ({ ...problem, level: result === "failed" ? "error" : "warning" })),
    ...notices.map(({ file, line, message, explained }): Leveled => ({
      file,
      line,
      message: [message, explained].filter(Boolean).join(" "),
      level: "notice",
    })),
  ];
}

export const withFix = ({ message, fix }: Leveled): string => (fix === undefined ? message : `${message}\nFix: ${fix}`);

export const placed = ({ file, line, message }: Problem): string =>
  file === undefined ? message : `${file}${line === undefined ? "" : `:${line}`}: ${message}`;

export const summaryOf = ({ command, summary }: Result): string => [command, summary].filter(Boolean).join(": ");

export const resultOf = ({ results }: Report, id: string): Result | undefined =>
  results.find((each) => each.id === id && each.name === undefined);

export const MOST_SHOWN = 20;

export function inWords(problems: readonly Problem[]): string {
  const more = problems.length > MOST_SHOWN ? [`And ${problems.length - MOST_SHOWN} more.`] : [];
  return [...problems.slice(0, MOST_SHOWN).map(placed), ...more].join("\n");
}

/** Why these results stop the work, and what a person can do. Undefined if none has failed. */
export function refusalOf(results: readonly Result[]): Refusal | undefined {
  const failed = results.filter(({ result }) => result === "failed");
  if (failed.length === 0) return undefined;
  const reasons = failed.map(({ title, name, problems }) => {
    const details = problems.flatMap(({ detail }) => detail?.slice(0, 1500) ?? []);
    return [
      name === undefined ? `the check "${title}" fails: ${inWords(problems)}` : inWords(problems),
      ...details,
    ].join("\n");
  });
  const fixes = new Set(failed.flatMap(({ problems }) => problems.flatMap(({ fix }) => fix ?? [])));
  const remedies = failed.flatMap(({ problems }) => problems.flatMap((problem) => problem.remedies ?? []));
  return {
    reason: reasons.join("\n"),
    fix: [...fixes].join(" ").replace(/\.$/, ""),
    remedies: remedies.length > 0 ? remedies : undefined,
  };
}

/** What a test got without the change. */
export function withoutChange({ base }: TestVerdict): string | undefined {
  if (!base) return undefined;
  const { expected, got } = base.failure ?? {};
  if (base.kind === "passed" || base.expectedPassed) return "it passes";
  return expected === undefined || got === undefined ? base.why : `expected ${expected}, got ${got}`;
}

export function testToJson(test: TestVerdict): object {
  const { name, file, line = null, result, command, head, weak = false, note = null } = test;
  const failure = result === "failed" ? (head?.why ?? null) : null;
  return { name, file, line, result, command, without_change: withoutChange(test) ?? null, failure, weak, note };
}

/** What `--json` prints. Its fields are a promise to users. */
export function toJson(report: Report): object {
  const { base, head, profile, results, judged = null } = report;
  const checks = results.map((each) => ({
    id: each.id,
    name: each.name ?? null,
    title: each.title,
    result: each.result === "flaky" ? "warned" : each.result,
    summary: summaryOf(each),
    findings: findingsOf(each).map(({ level, message, fix = null, file = null, line = null, detail = null }) => ({
      level,
      message,
      fix,
      file,
      line,
      detail,
    })),
  }));
  const tests = results.flatMap((each) => each.tests ?? []).map(testToJson);
  return { ok: isOk(report), base, head, judged, profile, checks, tests };
}
