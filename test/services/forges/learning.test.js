// Lessons and features from issues, on a real Gitea. The agents are scripted.
import { afterAll, beforeAll, expect, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { featureSample } from "../../kit/feature.js";
import { ends } from "../../kit/project.js";
import { done, objects } from "../../kit/script.js";
import { startGitea } from "./gitea.js";
import { ISSUE, onGitea } from "./scene.js";

let gitea;
beforeAll(async () => (gitea = await startGitea()) && undefined);
afterAll(() => gitea.stop());

test.concurrent(
  "a stranger's issue leaves no note and no lesson, and lessons become a PR only when asked",
  async ({ onTestFinished: finished }) => {
    const notes = [{ paths: ["calc.sh"], text: "Amounts are whole cents, and only the view divides them." }];
    const script = {
      implement: [{ write: { "calc.sh": `${CALC.right}# set -x\n` } }, { answer: done({ notes }) }],
      review: [{ answer: objects({ summary: "Tracing was left in." }) }, {}],
    };
    const { p, repo } = await onGitea(gitea, { script, finished, config: { ci: "none" } });
    for (let count = 0; count < 2; count += 1) await repo.openIssue({ text: ISSUE, by: "maintainer" });
    await p.ok("run", "1", "2", "3");
    const hasNote = (name) => p.git("ls-tree", "-r", `ticket/${name}`).includes("memory");
    expect([hasNote("1"), hasNote("2")]).toEqual([false, true]);

    const lesson = (name, runs) => ({
      summary: "Tracing, @team.",
      runs,
      check: { name, run: "! grep 'set -x' calc.sh" },
    });
    p.script({ learn: [{ answer: done({ lessons: [lesson("theirs", ["1", "2"]), lesson("ours", ["2", "3"])] }) }] });
    const { branch, lessons } = await p.json("learn");
    expect(lessons.map(({ admitted }) => admitted)).toEqual([false, true]);
    expect(p.git("ls-remote", "origin", branch)).toBe("");

    const { pr_url: url } = await p.json("learn", "--pr", branch);
    const pull = await repo.api("team", "GET", `/pulls/${url.split("/").at(-1)}`);
    expect(pull).toMatchObject({
      draft: false,
      body: expect.stringMatching(/## The check ours[^]*the mistake in 3 \| fails/),
    });
    expect(pull.body).not.toContain("@team");
    expect([(await p.json("learn", "--pr", branch)).pr_url, p.calls("learn").length]).toEqual([url, 1]);
  },
);

test.concurrent.for([
  ["stack", [/Part of http\S+\/issues\/2/, /Part of http\S+\/issues\/2/]],
  ["branch", [/Closes #2/]],
])(
  "a feature from an issue, as a %s, is named by its title and linked to it",
  async ([deliver, links], { onTestFinished: finished }) => {
    const { p, repo } = await onGitea(gitea, { sample: featureSample(["none"]), finished, config: { ci: "none" } });
    await repo.openIssue({
      title: "[Feature request] The ops!",
      text: "One script for each of them.",
      by: "maintainer",
    });
    expect((await p.gantry("build", "99")).code).toBe(1);
    expect(await p.json("build", "2", "--deliver", deliver)).toMatchObject({ run: "ops", status: "awaiting_human" });
    expect(p.calls("ideate")[0].prompt).toContain("One script for each of them.");
    p.name = "ops";
    for (const choice of [[], [], ["go"]]) await p.ok("approve", "ops", ...choice).then(() => p.wait());
    ends(await p.wait(), "ready");
    const bodies = (await repo.allPulls()).map(({ body }) => body);
    expect(bodies).toEqual(links.map((link) => expect.stringMatching(link)));
    expect(bodies.some((body) => body.includes("Closes"))).toBe(deliver === "branch");
  },
);
