import { findingsFor, sendsBack } from "./findings.ts";
import { stepsAfter } from "./graph.ts";
import {
  type Condition,
  isAgentStep,
  isCheck,
  isReview,
  isTesters,
  type Step,
  stepOf,
  writesCode,
  writesTests,
} from "./pipeline.ts";
import { accountsOf, type State } from "./state.ts";
import type { ProofVerdict, Risk, Verdict } from "./verdict.ts";

// The facts that a step's `when` can name. Each comes from what a program has recorded, never from an agent's word.

interface Fact {
  /** Reads after "there is" and "there is no". */
  name: string;
  /** What makes it true, or undefined. */
  evidence(state: State, step: string): string | undefined;
}

const NOT_JUDGED = "this head has not been checked";

/** Where nothing is known, the step runs. */
const ofVerdict = (name: string, find: (verdict: Verdict) => string | undefined): Fact => ({
  name,
  evidence: ({ verdict }) => (verdict?.risks ? find(verdict) : NOT_JUDGED),
});
const risk = (kind: Risk, name: string): Fact => ofVerdict(name, ({ risks }) => risks?.[kind]);

function weakProof({ proofs, unproven }: Verdict): string | undefined {
  // Many a request is about names or layout, and whoever made it will look.
  const isUnrun = ({ result, since }: ProofVerdict): boolean =>
    since === undefined && !["proven", "holds"].includes(result);
  const weak = proofs.find((proof) => proof.weak ?? proof.flaky ?? isUnrun(proof));
  if (weak) return `${weak.ac} ${weak.note === undefined ? `is ${weak.result}` : `has ${weak.note}`}`;
  return unproven === "inert" || proofs.some(({ result }) => result === "proven") ? undefined : "nothing is proven";
}

function uncheckedCode({ checks }: Verdict): string | undefined {
  const doubtful = checks.find(({ result, why }) => result !== "passed" && (result !== "skipped" || why === undefined));
  if (doubtful) return `the check ${doubtful.name} is ${doubtful.result}`;
  return checks.some(({ result }) => result === "passed") ? undefined : "no check ran";
}

export const hasTester = (state: State): boolean => accountsOf(state).some(({ step }) => isTesters(step));

/** After the tester has mended the tests, the code may be right as it is. So the check goes before the developer. */
function codeToWrite({ pipeline, hasCode, conflict, unsettled, visit }: State, name: string): string | undefined {
  const [after] = stepsAfter(pipeline, name, () => true);
  const followsProgram = visit?.from !== undefined && !isAgentStep(stepOf(pipeline, visit.from));
  if (!hasCode || conflict || !followsProgram || after === undefined || !isCheck(stepOf(pipeline, after)))
    return "the work is not done";
  // What the check itself has found, it will look at again.
  const open = unsettled.find((each) => each.status === "open" && each.area === "code" && each.reviewer !== after);
  return open && `${open.id} is open`;
}

function documentToDraft(state: State, name: string): string | undefined {
  const { document } = stepOf(state.pipeline, name);
  const isWritten = document !== undefined && state.feature?.byPerson.has(document) === true;
  return isWritten && findingsFor(state, name, null).length === 0 ? undefined : "no person has written it";
}

const FACTS: Record<Condition, Fact> = {
  attended: { name: "request for attended mode", evidence: ({ pipeline }) => pipeline.attended && "you asked for it" },
  tester: { name: "test by a tester", evidence: (state) => (hasTester(state) ? "a tester took part" : undefined) },
  "code-to-write": { name: "code to write before the next check", evidence: codeToWrite },
  "document-to-draft": { name: "document to draft", evidence: documentToDraft },
  "several-lines": risk("several-lines", "change of more than a few lines"),
  large: risk("large", "large change"),
  migration: risk("migration", "migration"),
  dependency: risk("dependency", "change of dependencies"),
  security: risk("security", "security-sensitive code"),
  "edited-tests": risk("edited-tests", "change to an existing test"),
  "uncaught-faults": risk("uncaught-faults", "untried or uncaught fault"),
  "weakened-tests": ofVerdict(
    "weakened test",
    ({ concerns }) => concerns.find(({ kind }) => kind !== "not-analysed")?.summary,
  ),
  "weak-proof": ofVerdict("weak or missing proof", weakProof),
  unchecked: ofVerdict("doubt about the checks", uncheckedCode),
  specialist: ofVerdict("matching specialist", ({ specialists }) => specialists?.map(({ name }) => name).join(", ")),
};

/** A step's `when`, or what stands for it. Undefined for a step that always runs. */
export function conditionsOf(step: Step): readonly Condition[] | undefined {
  if (step.when) return step.when;
  if (step.kind === "turn" && step.drafts) return ["document-to-draft"];
  return writesCode(step) && !writesTests(step) ? ["code-to-write"] : undefined;
}

/** The conditions of a step that hold, each in words. */
export function reasonsToRun(state: State, name: string): string[] {
  return (conditionsOf(stepOf(state.pipeline, name)) ?? []).flatMap((condition) => {
    const evidence = FACTS[condition].evidence(state, name);
    return evidence === undefined ? [] : [`${FACTS[condition].name} (${evidence})`];
  });
}

/** A judge that has spoken judges each later head too, and what a person has told a role has to be heard. */
function isOwed(state: State, name: string, step: Step): boolean {
  if (!step.when || !isAgentStep(step)) return false;
  return (
    (isReview(step) && accountsOf(state).some((each) => each.name === name)) ||
    findingsFor(state, name, null).some(sendsBack) ||
    state.directives.some(({ role, isHeard }) => role === step.role && !isHeard)
  );
}

/** Why the run can do without this step, if it can. */
export function whyNeedless(state: State, name: string): string | undefined {
  const step = stepOf(state.pipeline, name);
  const conditions = conditionsOf(step);
  if (!conditions || isOwed(state, name, step) || reasonsToRun(state, name).length > 0) return undefined;
  return `there is ${conditions.map((each) => `no ${FACTS[each].name}`).join(", ")}`;
}
