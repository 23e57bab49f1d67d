// Reviewing a ready run in a real Chromium. The agents are scripted, and the forge is a real Gitea.
import { expect, onTestFinished, test } from "vitest";
import { CALC, calcSample, PROOFS, TESTS, TICKET } from "../../kit/calc.js";
import { ends, project, results } from "../../kit/project.js";
import { approves, asks, done, validates } from "../../kit/script.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";
import { startGitea } from "../forges/gitea.js";
import { installGitea } from "../forges/install.mjs";
import { onGitea, statusesFrom } from "../forges/scene.js";
import { expectAccessible, expectAllOfPr, visit } from "./visit.js";

const FIRST = `${SHOP.base}export function halve(n) {
  if (n > 1000) {
    return n >> 1;
  }
  return n / 2;
}
`;
const SECOND = FIRST.replace("  if (n > 1000)", '  if (n < 0) throw new Error("negative");\n  if (n > 1000)');

test("a whole review: read the PR and its marks, comment on lines, send it back, and see only what changed", async () => {
  const words = {
    title: "Halve a number",
    description: "The shop can now halve a price. Large ones are shifted.",
    sections: [{ heading: "Risks", text: "An odd price above 1,000 loses its half." }],
    assumptions: ["Prices are whole cents."],
  };
  const minor = { severity: "minor", summary: "Say why large numbers are shifted.", file: "src/shop.js", line: 4 };
  const refuses = { "test/refuses.test.js": nodeTest("refuses", "assert.throws(() => shop.halve(-2));") };
  const tests = [{ ac: "REQ-1", files: Object.keys(refuses), command: "node --test test/refuses.test.js" }];
  const p = project({
    sample: shopSample,
    files: { ".github/pull_request_template.md": "## Summary\n\n## Risks\n\n## Checklist\n\n- [ ] I have read it\n" },
    config: { strength: { faults: 10 } },
    script: {
      implement: [{ write: { "src/shop.js": FIRST }, answer: done(words) }, { write: { "src/shop.js": SECOND } }],
      validate: [{}, { write: refuses, answer: approves({ ...validates("AC-1", "REQ-1", "REQ-2").handoff, tests }) }],
      "review:quality": [{ answer: approves({ findings: [minor] }) }, {}],
    },
  });
  ends(await p.run(), "ready");
  p.commit("Move on", { "other.txt": "Not this run's.\n" });
  const { page, faults, sees, click, stands } = await visit(p, "view");
  await sees("main has moved since the verdict", ".warnings");
  expect(await page.locator(".warnings").innerText()).toMatch(
    /Prices are whole[^]*1 finding not addressed[^]*no test noticed/,
  );
  await expectAccessible(page, "inbox-ready");

  await page.keyboard.press("n");
  await sees("Halve a number", "h1");
  for (const text of ["loses its half", "not addressed"]) await sees(text, ".report");
  await expectAllOfPr(page, p);
  await expectAccessible(page, "overview");

  await click("link", "Review the changes");
  const marksAt = (code) => page.locator(".code", { hasText: code }).locator("+ .mark");
  expect(await marksAt("n > 1000").innerText()).toMatch(/Survivor\s+No test fails when/);
  expect(await marksAt("n >> 1").innerText()).toMatch(/Minor\s+Not addressed\s+R-1: Say why/);
  await sees("No test reaches this line", ".mark");
  for (const [line, text] of [
    [2, "Refuse a negative number."],
    [3, "Never mind."],
    [6, "Keep this <b>as it is</b>."],
  ]) {
    await click("button", `Comment on line ${line} of src/shop.js`);
    await page.getByLabel(`What should change at line ${line}?`).fill(text);
  }
  await page.locator(".compose .comment", { hasText: "Never mind." }).getByRole("button").click();
  await page.reload();
  await sees("Refuse a negative number.", ".compose");
  await expectAccessible(page, "review");
  await click("button", "Send back with 2 requests");
  await sees("Sent back with 2 requests.", ".toast");

  const status = ends(await p.wait(), "ready");
  expect([status.criteria.slice(1).map(({ text }) => text), results(status)]).toEqual([
    ["src/shop.js:2: Refuse a negative number.", "src/shop.js:6: Keep this <b>as it is</b>."],
    ["proven", "proven", "judged"],
  ]);
  await stands("ready");
  await sees("You asked: src/shop.js:6: Keep this <b>as it is</b>.");
  await sees("negative", ".added");
  // The run has merged the base meanwhile, and that is no change of its own.
  expect(p.onBranch("other.txt")).toContain("Not this run's");
  expect(await page.locator("summary .path").allInnerTexts()).toEqual(["src/shop.js", "test/refuses.test.js"]);
  expect(await page.locator("details").first().locator(".added").count()).toBe(1);
  expect(await marksAt("n >> 1").innerText()).toContain("No test reaches");
  await expectAccessible(page, "since");
  await click("link", "The whole branch");
  await sees("test/halve.test.js", ".path");
  await click("link", "Overview");
  await sees("REQ-2, a person's request, is not proven");
  await expectAllOfPr(page, p);
  expect(faults).toEqual([]);
});

