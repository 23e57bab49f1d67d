import { answersOf } from "../../engine/answers.ts";
import type { TurnReport } from "../../engine/events.ts";
import { isAgentStep, isReview, stepOf } from "../../engine/pipeline.ts";
import { readinessGaps } from "../../engine/readiness.ts";
import { proofsToJudge } from "../../engine/requests.ts";
import { accountsOf, type State } from "../../engine/state.ts";
import type { ProofVerdict } from "../../engine/verdict.ts";
import { type Status, statusInWords } from "../../run/status.ts";
import { spent } from "../../system/figures.ts";
import { firstOf, plural, shellWord } from "../../system/text.ts";
import { changeTitle } from "../change-title.ts";
import { featureText } from "../feature/text.ts";
import { cell, code, plain } from "../markdown.ts";
import { fillTemplate } from "../template.ts";
import { attentionText, unprovenLines, warnings } from "./attention.ts";
import { checkedParts, commandCell } from "./checks.ts";
import { amendmentLines, decisions } from "./decisions.ts";
import { leftOutLines, sandboxSentences, strengthText } from "./details.ts";
import { askedDifferences } from "./differences.ts";
import { findingRows } from "./findings.ts";
import { pictureBlocks } from "./pictures.ts";
import { reportText } from "./report.ts";
import { isOfUsableSize, shorten } from "./shorten.ts";
import { describedIn } from "./template.ts";

const short = (commit: string): string => code(commit.slice(0, 10));

function onBase(proof: ProofVerdict, all: readonly ProofVerdict[]): string {
  const { command, base, hollow, result } = proof;
  if (command === null || !base) return "";
  if (base.kind === "passed" || base.expectedPassed) return "passes";
  const hollowed =
    result === "proven" && hollow?.kind === "failed" ? "; it also fails with the changed functions emptied" : "";
  if (base.kind === "load-error") return `cannot load: ${code(base.why)}${hollowed}`;
  if (base.kind !== "failed" && base.kind !== "not-shown") return `no evidence: ${code(base.why)}`;
  const { test, expected, got } = base.failure ?? {};
  // With no test of their own that is seen to fail, several criteria have only the one failure of their command.
  const sharing = all.filter((each) => each.command === command && each.base?.failure?.test === test);
  const owner = sharing.find(({ expect }) => expect !== undefined && test?.includes(expect)) ?? sharing[0] ?? proof;
  if (owner !== proof) return `fails as for ${plain(owner.ac)}, whose command it shares${hollowed}`;
  const message = ` with ${code(base.why)}`;
  // An assertion's message often says what should have been, so alone it would read as what was.
  const how = expected === undefined || got === undefined ? message : `: expected ${code(expected)}, got ${code(got)}`;
  const shared = sharing.length > 1 ? "the command, which other criteria share, " : "";
  return `${test === undefined ? shared : `${code(test)} `}fails${how}${hollowed}`;
}

function criterionRows(state: State): object[] {
  const { ticket, verdict } = state;
  const proofs = proofsToJudge(state);
  return ticket.criteria.map(({ id, text, since }) => {
    const judged = verdict?.proofs.find(({ ac }) => ac === id);
    const before = judged ? onBase(judged, verdict?.proofs.filter((each) => each.since === since) ?? []) : "";
    const marks = [judged?.weak && "weak evidence", judged?.flaky && "flaky", judged?.repeated && "repeated"]
      .filter(Boolean)
      .join(", ");
    return {
      id: plain(id),
      text: cell(plain(text, 600)),
      result: `${judged?.result ?? "pending"}${marks && ` (${marks})`}`,
      command: commandCell(proofs.find(({ ac }) => ac === id)),
      base: cell(since === undefined || before === "" ? before : `on ${short(since)}, before the request: ${before}`),
    };
  });
}

function standing(state: State, seat: string, { outcome, findings = [] }: TurnReport): string {
  const { approvals, coveredBy, lastRead } = state;
  const objects = findings.some(({ advisory, severity }) => advisory && severity !== "minor");
  const said = objects
    ? "objected, as a specialist that does not block"
    : outcome === "approved"
      ? "approved"
      : "asked for changes";
  const other = approvals.has(seat) ? coveredBy.get(seat) : undefined;
  if (other !== undefined) return `${said} at an earlier head, and ${code(other)} has read what changed since`;
  return said === "approved" && (!approvals.has(seat) || lastRead) ? "approved an earlier head" : said;
}

