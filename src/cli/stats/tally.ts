// Figures across runs. `gantry stats` and the viewer's charts both show these.

export interface Catch {
  by: string;
  what: string;
  at: string;
}

export interface Facts {
  run: string;
  profile: string;
  /** The feature that it is, or is an increment of. */
  feature?: string;
  /** It has been ready, has failed, or has run out of rounds. A feature's own run never is: its increments count. */
  finished: boolean;
  firstPass: boolean;
  rounds: number;
  turns: { harness: string; model: string | null; usd: number | null; counts: boolean; wroteCode: boolean }[];
  /** Its configured checks, each with the time that it took in all. */
  checks: { name: string; ms: number }[];
  catches: Catch[];
}

/** A figure that nothing stands behind is null, and never 0. */
export interface Figures {
  runs: number;
  turns: number;
  usd: number | null;
  usd_per_run: number | null;
  /** The runs behind the next two. */
  finished: number;
  mean_rounds: number | null;
  first_pass_rate: number | null;
}

export type Group = Figures & { name: string };

/** A check that `gantry learn` has added. */
interface Learnt {
  name: string;
  runs: number;
  caught: number;
  seconds: number;
  /** Of the runs that did not have it, and of those that did. */
  first_pass_rate_without: number | null;
  first_pass_rate_with: number | null;
}

/** The JSON of `gantry stats`. */
export interface Stats {
  total: Figures;
  by_agent: Group[];
  by_model: Group[];
  by_profile: Group[];
  /** Each with its planning and its increments. */
  by_feature: Group[];
  catches: { name: string; count: number; runs: number; latest: { run: string; what: string }[] }[];
  learnt: Learnt[];
  /** Runs whose records cannot be read, and which count nowhere. */
  damaged: string[];
}

const EXAMPLES = 3;
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const rounded = (value: number): number => Math.round(value * 1e6) / 1e6;
const mean = (values: number[]): number | null => (values.length > 0 ? rounded(sum(values) / values.length) : null);

function grouped<T>(items: readonly T[], nameOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const name = nameOf(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return [...groups].sort(([a, one], [b, other]) => other.length - one.length || a.localeCompare(b));
}

function figuresOf(runs: readonly Facts[]): Figures {
  const costs = runs.flatMap(({ turns }) =>
    turns.some(({ usd }) => usd !== null) ? [sum(turns.map(({ usd }) => usd ?? 0))] : [],
  );
  const finished = runs.filter((run) => run.finished);
  return {
    runs: runs.length,
    turns: sum(runs.map(({ turns }) => turns.filter(({ counts }) => counts).length)),
    usd: costs.length > 0 ? rounded(sum(costs)) : null,
    usd_per_run: mean(costs),
    finished: finished.length,
    mean_rounds: mean(finished.map(({ rounds }) => rounds)),
    first_pass_rate: mean(finished.map(({ firstPass }) => Number(firstPass))),
  };
}

const groupsOf = <T extends Facts>(runs: readonly T[], nameOf: (run: T) => string): Group[] =>
  grouped(runs, nameOf).map(([name, own]) => ({ name, ...figuresOf(own) }));

/** An agent is charged for its own turns, and answers for the rounds only of runs whose code it wrote. */
function byTurns(runs: readonly Facts[], nameOf: (turn: Facts["turns"][number]) => string): Group[] {
  const shares = runs.flatMap((run) =>
    grouped(run.turns, nameOf).map(([name, turns]) => {
      return { ...run, name, turns, finished: run.finished && turns.some(({ wroteCode }) => wroteCode) };
    }),
  );
  return groupsOf(shares, ({ name }) => name);
}

function learntFigures(runs: readonly Facts[], name: string): Learnt {
  const has = ({ checks }: Facts): boolean => checks.some((check) => check.name === name);
  const own = runs.filter(has);
  return {
    name,
    runs: own.length,
    caught: own.flatMap(({ catches }) => catches).filter(({ by }) => by === `check ${name}`).length,
    seconds: sum(own.flatMap(({ checks }) => checks).map((check) => (check.name === name ? check.ms : 0))) / 1000,
    first_pass_rate_without: figuresOf(runs.filter((run) => !has(run))).first_pass_rate,
    first_pass_rate_with: figuresOf(own).first_pass_rate,
  };
}

export function tally(
  runs: readonly Facts[],
  damaged: string[],
  isLearnt: (check: string) => boolean = () => false,
): Stats {
  const checks = new Set(runs.flatMap((run) => run.checks.map(({ name }) => name)));
  const catches = runs.flatMap(({ run, catches }) => catches.map((each) => ({ ...each, run })));
  catches.sort((one, other) => Date.parse(other.at) - Date.parse(one.at));
  return {
    total: figuresOf(runs),
    by_agent: byTurns(runs, ({ harness }) => harness),
    by_model: byTurns(runs, ({ harness, model }) => `${harness}/${model ?? "default"}`),
    by_profile: groupsOf(runs, ({ profile }) => profile),
    by_feature: groupsOf(
      runs.filter(({ feature }) => feature !== undefined),
      ({ feature = "" }) => feature,
    ),
    catches: grouped(catches, ({ by }) => by).map(([name, own]) => ({
      name,
      count: own.length,
      runs: new Set(own.map(({ run }) => run)).size,
      latest: own.slice(0, EXAMPLES).map(({ run, what }) => ({ run, what })),
    })),
    learnt: [...checks]
      .filter(isLearnt)
      .sort()
      .map((name) => learntFigures(runs, name)),
    damaged: damaged.toSorted(),
  };
}
