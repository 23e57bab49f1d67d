// What an agent is told, in words.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../config/schema.ts";
import { reasonsToRun } from "../../engine/conditions.ts";
import type { TurnStarted } from "../../engine/events.ts";
import { placeOf } from "../../engine/findings.ts";
import {
  type AgentStep,
  givesProofs,
  hasHandoff,
  isReview,
  isWriter,
  type JsonSchema,
  type Scope,
  seatOf,
  stepOf,
  writesCode,
  writesTests,
} from "../../engine/pipeline.ts";
import { unaskedIn } from "../../engine/probes.ts";
import { isRequest, proofsToJudge } from "../../engine/requests.ts";
import { accountsOf, type Finding, standingTests, type State, ticketAt } from "../../engine/state.ts";
import { mayLeaveNotes, MEMORY_FOLDERS } from "../../engine/teaching.ts";
import { mergeTrees } from "../../git/merge.ts";
import { isAncestor } from "../../git/repo.ts";
import { listTree } from "../../git/trees.ts";
import { toolsFor } from "../../judge/commands/tool.ts";
import { whatFailed } from "../../judge/proofs/verdict.ts";
import type { Run } from "../../run/context.ts";
import { PathRules } from "../../scope/rules.ts";
import { fence } from "../../system/fenced.ts";
import { clip, firstOf, oneLine } from "../../system/text.ts";
import { manifestOf } from "../../toolchains/all.ts";
import { changeTitle } from "../change-title.ts";
import { code } from "../markdown.ts";
import { headingsOf } from "../pr/template.ts";
import { rulesOf, subjectOf } from "../subject.ts";
import { fillTemplate } from "../template.ts";
import { outcomesOf } from "./answer.ts";
import { attachmentsOf } from "./attachments.ts";
import { diffForPrompt } from "./prompt-diff.ts";
import { answersSoFar, directivesFor, givenFindings } from "./request.ts";

const indent = (text: string): string => text.replaceAll("\n", "\n  ");

function scopeInWords(run: Run, step: AgentStep): string {
  const tests = `test files (${rulesOf(run).tests.map(code).join(", ")})`;
  const words: Record<Scope, string> = {
    tests: `${tests}, tests inside source files, and test dependencies`,
    "new-tests": "test files that you add",
    code: step.writes.includes("tests")
      ? "code"
      : `anything but the ${step.writes.length > 1 ? "existing " : ""}${tests}`,
  };
  const document = step.document && run.state.feature?.paths[step.document];
  return [...step.writes.map((scope) => words[scope]), ...[document ?? [], step.paths].flat().map(code)].join("; and ");
}

function proofLines(state: State): string[] {
  const { verdict, trial } = state;
  return proofsToJudge(state).map(({ ac, command, expect, reason, deferred }) => {
    if (command === null)
      return `${ac}: ${deferred ? "deferred until after the merge" : "no command"}. ${reason ?? ""}`;
    const judged = verdict?.proofs.find((each) => each.ac === ac);
    const onBase = judged?.base ?? trial?.proofs.find((each) => each.ac === ac && each.command === command)?.showing;
    const facts = [
      expect === undefined ? "" : `expects ${code(expect)}`,
      judged ? [judged.result, judged.note].filter(Boolean).join(": ") : "",
      onBase ? `without the change: ${whatFailed(onBase)}` : "",
    ];
    return [`${ac}: ${code(command)}`, ...facts.filter(Boolean)].join("; ");
  });
}

/** Reviewers do not see each other's words, so that each verdict is its own. They see the validator's, who ran the code. */
function accountLines(state: State, turn: TurnStarted): string[] {
  return accountsOf(state).flatMap(({ name, step, seat, account }) => {
    const isForReviewer = hasHandoff(step, "validation") && hasHandoff(stepOf(state.pipeline, turn.step), "review");
    if (name === turn.step || (isReview(step) && !isForReviewer)) return [];
    const found = isForReviewer ? state.findings.filter(({ reviewer }) => reviewer === seat) : [];
    const parts = [
      `${seat}: ${account.summary}`,
      ...found.map(({ severity, status, summary }) => `Found (${severity}, ${status}): ${oneLine(summary, 400)}`),
      ...(account.assumptions ?? []).map((text) => `Assumed: ${text}`),
      ...(account.deviations ?? []).map((text) => `Deviated: ${text}`),
      ...(account.data === undefined ? [] : [fence(clip(JSON.stringify(account.data), 20_000), "json")]),
    ];
    return [indent(parts.join("\n"))];
  });
}

function requestLines(state: State, turn: TurnStarted): string[] {
  const isTold = ({ id, summary }: Finding): boolean =>
    turn.findings.includes(id) || state.ticket.criteria.some(({ text }) => text === summary);
  const earlier = state.findings.filter((finding) => finding.by === "person" && !isTold(finding));
  return [
    ...state.comments.map(({ author, text }) => `${author}, a maintainer, on the ticket:\n${fence(text, "markdown")}`),
    ...earlier.map(({ summary }) => `Asked for earlier: ${summary}`),
    ...answersSoFar(state).map(({ id, question, answer }) => `${id}: ${question}\nAnswer: ${answer}`),
    ...directivesFor(state, turn).map((text) => `To you: ${text}`),
  ].map(indent);
}

