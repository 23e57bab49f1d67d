// A real Temporal development server, real workers and a real Gitea. The agent is scripted.
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends } from "../../kit/project.js";
import { isAlive, until } from "../../kit/scratch.js";
import { startGitea } from "../forges/gitea.js";
import { ISSUE, onGitea } from "../forges/scene.js";
import { projectOn } from "./machines/stages.js";
import { startFleet } from "./machines/temporal.js";

const TICKETS = process.env.QUICK ? 4 : 30;

async function newFleet() {
  const fleet = await startFleet();
  onTestFinished(fleet.remove);
  return fleet;
}

test(`${TICKETS} tickets end ready with one PR each, though a worker dies and the server restarts`, async () => {
  const [fleet, gitea] = await Promise.all([newFleet(), startGitea()]);
  onTestFinished(gitea.stop);
  const workers = await Promise.all([1, 2, 3].map(() => fleet.addWorker(["--slots", "2"])));
  const trap = `if mkdir "$folder/caught" 2>/dev/null; then sleep 600; fi`;
  const { p, repo } = await onGitea(gitea, {
    config: { runner: fleet.config({ patience: "20s" }), ci: "none", limits: { parallel: 8 } },
    env: fleet.env,
    script: { implement: [{ sh: `[ "$GANTRY_RUN" != ${TICKETS / 2} ] || { ${trap}; }` }] },
  });
  const names = [p.name];
  while (names.length < TICKETS) names.push(String(await repo.openIssue({ text: ISSUE })));
  await p.ok("start", ...names);

  const caught = () => p.calls("implement").find(({ run }) => run === String(TICKETS / 2));
  while (!caught())
    await until(
      "the next turn",
      (
        (count) => () =>
          p.calls().length > count
      )(p.calls().length),
    );
  await until("the trap", () => fs.existsSync(`${p.agent}/caught`));
  const victim = workers.find(({ home }) => caught().cwd.startsWith(home));
  await victim.unplug();
  await fleet.stop();
  await fleet.start();

  const runs = await p.json("wait", ...names);
  expect(runs.map(({ status, reason }) => reason ?? status)).toEqual(names.map(() => "ready"));
  const branches = [];
  for (let page = 1, some; (some = await repo.api("team", "GET", `/pulls?state=all&page=${page}`)).length; page += 1)
    branches.push(...some.map(({ head }) => head.ref));
  expect(branches.sort()).toEqual(names.map((name) => `ticket/${name}`).sort());

  const calls = p.calls().map((call) => ({ ...call, turn: Number(/turns\/(\d+)/.exec(call.env.GANTRY_REQUEST)[1]) }));
  for (const name of names) {
    const results = (await p.json("record", name)).filter(({ type }) => type === "turn-ended");
    const lost = results.filter(({ result }) => result.kind === "lost").map(({ turn }) => turn);
    const own = calls.filter(({ run }) => run === name);
    expect(results.length - lost.length).toBe(6);
    // Each turn was started once, and only the dead worker's were lost.
    expect(new Set(own.map(({ turn }) => turn)).size).toBe(own.length);
    for (const { turn, cwd } of own) if (lost.includes(turn)) expect(cwd).toContain(victim.home);
    expect(own.filter(({ turn }) => !lost.includes(turn))).toHaveLength(6);
  }
  expect(calls.filter(({ run, step }) => run === caught().run && step === "implement")).toHaveLength(2);
  expect(workers.filter(({ home }) => calls.some(({ cwd }) => cwd.startsWith(home)))).toHaveLength(3);
});

test("queues choose the worker, a restarted worker adopts its turn, and output stays out of the history", async () => {
  const fleet = await newFleet();
  const [, big] = await Promise.all([fleet.addWorker(), fleet.addWorker(["--queue", "big"])]);
  const p = projectOn(
    { config: fleet.config({ queues: { developer: "big" }, patience: "20s" }), env: fleet.env },
    { script: { implement: [{ hold: "go", sh: "yes a line of chatter | head -c 20000000; echo; echo last words" }] } },
  );
  const { pid } = await p.startUntil("implement");
  await big.kill();
  await big.start();
  await until("the worker to take its job again", () => big.log.match(/turn-2-\w+: taken/g).length === 2);
  expect(isAlive(pid)).toBe(true);
  p.release("go");
  ends(await p.wait(), "ready");
  expect(p.onBranch("calc.sh")).toBe(CALC.right);
  expect(p.calls().flatMap(({ cwd, step }) => (cwd.startsWith(big.home) ? step : []))).toEqual(["implement"]);
  expect(p.calls("implement")).toHaveLength(1);
  expect(p.read(".git/gantry/runs/divide/turns/2/stdout")).toMatch(/^\[the first \d+ bytes are left[^]*last words\n$/);

  const { execution } = fleet.temporal("workflow", "list").find((each) => /turn-2/.test(each.execution.workflowId));
  expect(JSON.stringify(fleet.temporal("workflow", "show", "-w", execution.workflowId)).length).toBeLessThan(30_000);
});

test("a worker that cannot serve says why and ends", async () => {
  const fleet = await newFleet();
  await expect(fleet.addWorker([], { TEMPORAL_NAMESPACE: "nowhere" })).rejects.toThrow(/nowhere[^]*TEMPORAL_NAMESPACE/);
});
