// The page in a real Chromium, with real runs of a scripted agent.
import fs from "node:fs";
import path from "node:path";
import axe from "axe-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { CALC, calcSample, HALF, TICKET } from "../../kit/calc.js";
import { featureSample, NAME, PATHS, planOf, specOf } from "../../kit/feature.js";
import { ends, project } from "../../kit/project.js";
import { asks, done, objects } from "../../kit/script.js";
import { launch, serve } from "./browser.js";

const MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1>";
const FILE = "<img src=x onerror=window.ran=1><script>window.ran=1</script>.txt";
const SECRET = "a-made-up-secret-for-this-test";

let browser;
beforeAll(async () => void (browser = await launch()));
afterAll(() => browser?.close());

async function visit(p, ...words) {
  const server = await serve(p, ...words);
  const page = await browser.newPage({ reducedMotion: "reduce" });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      request
        .url()
        .replace(/^blob:/, "")
        .startsWith(server.origin) || faults.push(request.url()),
  );
  onTestFinished(() => Promise.all([page.close(), server.stop()]));
  await page.goto(server.url);
  const sees = (text, within = "main") => page.locator(within).getByText(text).first().waitFor();
  const click = (role, name) => page.getByRole(role, { name }).first().click();
  const stands = (status) => page.locator(`.head [data-is=${status}]`).waitFor();
  return { page, server, faults, sees, click, stands };
}

/** Nothing serious in light at a desk's width, or in dark at a phone's, where nothing may stick out either. */
async function expectAccessible(page) {
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 375],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      page.url(),
    ).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), page.url()).toBeLessThanOrEqual(width);
  }
}

test("a live run is watched, answered, steered and given a round, and ends ready; its texts stay text", async () => {
  const ticket = `${TICKET.replace("Division", `Division \`${MARKUP}\``)}\n## Notes\n\n${MARKUP}\n\n[trap](javascript:window.ran=1)\n`;
  const p = project({
    files: { [calcSample.ticket]: ticket },
    env: { SAMPLE_TOKEN: SECRET },
    config: { limits: { rounds: 0 }, worktree: { env: ["SAMPLE_TOKEN"] } },
    script: {
      "write-tests": [
        {
          sh: `echo '${MARKUP}'; echo "key $SAMPLE_TOKEN"; until [ -e "$folder/released/ask" ]; do [ -d "$folder" ] || exit 9; sleep 0.05; done`,
          answer: asks(`Round down? ${MARKUP}`),
          write: {},
        },
        {},
      ],
      implement: [
        { ...HALF, hold: "code" },
        { write: { "calc.sh": CALC.right, [FILE]: `${MARKUP}\n` }, answer: { ...done(), usage: { usd: 0.25 } } },
      ],
    },
  });
  const { page, server, faults, sees, click, stands } = await visit(p, "view");
  await sees("No runs yet");
  expect(page.url()).not.toContain(server.token);

  await p.ok("start", calcSample.ticket);
  await click("link", /Running.*Division/);
  await sees(MARKUP, ".transcript");
  expect(p.read(".git/gantry/runs/divide/turns/1/stdout")).toContain(SECRET);
  await sees("key ***", ".transcript");

  await click("link", "Inbox");
  p.release("ask");
  await sees(`Round down? ${MARKUP}`);
  await expectAccessible(page);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.getByLabel("Your answer to Q1").fill("Yes, round down.");
  await page.reload();
  await stands("awaiting_human");
  await expectAccessible(page);
  await page.getByLabel("Your answer to Q1").press("Control+Enter");

  await sees("At work: implement");
  await click("button", "Steer");
  await page.getByLabel("Role", { exact: true }).selectOption("developer");
  await page.getByLabel("A directive").fill("Mind the zero.");
  await click("button", "Send");
  await sees("The developer gets this");
  await click("button", "Pause");
  await stands("paused");
  p.release("code");
  await click("button", "Resume");
  await click("button", "Allow a round");
  await stands("ready");
  ends(await p.wait(), "ready");
  expect(p.calls("write-tests")[1].answers[0].answer).toBe("Yes, round down.");
  expect(p.calls("implement")[1].directives).toEqual(["Mind the zero."]);

  const sides = await page.locator(".proof").first().locator(".side").allInnerTexts();
  expect(sides).toEqual([
    expect.stringMatching(/Without.*Failed.*expected 3/s),
    expect.stringMatching(/With the.*Passed/s),
  ]);
  expect(await page.locator(".edge.taken.back").evaluateAll((all) => all.map(({ dataset }) => dataset.edge))).toEqual([
    "check implement",
  ]);
  await expectAccessible(page);
  for (const [place, text] of [
    ["runs/divide/timeline", "A person answered Q1"],
    ["runs/divide/findings", "The proof of AC-2 fails"],
    ["runs/divide/cost", "$0.25"],
    ["runs/divide/ticket", "trap"],
    ["runs/divide/turns/1", MARKUP],
    ["runs/divide/turns/4/diff", `+${MARKUP}`],
    ["stats", "check unit"],
    ["runs?status=ready", "2/3 proven"],
  ]) {
    await page.goto(`${server.origin}/#/${place}`);
    await sees(text, place.startsWith("runs/") ? ".flow" : "main");
    if (place.endsWith("diff")) await sees(FILE, ".path");
    if (place.endsWith("ticket")) await sees(MARKUP, ".prose > p, .prose");
    expect(await page.locator("main script, main img, main a[href^=javascript]").count()).toBe(0);
    await expectAccessible(page);
  }
  await page.keyboard.press("/");
  await page.keyboard.type("nothing like it");
  await sees("No run matches");

  // A commit that nobody has judged, and a damaged record beside it.
  await click("link", "Inbox");
  await sees("Ready for your review");
  p.commitOnBranch("Unjudged", { "calc.sh": CALC.half });
  fs.mkdirSync(path.join(p.root, ".git/gantry/runs/torn"));
  p.write({ ".git/gantry/runs/torn/record.jsonl": "not\na record\n" });
  await sees("is damaged at line 1");
  await click("link", /Blocked.*verdict is void/);
  await stands("blocked");
  expect(await page.locator("[data-is=proven], [data-is=ready], .side").count()).toBe(0);

  expect([await page.evaluate("window.ran"), faults]).toEqual([undefined, []]);
  await server.stop();
  await sees("gantry view does not answer");
});

