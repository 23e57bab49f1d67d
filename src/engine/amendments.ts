// Changes to what a run is judged by, made while it ran. The PR lists them.
import type { Config } from "../config/schema.ts";
import type { Criterion } from "./ticket.ts";

export interface Amendment {
  kind: "criterion" | "check" | "setting";
  name: string;
  /** Absent where it was added. */
  before?: string;
  /** Absent where it was removed. */
  after?: string;
}

function between(kind: Amendment["kind"], old: Map<string, string>, now: Map<string, string>): Amendment[] {
  return [...new Set([...old.keys(), ...now.keys()])]
    .map((name) => ({ kind, name, before: old.get(name), after: now.get(name) }))
    .filter(({ before, after }) => before !== after);
}

/** Removing one criterion renumbers those after it, so they are matched by their words first. */
export function criteriaAmendments(before: readonly Criterion[], after: readonly Criterion[]): Amendment[] {
  const missingFrom = (own: readonly Criterion[], other: readonly Criterion[]): Map<string, string> =>
    new Map(own.filter(({ text }) => !other.some((each) => each.text === text)).map(({ id, text }) => [id, text]));
  return before.length === 0 ? [] : between("criterion", missingFrom(before, after), missingFrom(after, before));
}

export function configAmendments(before: Config, after: Config): Amendment[] {
  const written = (settings: object): Map<string, string> =>
    new Map(
      Object.entries(settings).flatMap(([name, value]: [string, unknown]) =>
        value === undefined ? [] : [[name, typeof value === "string" ? value : JSON.stringify(value)]],
      ),
    );
  const prefixed = (prefix: string, settings: object = {}): [string, unknown][] =>
    Object.entries(settings).map(([name, value]) => [`${prefix}.${name}`, value]);
  const settings = ({ rules, paths, specialists, limits, worktree, ci, strength }: Config): Map<string, string> =>
    written(
      Object.fromEntries([
        ...prefixed("rules", rules),
        ...prefixed("paths", paths),
        ...prefixed("specialists", specialists),
        ["limits.size", limits.size],
        ...prefixed("worktree", worktree),
        ...prefixed("strength", strength),
        ["ci", ci],
      ]),
    );
  return [
    ...between("check", written(before.checks), written(after.checks)),
    ...between("setting", settings(before), settings(after)),
  ];
}
