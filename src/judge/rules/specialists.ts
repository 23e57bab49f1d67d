// K20: each blocking specialist that the PR matches has reported, and found nothing of high severity.
import type { Verdict } from "../../engine/verdict.ts";
import { matcher } from "../../system/globs.ts";
import { oneLine } from "../../system/text.ts";
import { isPlaceholder, type Page, saysNothing, wordsOf } from "../../tickets/page.ts";
import { type Check, NO_BODY, type Problem, type Subject } from "../check.ts";
import { waiverIn } from "../text/sections.ts";

const LEVEL = "(?:high|critical|blocking|major)";
const HIGH = new RegExp(
  [
    String.raw`(?:^|\|)\W*${LEVEL}\s*(?:[:|,.–—]|- |$)`,
    String.raw`[[(]${LEVEL}[\])]`,
    String.raw`\bseverity\W+${LEVEL}\b`,
    String.raw`^\W*${LEVEL}[ -]severity\b`,
  ].join("|"),
  "i",
);

export async function matchingSpecialists({ config, diff, pr }: Subject): Promise<NonNullable<Verdict["specialists"]>> {
  const all = Object.entries(config.specialists ?? {});
  const changed = all.length > 0 && diff ? await diff.paths() : [];
  const given = new Set(pr.labels.map((label) => label.toLowerCase()));
  return all
    .filter(
      ([, { paths = [], labels = [] }]) =>
        changed.some(matcher(paths)) || labels.some((label) => given.has(label.toLowerCase())),
    )
    .map(([name, { blocks = false }]) => ({ name, blocks }));
}

function reportProblems(body: Page, name: string): Problem[] {
  const own = wordsOf(name);
  const titles = [`specialist ${own}`, `specialist report ${own}`, `${own} specialist`, `${own} specialist report`];
  const lines = body.sections((title) => titles.includes(wordsOf(title))).flatMap(({ nodes }) => body.lines(nodes));
  if (lines.every(({ value }) => isPlaceholder(value) || /^(?:ticket|profile):/i.test(value))) {
    const fix = `Add its report to the PR's text under the heading \`## Specialist: ${name}\`.`;
    return [{ message: `The specialist ${name} has no report.`, fix }];
  }
  return lines
    .filter(({ value }) => HIGH.test(value))
    .map(({ value, line }) => ({
      message: `The specialist ${name} has a finding of high severity, at line ${line} of the PR's text: ${oneLine(value, 200)}`,
      fix: "Mend it and get a new report, or add a `Waiver (K20)` heading with the reason under it.",
    }));
}

export const specialists: Check = {
  id: "K20",
  title: "Specialists",
  stage: "deliver",
  profiles: "code",
  async judge(subject) {
    if (Object.keys(subject.config.specialists ?? {}).length === 0) return { skipped: "none are configured" };
    const matching = await matchingSpecialists(subject);
    if (matching.length === 0) return { summary: "none matches" };
    const { body } = subject.pr;
    if (!body) return NO_BODY;

    const summary = matching.map(({ name }) => name).join(", ");
    const problems: Problem[] = [];
    const notices: Problem[] = [];
    if (body.fields("Ticket").every(({ value }) => saysNothing(value)))
      problems.push({
        message: "A specialist matches the PR, and its text names no ticket.",
        fix: "Add the line `Ticket: <id>`.",
      });
    for (const { name, blocks } of matching) (blocks ? problems : notices).push(...reportProblems(body, name));
    const waiver = problems.length > 0 ? waiverIn(body, "K20") : undefined;
    if (waiver === undefined) return { summary, problems, notices };
    return { summary, notices: [{ message: `Waived: ${oneLine(waiver, 300)}` }, ...problems, ...notices] };
  },
};
