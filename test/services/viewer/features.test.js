// Features in a real Chromium, with a scripted agent.
import { expect, test } from "vitest";
import { DESIGN, featureSample, NAME, outcomes, PATHS, planOf, specOf } from "../../kit/feature.js";
import { ends, project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { asks, done } from "../../kit/script.js";
import { expectAccessible, visit } from "./visit.js";

const planned = (needs) => ({ [PATHS.spec]: specOf(needs.length), [PATHS.plan]: planOf(needs) });

/** The graph, the list of those that are placed, the board's card and `gantry board` say the same of each increment. */
async function expectEverywhere(p, { page, server }, words) {
  const wordsAt = (within) =>
    page.locator(`${within} .badge`).evaluateAll((all) => all.map(({ dataset }) => dataset.is));
  await page.goto(`${server.origin}/#/features/${NAME}`);
  await expect.poll(() => wordsAt(".rails")).toEqual(words);
  const placed = await page.locator(".placed strong").allInnerTexts();
  expect(await wordsAt(".placed")).toEqual(placed.map((title) => words[parseInt(title) - 1]));
  const [{ increments }] = await p.json("board");
  expect(increments.map(({ held, progress }) => held ?? progress)).toEqual(words);
}

test("a feature is taken through its question and gates on its own page, handed off, merged and executed", async () => {
  const globs = "It touches src/a/**, src/b/** and __init__.py.";
  const p = project({
    sample: featureSample(["none", "1"]),
    script: {
      ideate: [{ write: {}, answer: asks("For whom?") }, {}, { write: { [PATHS.design]: `${DESIGN}\n${globs}\n` } }],
      implement: [{ answer: { ...done(), usage: { usd: 0.25 } } }],
    },
  });
  await p.gantry("build", "Operations", "--name", NAME);
  const seen = await visit(p, "view");
  const { page, faults, sees, click, stands } = seen;
  await click("link", "Features");
  await click("link", /Operations/);
  await click("button", "Steer");
  await page.getByLabel("A directive").fill("Keep it short.");
  await click("button", "Send");
  await sees("The planner gets this", ".toast");
  await page.getByLabel("Your answer to Q1").fill("Admins.");
  await click("button", "Answer");
  await sees("One script for each.", ".excerpt");
  expect(p.calls("ideate")[1].directives).toEqual(["Keep it short."]);
  await page.getByLabel("To reject it").fill("Say more.");
  await click("button", "Reject");
  await sees("You asked: Say more.");
  await sees(globs, ".added");
  await sees(globs, ".prose");
  await expectAccessible(page, "feature-gate");

  const digests = [];
  for (const [text, button] of [
    ["One script for each.", "Approve"],
    ["op2 prints its number", "Approve"],
    ["Increment 2: Add op2", "Hand off"],
  ]) {
    await sees(text, ".excerpt .prose");
    digests.push((await p.wait()).gate.digest);
    await click("button", button);
  }
  await sees("The plan below waits to be built.");
  const events = await p.json("record", NAME);
  expect(events.filter(({ type }) => type === "approved").map((event) => event.seen)).toEqual(digests);
  p.git("merge", "-q", "feat/ops");
  await page.reload();
  await sees("Merged", ".needs");
  await expectAccessible(page, "feature-execute");

  // The page shows the base's plan, and the command would take the checkout's.
  p.write({ [PATHS.plan]: p.read(PATHS.plan).replace("Add op2", "Add something unseen") });
  await click("button", "Execute");
  await sees("is not the text that you saw");
  p.git("checkout", "--", PATHS.plan);
  await click("button", "Execute");
  await stands("in-review");
  ends(await p.wait(), "ready");
  await sees("12 turns, at least $0.50");
  await expect.poll(() => page.locator(".placed strong").allInnerTexts()).toEqual(["2. Add op2", "1. Add op1"]);

  p.git("merge", "-q", "--squash", "ticket/ops-1");
  p.commit("Add op1");
  await expectEverywhere(p, seen, ["merged", "in-review"]);
  await sees("Next: gantry resume ops");
  await expectAccessible(page, "feature-squashed");
  await p.ok("resume", NAME);
  expect(outcomes(ends(await p.wait(), "ready"))).toEqual(["1 merged", "2 placed"]);
  await expectEverywhere(p, seen, ["merged", "in-review"]);
  await page.goto(`${seen.server.origin}/#/runs/ops/cost`);
  await sees("Increment 2. Add op2");
  expect(faults).toEqual([]);
});

test("on one branch, a cancelled increment shows as that, and is built by executing again", async () => {
  const needs = ["none", "1"];
  const p = project({
    sample: featureSample(needs, `[ $GANTRY_RUN = ops-1 ] || ! mkdir "$folder/met" 2>/dev/null || sleep 600`),
    files: planned(needs),
  });
  await p.ok("execute", NAME, "--deliver", "branch", "--detach");
  await until("the second increment", () => p.calls().some(({ run }) => run === "ops-2"));
  await p.ok("cancel", "ops-2");
  const seen = await visit(p, "view");
  await expectEverywhere(p, seen, ["in-review", "cancelled"]);
  await seen.stands("increment-cancelled");
  await expectAccessible(seen.page, "feature-cancelled");
  await seen.click("button", "Execute again");
  await seen.stands("in-review");
  ends(await p.wait(), "ready");
  await expectEverywhere(p, seen, ["in-review", "in-review"]);

  p.git("merge", "-q", "--squash", "feat/ops");
  p.commit("Add the operations");
  await expectEverywhere(p, seen, ["merged", "merged"]);
});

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
  await expectAccessible(page, "feature-run");

  await click("link", "Features");
  await sees("Blocked", ".feature");
  await expect.poll(() => page.locator(".feature .badge").allInnerTexts()).toEqual(["Blocked", "Needs you"]);
  await expectAccessible(page, "board");
  await click("link", /Operations/);
  await stands("blocked");
  await sees("Which shell?");
  expect(await page.getByRole("link", { name: "Increment 1: Add op1" }).getAttribute("href")).toBe("#/runs/ops-1");
  await expectAccessible(page, "feature-held");

  await page.getByLabel("Your answer to Q1").fill("sh");
  await click("button", "Answer");
  await click("button", "Resume");
  await stands("in-review");
  expect([(await p.wait()).status, faults]).toEqual(["ready", []]);
});