test("a feature is rejected and approved at its gates, bound to the text shown, and has a graph and a stack", async () => {
  const p = project({ sample: featureSample(["none", "1"]) });
  await p.gantry("build", "Operations", "--name", NAME);
  const { page, faults, sees, click, stands } = await visit(p, "view", NAME);
  await sees("One script for each.", ".excerpt");
  await expectAccessible(page);
  await page.getByLabel("To reject it").fill("Say more.");
  await click("button", "Reject");
  const digests = [];
  for (const [document, button] of [
    ["design", "Approve"],
    ["spec", "Approve"],
    ["plan", "Go"],
  ]) {
    await expect.poll(async () => (await p.wait()).gate?.document, { timeout: 60_000 }).toBe(document);
    digests.push((await p.wait()).gate.digest);
    await page.reload();
    await click("button", button);
    await sees("Approved.");
  }
  await stands("ready");
  const events = await p.json("record", NAME);
  expect(events.filter(({ type }) => type === "approved").map(({ seen }) => seen)).toEqual(digests);
  expect(events.find(({ type }) => type === "rejected").text).toBe("Say more.");

  await click("link", "Features");
  await sees("2 increments");
  await expectAccessible(page);
  await click("link", /Operations/);
  await sees("op2 prints its number", ".prose");
  expect(await page.locator(".edge.need").count()).toBe(1);
  expect(await page.getByRole("rowheader").allInnerTexts()).toEqual(["2. Add op2", "1. Add op1"]);
  await click("link", /^Plan$/);
  await sees("Increment 2: Add op2", ".prose");
  await expectAccessible(page);
  expect(faults).toEqual([]);
});

/** With PICTURES set to a folder, a person can look at what the test saw. */
async function photograph(page, name) {
  for (const width of process.env.PICTURES ? [375, 1280] : []) {
    await page.setViewportSize({ width, height: 800 });
    await page.screenshot({ path: path.join(process.env.PICTURES, `${name}-${width}.png`), fullPage: true });
  }
}

