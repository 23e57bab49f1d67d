// What a run may do only with a person's yes. Each kind says what it lacks, how to ask, and who acts on a no.
import { oneLine } from "../system/text.ts";
import type { NewFinding, Stop } from "./events.ts";
import { agentStepOf } from "./pipeline.ts";
import type { Seat, State } from "./state.ts";

export const CONSENT_KINDS = ["deferral", "rewritten", "waiver", "unproven", "protected"] as const;
type ConsentKind = (typeof CONSENT_KINDS)[number];

/** Something that needs a yes. `subject` is what the yes is remembered by. */
interface Request {
  subject: string;
  /** For the person who is asked. */
  line?: string;
  /** Why the run is not ready without it. */
  gap: string;
}

interface Kind {
  requests(state: State): Request[];
  /** Whether a yes to `given` covers `subject`. Default: if they are equal. */
  covers?(given: string, subject: string, state: State): boolean;
  question(state: State): string;
  /** What a person refuses with a no, and whose job it then is. */
  refused: { what: string; area: NewFinding["area"] };
}

const heldSeat = ({ visit }: State): Seat | undefined => visit?.seats.find(({ held }) => held);

const KINDS: Record<ConsentKind, Kind> = {
  deferral: {
    requests: ({ ticket, proofs }) =>
      ticket.criteria.flatMap(({ id, text }) => {
        const proof = proofs.find(({ ac, deferred }) => ac === id && deferred);
        const gap = `nobody has accepted that ${id} is deferred`;
        return proof ? [{ subject: text, line: `${id}: ${text} (${proof.reason ?? ""})`, gap }] : [];
      }),
    question: () => "These criteria can only be true after the merge. Accept them as deferred?",
    refused: { what: "the deferral", area: "tests" },
  },
  // A test can be rewritten to ask for the opposite, as after `revise`. The criterion would then be shown as proven
  // though its words are false.
  rewritten: {
    requests: ({ ticket, verdict }) =>
      (verdict?.rewritten ?? []).flatMap(({ ac, provenAt, why }) => {
        const text = ticket.criteria.find(({ id }) => id === ac)?.text;
        if (text === undefined) return [];
        const gap = `nobody has confirmed ${ac}, whose test was rewritten`;
        return [{ subject: `${provenAt} ${text}`, line: `${ac}: ${text} (its earlier test: ${why})`, gap }];
      }),
    question: () =>
      "These criteria were proven by tests that have since been rewritten, and the earlier tests fail now. Are the words still true?",
    refused: { what: "the rewritten tests", area: "tests" },
  },
  waiver: {
    requests: ({ verdict }) =>
      verdict?.oversize ? [{ subject: String(verdict.oversize.lines), gap: "nobody has waived the size limit" }] : [],
    // It outlives corrections, until the change has grown by the limit once more.
    covers: (given, lines, { verdict }) => Number(lines) <= Number(given) + (verdict?.oversize?.limit ?? 0),
    question: ({ verdict }) =>
      `The change has ${verdict?.oversize?.lines ?? 0} lines besides its tests, and the limit is ${verdict?.oversize?.limit ?? 0}. Waive the limit for it?`,
    refused: { what: "a change of this size", area: "code" },
  },
  unproven: {
    requests: ({ verdict }) =>
      verdict?.unproven === "code" ? [{ subject: "", gap: "nobody has accepted that nothing is proven" }] : [],
    question: ({ nothingToProve }) =>
      `Nothing is proven, and code has changed. The tester says: ${oneLine(nothingToProve ?? "", 1000)}\nAccept the change all the same?`,
    refused: { what: "a change of which nothing is proven", area: "tests" },
  },
  protected: {
    requests: (state) =>
      (heldSeat(state)?.held?.paths ?? []).map((path) => ({ subject: path, gap: `nobody has allowed ${path}` })),
    question(state) {
      const { paths = [], kept = "" } = heldSeat(state)?.held ?? {};
      const { role } = agentStepOf(state.pipeline, state.visit?.step ?? "");
      return `the ${role} has changed ${paths.join(", ")}, which the work calls for and only a person can allow. To read it: git show ${kept.slice(0, 12)}`;
    },
    refused: { what: "changes to", area: "code" },
  },
};

export const isConsent = (cause: Stop["cause"] | undefined): cause is ConsentKind =>
  CONSENT_KINDS.some((kind) => kind === cause);

export const refusedBy = (kind: ConsentKind): Kind["refused"] => KINDS[kind].refused;

export function lacking(state: State, kind: ConsentKind): Request[] {
  const isCovered = ({ subject }: Request): boolean =>
    [...state.consents[kind]].some((given) => KINDS[kind].covers?.(given, subject, state) ?? given === subject);
  return KINDS[kind].requests(state).filter((request) => !isCovered(request));
}

export function askFor(state: State, kind: ConsentKind): Stop {
  const lines = lacking(state, kind).flatMap(({ line }) => line ?? []);
  return { status: "awaiting_human", cause: kind, reason: [KINDS[kind].question(state), ...lines].join("\n") };
}

/** The stop for the first of these kinds that lacks a yes. */
export function firstToAsk(state: State, ...kinds: ConsentKind[]): Stop | undefined {
  const kind = kinds.find((each) => lacking(state, each).length > 0);
  return kind && askFor(state, kind);
}

export function grant(state: State, kind: ConsentKind): void {
  for (const { subject } of lacking(state, kind)) state.consents[kind].add(subject);
}

/** Remembers the proof of each proven criterion. One that the head contradicts stays until a person has seen that. */
export function rememberProven(state: State): void {
  const { verdict, ticket, provenBy, consents } = state;
  if (!verdict) return;
  // Old proofs are only tried on a head that otherwise passes, so only such a head may replace one.
  const wereTried = verdict.rewritten !== undefined;
  for (const { id, text } of ticket.criteria) {
    const rewritten = verdict.rewritten?.find(({ ac }) => ac === id);
    if (rewritten && !consents.rewritten.has(`${rewritten.provenAt} ${text}`)) continue;
    const { result, command, expect } = verdict.proofs.find(({ ac }) => ac === id) ?? {};
    if (result === "proven" && command && (wereTried || !provenBy.has(text)))
      provenBy.set(text, { head: verdict.head, base: verdict.base, command, expect });
    else if (rewritten) provenBy.delete(text);
  }
}
