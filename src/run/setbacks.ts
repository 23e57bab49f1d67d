// What sent work back in one run, and which a program did not already catch.
import type { Recorded } from "../engine/events.ts";
import { placeOf, sendsBack } from "../engine/findings.ts";
import type { State } from "../engine/state.ts";
import { hasHeardPerson, mayLeaveNotes } from "../engine/teaching.ts";
import { readRecord } from "./record.ts";

export interface Setback {
  kind: "finding" | "request" | "answer" | "CI failure";
  text: string;
  /** The commit that it was said of. */
  head: string;
}

export interface RunHistory {
  run: string;
  at: string;
  /** The run's last commit, which holds its corrections. */
  head: string;
  setbacks: Setback[];
  /** Setbacks that are left out, since a stranger may have steered their words. */
  untrusted: number;
  /** A person's words are among its setbacks. */
  hasPersonsWords: boolean;
  /** Notes that were not committed, since they may be drawn from a person's words. */
  heldNotes: { paths: string[]; text: string }[];
}

type Said = Omit<Setback, "head">;

function saidIn(event: Recorded, state: State): Said[] {
  switch (event.type) {
    case "turn-ended":
      if (event.result.kind !== "answered") return [];
      return (event.result.account.findings ?? []).filter(sendsBack).map((finding) => ({
        kind: "finding",
        text: [placeOf(finding), finding.summary].filter(Boolean).join(": "),
      }));
    case "program-ended":
      return (event.ci?.result === "failed" ? (event.findings ?? []) : []).map(({ summary, detail = "" }) => ({
        kind: "CI failure",
        text: `${summary} ${detail}`,
      }));
    case "revised":
      return [event.text, ...(event.feedback ?? []).map((each) => `${placeOf(each)} ${each.text}`.trim())]
        .filter(Boolean)
        .map((text) => ({ kind: "request", text }));
    case "rejected":
    case "steered":
      return [{ kind: "request", text: event.text }];
    case "answered": {
      const asked = state.trust?.stranger ? undefined : state.questions.find(({ id }) => id === event.question);
      return [{ kind: "answer", text: `${event.answer}${asked ? ` (To: ${asked.question})` : ""}` }];
    }
    default:
      return [];
  }
}

export const isPersons = ({ kind }: Said): boolean => kind === "request" || kind === "answer";

export function readSetbacks(record: string): RunHistory {
  const all: Setback[] = [];
  const heldNotes: RunHistory["heldNotes"] = [];
  let judged = "";
  const { state, last, version } = readRecord(record, (event, now) => {
    // A validator's test moves the head, and what it found was found on the one before.
    if (event.type !== "turn-ended") judged = now.conflict?.parents[0] ?? now.head;
    all.push(...saidIn(event, now).map((said) => ({ ...said, head: judged })));
    if (event.type === "turn-ended" && event.result.kind === "answered" && mayLeaveNotes(now) && hasHeardPerson(now))
      heldNotes.push(...(event.result.account.notes ?? []));
  });
  // Earlier formats did not always note who had written an issue.
  const isStrangers = state.trust?.stranger !== undefined || (version < 3 && state.ticket.issue !== undefined);
  // Only maintainers are listened to, so their own words count in any run.
  const setbacks = isStrangers ? all.filter(isPersons) : all;
  return {
    run: state.run,
    at: last.at,
    head: state.conflict?.parents[0] ?? state.head,
    setbacks,
    untrusted: all.length - setbacks.length,
    hasPersonsWords: hasHeardPerson(state),
    heldNotes: isStrangers ? [] : heldNotes,
  };
}
