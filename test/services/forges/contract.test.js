// One suite for every forge and one for every tracker. Gitea is real; the others are stand-ins.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hosting } from "../../../src/adapters/hosting/hosting.ts";
import { startGitea } from "./gitea.js";
import { azure } from "./stand-ins/azure.js";
import { github } from "./stand-ins/github.js";
import { gitlab } from "./stand-ins/gitlab.js";
import { jiraCloud, jiraDataCenter } from "./stand-ins/jira.js";
import { linear } from "./stand-ins/linear.js";
import { misfitsOf } from "./stand-ins/openapi.js";
import { standIn } from "./stand-ins/server.js";

let gitea;
beforeAll(async () => (gitea = await startGitea()) && undefined);
afterAll(() => gitea.stop());

const real = { name: "Gitea" };
const FORGES = [real, github, gitlab, azure];
const TRACKERS = [...FORGES, jiraCloud, jiraDataCenter, linear];
const named = (services) =>
  services.map((service) => [service === real ? "the real Gitea" : `a stand-in for ${service.name}`, service]);

async function open(service) {
  const stage = await (service === real ? gitea.repository() : standIn(service));
  onTestFinished(() => {
    stage.stop?.();
    expect([...new Set(stage.misfits)]).toEqual([]);
  });
  const connect = ({ env = stage.env, fork = [], wait = 5000, timeout = "20s", tracker } = {}) => {
    const config = { forge: { ...stage.config.forge, timeout }, tracker: { ...stage.config.tracker, ...tracker } };
    const site = { config, remote: [], fork, env: { PATH: "", ...env } };
    return { forge: hosting.forge(site, { wait, pause: 5 }), tracker: hosting.tracker(site, { wait, pause: 5 }) };
  };
  return Object.assign(stage, { connect }, connect());
}

async function withPull(service, body = "The text.") {
  const stage = await open(service);
  const head = await stage.hub.branch("ticket/1");
  const pull = await stage.forge.openPull({ branch: "ticket/1", baseBranch: "main", title: "Division", body });
  return { ...stage, head, pull };
}

async function threadContract(thread, say) {
  expect(await thread.list()).toEqual([]);
  await thread.add("summary.1", "First");
  for (const text of ["One", "Two", "Three"]) await say("maintainer", text);
  await say("outsider", "Four");
  await thread.edit((await thread.list())[0], "summary.2", "Second");

  const comments = await thread.list();
  expect(comments.map(({ text, mark, mine }) => [text, mark, mine])).toEqual([
    ["Second", "summary.2", true],
    ...["One", "Two", "Three", "Four"].map((text) => [text, undefined, false]),
  ]);
  expect(new Set(comments.map(({ id }) => id)).size).toBe(5);
  expect(Math.abs(comments[1].at - Date.now())).toBeLessThan(600_000);
  expect([await thread.canWrite(comments[1].author), await thread.canWrite(comments[4].author)]).toEqual([true, false]);
}

const PICTURE = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** The rights that are refused. */
async function refused(rights) {
  const tried = await Promise.allSettled(rights.map(({ attempt }) => attempt()));
  for (const { reason } of tried) if (reason && reason.status !== 403) throw reason;
  return rights.filter((_, index) => tried[index].reason).map(({ to }) => to);
}

/** With a token that may only read. */
function reading(stage) {
  stage.denied?.push(/^POST (?!\/graphql query)/, /mypermissions/);
  return stage.connect(stage.tokens && { env: { GITEA_TOKEN: stage.tokens.reading } });
}

const statesOf = (checks) => Object.fromEntries(checks.map(({ name, state }) => [name, state]));

// Azure DevOps keeps no old name, so git itself stops there.
test.each(named([real, github, gitlab]))(
  "a transferred repository works under its old name on %s",
  async (_, service) => {
    const { forge, tracker, hub } = await open(service);
    const head = await hub.branch("ticket/1");
    await hub.transfer("maintainer");

    const pull = await forge.openPull({ branch: "ticket/1", baseBranch: "main", title: "Division", body: "One." });
    await forge.editPull(pull, { body: "Two." });
    await forge.setDraft(pull, false);
    await forge.setStatus(pull, head, { state: "passed", summary: "Proven", isLast: true });
    await forge.thread(pull.number).add("summary.1", "First");
    expect(await forge.findPull("ticket/1")).toMatchObject({ number: pull.number, body: "Two.", draft: false });
    expect(await forge.thread(pull.number).list()).toMatchObject([{ text: "First" }]);
    expect(statesOf(await forge.checks(head, pull))).toEqual({ "gantry/proof": "passed" });
    expect((await tracker.issue(await tracker.create("Next", "Text."))).title).toBe("Next");
  },
);

