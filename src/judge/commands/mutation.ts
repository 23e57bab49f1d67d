// K10: the score of the changed lines, from a report in the mutation-testing-report-schema format.
import fs from "node:fs";
import path from "node:path";
import type { MutantStatus } from "mutation-testing-report-schema";
import * as z from "zod";
import { overlaps } from "../../git/changes.ts";
import { parseJson } from "../../system/fenced.ts";
import { oneLine } from "../../system/text.ts";
import type { Judgement, Problem, Subject } from "../check.ts";
import type { Observation } from "../experiments/observation.ts";
import type { Tool } from "./tool.ts";

/** True: detected. Null: it tells nothing of the tests. One that was never tried is not detected. */
const DETECTED: Record<MutantStatus, boolean | null> = {
  Killed: true,
  Timeout: true,
  Survived: false,
  NoCoverage: false,
  Pending: false,
  CompileError: null,
  RuntimeError: null,
  Ignored: null,
};

const place = z.object({ line: z.int() });
const mutant = z.object({
  mutatorName: z.string(),
  replacement: z.string().optional(),
  status: z.enum(Object.keys(DETECTED) as MutantStatus[]),
  location: z.object({ start: place, end: place }),
});
const reportSchema = z.object({ files: z.record(z.string(), z.object({ mutants: z.array(mutant) })) });

const reportName = ({ report }: Tool): string => report ?? "reports/mutation/mutation.json";
export const reportPath = (tool: Tool): string =>
  path.isAbsolute(reportName(tool)) ? reportName(tool) : path.join(tool.cwd ?? ".", reportName(tool));

const failure = (message: string, fix: string): Judgement => ({ problems: [{ message, fix }] });

/** After the tool has exited with 0. */
export async function judgeMutants(tool: Tool, subject: Subject, report: Observation["report"]): Promise<Judgement> {
  const { config, diff } = subject;
  const name = reportName(tool);
  const fix = `Make the tool write its JSON report there, or set checks.${tool.name}.report.`;
  if (!report) {
    if ((tool.report ?? config.rules.mutationScore) !== undefined)
      return failure(`It wrote no report to ${name}.`, fix);
    return { notices: [{ message: `It wrote no report to ${name}, so only its exit code was judged.` }] };
  }
  if (report === "too large")
    return failure(`${name} is over 256 MB.`, `Mutate only the changed files, with checks.${tool.name}.files.`);
  const { root, text } = report;
  const parsed = reportSchema.safeParse(parseJson(text));
  if (!parsed.success) return failure(`${name} is no report in the mutation-testing-report-schema format.`, fix);

  const inRepo = (given: string): string => path.relative(root, path.resolve(root, tool.cwd ?? ".", given));
  const byFile = new Map(Object.entries(parsed.data.files).map(([given, { mutants }]) => [inRepo(given), mutants]));
  if (byFile.size > 0 && ![...byFile.keys()].some((each) => fs.existsSync(path.join(root, each))))
    return failure(
      `${name} names no file of this repository.`,
      `Set checks.${tool.name}.cwd to the folder that its paths start from.`,
    );
  const added = await diff?.added((await diff.files()).filter((each) => byFile.has(each.path)));
  const mutants = [...byFile]
    .flatMap(([each, all]) => all.map((one) => ({ ...one, file: each })))
    .filter(({ status }) => DETECTED[status] !== null)
    .filter(
      ({ file: each, location }) => !added || overlaps(added.get(each) ?? [], [location.start.line, location.end.line]),
    );
  if (mutants.length === 0) return { summary: "the changed lines have no mutants" };

  const survivors = mutants.filter(({ status }) => !DETECTED[status]);
  const detected = mutants.length - survivors.length;
  const least = config.rules.mutationScore ?? 80;
  const summary = `${detected} of ${mutants.length} mutants in the changed lines were detected (${Math.floor((100 * detected) / mutants.length)}%), and ${least}% must be`;
  if (100 * detected >= least * mutants.length) return { summary };
  const problems = survivors.map(({ file: each, location, mutatorName, replacement }): Problem => ({
    area: "tests",
    file: each,
    line: location.start.line,
    message: `A mutant survives (${oneLine(mutatorName, 60)}${replacement ? `: ${oneLine(replacement, 80)}` : ""}).`,
    fix: "Add a test that fails when this code is changed like that.",
  }));
  return { summary, problems };
}
