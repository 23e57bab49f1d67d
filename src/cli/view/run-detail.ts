import { firstStep, stepsAfter } from "../../engine/graph.ts";
import { listenerAfter } from "../../engine/listener.ts";
import { gateChoices } from "../../engine/messages.ts";
import { isAgentStep, isWriter, type Role, stepOf, writesCode, writesTests } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { type Repo, resolveCommit } from "../../git/repo.ts";
import type { TicketFiles } from "../../ports/ticket-files.ts";
import { History } from "../../run/history.ts";
import { repoOfRun, type RunFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import { readRecord } from "../../run/record.ts";
import type { Status } from "../../run/status.ts";
import { editOf } from "../../run/ticket-edits.ts";
import { evidenceOf } from "../../steps/pr/pictures.ts";
import { Narrator } from "../narrate.ts";
import type { World } from "../world.ts";
import type { Help, RunDetail } from "./api.ts";
import { graphOf } from "./graph.ts";

const LISTED = 500;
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

/** The remedies that lift something, as the messages that their buttons send. A gate has buttons of its own. */
export function helpsIn({ remedies, choices }: Status): Help[] {
  return (choices.length > 0 ? [] : remedies).flatMap((remedy): Help[] => {
    if (remedy.type === "allow-path") return [{ type: "path-allowed", path: remedy.path }];
    if (remedy.type === "allow-host") return [{ type: "host-allowed", host: remedy.host }];
    return remedy.type === "skip-check" ? [{ type: "check-skipped", name: remedy.name }] : [];
  });
}

async function reportOf(assets: string, state: State): Promise<RunDetail["report"]> {
  if (state.feature || state.pipeline.delivers || state.accounts.size === 0) return null;
  const [{ treeOf }, { attentionText }, { strengthText }, { prose }] = await Promise.all([
    import("../../tickets/tree.ts"),
    import("../../steps/pr/attention.ts"),
    import("../../steps/pr/details.ts"),
    import("../../steps/markdown.ts"),
  ]);
  return {
    description: treeOf(prose(state.description ?? "")),
    attention: treeOf(attentionText(assets, state)),
    strength: treeOf(strengthText(state)),
  };
}

async function staleIn(
  repo: Repo,
  tracker: TicketFiles,
  { tip, branch, ticket, stop, paused }: State,
): Promise<RunDetail["stale"]> {
  if (!stop && !paused) return { branch: false, ticket: false };
  const [now, edit] = await Promise.all([
    resolveCommit(repo.git, `refs/heads/${branch}`),
    editOf(repo, tracker, ticket).catch(() => true),
  ]);
  return { branch: tip !== null && now !== undefined && now !== tip, ticket: Boolean(edit) };
}

export async function detailOf({ assets, ports: { tracker } }: World, repo: Repo, files: RunFiles): Promise<RunDetail> {
  const { state, status } = await observe(repo, tracker, files);
  const history = new History();
  const narrator = new Narrator();
  const notes: RunDetail["notes"] = [];
  const path: string[] = [];
  readRecord(files.record, (event) => {
    history.take(event);
    if (event.type === "entered") path.push(event.step);
    if (event.type === "stopped" && event.status === "ready") path.push("ready");
    if (DRAWN.has(event.type)) return;
    // A later release may have recorded an event that this one has no words for.
    const told = narrator.tell(event, event.type === "stopped") as string[] | undefined;
    for (const text of told ?? [event.type]) notes.push({ seq: event.seq, at: event.at, text });
  });
  const { stays } = history;
  const isJudged = status.criteria.some(({ result }) => result !== "pending") || status.checks.length > 0;
  return {
    id: state.id,
    status,
    cause: state.stop?.cause ?? null,
    gates: state.gates,
    baseBranch: state.baseBranch,
    roles: [...new Set(Object.values(state.pipeline.steps).flatMap((step) => (isAgentStep(step) ? step.role : [])))],
    graph: graphOf(state.pipeline, path),
    stays: stays.slice(-LISTED),
    earlier: Math.max(0, stays.length - LISTED),
    notes: notes.slice(-LISTED),
    verdict: isJudged ? state.verdict : null,
    report: await reportOf(assets, state),
    evidence: evidenceOf(state),
    stale: await staleIn(repoOfRun(repo, files), tracker, state),
    nextRole: nextRoleOf(state),
    listeners: Object.fromEntries(status.choices.map((choice) => [choice, listenerAfter(state, choice)])),
    helps: helpsIn(status),
    findings: state.findings.slice(-LISTED),
    feature: state.feature !== null,
    parent: state.parent?.run ?? null,
  };
}