test("a write is not redirected to another server, which would get the token", async () => {
  const { forge, faults, pull } = await withPull(github);
  const other = await open(github);
  faults.push({ on: /^PATCH/, status: 307, headers: { location: `${other.url}/api/v3/repos/team/shop/pulls/1` } });
  await expect(forge.editPull(pull, { body: "Two." })).rejects.toMatchObject({ status: 307 });
  expect(other.requests).toEqual([]);
});

test.each([
  ["a skipped job leaves a failure", { test: "failed" }, { title: "passed", test: "skipped" }, { test: "failed" }],
  [
    "a skipped job leaves a cancellation",
    { test: "cancelled" },
    { title: "passed", test: "skipped" },
    { test: "cancelled" },
  ],
  ["a skipped job leaves one at work", { test: "pending" }, { title: "passed", test: "skipped" }, { test: "pending" }],
  [
    "a skipped job leaves a wait for approval",
    { test: "approval" },
    { title: "passed", test: "skipped" },
    { test: "approval" },
  ],
  ["a missing job leaves a failure", { "test (a)": "failed" }, { title: "passed" }, { "test (a)": "failed" }],
  [
    "a run that skips all leaves all",
    { title: "passed", test: "failed" },
    { title: "skipped", test: "skipped" },
    { test: "failed" },
  ],
  ["a job that ran replaces a failure", { test: "failed" }, { title: "passed", test: "passed" }, { test: "passed" }],
  [
    "a matrix replaces its cancelled stem",
    { test: "cancelled" },
    { title: "passed", "test (a)": "passed" },
    { "test (a)": "passed" },
  ],
])("when a workflow runs again on GitHub, %s", async (_, first, second, standing) => {
  const { forge, hub, head, pull } = await withPull(github);
  for (const jobs of [first, second]) {
    const run = hub.nextId();
    for (const [name, state] of Object.entries(jobs)) hub.setCheck(head, name, state, { log: "", run, workflow: 0 });
  }
  expect(statesOf(await forge.checks(head, pull))).toEqual({ title: "passed", ...standing });
});

