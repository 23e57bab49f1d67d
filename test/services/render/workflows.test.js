// Real linters read the workflows, and their scripts run in a real shell. The forges' APIs are stand-ins.
import { execFile } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { promisify } from "node:util";
import { check } from "prettier";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { BIN } from "../../kit/scratch.js";
import { ALL, repository } from "../../unit/render/kit.js";
import { LINTERS } from "./install.mjs";

const TRIGGERS = { triage: null, audit: null, "dependency-update": null, quick: { triggers: ["label:ready to go"] } };

const run = (p, [program, ...args], env = {}) =>
  promisify(execFile)(program, args, {
    cwd: p.root,
    env: { ...p.env, PATH: `${p.home}:${LINTERS}:${p.env.PATH}`, ...env },
  }).then(
    ({ stdout, stderr }) => ({ code: 0, text: stdout + stderr }),
    ({ code, stdout, stderr }) => ({ code, text: stdout + stderr }),
  );

async function standIn(answer) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    requests.push({ url: request.url, body: Buffer.concat(await request.toArray()).toString() });
    response.end(JSON.stringify(answer));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

test("actionlint and zizmor pass every workflow, and fail one that puts event text in a script", async () => {
  const p = repository({ profiles: TRIGGERS });
  await p.call("render");
  expect(fs.readdirSync(`${p.root}/.github/workflows`)).toHaveLength(5);
  const lint = () => Promise.all([run(p, ["actionlint"]), run(p, ["zizmor", "--offline", "."])]);
  for (const { code, text } of await lint()) expect(code, text).toBe(0);
  const file = ".github/workflows/gantry-issue-opened-triage.yml";
  p.write({ [file]: p.read(file).replace("$EVENT_TITLE", "${{ github.event.issue.title }}") });
  for (const { code } of await lint()) expect(code).toBeGreaterThan(0);
});

test("Prettier leaves the rendered files as they are, and K7 does not count them", async () => {
  const p = repository({ profiles: TRIGGERS, render: { harnesses: ALL } });
  const own = p.tree();
  p.git("switch", "-q", "-c", "adopt");
  await p.call("render");
  const changed = [];
  for (const [filepath, text] of Object.entries(p.tree()))
    if (!(filepath in own) && !/\.(?:sh|toml)$/.test(filepath) && !(await check(text, { filepath })))
      changed.push(filepath);
  expect(changed).toEqual([]);
  p.commit("Render");
  expect(await p.call("check", "--only", "K7,config")).toMatchObject({ code: 0 });
});

test("the posting job quotes the report under its header, and leaves no mention", async () => {
  const p = repository({ profiles: TRIGGERS });
  await p.call("render");
  const { jobs } = parse(p.read(".github/workflows/gantry-issue-opened-triage.yml"));
  expect([jobs.run.permissions, jobs.post.permissions]).toEqual([{ contents: "read" }, { issues: "write" }]);
  const { url, requests } = await standIn({});
  const env = {
    GITHUB_API_URL: url,
    GITHUB_REPOSITORY: "o/r",
    TOKEN: "dummy",
    REPORT: btoa("Ask @team.\r\r# See #1 &#64;a ![x](y) $(id)"),
  };
  for (const NUMBER of ["7", ""]) await run(p, ["bash", "-e", "-c", jobs.post.steps[0].run], { ...env, NUMBER });
  expect(requests.map((each) => each.url)).toEqual(["/repos/o/r/issues/7/comments", "/repos/o/r/issues"]);
  const [header, quote] = JSON.parse(requests[0].body).body.replaceAll("\u200b", "·").split("\n\n");
  expect([header, quote]).toEqual([
    expect.stringContaining("A model wrote this"),
    "> Ask @·team.\n> \n> # See #·1 &·#·64;a !·[x](y) $(id)\n",
  ]);
});

test("each system's job passes a run's own PR, as a draft and when ready, and fails it without its evidence", async () => {
  const p = repository();
  const install = `printf '#!/bin/sh\\nexec node ${BIN} "$@"\\n' >"$HOME/gantry"; chmod +x "$HOME/gantry"`;
  const workflows = {};
  for (const [ci, file] of Object.entries({
    gitlab: ".gitlab/ci",
    azure: ".azure-pipelines",
    gitea: ".gitea/workflows",
    github: ".github/workflows",
  })) {
    p.configure({ render: { harnesses: ["claude"], ci, install } });
    await p.call("render");
    workflows[ci] = parse(p.read(`${file}/gantry-check.yml`));
  }
  p.commit("Render");
  p.addRemote();
  expect((await p.run()).status).toBe("ready");
  const body = await p.ok("pr", p.name);
  p.git("switch", "-q", p.branch);
  const job = (scripts, env) =>
    run(p, ["bash", "-e", "-c", scripts.filter(Boolean).join("\n")], { CI: "true", ...env });

  expect(workflows.github.on.pull_request.types).toContain("ready_for_review");
  const isForQueue = (step) => step.if === "github.event_name == 'merge_group'";
  const actions = (system, text, draft) => {
    p.write({
      "../event.json": JSON.stringify({
        pull_request: { base: { ref: "main" }, head: { ref: p.branch }, body: text, draft },
      }),
    });
    return job(
      workflows[system].jobs.check.steps.filter((step) => !isForQueue(step)).map((step) => step.run),
      { GITHUB_EVENT_PATH: `${p.top}/event.json` },
    );
  };
  const lacking = body.replace("## Review findings", "## Later");
  expect(await actions("github", lacking, true)).toMatchObject({ code: 0 });
  expect(await actions("gitea", lacking, false)).toMatchObject({
    code: 1,
    text: expect.stringContaining("no Review findings"),
  });

  const { url } = await standIn({ description: body });
  const comments = [{ author: { id: 1 }, content: `${body}\n<!-- gantry:whole-text.0a -->` }];
  const devOps = await standIn({ description: "Cut short.", createdBy: { id: 1 }, value: [{ name: "a b", comments }] });
  const gitlab = await job(workflows.gitlab["gantry check"].script, {
    CI_API_V4_URL: url,
    CI_JOB_TOKEN: "dummy",
    CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED: "true",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: p.branch,
  });
  const azure = await job(
    workflows.azure.jobs[0].steps.map((step) => step.bash),
    {
      SYSTEM_COLLECTIONURI: `${devOps.url}/`,
      AGENT_TEMPDIRECTORY: p.top,

      SYSTEM_PULLREQUEST_TARGETBRANCH: "refs/heads/main",
      SYSTEM_PULLREQUEST_SOURCEBRANCH: `refs/heads/${p.branch}`,
    },
  );
  for (const result of [gitlab, azure])
    expect(result).toMatchObject({ code: 0, text: expect.stringContaining("AC-1 proven") });

  const { on, concurrency, jobs } = workflows.github;
  expect(["merge_group" in on, concurrency, jobs.check.concurrency]).toEqual([true, undefined, undefined]);
  const BASE = p.git("rev-parse", "main");
  p.git("switch", "-q", "--detach");
  p.write({ "../event.json": JSON.stringify({ merge_group: { base_sha: BASE } }) });
  const queue = () => job([jobs.check.steps.find(isForQueue).run], { BASE, GITHUB_EVENT_PATH: `${p.top}/event.json` });
  expect(await queue()).toMatchObject({ code: 0, text: expect.stringContaining("unit") });
  p.commit("Break it", { "calc.sh": "exit 1\n" });
  expect(await queue()).toMatchObject({ code: 1 });
});
