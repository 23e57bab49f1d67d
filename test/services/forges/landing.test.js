// Ready PRs on a real Gitea, until a person has merged them. The agents are scripted.
import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ends } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { FIVE, PORTS_CHECK, ticketsSample } from "../../kit/tickets.js";
import { startGitea } from "./gitea.js";
import { onGitea } from "./scene.js";

let gitea;
beforeAll(async () => (gitea = await startGitea()) && undefined);
afterAll(() => gitea.stop());

test.concurrent(
  "five tickets, two of which break only together, are all merged with main green throughout",
  async ({ onTestFinished: finished }) => {
    const script = { implement: [{}, { sh: "echo 81 >ports/$GANTRY_RUN" }] };
    const config = { ci: "none", notify: { command: "echo $GANTRY_RUN >>.git/notified" } };
    const { p, repo } = await onGitea(gitea, { sample: ticketsSample(FIVE), script, finished, config });
    const names = Object.keys(FIVE);
    const first = await p.json("run", ...names.map((name) => `tickets/${name}.md`));
    expect(first.map(({ status }) => status)).toEqual(names.map(() => "ready"));

    async function merge(name) {
      await repo.end(ends(await p.json("wait", name), "ready").pr_number, "merged", "squash");
      p.git("pull", "-q", "origin", "main");
      const suite = `${PORTS_CHECK}; for each in test/*.sh; do sh "$each" || exit 1; done`;
      expect(spawnSync("sh", ["-c", suite], { cwd: p.root }).status).toBe(0);
    }
    async function followBase() {
      expect(await p.ok("watch", "--once")).toMatch(/: main has moved/);
      return p.json("wait");
    }

    await repo.api("maintainer", "POST", "/contents/NOTES.md", { content: btoa("Notes.\n"), branch: "main" });
    expect((await p.json("status", "a")).base_moved).toBe(true);
    const turns = p.calls().length;
    expect((await followBase()).map(({ head }) => head)).toEqual(first.map(({ head }) => head));
    expect([await p.ok("watch", "--once"), p.calls().length]).toEqual(["", turns]);
    expect((await repo.allPulls()).some(({ draft }) => draft)).toBe(false);
    expect(p.read(".git/notified").trim().split("\n").sort()).toEqual(names);

    const { order, left_out: leftOut } = await p.json("prove", ...names);
    expect([order, leftOut]).toMatchObject([["a", "b", "c", "e"], [{ run: "d", with: ["b"] }]]);
    for (const name of order) await merge(name);
    await followBase();
    expect(p.calls("implement").at(-1)).toMatchObject({ run: "d", findings: [{ by: "gantry" }] });
    await merge("d");
    ends(await p.json("wait", "d"), "merged");
  },
);

test.concurrent(
  "a run follows its PR when its base is squashed and deleted, and revise names whom it passes over",
  async ({ onTestFinished: finished }) => {
    const { p, repo } = await onGitea(gitea, { finished, config: { ci: "none" } });
    p.git("switch", "-q", "-c", "below");
    for (const text of ["one\n", "two\n"]) p.commit("Below", { "below.txt": text });
    p.git("push", "-q", "origin", "below");
    const below = await until("Gitea to see the branch", () =>
      repo.api("maintainer", "POST", "/pulls", { title: "Below", head: "below", base: "main" }).catch(() => undefined),
    );
    const { pr_number: number } = ends(await p.json("run", "1", "--base", "below"), "ready");
    const turns = p.calls().length;

    await until("the merge", () =>
      repo
        .api("maintainer", "POST", `/pulls/${below.number}/merge`, { Do: "squash", delete_branch_after_merge: true })
        .then(
          () => true,
          () => false,
        ),
    );
    await repo.api("maintainer", "POST", "/contents/NOTES.md", { content: btoa("Notes.\n"), branch: "main" });
    await until("the PR to move", async () => (await p.ok("watch", "--once")).includes("now goes into main"));
    expect([ends(await p.wait(), "ready").pr_number, p.calls().length]).toEqual([number, turns]);
    expect(await p.ok("pr", "1")).toContain("into `main`");
    p.git("fetch", "-q");
    expect(p.git("diff", "--name-only", `origin/main...origin/${p.branch}`)).not.toMatch(/below|NOTES/);

    await repo.review("outsider", number, { file: "calc.sh", line: 1, comment: "Quote it." });
    expect((await p.gantry("revise", "1")).stderr).toMatch(
      /passed over what outsider says.*"outsider" to forge.maintainers/,
    );
    p.configure({ ...repo.config, ci: "none", forge: { ...repo.config.forge, maintainers: ["outsider"] } });
    await p.ok("revise", "1");
    expect((await p.wait()).criteria.at(-1)).toMatchObject({ id: "REQ-1", text: "calc.sh:1: Quote it." });
  },
);
