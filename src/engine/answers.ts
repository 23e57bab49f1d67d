import { plural } from "../system/text.ts";
import { sendsBack } from "./findings.ts";
import { hasHandoff } from "./pipeline.ts";
import { unaskedIn } from "./probes.ts";
import { accountsOf, type State } from "./state.ts";

// The two things that `verify` is asked. A change can do what its ticket says, and still break something else.

export interface Answers {
  /** Null while that is not known. */
  meets_ticket: boolean | null;
  ticket: string;
  side_effects: string;
}

export function answersOf(state: State): Answers {
  const { verdict, unsettled, probed } = state;
  const open = unsettled.filter(sendsBack);
  const ofKind = (kind: string): string[] => open.flatMap((each) => (each.kind === kind ? each.id : []));
  const tried = accountsOf(state).flatMap(({ step, account }) => (hasHandoff(step, "validation") ? [account] : []));
  const proofs = verdict?.proofs ?? [];
  const failed = new Set([
    ...proofs.flatMap(({ ac, result, base }) => (result === "failed" && base?.kind !== "passed" ? ac : [])),
    // A criterion that says what must go on working fails with a regression, and is then told as that.
    ...tried
      .flatMap(({ validation = [] }) => validation)
      .filter(
        ({ ac, result }) => result === "failed" && open.some((each) => each.ac === ac && each.kind !== "regression"),
      )
      .map(({ ac }) => ac),
  ]);
  const unmet = ofKind("unmet");
  const proven = proofs.filter(({ result }) => result === "proven").length;
  const counts = `${proven} of ${plural(proofs.length, "criterion", "criteria")} proven`;
  const isUnmet = failed.size + unmet.length > 0;
  const meets = isUnmet ? false : proven > 0 || verdict?.unproven ? true : null;
  const ticket = isUnmet
    ? `No: see ${[...failed, ...unmet].join(", ")}.`
    : meets
      ? `Yes, ${tried.length > 0 ? "as far as the proofs and the validator show" : "by its proofs, with no validator yet"}: ${counts}.`
      : "That is not known yet.";

  const regressions = ofKind("regression");
  const differences = unaskedIn(probed).length;
  const exported = verdict?.exports?.length ?? 0;
  const effects = [
    regressions.length > 0 && `it breaks what worked before (${regressions.join(", ")})`,
    differences > 0 && `${plural(differences, "probe")} found a difference that no criterion asks for`,
    exported > 0 && `${plural(exported, "exported name")} changed or went`,
  ].filter(Boolean);
  const nothing = probed?.same
    ? `nothing that ${plural(probed.same, "probe")} showed`
    : "no probe has shown either way";
  const effect = effects.join("; ") || nothing;
  return { meets_ticket: meets, ticket, side_effects: `${effect.charAt(0).toUpperCase()}${effect.slice(1)}.` };
}
