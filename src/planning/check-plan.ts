// What a program can say about a plan's split.
import type { Criterion, Ticket } from "../engine/ticket.ts";
import { idKey } from "../tickets/numbering.ts";
import { parseTicket } from "../tickets/parse.ts";
import type { Increment, Plan } from "./plan.ts";

export interface Fault {
  message: string;
  line?: number;
}

export interface Standard {
  /** The spec's criteria, if the plan has a spec. */
  criteria: readonly Criterion[] | undefined;
  /** By profile, and under "" for an increment that names none: the most changed lines. */
  sizes: ReadonlyMap<string, number>;
  /** gantry's own planner has to state each size. */
  wantsSizes: boolean;
}

export const specTicket = (spec: string, file: string): Ticket => parseTicket(spec, { source: file }).ticket;

/** Each increment's distance from the start. Those in a cycle, or behind one, have none. */
function depthsOf(increments: readonly Increment[]): Map<string, number> {
  const known = new Set(increments.map(({ id }) => id));
  const depths = new Map<string, number>();
  for (let depth = 0; ; depth += 1) {
    const next = increments.filter(
      ({ id, needs }) => !depths.has(id) && needs.every((each) => depths.has(each) || !known.has(each)),
    );
    if (next.length === 0) return depths;
    for (const { id } of next) depths.set(id, depth);
  }
}

export function cycleIn(increments: readonly Increment[]): Fault[] {
  const depths = depthsOf(increments);
  const stuck = increments.filter(({ id }) => !depths.has(id));
  const path: Increment[] = [];
  const next = ({ needs }: Increment): Increment | undefined => stuck.find(({ id }) => needs.includes(id));
  for (let at = stuck[0]; at; at = next(at)) {
    if (path.includes(at))
      return [
        {
          line: at.line,
          message: `The dependencies have a cycle: ${[...path.slice(path.indexOf(at)), at].map(({ id }) => id).join(" needs ")}.`,
        },
      ];
    path.push(at);
  }
  return [];
}

function faultsOf(
  increment: Increment,
  all: readonly Increment[],
  { criteria, sizes, wantsSizes }: Standard,
  isForeign: boolean,
): string[] {
  const { id, needs, covers, size, profile, ticket } = increment;
  const limit = sizes.get(profile ?? "");
  return [
    all.find((each) => each.id === id) !== increment && "has the number of an earlier one",
    ...needs.map((each) => !all.some((other) => other.id === each) && `depends on "${each}", which is no increment`),
    ...covers.map(
      (ac) => criteria?.every((each) => idKey(each.id) !== ac) === true && `covers ${ac}, which the spec does not have`,
    ),
    increment.criteria.length === 0 &&
      !isForeign &&
      (ticket ?? "new") === "new" &&
      "has no list under an `Acceptance criteria` heading",
    limit === undefined && `names the profile ${profile ?? ""}, which is no profile for tickets`,
    (Number.isNaN(size) || (size === undefined && wantsSizes)) &&
      "needs a line such as `Size: 150`, with the lines that it will change besides tests",
    limit !== undefined && (size ?? 0) > limit && `is ${size ?? 0} lines, and the limit is ${limit}; split it`,
  ].filter((fault) => fault !== false);
}

export function checkPlan({ increments, isForeign }: Plan, standard: Standard): Fault[] {
  if (increments.length === 0)
    return [{ message: "It has no increment. Each is a heading such as `## Increment 1: Its title`." }];
  const covered = new Set(increments.flatMap(({ covers }) => covers));
  // Other tools do not promise that their tasks name every criterion, or only those that exist.
  const criteria = isForeign ? undefined : standard.criteria;
  const uncovered = (criteria ?? []).filter(({ id }) => !covered.has(idKey(id)));
  return [
    ...increments.flatMap((each) =>
      faultsOf(each, increments, { ...standard, criteria }, isForeign).map((fault) => ({
        line: each.line,
        message: `Increment ${each.id} ${fault}.`,
      })),
    ),
    ...cycleIn(increments),
    ...uncovered.map(({ id }) => ({
      message: `${id} of the spec belongs to no increment. Name it in one, in a line such as \`Covers: ${id}\`.`,
    })),
  ];
}
