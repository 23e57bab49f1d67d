import type { AddedTest } from "../../engine/strength.ts";
import type { AddedVerdict, Proof, ProofVerdict } from "../../engine/verdict.ts";
import type { Diff } from "../../git/diff.ts";
import { changeSince } from "../../git/merge.ts";
import { LIMITS } from "../../tickets/limits.ts";
import type { Page } from "../../tickets/page.ts";
import type { Trees } from "../../workspace/trees.ts";
import { type Check, type Judgement, NO_BODY, onDiff, type Problem, profilesOf, type Subject } from "../check.ts";
import { refusalProblem } from "../experiments/observe.ts";
import { type Claim, proofTable } from "../text/proof-table.ts";
import { waiverIn } from "../text/sections.ts";
import { headOf } from "../variants.ts";
import { isGantrys } from "../whose.ts";
import { judgeChangedTests } from "./changed/check.ts";
import { proveAll, runProofs, tryOnBase } from "./prove.ts";
import { isRed, passes, whatFailed } from "./verdict.ts";

// proof: each criterion's command, run without the change and with it. What a PR's table says of them proves nothing.

/** The kind of the problem that no proof fails without the change. */
export const UNPROVEN = "unproven";

function failureOf(label: string, { command, head, base, flaky, repeated }: ProofVerdict): Problem {
  if (head?.refused) return refusalProblem(`the proof of ${label} fails`, head.refused);
  // A test that is skipped or not found on both sides is so whatever the code does.
  const neverRuns = head?.kind === base?.kind && (head?.kind === "skipped" || head?.kind === "no-tests");
  return {
    // A repeated proof is about code that fails now and then.
    area: (flaky && !repeated) || neverRuns ? "tests" : "code",
    defect: flaky || neverRuns || !base ? undefined : passes(base) ? "regression" : "unmet",
    test: head?.failure?.test,
    message: `The proof of ${label} ${flaky ? "is flaky; it passed once and failed once" : "fails"} (${command ?? ""}): ${head ? whatFailed(head) : ""}`,
    fix: "Make its command pass in a clean checkout of the branch.",
    detail: head?.output,
  };
}

function nothingProven(proofs: readonly (Proof & Pick<ProofVerdict, "base" | "note">)[]): Problem {
  const line = ({ ac, command, base, note }: (typeof proofs)[number]): string => {
    if (command === null || !base) return `${ac}: no command`;
    const seen = base.expectedPassed
      ? "its test passes"
      : base.kind === "passed"
        ? "it passes"
        : `${base.kind}: ${base.why}`;
    return `${ac}: ${command}\n  Without the change, ${seen}.${note === undefined ? "" : ` It counts as holds: ${note}.`}`;
  };
  return {
    kind: UNPROVEN,
    area: "tests",
    message:
      "The proofs prove nothing: at least one test must run, and fail without the change because the behaviour is missing.",
    fix: "Name a test that fails without the change. For a refactoring, add the line `Profile: refactor`.",
    detail: proofs.map(line).join("\n"),
  };
}

/** A request's proof says nothing of the change as a whole. */
export const provesChange = ({ result, since }: ProofVerdict): boolean => result === "proven" && since === undefined;

/** Each against the base, or against the earlier head that it names. */
async function proveEach(subject: Subject, diff: Diff, trees: Trees, list: readonly Proof[]): Promise<ProofVerdict[]> {
  const verdicts: ProofVerdict[] = [];
  for (const since of new Set(list.map((each) => each.since))) {
    const own = list.filter((each) => each.since === since);
    const isRun = since !== undefined && own.some(({ command }) => command !== null);
    verdicts.push(...(await proveAll(trees, isRun ? await changeSince(diff, since) : diff, subject.paths, own)));
  }
  return verdicts;
}

const mustProve = (subject: Subject): boolean =>
  !subject.proofs?.optional &&
  waiverIn(subject.pr.body, "proof") === undefined &&
  profilesOf(subject).some(({ requireProven }) => requireProven);

function judged(subject: Subject, proofs: ProofVerdict[], problems: Problem[]): Judgement {
  const isUnproven = problems.length === 0 && mustProve(subject) && !proofs.some(provesChange);
  return {
    proofs,
    summary: proofs.map(({ ac, result }) => `${ac} ${result}`).join(", "),
    problems: isUnproven ? [nothingProven(proofs)] : problems,
    notices: proofs.flatMap(({ ac, weak, note }) => (weak ? [{ message: `${ac} rests on ${note ?? ""}.` }] : [])),
  };
}

