// With no proofs given, each test that the change adds or edits is a proof.
import pMap from "p-map";
import type { CommandResult } from "../../../engine/verdict.ts";
import type { Diff } from "../../../git/diff.ts";
import { allSettled } from "../../../system/batches.ts";
import { inFull, UserError } from "../../../system/errors.ts";
import { plural } from "../../../system/text.ts";
import type { Trees, Variant } from "../../../workspace/trees.ts";
import type { Judgement, Problem, Subject, TestVerdict } from "../../check.ts";
import { refusalProblem } from "../../experiments/observe.ts";
import { baseWithTests, headOf } from "../../variants.ts";
import { type ProofRunner, proveAll } from "../prove.ts";
import { TestCommands } from "./commands.ts";
import { changedTestFiles } from "./files.ts";
import { type Row, rowsOf, suitesFor } from "./rows.ts";
import { requireOwnCode, requireOwnFailures } from "./tripwire.ts";

/** The tests of one command go one by one, since they share its runs. */
function runnerOf(rows: readonly Row[]): ProofRunner {
  return async (variant: Variant, { times = 1, isWanted = () => true } = {}) => {
    const results = rows.map((): CommandResult[] => []);
    const runSuite = async (suite: Row["suite"]): Promise<void> => {
      for (let attempt = 1; attempt <= times; attempt += 1)
        for (const [index, row] of rows.entries())
          if (row.suite === suite && isWanted(index) && results[index]?.at(-1)?.kind !== "timeout")
            results[index]?.push(await row.read(variant, attempt));
    };
    await allSettled([...new Set(rows.map(({ suite }) => suite))].map(runSuite));
    return results;
  };
}

function failureOf({ name, file, line, head, flaky }: TestVerdict): Problem {
  const place = { file, line, test: name };
  if (head?.refused) return { ...place, ...refusalProblem(`"${name}" fails`, head.refused) };
  return {
    ...place,
    message: `"${name}" ${flaky ? "is flaky; it passed once and failed once" : "fails"}: ${head?.why ?? ""}`,
    fix: "Mend the code, or the test if that is wrong.",
    detail: head?.output,
  };
}

function summaryOf(tests: readonly TestVerdict[]): string {
  const counts = (["proven", "holds", "failed"] as const).flatMap((kind) => {
    const count = tests.filter(({ result }) => result === kind).length;
    return count === 0 ? [] : `${count} ${kind === "holds" && count > 1 ? "hold" : kind}`;
  });
  return tests.length === 0 ? "no new or changed test ran" : `${plural(tests.length, "test")}: ${counts.join(", ")}`;
}

async function prove(subject: Subject, diff: Diff, trees: Trees): Promise<Judgement> {
  const { paths, config } = subject;
  const files = await changedTestFiles(diff, paths);
  if (files.length === 0) return { skipped: "the change adds and edits no test", tests: [] };
  const isQuick = trees.workspace.settings.borrowed !== undefined;
  const commands = await TestCommands.of(subject, diff, isQuick);
  const base = await baseWithTests(diff, paths);
  const isWary = isQuick && subject.changedTests?.isWary === true;

  const likeliest = (
    await pMap(
      files.filter(({ kind }) => kind !== "types"),
      async (file) => (await commands.for(file)).slice(0, 1),
      { concurrency: 1 },
    )
  ).flat();
  const tripwire = isQuick ? requireOwnCode(trees, diff, paths, likeliest, isWary) : Promise.resolve();
  // Commands that may want the same port run one at a time.
  if (config.judge.oneAtATime || (await trees.width(base)) === 1) await tripwire;
  const finding = suitesFor({ trees, diff, base, head: headOf(diff), commands, before: tripwire }, files);
  await allSettled([tripwire, finding]);
  const { suites, notices } = await finding;

  const rows: Row[] = [];
  for (const suite of suites) rows.push(...(await rowsOf(suite, { base, head: headOf(diff) }, notices)));
  const asProofs = rows.map(({ suite }, index) => ({ ac: String(index), command: suite.command.line }));
  const named = rows.map(({ name, file, line }) => (line === undefined ? undefined : { name, file }));
  const verdicts = await proveAll(trees, diff, paths, asProofs, runnerOf(rows), named);
  const tests = rows.flatMap(({ name, file, line }, index): TestVerdict[] =>
    verdicts[index] ? [{ ...verdicts[index], name, file, line }] : [],
  );
  if (isQuick)
    await requireOwnFailures(diff, tests, notices, isWary || suites.some(({ command }) => command.lacksBuild));

  // For the faults, which meet each command once.
  const provenLast = verdicts.toSorted(
    (one, other) => Number(one.result === "proven") - Number(other.result === "proven"),
  );
  const proofs = [...new Map(provenLast.map((each) => [each.command, each])).values()];
  const problems = tests.filter(({ result }) => result === "failed").map(failureOf);
  return { tests, proofs, problems, notices, summary: summaryOf(tests) };
}

export async function judgeChangedTests(subject: Subject, diff: Diff, trees: Trees): Promise<Judgement> {
  if (!subject.changedTests?.onlyWarn) return prove(subject, diff, trees);
  try {
    return { ...(await prove(subject, diff, trees)), excused: "your own checks decide whether the tests pass" };
  } catch (error) {
    if (!(error instanceof UserError) || trees.signal.aborted) throw error;
    return { skipped: `the changed tests could not be run in a copy, since ${inFull(error)}` };
  }
}
