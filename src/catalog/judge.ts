// Which checks apply, and what their answers come to.
import { ALWAYS_BLOCKING } from "../config/check-ids.ts";
import { inFull, UserError } from "../system/errors.ts";
import { profilesOf, type Check, type Judgement, type Result, type Subject } from "./check.ts";
import { isGantrys } from "./whose.ts";

export const today = (): string => new Date().toISOString().slice(0, 10);

/** A PR's author names its profile. So outside a run that can add checks, and never take one away. */
export function applies(check: Pick<Check, "id" | "profiles">, { profile, selected }: Subject): boolean {
  return [...selected, ...(profile ? [profile] : [])].some(
    ({ checks = [], baseline = true }) =>
      check.profiles === "all" || (check.profiles === "code" && baseline) || checks.includes(check.id),
  );
}

/** Why this check's failure is only a warning today, if it is. */
export function leniency(
  { id, name, advisory }: Pick<Check, "id" | "name" | "advisory">,
  { config, today }: Pick<Subject, "config" | "today">,
): string | undefined {
  if (ALWAYS_BLOCKING.includes(id)) return undefined;
  const periods = new Map(Object.entries(config.rules?.warnUntil ?? {}));
  const until = periods.get(name ?? id) ?? periods.get(id);
  if (advisory && !config.rules?.block?.some((each) => each === id)) return "it blocks only if rules.block lists it";
  return until !== undefined && today < until ? `it blocks from ${until}` : undefined;
}

function excuse({ id, stage }: Check, subject: Subject): string | undefined {
  if (subject.pr.unfinished && stage === "deliver") return "the PR is a draft";
  const reasons = profilesOf(subject).map(({ waivers }) => waivers?.[id]);
  return reasons.length > 0 && reasons.every(Boolean) ? `it is waived: ${reasons[0] ?? ""}` : undefined;
}

export interface Demands {
  /** The user has named the checks, so each is judged whoever wrote the PR. */
  named?: boolean;
  /** This is a PR in CI, so a check that lacks a fact of it fails. */
  complete?: boolean;
}

async function ask(check: Check, subject: Subject, { named }: Demands): Promise<Judgement> {
  if (check.strict && !named && subject.config.rules?.adoption === "gantry" && !(await isGantrys(subject)))
    return { skipped: "rules.adoption holds only gantry's PRs to it" };
  try {
    return await check.judge(subject);
  } catch (error) {
    // One check that cannot finish must not hide what the others found. A run stops for a person instead.
    if (!(error instanceof UserError) || subject.inRun) throw error;
    return { problems: [{ message: inFull(error), fix: error.fix }] };
  }
}

export async function judgeOne(check: Check, subject: Subject, demands: Demands = {}): Promise<Result> {
  const { lacks, notices = [], size, ...answer } = await ask(check, subject, demands);
  const { id, title, name } = check;
  const isDue = demands.named === true || (demands.complete === true && check.stage !== "start");
  const problems = lacks && isDue ? [lacks] : (answer.problems ?? []);
  const skipped = lacks && !isDue ? `${lacks.message} ${lacks.fix}` : answer.skipped;
  const lenient =
    problems.length > 0 ? (answer.excused ?? excuse(check, subject) ?? leniency(check, subject)) : undefined;
  const clean = skipped === undefined ? "passed" : "skipped";
  const result = problems.length === 0 ? clean : lenient === undefined ? "failed" : "warned";
  const summary = [skipped ?? answer.summary, lenient].filter(Boolean).join("; ");
  return { id, title, name, result, summary, problems, notices, size };
}

export function judgeAll(checks: readonly Check[], subject: Subject, demands?: Demands): Promise<Result[]> {
  return Promise.all(checks.map((check) => judgeOne(check, subject, demands)));
}
