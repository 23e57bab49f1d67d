import { isAgentStep } from "../../engine/pipeline.ts";
import type { Repo } from "../../git/repo.ts";
import type { TicketFiles } from "../../ports/ticket-files.ts";
import { History } from "../../run/history.ts";
import type { RunFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import { readRecord } from "../../run/record.ts";
import { Narrator } from "../narrate.ts";
import type { RunDetail } from "./api.ts";
import { graphOf } from "./graph.ts";

const LISTED = 500;
/** The timeline draws these, and tells every other event in words. */
const DRAWN = new Set(["started", "entered", "turn-started", "turn-ended", "program-ended", "synced"]);

export async function detailOf(repo: Repo, tracker: TicketFiles, files: RunFiles): Promise<RunDetail> {
  const { state, status } = await observe(repo, tracker, files);
  const [history, narrator] = [new History(), new Narrator()];
  const notes: RunDetail["notes"] = [];
  const path: string[] = [];
  readRecord(files.record, (event) => {
    history.take(event);
    if (event.type === "entered") path.push(event.step);
    if (event.type === "stopped" && event.status === "ready") path.push("ready");
    if (DRAWN.has(event.type) || event.type === "stopped") return;
    // A later release may have recorded an event that this one has no words for.
    const told = narrator.tell(event) as string[] | undefined;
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
    findings: state.findings.slice(-LISTED),
    feature: state.feature !== null,
    parent: state.parent?.run ?? null,
  };
}