describe.each(named(FORGES))("the forge contract on %s", (_, service) => {
  test("names the token's user, and says how to log in when there is no token or a wrong one", async () => {
    const { forge, connect, env } = await open(service);
    expect((await forge.access()).user).toBe("bot");
    const variable = /_TOKEN|_PAT/;
    await expect(connect({ env: {} }).forge.access()).rejects.toMatchObject({
      message: expect.stringMatching(/no token/),
      fix: expect.stringMatching(variable),
    });
    const wrong = Object.fromEntries(Object.keys(env).map((name) => [name, "wrong"]));
    await expect(connect({ env: wrong }).forge.access()).rejects.toMatchObject({
      status: 401,
      passing: false,
      fix: expect.stringMatching(variable),
    });
  });

  test("opens a draft, finds it by its branch, edits it, marks it ready and back, and sees it merged", async () => {
    const body = `The text, with ünïcode and \`code\`.\n\n${"More. ".repeat(100)}End.`;
    const { forge, hub, head, pull } = await withPull(service, body);
    const opened = {
      title: "Division",
      body,
      draft: true,
      state: "open",
      head,
      branch: "ticket/1",
      baseBranch: "main",
      needsBase: false,
    };
    expect(pull).toMatchObject({ ...opened, url: expect.stringContaining(`/${pull.number}`) });
    expect(await forge.findPull("ticket/1")).toEqual(pull);
    expect(await forge.findPull("ticket/2")).toBeUndefined();
    await expect(
      forge.openPull({ branch: "ticket/1", baseBranch: "main", title: "Again", body }),
    ).rejects.toMatchObject({ passing: false, why: expect.stringMatching(/already exists/) });

    await hub.branch("release");
    await forge.editPull(pull, { body: "Another text.", baseBranch: "release" });
    await forge.setDraft(pull, false);
    expect(await forge.pull(pull.number)).toMatchObject({
      title: "Division",
      body: "Another text.",
      draft: false,
      baseBranch: "release",
    });
    await forge.editPull(pull, { baseBranch: "main" });
    await forge.setDraft(pull, true);
    expect(await forge.pull(pull.number)).toMatchObject({ title: "Division", body: "Another text.", draft: true });
    await forge.setDraft(pull, false);
    await hub.end(pull.number, "merged");
    expect((await forge.pull(pull.number)).state).toBe("merged");
    expect(await forge.findPull("ticket/1")).toBeUndefined();
    await expect(forge.pull(9999)).rejects.toMatchObject({ status: 404 });
  });

  test("opens a fork's PR upstream, and does not take it for one from a branch of the same name", async () => {
    const { hub, connect, fork, forge: upstream } = await open(service);
    const { forge } = connect({ fork: [fork] });
    const head = await hub.branch("ticket/1", { fork: true });
    const pull = await forge.openPull({ branch: "ticket/1", baseBranch: "main", title: "Division", body: "Text." });
    expect(await forge.findPull("ticket/1")).toMatchObject({ number: pull.number, head });
    expect(await upstream.findPull("ticket/1")).toBeUndefined();
    expect((await upstream.pull(pull.number)).isFork).toBe(true);
    await hub.end(pull.number, "closed");
    expect((await upstream.pull(pull.number)).state).toBe("closed");
  });

  test("changes a title, and leaves the draft state and the text", async () => {
    const { forge, pull } = await withPull(service);
    await forge.editPull(pull, { title: "Divide" });
    expect(await forge.pull(pull.number)).toMatchObject({ title: "Divide", draft: true, body: "The text." });
    await forge.setDraft({ ...pull, title: "Divide" }, false);
    await forge.editPull({ ...pull, draft: false }, { title: "Divide well", body: "More." });
    expect(await forge.pull(pull.number)).toMatchObject({ title: "Divide well", draft: false, body: "More." });
  });

  test("uploads a picture, also for a second time, and serves the same bytes", async () => {
    const { forge, tracker, pull } = await withPull(service);
    for (let count = 0; count < 2; count += 1) {
      const url = await forge.attach(pull, { name: "a1.png", type: "image/png", bytes: PICTURE });
      expect(await tracker.download(url, 1000)).toEqual(PICTURE);
    }
  });

  test("tries its rights with no change there, and tells a token that may only read", async () => {
    const stage = await open(service);
    const head = await stage.hub.branch("ticket/1");
    expect(await refused(stage.forge.rights(head))).toEqual([]);
    expect([await stage.forge.findPull("ticket/1"), await stage.forge.checks(head)]).toEqual([undefined, []]);
    expect(await refused(reading(stage).forge.rights(head))).toEqual([
      "open pull requests",
      ...([real, gitlab].includes(service) ? [] : ["set a commit status"]),
    ]);
  });

  test("names the checks that a branch requires, where it has such a rule", async () => {
    const { forge, hub } = await open(service);
    expect(await forge.requiredChecks("main")).toEqual([]);
    await hub.require(["unit", "lint (a)"]);
    expect(await forge.requiredChecks("main")).toEqual([real, github].includes(service) ? ["unit", "lint (a)"] : []);
  });

  test("keeps a PR's comments", async () => {
    const { forge, hub, pull } = await withPull(service);
    expect(pull.isFork).toBe(false);
    await threadContract(forge.thread(pull.number), (by, text) => hub.say(by, pull.number, text));
  });

  test("gives review comments and standing requests for changes, and takes a reply", async () => {
    const { forge, hub, pull } = await withPull(service);
    await hub.review("maintainer", pull.number, {
      verdict: "changes",
      text: "Not yet.",
      file: "calc.sh",
      line: 2,
      comment: "Name this.",
    });
    const remarks = await forge.remarks(pull.number);
    expect(remarks).toMatchObject([
      { requestsChanges: true, author: { name: "maintainer" } },
      { text: "Name this.", file: "calc.sh", line: 2, author: { name: "maintainer" }, mine: false },
    ]);
    await forge.reply(pull.number, remarks[1].discussion, "reply", "Done.");
    await hub.review("maintainer", pull.number, { verdict: "approved", text: "Good." });
    const after = [...(await forge.remarks(pull.number)), ...(await forge.thread(pull.number).list())];
    expect(after.map(({ text, mark }) => [text, mark])).toEqual([
      ["Name this.", undefined],
      ["Done.", "reply"],
    ]);
  });

  test("gives each check's newest state on exactly that commit, and none where there are none", async () => {
    const { forge, hub, head, pull } = await withPull(service);
    expect(await forge.checks(head, pull)).toEqual([]);
    await hub.setCheck(await hub.branch("other"), "elsewhere", "failed");
    for (const [name, state] of [
      ["a", "failed"],
      ["b", "pending"],
      ["c", "failed"],
      ["a", "passed"],
      ["d", "passed"],
    ])
      await hub.setCheck(head, name, state);
    await forge.setStatus(pull, head, { state: "pending", summary: "Not yet" });
    await forge.setStatus(pull, head, { state: "passed", summary: "2 of 3 criteria proven" });
    const checks = await forge.checks(head, pull);
    expect(statesOf(checks)).toEqual({ a: "passed", b: "pending", c: "failed", d: "passed", "gantry/proof": "passed" });
    expect(checks).toHaveLength(5);
    expect(checks.find(({ name }) => name === "gantry/proof").summary).toBe("2 of 3 criteria proven");
  });
});

