// A criterion's test can be rewritten to ask for the opposite, as after `revise`. Its words would then be shown as
// proven though they are false, so a person confirms or amends them first.
import type { Stop } from "./events.ts";
import type { State } from "./state.ts";
import type { Criterion } from "./ticket.ts";

/** Criteria whose earlier test fails on this head, and whose words no person has confirmed since. */
export function unconfirmedRewrites({ verdict, ticket, confirmed }: State): (Criterion & { why: string })[] {
  return (verdict?.rewritten ?? []).flatMap(({ ac, provenAt, why }) => {
    const criterion = ticket.criteria.find(({ id }) => id === ac);
    return criterion && confirmed.get(criterion.text) !== provenAt ? [{ ...criterion, why }] : [];
  });
}

/** Remembers the proof of each proven criterion. One that the head contradicts stays until a person has seen that. */
export function rememberProven(state: State): void {
  const { verdict, ticket, provenBy } = state;
  if (!verdict) return;
  // Old proofs are only tried on a head that otherwise passes, so only such a head may replace one.
  const wereTried = verdict.rewritten !== undefined;
  const waiting = unconfirmedRewrites(state).map(({ id }) => id);
  for (const { id, text } of ticket.criteria.filter((each) => !waiting.includes(each.id))) {
    const wasConfirmed = verdict.rewritten?.some(({ ac }) => ac === id);
    const { result, command, expect } = verdict.proofs.find(({ ac }) => ac === id) ?? {};
    if (result === "proven" && command && (wereTried || !provenBy.has(text)))
      provenBy.set(text, { head: verdict.head, base: verdict.base, command, expect });
    else if (wasConfirmed) provenBy.delete(text);
  }
}

export function confirmRewrites(state: State): void {
  for (const { id, text } of unconfirmedRewrites(state))
    state.confirmed.set(text, state.verdict?.rewritten?.find(({ ac }) => ac === id)?.provenAt ?? "");
  rememberProven(state);
}

export const askToConfirm = (state: State): Stop => ({
  status: "awaiting_human",
  cause: "rewritten",
  reason: [
    "These criteria were proven by tests that have since been rewritten, and the earlier tests fail now. Are the words still true?",
    ...unconfirmedRewrites(state).map(({ id, text, why }) => `${id}: ${text} (its earlier test: ${why})`),
  ].join("\n"),
});