test("a feature shows its blocked and its asking increment, and each is helped from there", async () => {
  const needs = ["none", "none", "1, 2"];
  const says = (answer) => `{ printf %s '${JSON.stringify(answer)}' >"$GANTRY_ANSWER"; exit; }`;
  const blocked = { outcome: "blocked", handoff: { reason: "The database is down." } };
  const once = `! mkdir "$folder/met-$GANTRY_RUN" 2>/dev/null || case $GANTRY_RUN in ops-1) ${says(blocked)};; ops-2) ${says(asks("Which shell?"))};; esac`;
  const p = project({
    sample: featureSample(needs, once),
    files: { [PATHS.spec]: specOf(3), [PATHS.plan]: planOf(needs) },
  });
  await p.gantry("execute", NAME);
  const { page, faults, sees, click, stands } = await visit(p, "view", NAME);
  await sees("The database is down.", ".attention");
  expect(await page.locator(".head").getByRole("button", { name: "Resume" }).count()).toBe(0);
  await photograph(page, "run");

  await click("link", "Features");
  await sees("Blocked", ".feature");
  expect(await page.locator(".feature .badge").allInnerTexts()).toEqual(["Blocked", "Needs you"]);
  await photograph(page, "board");
  await click("link", /Operations/);
  await stands("blocked");
  await sees("Which shell?");
  expect(await page.getByRole("link", { name: "Increment 1: Add op1" }).getAttribute("href")).toBe("#/runs/ops-1");
  await expectAccessible(page);
  await photograph(page, "feature");

  await page.getByLabel("Your answer to Q1").fill("sh");
  await click("button", "Answer");
  await click("button", "Resume");
  await stands("in-review");
  expect([(await p.wait()).status, faults]).toEqual(["ready", []]);
});

/** Runs in the page: the smallest text as it is drawn, and the points of edges that lie inside a box. */
const MEASURE = `(() => {
  const svg = document.querySelector("svg:has(rect[width='200'])");
  const boxes = [...svg.querySelectorAll("rect")].map((rect) => rect.getBoundingClientRect());
  const paths = [...svg.querySelectorAll("path")];
  const hidden = paths.flatMap((path) =>
    Array.from({ length: path.getTotalLength() }, (_, at) => path.getPointAtLength(at))
      .map(({ x, y }) => new DOMPoint(x, y).matrixTransform(path.getScreenCTM()))
      .filter(({ x, y }) => boxes.some((box) => x > box.left + 1 && x < box.right - 1 && y > box.top + 1 && y < box.bottom - 1)));
  const sizes = [...svg.querySelectorAll("text")].map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a);
  return { boxes: boxes.length, edges: paths.length, hidden: hidden.length, smallest: Math.min(...sizes) };
})()`;

test("twelve increments are drawn in readable text with no edge behind a box, and a waiting plan says what is next", async () => {
  const needs = ["none", "1", "1", "1", "1", "1", "1", "none", "2, 3", "4, 8", "1, 9", "5, 7, 10, 11"];
  const spec = specOf(12).replace("op1 prints", `**op1** with \`${"a_long_name_".repeat(9)}\` prints`);
  const p = project({ files: { [PATHS.spec]: spec, [PATHS.plan]: planOf(needs) } });
  const { page, faults, sees, click } = await visit(p, "view");
  await click("link", "Features");
  await click("link", /Operations/);
  await sees(`gantry execute ${PATHS.plan}`);
  await expectAccessible(page);
  await page.setViewportSize({ width: 375, height: 800 });
  expect([await page.evaluate(MEASURE), faults]).toEqual([{ boxes: 12, edges: 16, hidden: 0, smallest: 11 }, []]);
  await photograph(page, "twelve");

  await p.ok("visualize", PATHS.plan);
  await page.setViewportSize({ width: 375, height: 800 });
  await page.goto(`file://${p.root}/ops-plan.html`);
  expect(await page.evaluate(MEASURE)).toEqual({ boxes: 12, edges: 16, hidden: 0, smallest: 12 });
  expect(await page.locator(".coverage strong").innerText()).toBe("op1");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
  await photograph(page, "visualize");
});

