// What the repository means by green: the checks that its forge requires, and its `ci` keys.
import { ciOf } from "../../config/sections/forge.ts";
import { type CiStandard, isAmong } from "../../engine/green.ts";
import { type Forge, PROOF_STATUS } from "../../ports/forge.ts";
import type { ForgeSession } from "./session.ts";

/** Gitea Actions adds the event to a job's name, and the base's was a push. */
export const withoutEvent = (name: string): string => name.replace(/ \((push|pull_request\w*)\)$/, "");

/** Requiring gantry's own checks says nothing of which others matter. */
const isGantrys = (name: string): boolean => /^gantry[ /]/.test(name);

export async function standardOf({ state }: ForgeSession, forge: Forge): Promise<CiStandard> {
  const { ignore, required } = ciOf(state.config);
  const named = (await forge.requiredChecks(state.baseBranch)).filter(
    (name) => name !== PROOF_STATUS && !isAmong(name, ignore),
  );
  const isNamed = !named.every(isGantrys);
  // What passes on the base still counts, since a change that breaks it is not ready, whoever may merge it.
  const passing = (isNamed ? await forge.checks(state.base) : [])
    .filter((check) => check.state === "passed" || check.state === "pending")
    .map(({ name }) => withoutEvent(name));
  return {
    ignore: [...ignore, PROOF_STATUS],
    required: [...new Set([...required, ...named])],
    isOptional: (name) => isNamed && !isGantrys(name) && !passing.includes(withoutEvent(name)),
  };
}
