import path from "node:path";
import { CONFIG_FILE } from "../../config/load.ts";
import { firstStep, stepsAfter } from "../../engine/graph.ts";
import { listenerAfter } from "../../engine/listener.ts";
import { gateChoices, refusal } from "../../engine/messages.ts";
import { isAgentStep, isWriter, type Role, stepOf, writesCode, writesTests } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { type Repo, resolveCommit } from "../../git/repo.ts";
import type { TicketFiles } from "../../ports/ticket-files.ts";
import type { Turn } from "../../run/history.ts";
import { incrementState } from "../../run/increments.ts";
import { repoOfRun, type RunFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import { editOf } from "../../run/ticket-edits.ts";
import { evidenceOf } from "../../steps/pr/pictures.ts";
import { Narrator } from "../narrate.ts";
import type { World } from "../world.ts";
import type { RunDetail } from "./api.ts";
import { graphOf } from "./graph.ts";
import { bestOf, helpsFor } from "./helps.ts";
import { openRecord } from "./opened.ts";
import { stampOf } from "./summaries.ts";

const LISTED = 500;
const NOT_STALE = { branch: false, ticket: false };
/** The timeline draws these, and tells every other event in words. */
const DRAWN = new Set(["started", "entered", "turn-started", "turn-ended", "program-ended", "synced"]);

function nextRoleOf(state: State): Role | null {
  const { pipeline, visit, unsettled } = state;
  const [choice] = gateChoices(state);
  if (choice !== undefined) return listenerAfter(state, choice);
  const open = unsettled.findLast(({ status }) => status === "open");
  const here = visit && stepOf(pipeline, visit.step);
  const isAtWork = here && isAgentStep(here) && visit.seats.some(({ outcome }) => outcome === null);
  const name = isAtWork
    ? visit.step
    : open
      ? (firstStep(pipeline, open.area === "tests" ? writesTests : writesCode) ?? firstStep(pipeline, isWriter))
      : stepsAfter(pipeline, visit?.step ?? pipeline.start, isAgentStep)[0];
  const step = name === undefined ? undefined : stepOf(pipeline, name);
  return step && isAgentStep(step) ? step.role : null;
}

function heldIn({ visit, stop }: State, turns: Turn[]): RunDetail["held"] {
  const paths = visit?.seats.find(({ held }) => held)?.held?.paths ?? visit?.rejected?.protectedPaths ?? [];
  const turn = turns.findLast(({ result }) => result?.kind === "rejected")?.turn;
  return stop && paths.length > 0 && turn !== undefined ? { turn, paths } : null;
}

/** The configuration's file is newer than the last word of the record. */
const isConfigEdited = ({ root }: Repo, { record }: RunFiles): boolean =>
  parseFloat(stampOf(path.join(root, CONFIG_FILE))) > parseFloat(stampOf(record));

async function staleIn(
  repo: Repo,
  tracker: TicketFiles,
  { tip, branch, ticket, stop, paused }: State,
): Promise<RunDetail["stale"]> {
  if (!stop && !paused) return NOT_STALE;
  const [now, edit] = await Promise.all([
    resolveCommit(repo.git, `refs/heads/${branch}`),
    editOf(repo, tracker, ticket).catch(() => true),
  ]);
  return { branch: tip !== null && now !== undefined && now !== tip, ticket: Boolean(edit) };
}

export async function detailOf({ assets, ports: { tracker } }: World, repo: Repo, files: RunFiles): Promise<RunDetail> {
  const seen = await observe(repo, tracker, files);
  const { state, status } = seen;
  const narrator = new Narrator();
  const notes: RunDetail["notes"] = [];
  const passed: string[] = [];
  let stops = 0;
  const { history, sentBack } = openRecord(files, (event) => {
    if (event.type === "stopped") stops += 1;
    if (event.type === "entered") passed.push(event.step);
    if (event.type === "stopped" && event.status === "ready") passed.push("ready");
    if (DRAWN.has(event.type)) return;
    // A later release may have recorded an event that this one has no words for.
    const told = narrator.tell(event, event.type === "stopped") as string[] | undefined;
    for (const text of told ?? [event.type]) notes.push({ seq: event.seq, at: event.at, text });
  });
  const { stays } = history;
  const { verdict, stop } = state;
  const stale = files.isTeams ? NOT_STALE : await staleIn(repoOfRun(repo, files), tracker, state);
  const isVoid = stop?.status === "ready" ? status.status === "blocked" : stale.branch || stale.ticket;
  const helps = helpsFor(seen);
  return {
    id: state.id,
    status,
    cause: state.stop?.cause ?? null,
    gates: state.gates,
    baseBranch: state.baseBranch,
    base: state.base,
    roles: [...new Set(Object.values(state.pipeline.steps).flatMap((step) => (isAgentStep(step) ? step.role : [])))],
    graph: graphOf(state.pipeline, passed),
    stays: stays.slice(-LISTED),
    earlier: Math.max(0, stays.length - LISTED),
    notes: notes.slice(-LISTED),
    verdict,
    olderHead: verdict && (isVoid || verdict.head !== state.head) ? verdict.head : null,
    report: (await import("./report.ts")).reportOf(assets, seen),
    evidence: evidenceOf(state),
    stale,
    nextRole: nextRoleOf(state),
    listeners: Object.fromEntries(status.choices.map((choice) => [choice, listenerAfter(state, choice)])),
    helps,
    best: bestOf(seen, helps, isConfigEdited(repo, files)),
    stops,
    held: state.cancelled ? null : heldIn(state, history.turns),
    sentBack: sentBack.findLast(({ document }) => document === (status.gate?.document ?? null)) ?? null,
    canRevise:
      !files.isTeams && status.status !== "merged" && refusal(state, { type: "revised", text: "" }) === undefined,
    canCancel: refusal(state, { type: "cancelled" }) === undefined,
    increments: (state.feature?.children ?? []).flatMap(({ id, title }) => {
      const own = incrementState(files, id);
      return own ? { run: own.run, title: `${id}. ${title}`, cost: own.cost } : [];
    }),
    findings: state.findings.slice(-LISTED),
    feature: state.feature !== null,
    parent: state.parent?.run ?? null,
  };
}