function findingView(finding: Finding): object {
  const { response } = finding;
  const contest = response?.contested
    ? `Contested: ${response.response}\n\nEvidence:\n\n${fence(response.evidence ?? "")}`
    : "";
  return {
    ...finding,
    place: placeOf(finding),
    detail: finding.detail ? fence(finding.detail) : "",
    response:
      finding.ignored && !contest
        ? "The last turn neither changed anything nor contested this, so it stands."
        : contest || (response ? `The response: ${response.response}` : ""),
  };
}

/** For a reviewer that has read the change before: what has happened to it since. */
async function correctionFor(run: Run, turn: TurnStarted): Promise<{ text: string; isMerged: boolean } | undefined> {
  const { git } = run.repo;
  const { verdict, readWhole, base } = run.state;
  if (!verdict?.correction || !readWhole.has(seatOf(turn.step, turn.focus))) return undefined;
  const { since } = verdict.correction;
  // What a merge of the base has brought is nobody's correction, but dropping it is.
  const isMerged = !(await isAncestor(git, base, since));
  const merge = isMerged ? await mergeTrees(git, since, base) : { tree: since, conflicts: [] };
  const unchanged =
    merge.conflicts.length > 0 ? "The conflicts were left as git had them, as shown above." : "Nothing has changed.";
  return { text: (await diffForPrompt(run, merge.tree)) || unchanged, isMerged };
}

async function siblingLines(run: Run): Promise<string[]> {
  if (run.state.head === run.state.base) return [];
  const siblings = await (await import("../../judge/siblings.ts")).siblingsOf(subjectOf(run));
  return siblings.map(({ file, line, text }) => `${file}:${line}: ${code(oneLine(text, 160))}`);
}

/** What the probes of earlier turns show on this head. */
function probeLines({ probed }: State): string[] {
  return unaskedIn(probed).map(
    ({ about, before, after }) =>
      `${oneLine(about)}: ${code(oneLine(before, 200))} has become ${code(oneLine(after, 200))}`,
  );
}

function pullView(state: State, step: AgentStep): object | undefined {
  const { description, template, config } = state;
  const view = {
    description:
      description !== null &&
      (writesCode(step) || hasHandoff(step, "review") || step.alsoReviews !== undefined) &&
      fence(`${changeTitle(state)}\n\n${description}`, "markdown"),
    headings:
      writesCode(step) &&
      headingsOf(template ?? "")
        .map(code)
        .join(", "),
    isConventional: writesCode(step) && config.commit.style === "conventional",
  };
  return Object.values(view).some(Boolean) ? { ...view, writesCode: writesCode(step) } : undefined;
}

const MOST_NAMED = 12;
const named = (items: readonly string[]): string => firstOf(items.map(code), MOST_NAMED).join(", ");

/** How the copy was built, and what runs beside the agent. */
function workTreeView({ worktree: { setup, services, servers = {} } }: Config): object | false {
  const started = Object.entries(servers).map(([name, { run }]) => ({ name: code(name), run: code(run) }));
  const isPlain = setup === undefined && services === undefined && started.length === 0;
  return !isPlain && { setup: setup && code(setup), services: services && code(services), servers: started };
}

/** Each name once, wherever it stands: a monorepo has the same few in every package. A hidden folder stands for its files. */
const distinctNames = (paths: readonly string[]): string[] => [
  ...new Set(paths.map((file) => /(?:^|\/)(\.[^/]+\/)/.exec(file)?.[1] ?? path.posix.basename(file))),
];

/** The checks as they will run, the protected files that this repository has, and what the branch already holds. */
async function heldTo(run: Run, step: AgentStep): Promise<object> {
  const subject = subjectOf(run);
  const rules = PathRules.of(subject.paths);
  const files = await listTree(run.repo.git, run.state.head);

  const inherited = new Map(
    run.state.verdict?.checks.map(({ name, result, why }) => [name, result === "inherited" ? why : undefined]),
  );
  return {
    protectedFiles: named(
      distinctNames(files.filter((file) => file !== subject.paths.ticket && rules.protection(file))),
    ),
    manifests: named(distinctNames(files.filter((file) => manifestOf(file) && !rules.isTest(file)))),
    onBranch: named(await subject.diff.paths()),
    proposes: writesCode(step) && !writesTests(step),
    checks: toolsFor(subject)
      .filter(({ name }) => !run.state.skippedChecks.has(name))
      .map(({ name, run: line, cwd, files: takes, paths }) => ({
        name,
        command: [
          code(line),
          cwd !== undefined && `in ${code(cwd)}`,
          takes && "with the changed files as arguments",
          paths && `if the change touches ${named(paths)}`,
          inherited.get(name) && `(it ${inherited.get(name) ?? ""})`,
        ]
          .filter(Boolean)
          .join(" "),
      })),
  };
}