describe.each(named(FORGES.slice(1)))("jobs and discussions on %s", (_, service) => {
  test("a job has a log and can be run again, and one may await approval", async () => {
    const { forge, hub, head, pull } = await withPull(service);
    for (const [name, state] of [
      ["lint", "passed"],
      ["unit", "failed"],
      ["deploy", "approval"],
    ])
      hub.setCheck(head, name, state, { log: `The log of ${name}.` });
    await forge.setStatus(pull, head, { state: "passed", summary: "Proven" });
    const checks = await forge.checks(head, pull);
    expect(statesOf(checks)).toEqual({ lint: "passed", unit: "failed", deploy: "approval", "gantry/proof": "passed" });
    const unit = checks.find(({ name }) => name === "unit");
    expect(await unit.log()).toBe("The log of unit.");
    await unit.rerun();
    const again = (await forge.checks(head, pull)).find(({ name }) => name === "unit");
    expect([again.state, again.id === unit.id]).toEqual(["pending", false]);
  });

  test("a resolved discussion is left out, and a PR that needs its base says so", async () => {
    const { forge, hub, pull } = await withPull(service);
    for (const comment of ["One", "Two", "Three"])
      hub.review("maintainer", pull.number, { file: "calc.sh", line: 1, comment });
    Object.assign(hub.pulls.get(pull.number), { needsBase: true }).discussions[2].resolved = true;
    expect((await forge.remarks(pull.number)).map(({ text }) => text)).toEqual(["One", "Two"]);
    expect((await forge.pull(pull.number)).needsBase).toBe(true);
  });
});

test("on Azure DevOps, a change is left out when no build policy applies to it", async () => {
  const { forge, hub, head, pull } = await withPull(azure);
  expect(await forge.leavesOut(pull)).toBe(false);
  hub.setCheck(head, "build", "filtered", { log: "" });
  expect([await forge.checks(head, pull), await forge.leavesOut(pull)]).toEqual([[], true]);
});

