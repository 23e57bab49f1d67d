// A run's record, with what the page needs to know of its past.
import type { Recorded } from "../../engine/events.ts";
import { stepOf } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { History } from "../../run/history.ts";
import type { RunFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import type { SentBack } from "./api.ts";

export interface Opened {
  files: RunFiles;
  state: State;
  history: History;
  sentBack: SentBack[];
  /** By a finding's id: the head whose lines it names. */
  raisedAt: Map<string, string>;
}

export function openRecord(files: RunFiles, each?: (event: Recorded) => void): Opened {
  const history = new History();
  const sentBack: SentBack[] = [];
  const raisedAt = new Map<string, string>();
  const { state } = readRecord(files.record, (event, { head, base, findings, visit, pipeline }) => {
    history.take(event);
    for (const { id } of findings.slice(raisedAt.size)) raisedAt.set(id, head);
    const document = (visit && stepOf(pipeline, visit.step).document) ?? null;
    // Whoever rejects anything else has not read the branch, so none of it may be hidden from them as seen.
    if (event.type === "revised" || (event.type === "rejected" && document !== null)) {
      const asked = (event.type === "revised" ? event.requests : undefined) ?? [event.text];
      sentBack.push({ seq: event.seq, head, base, document, asked: [...asked] });
    }
    each?.(event);
  });
  return { files, state, history, sentBack, raisedAt };
}
