import { spawnSync } from "node:child_process";

/** With QUICK=1, each benchmark only shows that it still runs. */
export const sized = (full, quick) => (process.env.QUICK === "1" ? quick : full);

/** Milliseconds that a command takes. It must succeed. */
export function time([program, ...args], { cwd, env }) {
  const began = performance.now();
  const { status, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8", maxBuffer: Infinity });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${status}:\n${stderr}`);
  return performance.now() - began;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The medians of measurements that take turns, so that a machine's changing load falls on all alike. */
export function medians(times, ...sides) {
  const rounds = Array.from({ length: sized(times, 1) }, () => sides.map((side) => side()));
  return sides.map((_, side) => median(rounds.map((round) => round[side])));
}

export const ratio = (times, ours, theirs) => ({
  value: ours / theirs,
  detail: `${Math.round(ours)} ms against ${Math.round(theirs)} ms, medians of ${times}`,
});

export const compare = (times, subject, baseline) => ratio(times, ...medians(times, subject, baseline));

/** A function that makes a place, lends it to its argument, and removes it. */
export const lending = (make) => (use) => {
  const place = make();
  try {
    return use(place);
  } finally {
    place.remove();
  }
};
