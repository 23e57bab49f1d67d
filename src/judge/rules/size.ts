// K7: the change fits its profile's size limit, or has a waiver.
import { withAttribute } from "../../git/attributes.ts";
import type { ChangedFile } from "../../git/changes.ts";
import type { Diff } from "../../git/diff.ts";
import { PathRules } from "../../scope/rules.ts";
import { surplus } from "../../system/surplus.ts";
import { oneLine, plural } from "../../system/text.ts";
import { type Check, onDiff, profilesOf } from "../check.ts";
import { generatedBy } from "../generated.ts";
import { waiverIn } from "../text/sections.ts";
import { isGantrys } from "../whose.ts";

const MARKED = /@generated\b|\bgenerated\b.*\bDO NOT EDIT\b/i;
const sum = (files: readonly ChangedFile[]): number => files.reduce((total, { lines }) => total + (lines ?? 0), 0);

/** A branch's `.gitattributes` can make git call any file binary, so the content decides. */
async function counted(diff: Diff, files: readonly ChangedFile[]): Promise<ChangedFile[]> {
  const opaque = files.filter(({ lines }) => lines === null);
  const texts = await diff.texts(opaque);
  const recounted = opaque.map((file, index) => {
    const [before = [], after = []] = [texts[index]?.before, texts[index]?.after].map((text) =>
      text ? text.replace(/\n$/, "").split("\n") : [],
    );
    return { ...file, lines: surplus(after, before, String).length + surplus(before, after, String).length };
  });
  return [...files.filter(({ lines }) => lines !== null), ...recounted];
}

/** Less the files that the base marks as generated. A mark that the branch adds counts for nothing. */
async function unmarked(diff: Diff, files: readonly ChangedFile[]): Promise<ChangedFile[]> {
  const paths = files.map(({ path }) => path);
  const [attributed, texts] = await Promise.all([
    withAttribute(diff.git, diff.base, "linguist-generated", paths),
    diff.texts(files.map((file) => ({ ...file, after: null }))),
  ]);
  const isMarked = (index: number): boolean => MARKED.test(texts[index]?.before?.slice(0, 300) ?? "");
  return files.filter(({ path }, index) => !attributed.has(path) && !isMarked(index));
}

export const size: Check = {
  id: "K7",
  title: "Change size",
  stage: "check",
  profiles: "code",
  judge: onDiff(async (subject, diff) => {
    const { config, pr } = subject;
    const limit = Math.min(...profilesOf(subject).map((profile) => profile.size ?? config.limits.size));
    const isGenerated = generatedBy(config);
    const { isTest } = PathRules.of(subject.paths);
    // A run's PR is counted as the run counted it.
    const withoutTests = await isGantrys(subject);
    const counts = (path: string): boolean => !isGenerated(path) && !(withoutTests && isTest(path));
    const all = await counted(
      diff,
      (await diff.files()).filter(({ path }) => counts(path)),
    );
    const files = sum(all) > limit ? await unmarked(diff, all) : all;

    const lines = sum(files);
    const summary = `${plural(lines, "changed line")}${withoutTests ? " besides tests" : ""}, against a limit of ${limit}`;
    const measured = { summary, size: { lines, limit } };
    if (lines <= limit) return measured;
    const waiver = waiverIn(pr.body, "P10");
    if (waiver !== undefined) return { ...measured, notices: [{ message: `Waived: ${oneLine(waiver, 300)}` }] };
    const largest = files.sort((one, other) => (other.lines ?? 0) - (one.lines ?? 0)).slice(0, 3);
    const problem = {
      message: `The change has ${lines} lines, and the limit is ${limit}. The largest: ${largest.map((file) => `${file.path} (${file.lines ?? 0})`).join(", ")}.`,
      fix: "Split it into smaller PRs, or add a `Waiver (P10)` heading to the PR's text, with the reason under it.",
    };
    return { ...measured, problems: [problem] };
  }),
};
