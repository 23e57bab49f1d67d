import type { TestRunner } from "../results/runner.ts";
import { noCounts } from "../results/tally.ts";
import { planIn, pointIn } from "../results/tap.ts";

/** Reads TAP with no version line, as bats and Perl's test modules write it. */
export const bats: TestRunner = {
  starts: /^bats(?: |$)/,
  read(tally) {
    let counts = noCounts();
    let points = 0;
    let isOthers = false;
    let plan: number | undefined;
    return (line) => {
      isOthers ||= /^TAP version \d+$/.test(line);
      if (isOthers) return;
      const point = pointIn(line);
      const planned = planIn(line);
      if (planned !== undefined) plan = planned;
      else if (point?.depth === 0) {
        const name = point.name.replace(/ in \d+ms$/, "");
        const outcome = point.directive !== undefined ? "skipped" : point.failed ? "failed" : "passed";
        points += 1;
        if (point.failed && /^setup_(?:file|suite)\b|^bats-gather-tests$/.test(name)) {
          tally.failedToLoad(name, 3);
        } else {
          counts[outcome] += 1;
          tally.test(name, outcome);
          if (outcome === "failed") tally.failure.start(name, 2);
        }
      } else if (line.startsWith("# bats warning: Executed ")) plan = points;
      else return;
      if (points !== plan) return;
      tally.total(counts);
      [counts, points, plan] = [noCounts(), 0, undefined];
    };
  },
};
