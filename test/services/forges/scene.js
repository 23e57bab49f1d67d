// A scratch project with a scripted agent, whose tickets and PRs are on a forge.
import fs from "node:fs";
import { onTestFinished } from "vitest";
import { TICKET } from "../../kit/calc.js";
import { processes, Scratch, until } from "../../kit/scratch.js";
import { standIn } from "./stand-ins/server.js";

export const ISSUE = TICKET.replace("# Division\n\n", "");
export const QUICK_CI = { window: "0.4s", poll: "0.15s", timeout: "60s" };

/** `finished` is the test's own `onTestFinished`, which a concurrent test has to pass on. */
function hostedProject(stage, { config = {}, env, finished = onTestFinished, ...rest } = {}) {
  const all = {
    ci: QUICK_CI,
    ...stage.config,
    ...config,
    forge: { ...stage.config.forge, listen: "off", ...config.forge },
  };
  const p = new Scratch({ ...rest, config: all, env: { ...stage.env, ...env } });
  finished(() => p.remove());
  const isHere = ({ pid }) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/cwd`) === p.root;
    } catch {
      return false;
    }
  };
  p.gantryProcesses = () => processes().filter((each) => / (supervise|listen) /.test(each.command) && isHere(each));
  return p;
}

/** With `origin` on the real Gitea, from which gantry has to find the forge by itself. */
export async function onGitea(gitea, { text = ISSUE, ...options } = {}) {
  const repo = await gitea.repository({ empty: true });
  const p = hostedProject(repo, options);
  p.git("remote", "add", "origin", repo.remote());
  p.git("push", "-q", "origin", "main");
  await until("Gitea to see the push", async () => !(await repo.api("team", "GET", "")).empty);
  p.name = String(await repo.openIssue({ text }));
  p.branch = `ticket/${p.name}`;
  return { p, repo };
}

/** With a stand-in for the API, and a real bare repository behind it. `ci` plays the CI for each head that it sees. */
export async function onStandIn(service, { ci = () => undefined, ...options } = {}) {
  const stage = await standIn(service);
  const { hub } = stage;
  const p = hostedProject(stage, options);
  (options.finished ?? onTestFinished)(stage.stop);
  const origin = p.addRemote();
  const heads = [];
  hub.headOf = (branch) => {
    const head = origin.git("rev-parse", branch);
    if (!heads.includes(head)) ci({ hub, head, count: heads.push(head) });
    return head;
  };
  p.name = String(hub.openIssue({ text: ISSUE, isMarkdown: true }));
  p.branch = `ticket/${p.name}`;
  return { p, stage, hub, origin, pull: () => [...hub.pulls.values()][0] };
}

/** Plays a CI that reports on each head of each open PR on the real Gitea, until the test ends. */
export function statusesFrom(repo, stateOf, finished) {
  const heads = [];
  let isOver = false;
  const loop = (async () => {
    for (; !isOver; await new Promise((resolve) => setTimeout(resolve, 150))) {
      for (const { head } of await repo.api("team", "GET", "/pulls?state=open")) {
        if (heads.includes(head.sha)) continue;
        await repo.setCheck(head.sha, "ci/lint", stateOf(heads.push(head.sha)), {
          summary: "calc.sh has no usage line",
        });
      }
    }
  })();
  finished(() => ((isOver = true), loop));
  return heads;
}
