import { takesPerson } from "../../catalog/checks/weakened.ts";
import { leniency, today } from "../../catalog/judge.ts";
import { editedTests } from "../../checks/hints/edited-tests.ts";
import { emptyTests } from "../../checks/hints/empty-tests.ts";
import type { Hint } from "../../checks/hints/hint.ts";
import { specialCases } from "../../checks/hints/special-cases.ts";
import { sentenceFor } from "../../checks/weakened/asked-for.ts";
import { findWeakenings, mayWeaken, type Weakening } from "../../checks/weakened/find.ts";
import type { NewFinding } from "../../engine/events.ts";
import type { State } from "../../engine/state.ts";
import type { Concern, ProofVerdict } from "../../engine/verdict.ts";
import { isAllowed } from "../../run/allowed.ts";
import { oneLine } from "../../system/text.ts";
import type { Change } from "./change.ts";

const FOR_REVIEWERS = "Honest work can look like this too, so it is for the reviewers to judge.";

function summaryOf({ path, line, summary }: Weakening | Hint): string {
  return `${path}${line === undefined ? "" : `:${line}`}: ${summary.replace(/\.?$/, ".")}`;
}

/** Who accounts for a weakening. */
function explanationOf(state: State, weakening: Weakening): string | undefined {
  if (isAllowed(state, weakening.path)) return "A person allowed this path.";
  const lenient = leniency({ id: "weakened" }, { config: state.config, today: today() });
  if (lenient !== undefined) return `This check only warns: ${lenient}.`;
  if (takesPerson(weakening)) return undefined;

  const { body, criteria } = state.ticket;
  const sentence = sentenceFor([body, ...criteria.map(({ text }) => text)], weakening);
  if (sentence !== undefined) return `The ticket says: ${oneLine(sentence, 300)}`;
  const given = state.explanations.get(weakening.path);
  const isForCriterion = given && criteria.some(({ id }) => id === given.ac);
  return isForCriterion ? `The agent says that ${given.ac} calls for it: ${oneLine(given.reason, 500)}` : undefined;
}

/** What the change does to the worth of tests and checks, and a finding for each that nobody accounts for. */
export async function weakeningsOf(
  state: State,
  change: Change,
  seenInRuns: readonly Weakening[] = [],
): Promise<{ concerns: Concern[]; findings: NewFinding[] }> {
  const texts = await change.read(change.paths.filter(mayWeaken));
  const weakenings = [...(await findWeakenings(texts, (file) => change.kindOf(file) === "test")), ...seenInRuns];
  const concerns: Concern[] = [];
  const findings: NewFinding[] = [];
  for (const weakening of weakenings) {
    const { kind, path, line, inTest } = weakening;
    const [summary, explained] = [summaryOf(weakening), explanationOf(state, weakening)];
    concerns.push({ kind, path, line, summary, explained });
    if (explained !== undefined) continue;
    findings.push({
      severity: "blocking",
      area: inTest ? "tests" : "code",
      file: path,
      line,
      summary: `This weakens the tests or checks. ${summary}`,
      detail: takesPerson(weakening)
        ? "Undo it. Only a person can allow this, with gantry allow-path."
        : "Undo it. If a criterion really calls for it, name the file and that criterion under `explanations`.",
    });
  }
  return { concerns, findings };
}

async function changedSettings(change: Change): Promise<Concern[]> {
  const rig = await change.rig();
  const touched = [
    ...change.paths
      .filter((path) => change.kindOf(path) === "protected" && path !== change.rules.ticket)
      .map((path) => ({ path, what: "a protected file changed" })),
    ...rig.flatMap(({ path, keys }) => (keys.length > 0 ? [{ path, what: `${keys.join(", ")} changed` }] : [])),
  ];
  const fresh = await change.inNewPackages(touched.map(({ path }) => path));
  return [
    // Elsewhere no turn can have changed these, so a person did, or whoever wrote a branch that is being verified.
    ...touched.map(({ path, what }) => ({
      kind: "protected",
      path,
      summary: `${path}: ${what}.`,
      explained: fresh.has(path) ? "It belongs to a new package." : "No agent of this run changed it.",
    })),
    ...rig
      .filter(({ path, keys }) => keys.length === 0 && change.kindOf(path) !== "protected")
      .map(({ path }) => ({
        kind: "test-setup",
        path,
        summary: `${path}: what changed in it can act on every test.`,
        explained: FOR_REVIEWERS,
      })),
  ];
}

/** What reviewers should look at, and no program can hold against the change. `known` is not said twice. */
export async function hintsOf(
  change: Change,
  proofs: readonly ProofVerdict[],
  known: readonly Concern[],
): Promise<Concern[]> {
  const [tests, code] = [await change.read(change.tests), await change.read(change.sources)];
  // Making the hollow head has loaded the parser already. Where none was needed, the base has shown that tests can fail.
  const hollowed = proofs.some(({ hollow, weak, result }) => result === "proven" && (hollow ?? weak));
  const hints = [
    ...specialCases(code, tests),
    ...editedTests(tests).filter(({ path }) => !known.some((concern) => concern.path === path)),
    ...(hollowed ? await emptyTests(tests) : []),
  ];
  return [
    ...hints.map((hint) => ({ ...hint, summary: summaryOf(hint), explained: FOR_REVIEWERS })),
    ...(await changedSettings(change)),
  ];
}
