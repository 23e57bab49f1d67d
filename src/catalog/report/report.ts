import type { Note, Result } from "../check.ts";

export interface Report {
  /** The merge base and the head, where a branch was judged. */
  base: string | null;
  head: string | null;
  profile: string | null;
  results: Result[];
}

export interface Finding extends Note {
  level: "error" | "warning" | "notice";
  fix?: string;
  detail?: string;
}

export const isOk = ({ results }: Report): boolean => results.every(({ result }) => result !== "failed");

export function findingsOf({ result, problems, notices }: Result): Finding[] {
  return [
    ...problems.map((problem): Finding => ({ ...problem, level: result === "failed" ? "error" : "warning" })),
    ...notices.map(({ file, line, message }): Finding => ({ file, line, message, level: "notice" })),
  ];
}

export const withFix = ({ message, fix }: Finding): string => (fix === undefined ? message : `${message}\nFix: ${fix}`);

export const placed = ({ file, line, message }: Note): string =>
  file === undefined ? message : `${file}${line === undefined ? "" : `:${line}`}: ${message}`;

/** What `--json` prints. Its fields are a promise to users. */
export function toJson(report: Report): object {
  const { base, head, profile, results } = report;
  const checks = results.map((each) => ({
    ...{ id: each.id, name: each.name ?? null, title: each.title, result: each.result, summary: each.summary },
    findings: findingsOf(each).map(({ level, message, fix = null, file = null, line = null, detail = null }) => ({
      ...{ level, message, fix, file, line, detail },
    })),
  }));
  return { ok: isOk(report), base, head, profile, checks };
}