function headline(state: State, doubt: string | undefined): string {
  const results = state.verdict?.proofs.map(({ result }) => result) ?? [];
  const holding = results.filter((result) => result === "holds").length;
  const proven = state.verdict?.unproven
    ? "**nothing is proven**"
    : `${results.filter((result) => result === "proven").length} of ${plural(state.ticket.criteria.length, "criterion", "criteria")} proven${holding > 0 ? `, and ${plural(holding, "holds", "hold")}` : ""}`;
  const route = `${code(state.branch)} into ${code(state.baseBranch)}`;
  const gaps = doubt === undefined ? readinessGaps(state) : [doubt];
  const whose = state.isShaped ? " An agent wrote the criteria." : "";
  return gaps.length === 0
    ? `**Ready** at ${short(state.head)}: ${proven}.${whose} ${route}.`
    : `**Not ready:** ${plain(gaps.join("; "))}.${whose} ${route}.`;
}

function reviewLines(state: State): string[] {
  const read = accountsOf(state)
    .filter(({ step }) => isReview(step))
    .map(({ step, seat, account }) => {
      const also = isAgentStep(step) && step.alsoReviews !== undefined ? ", which also reviewed the code," : "";
      return `${code(seat)}${also} ${standing(state, seat, account)}: ${plain(account.summary, 600)}`;
    });
  const skipped = [...state.skipped].filter(([name]) => isReview(stepOf(state.pipeline, name)));
  return [...read, ...skipped.map(([name, because]) => `${code(name)} was skipped, since ${plain(because)}.`)];
}

function effort({ cost, round, earlierRounds, decisions: decided }: State): string {
  const prices = [
    cost.usd !== null && spent(cost.usd, cost.unpriced),
    cost.premiumRequests > 0 && plural(cost.premiumRequests, "premium request"),
  ].filter(Boolean);
  const paid = prices.length > 0 ? `, for ${prices.join(" and ")}` : "";
  const rounds = earlierRounds + round;
  const revisions = decided.filter(({ kind }) => kind === "revised").length;
  const parts = [
    plural(cost.turns, "turn"),
    ...(rounds > 0 || revisions === 0 ? [plural(rounds, "correction round")] : []),
    ...(revisions > 0 ? [`${plural(revisions, "revision")} that a person asked for`] : []),
  ];
  return `This took ${parts.slice(0, -1).join(", ")} and ${parts.at(-1) ?? ""}${paid}.`;
}

function ciLine({ ci, head }: State): string {
  if (ci?.head !== head) return "";
  const checks = ci.checks.map(({ name, result }) => `${code(name)} ${result}`);
  const none = {
    "no-ci": "the configuration says that there is none",
    filtered: "its path filters leave this change out",
  }[ci.result as string];
  return `CI on this head: ${none ?? (firstOf(checks, 30).join(", ") || "no checks appeared")}.`;
}

export function doubtOf({ status, reason }: Status): string | undefined {
  if (status === "ready" || status === "merged") return undefined;
  return status === "running"
    ? "the run is still at work"
    : `the run is ${statusInWords(status)}${reason === null ? "" : ` (${reason})`}`;
}

/** The pull request's text. `doubt` is a reason from outside the record why the run is not ready. */
export function prText(assets: string, state: State, doubt?: string): string {
  return shorten(fullText(assets, state, doubt), isOfUsableSize);
}

function fullText(assets: string, state: State, doubt: string | undefined): string {
  if (state.feature) return featureText(assets, state, state.feature, doubt, ciLine(state));
  if (state.pipeline.delivers === "report")
    return reportText(assets, state, doubt, [...amendmentLines(state), ...warnings(state), ...decisions(state)]);
  const { verdict } = state;
  const accounts = accountsOf(state);
  return fillTemplate(assets, "pr.md", {
    ...checkedParts(state),
    title: plain(changeTitle(state), 200),
    headline: headline(state, doubt),
    answers: state.follows && verdict && answersOf(state),
    askedDifferences: askedDifferences(assets, state),
    description: describedIn(state),
    attention: attentionText(assets, state),
    unproven: unprovenLines(state),
    leftOut: leftOutLines(state),
    pictures: pictureBlocks(state),
    validation: accounts.flatMap(({ account }) =>
      (account.validation ?? []).map(
        ({ ac, result, evidence }) => `**${plain(ac)}** ${result.replace("_", " ")}: ${plain(evidence, 1000)}`,
      ),
    ),
    criteria: criterionRows(state),
    strength: strengthText(state),
    head: short(verdict?.head ?? state.head),
    base: short(state.base),
    prove: code(`gantry prove ${shellWord(state.run)}`),
    checks: (verdict?.checks ?? []).map(({ name, command, result, why }) => ({
      name: plain(name),
      result: why === undefined ? result : cell(plain(`${result}: ${why}`, 900)),
      command: cell(code(command)),
    })),
    ci: ciLine(state),
    noChecks:
      Object.keys(state.config.checks).length === 0 ? "None are configured." : "They have not run on this head.",
    decisions: decisions(state, "routine"),
    hasDecided: decisions(state, "weighty").length > 0,
    reviews: reviewLines(state),
    findings: findingRows(state),
    sandbox: sandboxSentences(state),
    effort: effort(state),
  });
}