/** Limits that only guard against a runaway answer, and defaults of empty lists, tell an agent nothing. */
function withoutDistantLimits(key: string, value: unknown): unknown {
  const isDistant = typeof value === "number" && /^(?:max|min)/.test(key) && Math.abs(value) >= 500;
  const isEmptyDefault = key === "default" && Array.isArray(value) && value.length === 0;
  return isDistant || isEmptyDefault || (key === "minLength" && value === 1) ? undefined : value;
}

export async function promptFor(
  run: Run,
  step: AgentStep,
  turn: TurnStarted,
  schema: JsonSchema | undefined,
  folder: string,
): Promise<string> {
  const { state } = run;
  const { config } = state;
  const { ticket, proposed } = ticketAt(state, turn.focus);
  const writes = isWriter(step);
  const validates = hasHandoff(step, "validation");
  const focuses = turn.focus === null ? [] : [turn.focus, ...(turn.covers ?? [])];
  const focusTexts = step.kind === "parallel" ? focuses.map((focus) => step.focuses[focus]) : [];
  const setback = state.visit?.seats.find(({ focus }) => focus === turn.focus)?.setback;
  const remembers = MEMORY_FOLDERS.some((memory) => fs.existsSync(path.join(folder, memory)));
  return fillTemplate(run.assets, step.document ? "planning-turn.md" : "turn.md", {
    paths: state.feature?.paths,
    document: step.document,
    isPlan: step.document === "plan",
    size: config.limits.size,
    memory: remembers ? (await (await import("./notes.ts")).recalled(run)).map(indent) : [],
    leavesNotes: mayLeaveNotes(state) && writesCode(step),
    step: turn.step,
    role: turn.role,
    focus: focuses.join(", "),
    instructions: [step.prompt, ...focusTexts].filter(Boolean).join("\n\n"),
    ticket: fence(ticket.body, "markdown"),
    criteria: ticket.criteria.map(({ id, text }) => ({ id, text: indent(text) })),
    proposed,
    givesProofs: givesProofs(step),
    requireProven: state.pipeline.requireProven && step.proves !== "requests",
    hasRequests: ticket.criteria.some(isRequest) && (givesProofs(step) || validates),
    provesOnlyRequests: step.proves === "requests",
    proofs: proofLines(state),
    validates,
    siblings: step.role === "tester" && (await siblingLines(run)),
    probed: isReview(step) && probeLines(state),
    exported: isReview(step) ? (state.verdict?.exports ?? []) : [],
    isBlind: turn.isBlind,
    calledFor: step.when && hasHandoff(step, "review") ? reasonsToRun(state, turn.step) : [],
    startsOver: state.visit?.startsOver && state.beforeCode?.base === state.base,
    workTree: step.runs && workTreeView(config),
    pull: pullView(state, step),
    attachments: await attachmentsOf(run),
    survivors: isReview(step) ? (state.verdict?.strength?.survivors ?? []) : [],
    checked: isReview(step) &&
      !state.pipeline.delivers && {
        results: (state.verdict?.checks ?? []).map(({ name, result }) => `${code(name)}: ${result}`),
        isConfigured: Object.keys(config.checks).length > 0,
      },
    resolutions: (isReview(step) ? (state.verdict?.resolutions ?? []) : []).map(({ commit, files, diff }) => ({
      commit: commit.slice(0, 10),
      files: named(files),
      diff: diff && fence(diff, "diff"),
    })),
    inherited: isReview(step)
      ? (state.verdict?.checks ?? []).flatMap(({ name, result, why }) =>
          result === "inherited" ? [`${name} ${why ?? ""}`] : [],
        )
      : [],
    addedTests: standingTests(state).map(({ files, command }) => `${files.map(code).join(", ")}: ${code(command)}`),
    ownsTests: writes && step.role === "tester",
    testPaths: rulesOf(run).tests.map(code).join(", "),
    accounts: accountLines(state, turn),
    concerns: (state.verdict?.concerns ?? []).map(({ summary, explained }) => indent(`${summary} ${explained ?? ""}`)),
    diff: writes ? "" : await diffForPrompt(run, state.base),
    correction: await correctionFor(run, turn),
    requests: requestLines(state, turn),
    judges: isReview(step),
    responds: writes && typeof step.handoff === "string",
    findings: givenFindings(state, turn).map(findingView),
    setback: setback && { reason: setback.reason, kept: setback.kept ?? "" },
    scope: writes && scopeInWords(run, step),
    allowed: [...state.consents.protected].map(code).join(", "),
    ...((validates || (writes && !step.document)) && (await heldTo(run, step))),
    outcomes: outcomesOf(step).map(code).join(" or "),
    schema:
      schema && fence(JSON.stringify(schema, typeof step.handoff === "string" ? withoutDistantLimits : undefined)),
  });
}