test("from the inbox, runs are answered, cancelled and dismissed, and a link outlives a restart", async () => {
  const p = project({
    files: { "tickets/other.md": TICKET.replace("Division", "Another division") },
    script: { "write-tests": [{ write: {}, answer: asks("Round down?") }, {}] },
  });
  await p.gantry("run", calcSample.ticket, "tickets/other.md");
  const { page, server, sees, click, stands } = await visit(p, "view");
  await sees("Round down?");
  const titles = await page.locator(".run-row strong").allInnerTexts();
  expect(titles).toHaveLength(2);
  for (const title of [...titles, titles[0]]) {
    await page.keyboard.press("n");
    await page.getByRole("heading", { name: title, level: 1, exact: true }).waitFor();
  }

  await click("link", "Inbox");
  await click("button", "Dismiss divide");
  await page.reload();
  await sees("1 dismissed");
  await expect.poll(() => page.title()).toMatch(/^\(1\) /);
  await page.getByText("1 dismissed").click();
  await click("button", "Restore divide");
  await click("button", "Act on divide");
  await page.getByLabel("Your answer to Q1").fill("Yes.");
  await expectAccessible(page, "inbox");
  await click("button", "Answer");
  await sees("Ready for your review");

  await click("button", "Act on other");
  const cancel = page.getByRole("region", { name: "other" }).getByRole("button", { name: "Cancel" });
  page.once("dialog", (dialog) => dialog.dismiss());
  await cancel.click();
  expect((await p.json("status", "other")).status).toBe("awaiting_human");
  page.once("dialog", (dialog) => dialog.accept());
  await cancel.click();
  await sees("Nothing needs you");
  expect((await p.json("status", "other")).status).toBe("cancelled");

  // The old token opens nothing. The new address leads to the link, in its own tab and in the one that waits.
  await server.stop();
  const again = p.spawn(["view", "--port", new URL(server.origin).port]);
  onTestFinished(() => again.child.kill());
  await expect.poll(() => again.output.stdout).toContain("\n");
  const old = `${server.url}#/runs/divide/cost`;
  await page.goto(old);
  await sees("This page needs a token");
  expect(
    (await fetch(`${server.origin}/api/runs`, { headers: { authorization: `Bearer ${server.token}` } })).status,
  ).toBe(401);
  const other = await page.context().newPage();
  await other.goto(again.output.stdout.trim());
  await other.getByText("Tokens in").first().waitFor();
  await other.close();
  await stands("ready");
  await page.goto(old);
  await sees("Tokens in");
  expect(page.url()).toBe(`${server.origin}/#/runs/divide/cost`);
});

test("two pictures with equal bytes are both shown", async () => {
  const gif = "R0lGODlhAQABAIAAAAUEBAAAACwAAAAAAQABAAACAkQBADs=";
  const saves = ["one", "two"].map((name) => `echo ${gif} | base64 -d >"$GANTRY_EVIDENCE/${name}.gif"\n`);
  const write = {
    ...TESTS,
    "test/zero.sh": `[ -z "$GANTRY_EVIDENCE" ] || {\n${saves.join("")}}\n${TESTS["test/zero.sh"]}`,
  };
  const p = project({ script: { "write-tests": [{ write, answer: done({ proofs: PROOFS }) }] } });
  ends(await p.run(), "ready");
  const { page } = await visit(p, "view", "divide");
  await page.getByAltText("two.gif: With the change").waitFor();
  await expect.poll(() => page.locator("figure img").count()).toBe(4);
});

test("a run on a forge shows its PR and CI, takes the forge's review along, and ends merged", async () => {
  installGitea();
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const { p, repo } = await onGitea(gitea, {
    config: { sandbox: "required", network: "open" },
    script: { implement: [{}, { write: { "calc.sh": `# Divides.\n${CALC.right}` } }] },
  });
  statusesFrom(repo, () => "passed", onTestFinished);
  const { pr_url, pr_number } = ends(await p.json("run", p.name), "ready");
  const { page, server, faults, sees, click, stands } = await visit(p, "view", p.name);
  await sees("CI on this head: ci/lint passed");
  await sees("with an open network");
  expect(await page.getByRole("link", { name: "Pull request" }).getAttribute("href")).toBe(pr_url);
  await expectAllOfPr(page, p);
  await expectAccessible(page, "forge");

  await repo.review("maintainer", pr_number, { file: "calc.sh", line: 3, comment: "Why zero?" });
  await click("link", "Review the changes");
  await page.getByLabel("A request about the whole change").fill("Add a comment.");
  await click("button", "Send back with 1 request");
  await sees("maintainer asks: Why zero?", ".toast");
  const { head, criteria } = ends(await p.wait(), "ready");
  expect(criteria.slice(3).map(({ text }) => text)).toEqual(["Add a comment.", "calc.sh:3: Why zero?"]);
  expect((await repo.api("team", "GET", `/pulls/${pr_number}`)).head.sha).toBe(head);

  await repo.end(pr_number, "merged", "squash");
  await p.ok("status", p.name);
  await page.goto(`${server.origin}/#/runs/${p.name}/changes`);
  await stands("merged");
  expect([await page.getByRole("button", { name: /Send back|Comment on/ }).count(), faults]).toEqual([0, []]);
});
