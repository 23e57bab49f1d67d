// The transcripts of real agent programs, in a real Chromium. They ran against a scripted model, with no network.
import { expect, onTestFinished, test } from "vitest";
import { calcSample } from "../../kit/calc.js";
import { Checkout } from "../../kit/scratch.js";
import { PROGRAMS } from "../harnesses/programs.mjs";
import { repository } from "../harnesses/repository.mjs";
import { expectAccessible, visit } from "./visit.js";

const MARKUP = "<img src=x onerror=window.ran=1>";

test.each(["claude", "codex"])("the page shows what %s did and what came of it, and not its JSON", async (name) => {
  const { agent, writes, runs, answers } = PROGRAMS[name];
  const place = repository([name], {
    config: { ...calcSample.config, profile: "single-ticket", agents: { default: agent } },
  });
  onTestFinished(place.remove);
  const replies = [
    runs(`cat calc.sh; echo '${MARKUP}'`),
    writes("test/divide.sh", calcSample.honest["write-tests"].write["test/divide.sh"]),
    runs("sh test/divide.sh"),
    answers({ outcome: "question", handoff: { question: "Should it round down?" } }),
  ];
  expect((await place.ticket({ scripts: [{ replies }] })).status.status, place.printed()).toBe("awaiting_human");

  const { page, faults, sees, click } = await visit(new Checkout(place.project, place.env), "view", "divide");
  await click("link", "Timeline");
  await click("link", /write-tests/);
  await sees("cat calc.sh", ".transcript .tool");
  await sees("divides: expected 3, got no such operation", ".transcript .result");
  await sees(MARKUP, ".transcript .result");
  expect(await page.locator(".transcript").innerText()).not.toMatch(/"type":|session_id|thread_id/);
  await expectAccessible(page, `transcript-${name}`);
  await click("link", "Diff");
  await sees("test/divide.sh", ".path");
  expect([await page.evaluate("window.ran"), faults]).toEqual([undefined, []]);
});
