import { oneLine } from "../system/text.ts";
import type { NewFinding, Response } from "./events.ts";
import { stepsAfter } from "./graph.ts";
import { agentStepOf, hasHandoff, isReview, isWriter, seatOf, type Step, writesCode, writesTests } from "./pipeline.ts";
import type { Finding, State } from "./state.ts";
import type { Verdict } from "./verdict.ts";

const PREFIXES: Partial<Record<Finding["by"], string>> = { gantry: "G", tester: "T", developer: "D", person: "P" };

export const sendsBack = (finding: NewFinding): boolean => finding.severity !== "minor" && !finding.advisory;

/** `file:line`, or as much of it as is known. */
export const placeOf = ({ file, line }: Pick<NewFinding, "file" | "line">): string =>
  [file, line].filter(Boolean).join(":");

export function raise(
  state: State,
  found: readonly NewFinding[],
  by: Finding["by"],
  reviewer: string | null,
  remark?: Finding["remark"],
): void {
  const prefix = PREFIXES[by] ?? "R";
  for (const each of found) {
    const count = (state.findingCounts.get(prefix) ?? 0) + 1;
    const status = sendsBack(each) ? "open" : "noted";
    const { severity, area, summary, file, line, detail, remedy, saidOnce, advisory, kind, ac, probe } = each;
    const finding: Finding = {
      id: `${prefix}-${count}`,
      severity,
      area,
      summary,
      file,
      line,
      detail,
      remedy,
      saidOnce,
      advisory,
      kind,
      ac,
      probe,
      by,
      reviewer,
      round: state.round,
      status,
      remark,
    };
    state.findingCounts.set(prefix, count);
    state.findings.push(finding);
    state.unsettled.push(finding);
  }
}

function close(state: State, statusOf: (finding: Finding) => Finding["status"] | undefined): void {
  if (state.unsettled.length === 0) return;
  state.unsettled = state.unsettled.filter((finding) => {
    const status = statusOf(finding);
    if (status) finding.status = status;
    return !status;
  });
}

/** Whether it tells a role that its last turn wrote out of scope. */
export const isRejection = ({ by, reviewer }: Finding): boolean => by === "gantry" && reviewer === null;

export function forgetRejections(state: State): void {
  close(state, (finding) => (isRejection(finding) ? "superseded" : undefined));
}

/** A reviewer has looked again. Its new findings take the place of its old ones. */
export function reviewAgain(state: State, reviewer: string, satisfied: boolean): void {
  close(state, (finding) => {
    if (finding.reviewer !== reviewer) return undefined;
    if (finding.response?.contested) return satisfied ? "withdrawn" : "upheld";
    return satisfied && sendsBack(finding) ? "settled" : "superseded";
  });
}

/** A turn has dealt with the findings that it was given. */
export function respond(state: State, given: readonly string[], responses: readonly Response[]): void {
  close(state, (finding) => {
    if (finding.status !== "open" || !given.includes(finding.id)) return undefined;
    const response = responses.find((each) => each.finding === finding.id);
    if (response) finding.response = response;
    finding.status = "answered";
    return finding.reviewer === null ? "settled" : undefined;
  });
}

/** A reviewer gets its own findings back. Any other turn gets the open ones, less those that a later writer owns. */
export function findingsFor(
  state: State,
  name: string,
  focus: string | null,
  covers: readonly string[] = [],
): Finding[] {
  const step = agentStepOf(state.pipeline, name);
  const seats = [focus, ...covers].map((each) => seatOf(name, each));
  if (isReview(step)) return state.unsettled.filter(({ reviewer }) => reviewer !== null && seats.includes(reviewer));

  const open = state.unsettled.filter((finding) => finding.status === "open");
  if (open.length === 0 || hasHandoff(step, "criteria")) return open;
  return open.filter(({ area }) => {
    const owns = (each: Step): boolean => (area === "tests" ? writesTests(each) : writesCode(each));
    if (isWriter(step) && owns(step)) return true;
    return stepsAfter(state.pipeline, name, isWriter(step) ? owns : isWriter).length === 0;
  });
}

/** The tests that showed these defects have been changed, so the check says whether they still fail. */
export function withdrawFindings(state: State, tests: readonly string[]): void {
  close(state, ({ by, file = "" }) => (by === "tester" && tests.includes(file) ? "superseded" : undefined));
}

// When another round cannot end differently, a person is asked instead.

/** Times, counts and ids differ between two runs that fail alike. */
const signatureOf = (findings: readonly NewFinding[]): string =>
  findings
    .map(({ summary, detail = "" }) =>
      `${summary}\n${detail}`.replace(
        /\b[\da-f]{40,}\b|[\d.]+ ?(?:m?s|sec\w*)\b|duration_ms:? [\d.]+|\d\d:\d\d[:.\d]*|seed \d+|\/tmp\/\S+/g,
        "",
      ),
    )
    .sort()
    .join("\n");

/** Call it with what gantry itself holds against the work in a step, before its earlier findings are closed. */
export function noteObjections(state: State, step: string, findings: readonly NewFinding[], verdict?: Verdict): void {
  // A check that did not run this time is not mended for that.
  const wasRepeated = ({ check }: NewFinding): boolean =>
    check === undefined || !verdict?.isPartial || verdict.checks.some(({ name }) => name === check);
  const earlier = (state.lastObjections.get(step) ?? []).filter(wasRepeated);
  const contested = state.unsettled.find(
    ({ by, response, summary }) =>
      by === "gantry" && response?.contested && findings.some((each) => each.summary === summary),
  );
  state.impasse = contested
    ? `an agent contests ${contested.id}, which gantry finds again: ${oneLine(contested.response?.response ?? "", 500)}`
    : findings.length > 0 && signatureOf(earlier) === signatureOf(findings)
      ? `${step} has failed twice in the same way`
      : null;
  state.lastObjections.set(step, findings);
}
