// What two sets of runs show, and what they do not.

/** For 95% intervals. */
const Z = 1.959964;

export type Interval = [low: number, high: number];

export interface Trial {
  passed: boolean;
  usd: number | null;
  turns: number;
}

export interface Side {
  runs: number;
  passed: number;
  rate: number;
  interval: Interval;
  /** Means for one run. The price is null unless every run had one. */
  usd: number | null;
  turns: number;
}

export interface Comparison {
  with: Side;
  without: Side;
  difference: { rate: number; interval: Interval };
  verdict: "helps" | "hurts" | "no evidence";
}

/** With Wilson's score interval, which stays honest for few runs and at 0% or 100%. */
function sideOf(trials: readonly Trial[]): Side {
  const runs = trials.length;
  const mean = (value: (trial: Trial) => number): number => trials.reduce((sum, each) => sum + value(each), 0) / runs;
  const passed = trials.filter((each) => each.passed).length;
  const centre = (passed + Z ** 2 / 2) / (runs + Z ** 2);
  const half = (Z * Math.sqrt((passed * (runs - passed)) / runs + Z ** 2 / 4)) / (runs + Z ** 2);
  return {
    runs,
    passed,
    rate: passed / runs,
    interval: [Math.max(0, centre - half), Math.min(1, centre + half)],
    usd: trials.some(({ usd }) => usd === null) ? null : mean(({ usd }) => usd ?? 0),
    turns: mean(({ turns }) => turns),
  };
}

/** Newcombe's interval for the difference. It is bold below four runs a side, where no outcome is rarer than 1 in 20. */
export function compare(withIt: readonly Trial[], withoutIt: readonly Trial[]): Comparison {
  const one = sideOf(withIt);
  const other = sideOf(withoutIt);
  const rate = one.rate - other.rate;
  const low = rate - Math.hypot(one.rate - one.interval[0], other.interval[1] - other.rate);
  const high = rate + Math.hypot(one.interval[1] - one.rate, other.rate - other.interval[0]);
  const isEnough = Math.min(one.runs, other.runs) >= 4;
  const verdict = isEnough && low > 0 ? "helps" : isEnough && high < 0 ? "hurts" : "no evidence";
  return { with: one, without: other, difference: { rate, interval: [low, high] }, verdict };
}