describe.each(named(TRACKERS))("the tracker contract on %s", (_, service) => {
  test("reads an issue by its number or its URL, and knows a stranger's URL and a file's name for none", async () => {
    const { tracker, hub, reference } = await open(service);
    const number = await hub.openIssue({ title: "Divide by_zero", text: "It prints a_b & 1 < 2." });
    const id = tracker.identify(`#${number}`);
    expect(id).toBe(reference(number));
    const issue = await tracker.issue(id);
    expect(issue).toMatchObject({
      id,
      name: id,
      title: "Divide by_zero",
      text: "It prints a_b & 1 < 2.",
      open: true,
      author: { name: "outsider" },
    });
    expect(issue.mention).toContain(id);
    expect(tracker.identify(issue.url)).toBe(id);
    for (const other of [issue.url.replace("127.0.0.1", "example.com"), "tickets/1.md", "../1", ""])
      expect(tracker.identify(other)).toBeUndefined();
    await hub.close(number);
    expect([(await tracker.issue(id)).open, await tracker.isOpen(id)]).toEqual([false, false]);
    await expect(tracker.issue(reference(9999))).rejects.toMatchObject({ status: 404, passing: false });
  });

  test("gives an uploaded file within a limit, and fetches no other address", async () => {
    const { tracker, hub, reference, url: own } = await open(service);
    const other = await open(github);
    const number = await hub.openIssue();
    const url = await hub.upload(number, "a shot.png", PICTURE);
    expect(await tracker.download(url, 1000)).toEqual(PICTURE);
    await expect(tracker.download(url, 10)).rejects.toMatchObject({ why: expect.stringMatching(/larger than/) });
    // On GitHub and GitLab, an upload is only a link in the text.
    const listed = [github, gitlab].includes(service) ? undefined : [{ name: "a shot.png", url }];
    expect((await tracker.issue(reference(number))).attachments).toEqual(listed);

    const elsewhere = other.url + new URL(url, own).pathname;
    for (const link of [elsewhere, `${own}/api/v1/user`, "file:///etc/passwd", "../a.png", "http://["])
      expect(await tracker.download(link, 1000)).toBeUndefined();
    expect(other.requests).toEqual([]);
  });

  test("tries its rights with no change there, and tells a token that may only read or is wrong", async () => {
    const stage = await open(service);
    const id = stage.reference(await stage.hub.openIssue());
    expect([await refused(stage.tracker.rights(id)), await stage.tracker.thread(id).list()]).toEqual([[], []]);
    const env = Object.fromEntries(Object.keys(stage.env).map((name) => [name, "expired"]));
    await expect(stage.connect({ env }).tracker.labelled("gantry")).rejects.toMatchObject({ status: 401 });
    expect(await refused(reading(stage).tracker.rights(id))).toContain("comment on the ticket");
  });

  test("keeps an issue's comments", async () => {
    const { tracker, hub, reference } = await open(service);
    const number = await hub.openIssue();
    await threadContract(tracker.thread(reference(number)), (by, text) => hub.say(by, number, text));
  });

  test("lists the open issues with a label, says who gave it, and whether the text has changed since", async () => {
    const { tracker, hub, reference } = await open(service);
    expect(await tracker.labelled("gantry")).toEqual([]);
    const numbers = [];
    for (let count = 0; count < 6; count += 1) numbers.push(await hub.openIssue());
    for (const label of ["a", "b", "c"]) await hub.label("bot", numbers[0], label);
    for (const number of numbers.slice(0, 5)) await hub.label("maintainer", number, "gantry");
    await hub.close(numbers[4]);
    expect(await tracker.labelled("gantry")).toEqual(numbers.slice(0, 4).map(reference));

    const id = reference(numbers[0]);
    expect((await tracker.issue(id)).labels.sort()).toEqual(["a", "b", "c", "gantry"]);
    expect(await tracker.labelling(id, "gantry")).toMatchObject({ by: { name: "maintainer" }, edited: false });
    expect(await tracker.labelling(reference(numbers[5]), "gantry")).toBeUndefined();
    await hub.edit(numbers[0], "Another text.");
    expect((await tracker.labelling(id, "gantry")).edited).toBe(true);
  });

  test("names the open issues that block one, and creates an issue", async () => {
    const { tracker, hub, reference } = await open(service);
    const number = await hub.openIssue();
    const open1 = await hub.openIssue();
    const done = await hub.openIssue();
    for (const other of [open1, done]) await hub.block(number, other);
    await hub.close(done);
    expect(await tracker.blockers(reference(number))).toEqual([reference(open1)]);
    expect(await tracker.issue(await tracker.create("New", "Its text."))).toMatchObject({
      title: "New",
      text: "Its text.",
      open: true,
    });
  });
});

