// The viewer in a real Chromium. Each figure is from a server that has just started.
import fs from "node:fs";
import path from "node:path";
import { TICKET } from "../test/kit/calc.js";
import { Scratch } from "../test/kit/scratch.js";
import { asks } from "../test/kit/script.js";
import { launch, serve } from "../test/services/viewer/browser.js";
import { sized } from "./measure.mjs";

const RUNS = sized(2000, 20);
const TIMES = sized(3, 1);

/** Copies of one real run that ended ready, each with a ticket and a branch of its own. */
function multiply(p) {
  const [first, ...rest] = p.read(p.recordFile).split("\n");
  const head = p.git("rev-parse", p.branch);
  for (let index = 1; index < RUNS; index += 1) {
    const run = `copy-${index}`;
    const started = JSON.parse(first);
    const ticket = { ...started.ticket, id: run, source: `tickets/${run}.md` };
    p.write({
      [`.git/gantry/runs/${run}/record.jsonl`]: [
        JSON.stringify({ ...started, run, branch: `ticket/${run}`, ticket }),
        ...rest,
      ].join("\n"),
      [`.git/refs/heads/ticket/${run}`]: `${head}\n`,
      [ticket.source]: TICKET,
    });
  }
  p.git("pack-refs", "--all");
}

async function untilUsable(browser, p, place, use, prepare) {
  const times = [];
  for (let time = 0; time < TIMES; time += 1) {
    prepare?.();
    const [server, page] = await Promise.all([serve(p, "view"), browser.newPage()]);
    try {
      const began = performance.now();
      await page.goto(server.url + place, { waitUntil: "commit" });
      await use(page);
      times.push(performance.now() - began);
    } finally {
      await Promise.all([page.close(), server.stop()]);
    }
  }
  times.sort((one, other) => one - other);
  return {
    value: times[Math.floor(TIMES / 2)],
    detail: `median of ${TIMES}, from ${Math.round(times[0])} to ${Math.round(times.at(-1))}`,
  };
}

const shows = (page, selector, text) =>
  page.waitForFunction(
    ([place, words]) => globalThis.document.querySelector(place)?.textContent.includes(words),
    [selector, text],
  );

export async function viewer() {
  const line = "a line of an agent's chatter, as long as such lines are";
  // A finished run keeps only the end of a log, so this one stops at a question.
  const answer = asks("Round down?");
  const talkative = new Scratch({
    script: { implement: [{ sh: `yes "${line}" | head -c 50000000; echo; echo its last words`, answer }] },
  });
  const p = new Scratch();
  const browser = await launch();
  try {
    await Promise.all([talkative.run(), p.run()]);
    const size = fs.statSync(path.join(path.dirname(talkative.recordFile), "turns/2/stdout")).size;
    if (size < 50e6) throw new Error(`the transcript has only ${size} bytes`);
    const transcript = await untilUsable(browser, talkative, "#/runs/divide/turns/2", (page) =>
      shows(page, ".transcript", "its last words"),
    );
    multiply(p);
    const forget = () => p.write({ ".git/gantry/view-index.json": null });
    const listsAll = (page) => shows(page, ".filters", `${RUNS.toLocaleString("en")} runs`);
    const newest = await untilUsable(browser, p, "#/runs", (page) => shows(page, ".run-row", "Division"), forget);
    const first = await untilUsable(browser, p, "#/runs", listsAll, forget);
    const list = await untilUsable(browser, p, "#/runs", listsAll);
    return [
      { name: "ms until the viewer lists 2,000 runs", target: 1000, ...list },
      { name: "ms until it lists the newest of them, with no index", target: 1000, ...newest },
      { name: "ms until it lists all of them, with no index", target: 1000, ...first },
      { name: "ms until the viewer shows a 50 MB transcript", target: 1000, ...transcript },
    ];
  } finally {
    await browser.close();
    await Promise.all([talkative.remove(), p.remove()]);
  }
}
