// How one run of a command differs from another. Nothing here starts a process.
import { surplus } from "../../system/surplus.ts";
import type { Failure, Observation } from "./observation.ts";

export interface Delta {
  /** The later run's failures that the earlier one has too, in the same way. */
  same: Failure[];
  /** Tests that fail in both, in different ways. */
  altered: Failure[];
  /** Those that only the later run has. */
  added: Failure[];
  /** Tests that ran before and no longer do. Where the runner names none, one empty name stands for any. */
  lost: string[];
}

type Comparable = Pick<Observation, "failures" | "list" | "tests">;

/** Stands for a word that differs between two runs of the same tree, such as a port or a random name. */
const ANY_WORD = "\0";
const VOLATILE =
  /(?<=\.[a-z]{1,5}[:(]|\blines? )\d+(?:[:,]\d+)?|\b0x[\da-f]{6,}|\d{4}-\d\d-\d\dT[\d:.]+Z|\bgantry-\w{6}\b/g;

const wordsOf = (message: string): string[] =>
  message.replace(VOLATILE, "").match(/\d+(?:\.\d+)?%?|[\p{L}_]+|\S/gu) ?? [];

/** A tool's figure may improve: a percentage rises, and any other number falls. In a test, each value counts. */
function isSameWay(before: Failure, after: Failure): boolean {
  const old = wordsOf(before.message);
  const now = wordsOf(after.message);
  const hasImproved = (was: string, is: string): boolean =>
    (before.kind === "diagnostic" || before.kind === "figure") &&
    (was.endsWith("%") ? parseFloat(is) > parseFloat(was) : parseFloat(is) < parseFloat(was));
  return (
    old.length === now.length &&
    old.every((word, index) => word === ANY_WORD || word === now[index] || hasImproved(word, now[index] ?? ""))
  );
}

export const idOf = ({ kind, name, file = "" }: Failure): string => [kind, name, file].join("\n");

function groupedById(failures: readonly Failure[]): Map<string, Failure[]> {
  const groups = new Map<string, Failure[]>();
  for (const failure of failures) groups.set(idOf(failure), [...(groups.get(idOf(failure)) ?? []), failure]);
  return groups;
}

function takeFirst(list: Failure[], fits: (each: Failure) => boolean): Failure | undefined {
  const index = list.findIndex(fits);
  return index === -1 ? undefined : list.splice(index, 1)[0];
}

function lostTests(before: Comparable, after: Comparable): string[] {
  const namesOf = ({ list }: Comparable): string[] =>
    list.flatMap(({ name, outcome }) => (outcome === "passed" || outcome === "failed" ? name : []));
  const countOf = ({ tests }: Comparable): number => (tests ? tests.passed + tests.failed : 0);
  if ([before, after].some((run) => namesOf(run).length < countOf(run)))
    return countOf(after) < countOf(before) ? [""] : [];
  return surplus(namesOf(before), namesOf(after), (name) => name.replace(/\d+/g, "0"));
}

export function compareRuns(before: Comparable, after: Comparable): Delta {
  const unmatched = groupedById(before.failures);
  const among = (failure: Failure): Failure[] => unmatched.get(idOf(failure)) ?? [];
  // Equal messages are paired first, so that an improved figure takes no other's partner.
  const differing = after.failures.filter((each) => !takeFirst(among(each), ({ message }) => message === each.message));
  const others = new Set(differing.filter((each) => !takeFirst(among(each), (old) => isSameWay(old, each))));
  const altered = new Set([...others].filter((each) => each.kind !== "diagnostic" && among(each).shift()));
  return {
    same: after.failures.filter((each) => !others.has(each)),
    altered: [...altered],
    added: [...others].filter((each) => !altered.has(each)),
    lost: lostTests(before, after),
  };
}

/** The failures that two runs of one tree both have, with the words in which they differ left open. */
export function steadyFailures(first: Comparable, second: Comparable): Failure[] {
  const unmatched = groupedById(second.failures);
  return first.failures.flatMap((failure) => {
    const group = unmatched.get(idOf(failure)) ?? [];
    if (takeFirst(group, (each) => isSameWay(failure, each))) return failure;
    const words = wordsOf(failure.message);
    const again = failure.kind === "diagnostic" ? undefined : group.shift();
    const others = wordsOf(again?.message ?? "");
    if (!again || others.length !== words.length) return [];
    return { ...failure, message: words.map((word, index) => (word === others[index] ? word : ANY_WORD)).join(" ") };
  });
}