describe.each(named(TRACKERS.slice(1)))("failures of %s", (_, service) => {
  async function withIssue(options) {
    const stage = await open(service);
    const id = stage.reference(stage.hub.openIssue());
    const { tracker } = stage.connect(options);
    await tracker.thread(id).list();
    return { ...stage, id, tracker };
  }
  const limited = { status: 429, headers: { "retry-after": "0" } };

  test.each([
    ["a rate limit", limited],
    ["a server error", { status: 503, text: "<html>" }],
    ["an empty reply", { status: 200 }],
    ["a dropped connection", { drop: true }],
    ["no reply", { hang: true }],
  ])("a read gets past %s", async (_, fault) => {
    const { tracker, id, faults } = await withIssue({ timeout: fault.hang ? "2s" : "20s" });
    faults.push(fault, ...(fault.hang ? [] : [fault]));
    expect((await tracker.issue(id)).title).toBe("Division");
    expect(faults).toEqual([]);
  });

  test("a comment is sent again after a rate limit, and not after a reply that was lost", async () => {
    const { tracker, id, faults } = await withIssue();
    faults.push(
      { ...limited, on: /^POST/ },
      { drop: true, on: /^POST/ },
      { status: 502, takesEffect: true, on: /^POST/ },
    );
    for (const mark of ["one", "two"])
      await expect(tracker.thread(id).add(mark, "Text")).rejects.toMatchObject({ passing: true });
    expect((await tracker.thread(id).list()).map(({ mark }) => mark)).toEqual(["one", "two"]);
  });

  test("a failure that lasts, a limit that resets too late, a refusal and a page of HTML are each told", async () => {
    const { tracker, id, faults } = await withIssue();
    const fails = (...injected) => (
      faults.push(...injected),
      tracker
        .thread(id)
        .list()
        .catch((error) => error)
    );
    expect(await fails(...Array(5).fill({ status: 500 }))).toMatchObject({ passing: true, why: "HTTP 500" });
    expect(await fails({ status: 429, headers: { "retry-after": "900" } })).toMatchObject({
      passing: true,
      why: "its rate limit resets in 900s",
    });
    expect(await fails({ status: 403, text: JSON.stringify(service.error("Not for you")) })).toMatchObject({
      passing: false,
      why: "HTTP 403: Not for you",
    });
    expect(await fails({ status: 200, text: "<html>Sign in</html>" })).toMatchObject({
      passing: false,
      why: "its reply is not JSON",
    });
  });

  test.skipIf(service === linear)("a second read is conditional, and still sees a change", async () => {
    const { tracker, id, hub, requests } = await withIssue();
    await tracker.thread(id).list();
    expect(requests.at(-1).status).toBe(304);
    hub.say("maintainer", 1, "New");
    expect(await tracker.thread(id).list()).toHaveLength(1);
  });
});

test("GitHub's limits come as 403 too, with the time of their reset", async () => {
  const { forge, faults } = await open(github);
  const spent = (seconds) => ({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds) },
  });
  faults.push(spent(0), { status: 403, headers: { "retry-after": "0" } });
  expect((await forge.access()).user).toBe("bot");
  faults.push(spent(3000));
  await expect(forge.access()).rejects.toMatchObject({
    passing: true,
    why: expect.stringMatching(/resets in (29\d\d|3000)s/),
  });
});

test("the descriptions refuse a wrong field, a wrong type and a missing one", () => {
  const label = { $ref: "#/components/schemas/label" };
  expect(misfitsOf({ nmae: "x", id: "1" }, label, "it", false)).toEqual([
    "it.nmae is not described",
    "it.id is string, not integer",
  ]);
  expect(misfitsOf({}, label, "it", true)).toContain("it.name is missing");
  for (const [service, gives] of [
    [azure, "GitPullRequest"],
    [gitlab, "MergeRequestSchema"],
    [jiraCloud, "Issue"],
  ]) {
    const exchange = {
      route: { gives },
      query: { "api-version": "7.1" },
      reply: { nmae: "x", [service === jiraCloud ? "key" : "title"]: 1 },
    };
    expect(service.misfits(exchange)).toEqual(["reply.nmae is not described", expect.stringMatching(/cannot be 1/)]);
  }
});

