// The page in a real Chromium, with real runs of a scripted agent.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CALC, calcSample, HALF, TICKET } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { asks, done, objects } from "../../kit/script.js";
import { expectAccessible, expectAllOfPr, visit } from "./visit.js";

const MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1>";
const FILE = "<img src=x onerror=window.ran=1><script>window.ran=1</script>.txt";
const SECRET = "a-made-up-secret-for-this-test";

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
  await sees("The developer gets this", ".toast");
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
  await sees("Proven, on an older head");
  expect(await page.locator("[data-is=proven], [data-is=ready]").count()).toBe(0);

  expect([await page.evaluate("window.ran"), faults]).toEqual([undefined, []]);
  await server.stop();
  await sees("gantry view does not answer");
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
    ["how to set up a monorepo", "Set up › A monorepo"],
    ["holds", "Run your first ticket › proven or holds"],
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

test("a turn shows its findings, a moved branch is said, and the statistics are the sum of what agents reported", async () => {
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
  await expectAllOfPr(page, p);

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

test("--team shows another clone's run with its diff, and takes no action on it", async () => {
  const script = { implement: [{ answer: asks("Round down?"), write: { "calc.sh": CALC.right } }] };
  const p = project({ config: { remote: { record: true } }, script });
  p.addRemote();
  const other = p.clone("other");
  ends(await p.run(), "awaiting_human");

  const { page, server, faults, sees, click, stands } = await visit(other, "view", "--team");
  await sees("Nothing needs you");
  await click("link", "Runs");
  await click("link", /Division.*in another clone/);
  await stands("awaiting_human");
  await sees("This run is another clone's");
  expect(await page.locator("main button, main textarea").count()).toBe(0);
  await expectAccessible(page, "team");
  await click("link", "Changes");
  await sees("calc.sh");

  const headers = { authorization: `Bearer ${server.token}`, origin: server.origin };
  const { id } = await (await fetch(`${server.origin}/api/runs/divide`, { headers })).json();
  const body = JSON.stringify({ id, action: { type: "resumed" } });
  const refused = await fetch(`${server.origin}/api/runs/divide/messages`, { method: "POST", headers, body });
  expect([refused.status, (await refused.json()).what]).toEqual([400, "run divide is another clone's"]);
  expect([[...(await other.json("status"))], faults]).toEqual([[], []]);
});
