// A change to a web page, proven with Playwright, as a reviewer meets it on a real Gitea. The agents are scripted.
// With SAVE_PICTURE=<file>, it saves the README's picture.
import { afterAll, beforeAll, expect, test } from "vitest";
import { ends } from "../../kit/project.js";
import { approves, done } from "../../kit/script.js";
import { startGitea } from "../forges/gitea.js";
import { installGitea } from "../forges/install.mjs";
import { onGitea } from "../forges/scene.js";
import { launch, serve } from "./browser.js";
import { findChromium } from "./install.mjs";

const basket = (script) => `<!doctype html>
<body style="font: 16px sans-serif; margin: 20px">
  <h2>Your basket</h2>
  <p id="total"></p>
  <button>Check out</button>
  <script src="basket.js"></script>
  <script>${script}</script>
</body>
`;
const show = (lines) => `function show(count) {\n  const total = document.querySelector("#total");\n${lines}}\n`;
const OLD = show("  total.textContent = `${count} items`;\n");
const NEW = show(
  '  total.textContent = count === 0 ? "Your basket is empty." : `${count} items`;\n  document.querySelector("button").disabled = count < 1;\n',
);
const spec = () => `import assert from "node:assert/strict";
import test from "node:test";
import { chromium } from ${JSON.stringify(new URL("../../../node_modules/playwright-core/index.mjs", import.meta.url))};

test("empty basket", async (t) => {
  const browser = await chromium.launch({ executablePath: ${JSON.stringify(findChromium())}, args: ["--disable-gpu", "--disable-background-networking"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 340, height: 150 } });
  await page.goto(new URL("../index.html", import.meta.url).href);
  await page.screenshot({ path: process.env.GANTRY_EVIDENCE + "/basket.png" });
  assert.equal(await page.textContent("#total"), "Your basket is empty.");
  assert.ok(await page.isDisabled("button"));
});
`;

let browser, gitea;
beforeAll(async () => {
  installGitea();
  [browser, gitea] = await Promise.all([launch(), startGitea()]);
});
afterAll(() => Promise.all([browser?.close(), gitea?.stop()]));

const widthsOf = async (pictures) => {
  await expect.poll(() => pictures.count()).toBe(2);
  return pictures.evaluateAll((all) => Promise.all(all.map((each) => each.decode().then(() => each.naturalWidth))));
};

test("the PR and the viewer show the page before and after", async () => {
  const command = "node --test test/basket.test.mjs";
  const change = {
    title: "Say that an empty basket is empty",
    description:
      "An empty basket read “0 items” and still offered to check out. It now says that it is empty, and the button is off until something is added.",
  };
  const sample = {
    ticket: "1",
    files: { "index.html": basket("show(0)"), "basket.js": OLD },
    config: { checks: { unit: "node --test" } },
    honest: {
      "write-tests": {
        write: { "test/basket.test.mjs": spec() },
        answer: done({ proofs: [{ ac: "AC-1", command, expect: "empty basket" }] }),
      },
      implement: { write: { "basket.js": NEW }, answer: done(change) },
      validate: { answer: approves({ criteria: [{ ac: "AC-1", result: "passed", evidence: "Scripted." }] }) },
      review: { answer: approves() },
    },
  };
  const text = "## Acceptance criteria\n\n- An empty basket says so, and cannot be checked out.\n";
  const config = { profile: "auto", ci: "none", forge: { pictures: true } };
  const { p } = await onGitea(gitea, { sample, text, config });
  const run = ends(await p.json("run", p.name), "ready");

  const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
  await page.goto(run.pr_url);
  expect(await page.title()).toContain(change.title);
  const body = page.locator(".comment .render-content").first();
  expect(await widthsOf(body.locator("td img"))).toEqual([340, 340]);
  expect(await body.textContent()).toMatch(/expected 'Your basket is empty\.', got '0 items'/);
  if (process.env.SAVE_PICTURE)
    await page.locator(".timeline-item.comment .content").first().screenshot({ path: process.env.SAVE_PICTURE });

  const server = await serve(p, "view", p.name);
  try {
    await page.goto(server.url);
    expect(await widthsOf(page.locator("figure img"))).toEqual([340, 340]);
    if (process.env.SAVE_PICTURE)
      await page.screenshot({ path: process.env.SAVE_PICTURE.replace(".png", "-viewer.png"), fullPage: true });
  } finally {
    await server.stop();
  }
});