describe("rich text and a field of acceptance criteria", () => {
  const criteriaOf = async ({ tracker, hub, reference }, fields) =>
    hosting.readIssue(await tracker.issue(reference(hub.openIssue(fields)))).ticket.criteria.map(({ text }) => text);
  const text = (words, ...marks) => ({ type: "text", text: words, marks: marks.map((type) => ({ type })) });
  const node = (type, content, attrs) => ({ type, content, attrs });
  const doc = (...content) => ({ type: "doc", version: 1, content });
  const expected = ["`divide 12 4` prints 3.", "a_b < 2 holds."];

  test("Jira Cloud: a task list under a heading, and a bullet list in the field", async () => {
    const stage = await open(jiraCloud);
    const lines = [[text("divide 12 4", "code"), text(" prints 3.")], [text("a_b < 2 holds.")]];
    const tasks = node(
      "taskList",
      lines.map((line) => node("taskItem", line, { state: "TODO" })),
    );
    expect(
      await criteriaOf(stage, { text: doc(node("heading", [text("Acceptance criteria")], { level: 3 }), tasks) }),
    ).toEqual(expected);
    const bullets = node(
      "bulletList",
      lines.map((line) => node("listItem", [node("paragraph", line)])),
    );
    expect(await criteriaOf(stage, { text: "Why.", criteria: doc(bullets) })).toEqual(expected);
    expect(
      await criteriaOf(stage, { text: "Why.", criteria: doc(...lines.map((line) => node("paragraph", line))) }),
    ).toEqual(expected);
  });

  test("Jira Data Center and Azure Boards: HTML", async () => {
    const list = "<ul><li><code>divide 12 4</code> prints 3.</li><li>a_b &lt; 2&nbsp;holds.</li></ul>";
    expect(
      await criteriaOf(await open(jiraDataCenter), { html: `<h2><a name="x"></a>Acceptance criteria</h2>${list}` }),
    ).toEqual(expected);
    const stage = await open(azure);
    expect(await criteriaOf(stage, { text: "Why.", criteria: list })).toEqual(expected);
    expect(await criteriaOf(stage, { criteria: list.replace(/<\/?ul>/g, "").replaceAll("li>", "div>") })).toEqual(
      expected,
    );
  });
});

test.each(named([jiraCloud, linear]))(
  "a ticket moves by the usual names, or by the configured ones, on %s",
  async (_, service) => {
    const { hub, tracker, connect } = await open(service);
    const issue = hub.issues.get(hub.openIssue());
    const seen = [];
    for (const phase of ["started", "ready", "started", "ready", "merged", "ready"])
      await tracker.move("SHOP-1", phase).then(() => seen.push(issue.state));
    expect(seen).toEqual(["In Progress", "In Review", "In Review", "In Review", "Done", "Done"]);
    const configured = connect({ tracker: { states: { started: "to do", ready: "QA" } } }).tracker;
    await configured.move("SHOP-1", "started");
    expect(issue.state).toBe("To Do");
    await expect(configured.move("SHOP-1", "ready")).rejects.toMatchObject({
      fix: expect.stringContaining("tracker.states.ready"),
    });
  },
);

describe("on a stand-in for GitHub", () => {
  test("an app's token is not taken for one that may not push", async () => {
    const { forge, hub } = await open(github);
    hub.isApp = true;
    expect(await forge.access()).toEqual({ user: "bot", canPush: undefined });
  });

  test("a fine-grained token reads the jobs through Actions, and a check that it cannot see is no pass", async () => {
    const { forge, hub, head, pull, denied } = await withPull(github);
    denied.push(/check-runs/);
    hub.setCheck(head, "unit", "failed", { log: "Boom." });
    const [unit, ...others] = await forge.checks(head, pull);
    expect([unit.name, unit.state, await unit.log(), others]).toEqual(["unit", "failed", "Boom.", []]);
    hub.setCheck(head, "unit", "passed", { log: "" });
    expect(statesOf(await forge.checks(head, pull))).toEqual({ unit: "passed" });
    hub.pulls.get(pull.number).isUnstable = true;
    expect(Object.values(statesOf(await forge.checks(head, pull)))).toEqual(["passed", "pending"]);
    expect(await refused(forge.rights(head))).toEqual([expect.stringContaining("other apps' checks")]);
  });

  test("a job that may fail is excused, and a report of failed tests in a run that passed is not", async () => {
    const { forge, hub, head, pull } = await withPull(github);
    const run = hub.nextId();
    hub.setCheck(head, "nightly", "failed", { log: "", run, mayFail: true });
    hub.setCheck(head, "report", "failed", { log: "", run, byStep: true });
    expect(await forge.checks(head, pull)).toMatchObject([{ state: "skipped", isExcused: true }, { state: "failed" }]);
  });
});