/** Runs in the page: the titles that are whole and in view, and whether the page's own title comes first. */
const MEASURE = `(() => {
  const box = (each) => each.getBoundingClientRect();
  const whole = [...document.querySelectorAll(".rails strong")].filter((each) =>
    box(each).right <= innerWidth && box(each).width > 150 && each.scrollWidth <= Math.ceil(box(each).width));
  return { titles: whole.map((each) => each.innerText), isTitleFirst: box(document.querySelector("h1")).bottom < box(whole[0]).top };
})()`;

test("a branching plan of twelve is whole, with its titles in full, on the page and in visualize", async () => {
  const needs = ["none", "1", "1", "1", "1", "1", "1", "none", "2, 3", "4, 8", "1, 9", "5, 7, 10, 11"];
  const titleOf = (id) => `Add op${id}, and register it in __init__.py for each team that has paid`;
  const spec = specOf(12).replace("op1 prints", `**op1** with \`${"a_long_name_".repeat(9)}\` prints`);
  const plan = planOf(needs)
    .replace(/Add op(\d+)/g, (_, id) => titleOf(id))
    .replaceAll("ops/**", "src/a/**, src/b/**");
  const p = project({ files: { [PATHS.spec]: spec, [PATHS.plan]: plan } });
  await p.ok("visualize", NAME);
  const { page, server } = await visit(p, "view");
  for (const [name, url] of Object.entries({
    twelve: `${server.origin}/#/features/${NAME}`,
    visualize: `file://${p.root}/ops-plan.html`,
  })) {
    await page.goto(url);
    await page.getByText("Paths: src/a/**, src/b/**").first().waitFor();
    if (name === "twelve") expect(await page.locator("[data-edge]").count()).toBe(16);
    await expectAccessible(page, name);
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      const titles = needs.map((_, index) => `${index + 1}. ${titleOf(index + 1)}`);
      expect(await page.evaluate(MEASURE)).toEqual({ titles, isTitleFirst: true });
    }
  }
});
