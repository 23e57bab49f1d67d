// What a person asks of a ready run becomes a criterion of its own.
import type { Feedback, Message } from "./events.ts";
import { placeOf } from "./findings.ts";
import { isReview, stepOf } from "./pipeline.ts";
import type { State } from "./state.ts";
import type { Criterion } from "./ticket.ts";
import type { Proof } from "./verdict.ts";

export const isRequest = (criterion: Criterion | undefined): boolean => criterion?.since !== undefined;

export const criterionOf = ({ ticket }: State, ac: string): Criterion | undefined =>
  ticket.criteria.find(({ id }) => id === ac);

export function revision(words: string | readonly string[], feedback: readonly Feedback[] = []): Message {
  const comments = feedback.flatMap((each) =>
    each.isBare ? [] : each.file === undefined ? each.text : `${placeOf(each)}: ${each.text}`,
  );
  const own = [words].flat();
  return { type: "revised", text: own.join("\n"), feedback, requests: [...own, ...comments].filter(Boolean) };
}

export function addRequests(state: State, texts: readonly string[]): void {
  const { ticket, head } = state;
  const count = ticket.criteria.filter(isRequest).length;
  const added = texts.map((text, index) => ({ id: `REQ-${count + index + 1}`, text, since: head }));
  state.ticket = { ...ticket, criteria: [...ticket.criteria, ...added] };
  state.isRevising = added.length > 0;
  // After a change that nobody read, the next is measured from the head that was read.
  state.lastRead ??= {
    head,
    approvals: new Map(
      [...state.approvals].filter(([seat]) => isReview(stepOf(state.pipeline, seat.split(":", 1).join("")))),
    ),
  };
}

/** A turn may leave out a request, and one that only answers requests names no other proof. */
export function withProofs(state: State, given: readonly Proof[]): Proof[] {
  return state.ticket.criteria.flatMap(({ id }) => [...given, ...state.proofs].find(({ ac }) => ac === id) ?? []);
}

/**
 * One proof for each criterion that has one. A request's must fail on the head that the request was made of, or any
 * of the ticket's own tests would pass for it. Where no writer gave one, the validator's test serves.
 */
export function proofsToJudge({ ticket, proofs, addedTests }: State): Proof[] {
  return ticket.criteria.flatMap(({ id: ac, since }) => {
    const given = proofs.find((proof) => proof.ac === ac);
    if (since === undefined) return given ?? [];
    const added = addedTests.findLast((test) => test.ac === ac && !test.reworked?.withdrawn);
    const proof = !given?.command && added ? { ac, command: added.command, expect: added.expect } : given;
    return { ac, command: null, ...proof, since };
  });
}

/** While a request is answered: the proofs of the criteria that were proven in just these words, which need no repeating. */
export function standingProofs({ isRevising, ticket, provenBy }: State): Proof[] {
  return (isRevising ? ticket.criteria : []).flatMap((criterion) => {
    const earlier = isRequest(criterion) ? undefined : provenBy.get(criterion.text);
    return earlier ? { ac: criterion.id, command: earlier.command, expect: earlier.expect } : [];
  });
}