test("on a stand-in for GitLab, the proof's status joins the pipeline, makes none early, and fails none", async () => {
  const { forge, hub, head, pull, faults } = await withPull(gitlab);
  expect([await forge.setStatus(pull, head, { state: "passed", summary: "Proven" }), hub.checks]).toEqual([false, []]);
  const { id } = hub.setCheck(head, "unit", "passed", { log: "" });
  faults.push({ on: /^POST.*statuses/, status: 409 });
  expect(await forge.setStatus(pull, head, { state: "failed", summary: "0 of 1" })).toBe(true);
  expect(hub.statusesOn(head)).toMatchObject([{ state: "skipped", summary: "Failed: 0 of 1", pipeline: id }]);
});

describe.each(named([jiraCloud, jiraDataCenter]))("on %s", (_, service) => {
  test("an internal note is left out, and gantry's own comments are internal", async () => {
    const { tracker, hub } = await open(service);
    const { comments } = hub.issues.get(hub.openIssue());
    for (const by of ["maintainer", "bot"]) comments.push(hub.note(by, "Between us.", { isInternal: true }));
    await tracker.thread("SHOP-1").add("summary", "At work.");
    expect([await tracker.thread("SHOP-1").list(), comments[2].isInternal]).toMatchObject([
      [{ text: "At work." }],
      true,
    ]);
  });

  test("tracker.api takes the requests of a token with scopes, and links keep the site's address", async () => {
    const { connect, hub, url } = await open(service);
    const { tracker } = connect({ tracker: { url: "https://shop.invalid", api: url } });
    const link = hub.upload(hub.openIssue(), "a.png", PICTURE).replace(url, "https://shop.invalid");
    expect((await tracker.issue("SHOP-1")).url).toBe("https://shop.invalid/browse/SHOP-1");
    expect(await tracker.download(link, 1000)).toEqual(PICTURE);
    hub.lacks = "TRANSITION_ISSUES";
    expect(await refused(tracker.rights("SHOP-1"))).toEqual(["change the ticket's state"]);
  });
});

describe("on a stand-in for Linear", () => {
  test("a rate limit comes as 400, with its reset in milliseconds", async () => {
    const { tracker, faults } = await open(linear);
    const headers = {
      "x-ratelimit-requests-remaining": "0",
      "x-ratelimit-requests-reset": String(Date.now() + 900_000),
    };
    faults.push({
      status: 400,
      headers,
      text: JSON.stringify({ errors: [{ message: "No.", extensions: { code: "RATELIMITED" } }] }),
    });
    await expect(tracker.issue("SHOP-1")).rejects.toMatchObject({
      passing: true,
      why: expect.stringMatching(/resets in (89\d|90\d)s/),
    });
  });

  test("an integration's comment is nobody's, and a label with no history is its creator's", async () => {
    const { tracker, hub, connect } = await open(linear);
    hub.say(null, hub.openIssue({ labels: ["gantry"] }), "From a chat.");
    const thread = tracker.thread("SHOP-1");
    expect(await thread.canWrite((await thread.list())[0].author)).toBe(false);
    expect(await tracker.labelling("SHOP-1", "gantry")).toMatchObject({ by: { name: "outsider" }, edited: false });
    await expect(connect({ tracker: { project: "NOPE" } }).tracker.labelled("gantry")).rejects.toThrow(/no team NOPE/);
  });

  test("the schema refuses a wrong field, a wrong argument and a missing one", async () => {
    const { url, env, misfits } = await open(linear);
    const headers = { authorization: env.LINEAR_API_KEY, "content-type": "application/json" };
    for (const query of [
      "{ viewer { nmae } }",
      "{ issues(filter: { labels: 1 }) { nodes { id } } }",
      "{ issue { id } }",
    ])
      await fetch(`${url}/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) });
    expect(misfits.splice(0)).toEqual(
      [/"nmae"/, /IssueLabelCollectionFilter/, /"id".*required/].map((each) => expect.stringMatching(each)),
    );
  });
});
