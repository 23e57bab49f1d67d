import { hasTester } from "../../engine/conditions.ts";
import { lacking } from "../../engine/consent.ts";
import { isReview, stepOf } from "../../engine/pipeline.ts";
import { accountsOf, type State } from "../../engine/state.ts";
import type { Resolution } from "../../engine/verdict.ts";
import { clip, firstOf, plural } from "../../system/text.ts";
import { code, codeBlock, plain } from "../markdown.ts";
import { fillTemplate } from "../template.ts";
import { concernLine } from "./checks.ts";
import { amendmentLines, decisions } from "./decisions.ts";
import { sideEffectsView } from "./differences.ts";

// What a reviewer has to look at. The PR and the viewer both show this very text.

export function unprovenLines(state: State): string[] {
  const { ticket, verdict } = state;
  const criteria = ticket.criteria.flatMap(({ id }) => {
    const proof = verdict?.proofs.find(({ ac }) => ac === id);
    const reason = proof?.reason === undefined ? "" : ` ${plain(proof.reason)}`;
    if (!proof) return [`${id} has not been judged on this head.`];
    if (proof.since !== undefined && (proof.result === "judged" || proof.result === "holds")) {
      const why = proof.result === "judged" ? "it has no test" : "its test also passed before it was asked for";
      return [`${id}, a person's request, is not proven: ${why}.${reason}`];
    }
    const text = {
      proven: proof.weak ? `${id} rests on ${proof.note ?? ""}.` : "",
      holds: `${id} holds: ${proof.note ?? "its test passes with the change and without it"}.`,
      judged: `${id} is judged: it has no command, so it rests on the tester's word.${reason}`,
      deferred: `${id} is deferred: it can only be true after the merge, so check it then.${reason}`,
      failed: `${id} failed: ${proof.note ?? code(proof.head?.why ?? "it has no proof")}`,
    }[proof.result];
    return text === "" ? [] : [text];
  });
  const flaky = (verdict?.checks ?? []).filter(({ result }) => result === "flaky");
  return [
    ...criteria,
    ...flaky.map(({ name }) => `The check ${plain(name)} is flaky: it failed once and then passed.`),
  ];
}

/** The agents' reasons for changing a test or a protected file, less those that stand beside a concern. */
function reasonLines({ reasons, verdict, addedTests }: State): string[] {
  const shown = [
    ...(verdict?.concerns ?? []).map(({ path, explained = "" }) => ({ file: path, reason: explained })),
    ...addedTests.flatMap(({ reworked }) => reworked ?? []),
  ];
  return [...reasons.values()]
    .filter(({ file, reason }) => !shown.some((each) => each.file === file && each.reason.includes(reason)))
    .map(({ role, file, ac, reason }) => `The ${role} on ${code(file)}, for ${plain(ac)}: ${plain(reason)}`);
}

export const resolutionViews = (resolutions: readonly Resolution[] = []): object[] =>
  resolutions.map(({ commit, files, diff }) => ({
    commit: code(commit.slice(0, 10)),
    files: files.map(code).join(", "),
    diff: diff && codeBlock(diff, "diff"),
  }));

function shapedSentence({ skipped, pipeline }: State): string {
  const isUnseen = [...skipped.keys()].some((name) => stepOf(pipeline, name).kind === "gate");
  return `An agent wrote the criteria, since the ticket has none${isUnseen ? ", and no person has approved them" : ""}.`;
}

function isUnread(state: State): boolean {
  const isSkipped = [...state.skipped.keys()].some((name) => isReview(stepOf(state.pipeline, name)));
  return isSkipped && !hasTester(state) && !accountsOf(state).some(({ step }) => isReview(step));
}

const MOST_NAMED = 10;

function named(texts: readonly string[]): string {
  const spans = texts.map((text) => code(clip(text, 200)));
  return firstOf(spans, MOST_NAMED).join(", ");
}

export function warnings(state: State): string[] {
  const { verdict, lastRead } = state;
  const { migrations = [], dependencies = [] } = verdict ?? {};
  const checks = (verdict?.checks ?? []).filter(({ result }) => result === "inherited" || result === "warned");
  const rules = (verdict?.rules ?? []).filter(({ result }) => result !== "passed");
  return [
    ...(migrations.length > 0 ? [`**Migration:** ${named(migrations)}`] : []),
    ...dependencies.map(({ file, lines }) => `**New dependencies** in ${code(file)}: ${named(lines)}`),
    ...(verdict?.needsNoReading && lastRead && lastRead.approvals.size > 0
      ? [`No second agent read the small change that was requested after ${code(lastRead.head.slice(0, 10))}.`]
      : []),
    ...(state.isShaped ? [shapedSentence(state)] : []),
    ...(isUnread(state) ? ["No second agent read this change: one agent wrote both the code and its test."] : []),
    ...[...new Set(state.unattendedGates)].map(
      (gate) => `No person saw the gate ${code(gate)}: this unattended run approved it.`,
    ),
    ...Object.entries(state.pipeline.waivers ?? {}).map(
      ([name, why]) => `The configuration waives ${code(name)}: ${plain(why)}`,
    ),
    ...[...state.skippedChecks].map((name) => `A person said to go on without the check ${code(name)} if it fails.`),
    ...[...state.allowedHosts].map((host) => `A person let the run reach ${code(host)}.`),
    ...checks.map(({ name, result, undecided }) => {
      const tests = undecided ? `, so ${plural(undecided, "test")} decided nothing` : "";
      return `The check ${code(name)} ${result === "inherited" ? `fails, as it does on the base${tests}` : "fails, and only warns for now"}.`;
    }),
    ...rules.map(({ title, result, why = "" }) => plain(`${title} ${result}: ${why}`)),
    ...(verdict?.notes ?? []).map(({ scope, text }) => `**Note for later agents** on ${named(scope)}: ${plain(text)}`),
    // Last, since a text that is too long loses the end of a list.
    ...[...state.deviations].map((text) => `**Deviation:** ${plain(text)}`),
    ...[...state.assumptions].map((text) => `**Assumed:** ${plain(text)}`),
  ];
}

export function attentionText(assets: string, state: State): string {
  const { verdict, consents } = state;
  return fillTemplate(assets, "attention.md", {
    warnings: warnings(state),
    decisions: decisions(state, "weighty"),
    sideEffects: sideEffectsView(assets, state),
    amendments: amendmentLines(state),
    nothingProven: verdict?.unproven && {
      why: plain(state.nothingToProve ?? ""),
      isInert: verdict.unproven === "inert",
      isAccepted: consents.unproven.size > 0,
    },
    waiver: verdict?.oversize &&
      lacking(state, "waiver").length === 0 && { ...verdict.oversize, waived: [...consents.waiver].at(-1) },
    allowedPaths: [...state.consents.protected].map(code),
    reasons: reasonLines(state),
    resolutions: resolutionViews(verdict?.resolutions),
    concerns: (verdict?.concerns ?? []).map(concernLine),
    unproven: unprovenLines(state),
  }).trim();
}