async function judgeGiven(
  subject: Subject,
  diff: Diff,
  trees: Trees,
  given: NonNullable<Subject["proofs"]>,
): Promise<Judgement> {
  const { list, only } = given;
  const failures = (proofs: ProofVerdict[]): Problem[] =>
    proofs.filter(({ result }) => result === "failed").map((each) => failureOf(each.ac, each));
  if (only === "base") {
    const trial = await tryOnBase(trees, diff, subject.paths, list);
    const tried = list.map((each) => ({ ...each, base: trial.proofs.find(({ ac }) => ac === each.ac)?.showing }));
    const isUnproven = mustProve(subject) && !tried.some(({ base }) => base && isRed(base));
    return { trial, problems: isUnproven ? [nothingProven(tried)] : [] };
  }
  if (only === "head") {
    const results = await runProofs(trees, headOf(diff), list);
    const proofs = list.map((each, index): ProofVerdict => {
      const head = results[index]?.[0];
      return { ...each, head, result: !head ? "judged" : passes(head) ? "holds" : "failed" };
    });
    return { proofs, problems: failures(proofs) };
  }
  const proofs = await proveEach(subject, diff, trees, list);
  const added = await judgeAdded(trees, diff, given.added ?? []);
  const judgement = judged(subject, proofs, failures(proofs));
  return { ...judgement, added: added.added, problems: [...(judgement.problems ?? []), ...added.problems] };
}

/** Each runs twice, as a proof does. One whose files a person has removed is gone. */
async function judgeAdded(
  trees: Trees,
  diff: Diff,
  tests: readonly AddedTest[],
): Promise<{ added: AddedVerdict[]; problems: Problem[] }> {
  const paths = await diff.paths();
  const present = tests.filter(({ files }) => files.some((file) => paths.includes(file)));
  const runs = await runProofs(trees, headOf(diff), present, { times: 2 });
  const problems: Problem[] = [];
  const added = present.map(({ files, command, failed, isRegression }, index) => {
    const results = runs[index] ?? [];
    const head = results.find((each) => !passes(each)) ?? results[0];
    if (!head || passes(head)) return { files, command, head };
    const flaky = results.some(passes);
    const what = `The validator's test ${files.join(", ")}`;
    problems.push(
      head.refused
        ? refusalProblem(`${what} fails`, head.refused)
        : {
            area: flaky || head.kind === "skipped" || head.kind === "no-tests" ? "tests" : "code",
            defect: flaky || !failed ? undefined : isRegression ? "regression" : "unmet",
            test: head.failure?.test,
            message: `${what} ${flaky ? "is flaky" : "fails"} (${command}): ${whatFailed(head)}`,
            detail: head.output,
          },
    );
    return { files, command, head };
  });
  return { added, problems };
}

function claimProblems({ ac, claimed, line, unreadable }: Claim, verdict: ProofVerdict): Problem[] {
  const { result, note } = verdict;
  const row = `${ac}, at line ${line} of the PR's text,`;
  if (unreadable)
    return [{ message: `${row} has no command that can be read.`, fix: "Put it in backticks, or write `none`." }];
  if (result === "failed") return [failureOf(row, verdict)];
  // A request was proven against an earlier head, and its test may well pass on the base.
  const mustFailOnBase = claimed === "proven" && !ac.startsWith("REQ-");
  const isOverstated = mustFailOnBase
    ? result !== "proven"
    : ["proven", "holds"].includes(claimed) && result === "judged";
  if (!isOverstated) return [];
  const why = result === "judged" ? "it has no command" : (note ?? "its command also passes without the change");
  return [
    {
      message: `${row} is called ${claimed}, but ${why}.`,
      fix: "Name a test that fails without the change, or correct the table.",
    },
  ];
}

async function judgeTable(subject: Subject, diff: Diff, trees: Trees, body: Page): Promise<Judgement> {
  const claims = proofTable(body);
  if (claims.length === 0) {
    if (!(await isGantrys(subject)))
      return subject.changedTests
        ? judgeChangedTests(subject, diff, trees)
        : { skipped: "the PR's text has no proof table" };
    return {
      problems: [
        { message: "This is a run's PR, and its proof table is gone.", fix: "Restore the text that gantry pr prints." },
      ],
    };
  }
  if (claims.length > LIMITS.criteria)
    return { problems: [{ message: `The proof table has over ${LIMITS.criteria} rows.`, fix: "Split the PR." }] };

  // By position, since anybody can give two rows one name.
  const numbered = claims.map(({ command, expect, repeated }, index) => ({
    ac: String(index),
    command,
    expect,
    repeated,
  }));
  const verdicts = await proveAll(trees, diff, subject.paths, numbered);
  const rows = claims.flatMap((claim, index) =>
    verdicts[index] ? [{ claim, verdict: { ...verdicts[index], ac: claim.ac } }] : [],
  );
  return judged(
    subject,
    rows.map(({ verdict }) => verdict),
    rows.flatMap(({ claim, verdict }) => claimProblems(claim, verdict)),
  );
}

export const proof: Check = {
  id: "proof",
  title: "Proofs",
  stage: "check",
  phase: "proofs",
  profiles: "code",
  judge: onDiff(async (subject, diff, { trees }) => {
    if (trees && subject.proofs) return judgeGiven(subject, diff, trees, subject.proofs);
    if (trees && subject.pr.body) return judgeTable(subject, diff, trees, subject.pr.body);
    return trees && subject.changedTests ? judgeChangedTests(subject, diff, trees) : NO_BODY;
  }),
};
