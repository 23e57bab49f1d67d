// Kills the supervisor with SIGKILL during a run that has a correction round and a merge of the base.
// The service tests take a seeded sample; `npm run test:crash` takes every event boundary and 200 random moments.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { HALF } from "../../kit/calc.js";
import { ends } from "../../kit/project.js";
import { Scratch } from "../../kit/scratch.js";

const SEED = 7;
const EVERYTHING = process.env.CRASH_TEST === "all";
const KILLER = new URL("../../kit/kill-at.js", import.meta.url).href;

function stage() {
  const p = new Scratch({
    config: { worktree: { setup: "echo made > made.txt", format: "touch" }, limits: { crashes: 0 } },
  });
  const moveBase = `cd ${p.root} && echo Hello > NOTICE.md && git add NOTICE.md && git commit -qm Notice`;
  p.script({ implement: [HALF, {}], validate: [{ sh: moveBase }] });
  return p;
}

const outcomeOf = (p) => ({
  // The configuration names its own scratch folder.
  tree: p.git("ls-tree", p.branch).replace(/^.*\t\.gantry\n/m, ""),
  commits: p.git("log", "--first-parent", "--format=%s", `main..${p.branch}`),
  turns: p
    .calls()
    .map(({ step, focus, round }) => `${step} ${focus} ${round}`)
    .sort(),
  leftovers: p.leftovers(),
});

const reference = stage();
const began = performance.now();
ends(await reference.run(), "ready");
const duration = performance.now() - began;
const undisturbed = outcomeOf(reference);
const events = (await reference.json("record", "divide")).length;
await reference.remove();

async function survives(crash) {
  const p = stage();
  try {
    await crash(p);
    if (fs.existsSync(p.recordFile)) await p.ok("resume", "divide");
    else await p.ok("start", p.sample.ticket);
    ends(await p.wait(), "ready");
    expect(outcomeOf(p)).toEqual(undisturbed);
  } finally {
    await p.remove();
  }
}

const boundaries = Array.from({ length: events }, (_, index) => [`before ${index + 1}`, `after ${index + 1}`]).flat();
const [sample] = fc.sample(fc.shuffledSubarray(boundaries, { minLength: 5, maxLength: 5 }), { seed: SEED, numRuns: 1 });
const moments = fc.sample(fc.noBias(fc.nat(950)), { seed: SEED, numRuns: EVERYTHING ? 200 : 4 });

test("the undisturbed run has a correction round and a merge", () => {
  expect(undisturbed.commits.split("\n")).toEqual([
    "Merge main into ticket/divide",
    "Scripted",
    "Division",
    "Add tests: Division",
  ]);
  expect([undisturbed.turns.length, undisturbed.leftovers]).toEqual([7, []]);
});

test.concurrent.each(EVERYTHING ? boundaries : sample)("killed %s", (boundary) =>
  survives(async (p) => {
    const { ended } = p.spawn(["run", p.sample.ticket], { nodeArgs: ["--import", KILLER], env: { KILL_AT: boundary } });
    expect((await ended).signal).toBe("SIGKILL");
  }),
);

// Every other kill takes the supervisor's process group with it, and so a git that is half way through.
test.concurrent.each(moments.map((moment, index) => [moment, index % 2 === 0 ? "alone" : "with its git"]))(
  "killed %i thousandths into the run, %s",
  (moment, how) =>
    survives(async (p) => {
      const { child, ended } = p.spawn(["run", p.sample.ticket], { detached: true });
      await sleep((duration * moment) / 1000);
      if (child.exitCode === null) process.kill(how === "alone" ? child.pid : -child.pid, "SIGKILL");
      await ended;
    }),
);