test("the manual is searched from outside any repository, and has generated references and no dead link", async () => {
  const p = project();
  p.cwd = p.home;
  const { page, server, faults, sees } = await visit(p, "docs", "telemetry");
  await expectAccessible(page);
  await page.keyboard.press("/");
  await page.keyboard.type("gantry view no-open");
  await page.getByRole("link", { name: "Command reference › gantry view" }).click();
  await sees("print the address, and start no browser");
  await page.getByRole("link", { name: "Configuration reference" }).click();
  expect(await page.getByRole("row", { name: "limits.rounds" }).first().innerText()).toMatch(
    /integer\s+3\s+Trips back/,
  );

  for (const [question, first] of [
    ["how to set up a monorepo", "How to set up a monorepo"],
    ["holds", "How gantry works › holds"],
  ]) {
    await page.getByRole("searchbox").fill(question);
    await expect.poll(() => page.locator(".hits strong").first().textContent()).toBe(first);
  }

  const texts = new Map();
  const read = async (url) =>
    texts.get(url) ?? texts.set(url, await fetch(url).then((reply) => (reply.ok ? reply.text() : ""))).get(url);
  const dead = [];
  await read(`${server.origin}/docs/index.html`);
  for (const [url, html] of texts) {
    for (const [, href] of url.endsWith(".html") ? html.matchAll(/ (?:href|src)="(?!\w+:)([^"]+)"/g) : []) {
      const { origin, pathname, hash } = new URL(href, url);
      if (!(await read(origin + pathname)).includes(hash && ` id="${hash.slice(1)}"`) || !texts.get(origin + pathname))
        dead.push(`${url}: ${href}`);
    }
  }
  expect([dead, faults]).toEqual([[], []]);
  expect(texts.size).toBeGreaterThan(20);
  expect((await p.gantry("docs", "nonsense")).text).toContain("command-reference");
});

test("the page has every warning of the PR's text, and the statistics are the sum of what agents reported", async () => {
  const paid = (answer, usd) => ({ ...answer, usage: { usd } });
  const choices = { assumptions: ["Whole numbers are enough."], deviations: ["It truncates."] };
  const review = objects({ summary: "Say so.", file: "calc.sh" }, { summary: "And why." }, { summary: "And how." });
  const p = project({
    config: { limits: { size: 1 } },
    script: {
      implement: [
        { write: { "calc.sh": `${CALC.right}true\n`, ".github/note.yml": "a: 1\n" }, answer: paid(done(choices), 1) },
        { write: { "calc.sh": `${CALC.right}true # So.\n` }, answer: paid(done(), 0.25) },
      ],
      "review:quality": [{ answer: paid(review, 0.5) }, {}],
    },
  });
  ends(await p.run("--allow-path", ".github/note.yml"), "awaiting_human");
  await p.ok("approve", "divide");
  ends(await p.wait(), "ready");

  const { page, sees, server } = await visit(p, "view", "divide");
  await sees("For the reviewer");
  const [, part] = /## For the reviewer\n([^]*?)\n## Proof/.exec(await p.ok("pr", "divide"));
  const warnings = part
    .split("\n")
    .map((line) => line.replace(/^[#-]+ |[`*\\]/g, ""))
    .filter(Boolean);
  expect(warnings.join("\n")).toMatch(/Deviation[^]*Assumed[^]*Size waiver[^]*note\.yml[^]*AC-3 holds/);
  const shown = await page.locator("main").innerText();
  expect(warnings.filter((line) => !shown.includes(line))).toEqual([]);
  await expectAccessible(page);

  await page.goto(`${server.origin}/#/runs/divide/turns/4`);
  await sees("And how.");
  await page.setViewportSize({ width: 390, height: 800 });
  expect((await page.locator(".facts-line").boundingBox()).width).toBeGreaterThan(200);

  p.git("switch", "-q", p.branch);
  p.commit("Add more", { "more.txt": "More.\n" });
  p.git("switch", "-q", "main");
  await page.goto(`${server.origin}/#/runs/divide/changes`);
  await sees("The branch has moved since.");

  await p.run("--fresh");
  const spent = (await p.json("status", "divide")).cost.usd + 1.75;
  await page.goto(`${server.origin}/#/stats`);
  await sees(`$${spent.toFixed(2)}`, ".tiles");
  expect((await p.json("stats")).catches).toContainEqual(expect.objectContaining({ name: "review:quality", count: 1 }));
});

test("a blocked run's buttons do what its next step says, and report what happened", async () => {
  const p = project({
    config: { worktree: { setup: "exit 3" } },
    script: { "write-tests": [{ answer: asks("Which?\n\n```js\na < b\n```"), write: {} }] },
  });
  ends(await p.run(), "blocked");
  const { page, sees, click, stands } = await visit(p, "view", "divide");
  await click("button", "Resume");
  await stands("blocked");
  p.configure({});
  await click("button", "Reload the configuration");
  await stands("awaiting_human");
  await sees("a < b", ".attention pre");
  expect(await page.locator(".attention").innerText()).not.toContain("```");
});
