// A person's visit to the page. A test file that imports this has one Chromium.
import path from "node:path";
import axe from "axe-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { descendants } from "../../../src/tickets/markdown.ts";
import { treeOf } from "../../../src/tickets/tree.ts";
import { launch, serve } from "./browser.js";

let browser;
beforeAll(async () => void (browser = await launch()));
afterAll(() => browser?.close());

export async function visit(p, ...words) {
  const server = await serve(p, ...words);
  const page = await (await browser.newContext({ reducedMotion: "reduce" })).newPage();
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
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
  onTestFinished(() => Promise.all([page.context().close(), server.stop()]));
  await page.goto(server.url);
  const sees = (text, within = "main") => page.locator(within).getByText(text).first().waitFor();
  const click = (role, name) => page.getByRole(role, { name }).first().click();
  const stands = (status) => page.locator(`.head [data-is=${status}]`).waitFor();
  return { page, server, faults, sees, click, stands };
}

/**
 * Nothing serious in light at a desk's width, or in dark at a phone's, where nothing may stick out either.
 * With PICTURES set to a folder, a person can look at what the test saw under `name`.
 */
export async function expectAccessible(page, name) {
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (process.env.PICTURES && name)
      await page.screenshot({ path: path.join(process.env.PICTURES, `${name}-${width}.png`), fullPage: true });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      page.url(),
    ).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), page.url()).toBeLessThanOrEqual(width);
  }
}

/** Every heading, paragraph and cell of `gantry pr` is on the page. The proofs' cards have no column names. */
export async function expectAllOfPr(page, p) {
  const squeeze = (text) => text.replace(/\s+/g, "").toLowerCase();
  const wordsIn = (node) => [...descendants(node)].map(({ value = "" }) => value).join("");
  const said = [...descendants(treeOf(await p.ok("pr", p.name)))]
    .filter(({ type }) => ["heading", "paragraph", "tableCell", "code"].includes(type))
    .map(wordsIn)
    .filter((text) => !["Criterion", "Result", "Command", "none"].includes(text));
  const shown = squeeze(await page.locator("main").textContent());
  expect(said.length).toBeGreaterThan(20);
  expect(said.filter((text) => !shown.includes(squeeze(text)))).toEqual([]);
}
