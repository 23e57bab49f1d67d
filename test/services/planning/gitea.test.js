// From an idea to a stack of PRs on a real Gitea, with a scripted agent.
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { featureSample, outcomes, PATHS, ticks } from "../../kit/feature.js";
import { ends } from "../../kit/project.js";
import { Checkout, until } from "../../kit/scratch.js";
import { startGitea } from "../forges/gitea.js";
import { onGitea } from "../forges/scene.js";

test("hand-off leaves the documents' PR; execute in a fresh clone stacks three PRs on it, which follow a squash", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  // Each increment rewrites the line that the one below it added, so a plain merge of the squash would conflict.
  const script = { implement: [{ after: 'echo "last: $n" >ops/last' }] };
  const { p, repo } = await onGitea(gitea, {
    sample: featureSample(["none", "1", "2"]),
    script,
    config: { ci: "none" },
  });
  p.name = "ops";
  const stack = async () =>
    (await repo.api("team", "GET", "/pulls?state=open&sort=oldest&limit=3")).concat(
      await repo.api("team", "GET", "/pulls?state=open&sort=oldest&limit=3&page=2"),
    );
  const routes = async () =>
    (await stack()).map(({ head, base, draft }) => `${head.label} > ${base.label}${draft ? " (draft)" : ""}`);

  ends(await p.json("build", "ops"), "awaiting_human");
  for (const choice of [[], [], ["hand-off"]]) await p.ok("approve", "ops", ...choice).then(() => p.wait());
  expect(ends(await p.wait(), "ready").next_step).toBe(`gantry execute ${PATHS.plan}`);
  expect(await routes()).toEqual(["feat/ops > main"]);
  expect(p.git("diff", "--name-only", "main", "feat/ops").split("\n")).toEqual([PATHS.design, PATHS.plan, PATHS.spec]);

  const clone = new Checkout(path.join(p.top, "clone"), p.env);
  p.git("clone", "-q", repo.remote(), clone.root);
  expect([...(await clone.json("board"))]).toMatchObject([{ name: "ops", phase: "planned" }]);
  expect(outcomes(ends(await clone.json("execute", PATHS.plan), "ready"))).toEqual([
    "1 placed",
    "2 placed",
    "3 placed",
  ]);
  expect(await routes()).toEqual([
    "feat/ops > main",
    "ticket/ops-1 > feat/ops",
    "ticket/ops-2 > ticket/ops-1",
    "ticket/ops-3 > ticket/ops-2",
  ]);
  const [documents, ...increments] = await stack();
  for (const { body } of increments) expect(body).toMatch(/\*\*Ready\*\*[^]*\| proven \|/);
  expect([...(await p.json("board"))]).toMatchObject([
    { phase: "in-review", stale: false, increments: increments.map(({ html_url }) => ({ pr: html_url })) },
  ]);

  const turns = p.calls().length;
  await repo.end(documents.number, "merged", "squash");
  expect(ends(await clone.json("wait", "ops"), "blocked").reason).toMatch(/has been merged/);
  await clone.ok("resume", "ops");
  ends(await clone.json("wait", "ops"), "ready");
  await repo.end(increments[0].number, "merged", "squash");
  await until("watch to see the merge", async () => /^ops: resumed/m.test(await clone.ok("watch", "--once")));
  expect(outcomes(ends(await clone.json("wait", "ops"), "ready"))).toEqual(["1 merged", "2 placed", "3 placed"]);

  expect([await routes(), p.calls().length]).toEqual([["ticket/ops-2 > main", "ticket/ops-3 > ticket/ops-2"], turns]);
  clone.git("fetch", "-q");
  expect(clone.git("diff", "--name-only", "origin/main...origin/ticket/ops-2").split("\n")).toEqual([
    PATHS.plan,
    "ops/2.sh",
    "ops/last",
    "test/op2.sh",
  ]);
  expect(["main", "ticket/ops-3"].map((branch) => ticks(clone.git("show", `origin/${branch}:${PATHS.plan}`)))).toEqual([
    "x  ",
    "xxx",
  ]);
  const top = await clone.json("status", "ops-3");
  expect([top.status, top.criteria[0].result, top.head]).toEqual(["ready", "proven", (await stack())[1].head.sha]);
});
