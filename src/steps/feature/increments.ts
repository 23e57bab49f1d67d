// What the increments' own runs found and decided, as the feature's record keeps it.
import fs from "node:fs";
import { profileOf } from "../../config/profile.ts";
import type { Decided, Top } from "../../engine/feature/feature.ts";
import { approvingSeat } from "../../engine/specialists.ts";
import type { State } from "../../engine/state.ts";
import type { Run } from "../../run/context.ts";
import { readRecord } from "../../run/record.ts";
import { featureOf } from "./documents.ts";

interface Built {
  increment: string;
  state: State;
}

/** Less those that were delivered before this run. */
export function builtIncrements({ files, state }: Run): Built[] {
  return featureOf(state).children.flatMap(({ id: increment, run }) => {
    const record = run === null ? undefined : files.incrementRecord(run);
    return record && fs.existsSync(record) ? [{ increment, state: readRecord(record).state }] : [];
  });
}

export function proofsOf(built: readonly Built[]): Top["proofs"] {
  return built.flatMap(({ increment, state: { verdict, ticket } }) =>
    (verdict?.proofs ?? []).map(({ ac, command, expect, repeated, result }) => ({
      repeated,
      increment,
      ac,
      command,
      expect,
      result,
      text: ticket.criteria.find(({ id }) => id === ac)?.text ?? "",
    })),
  );
}

/** A PR names one profile, so it is the one whose developer may write most. */
function widestProfile(built: readonly Built[]): string | undefined {
  const profiles = built.map(({ state }) => profileOf(state.pipeline));
  const width = ({ scopes, globs }: (typeof profiles)[number]): number =>
    new Set(scopes).size + globs.length + Number(scopes.includes("tests"));
  return profiles.sort((one, other) => width(other) - width(one))[0]?.name;
}

export function decidedIn(built: readonly Built[]): Decided {
  const matched = built.flatMap(({ increment, state }) =>
    (state.verdict?.specialists ?? []).map(({ name }) => ({ name, increment, seat: approvingSeat(state, name) })),
  );
  const specialists = [...new Set(matched.map(({ name }) => name))].flatMap((name) => {
    const own = matched.filter((each) => each.name === name);
    return own.every(({ seat }) => seat !== undefined) ? [{ name, increments: own.map((each) => each.increment) }] : [];
  });
  return {
    profile: widestProfile(built),
    allowedPaths: [...new Set(built.flatMap(({ state }) => [...state.consents.protected]))],
    concerns: built.flatMap(({ state }) => state.verdict?.concerns ?? []),
    decisions: built.flatMap(({ increment, state }) => state.decisions.map((decision) => ({ increment, decision }))),
    specialists,
  };
}
