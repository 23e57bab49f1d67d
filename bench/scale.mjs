// Many tickets, much output and a long record, on the tests' shell project with its instant scripted agent.
import assert from "node:assert/strict";
import fs from "node:fs";
import { HALF, TICKET } from "../test/kit/calc.js";
import { BIN, Scratch } from "../test/kit/scratch.js";
import { compare, sized, time } from "./measure.mjs";

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

async function inScratch(options, use) {
  const p = new Scratch(options);
  try {
    return await use(p);
  } finally {
    await p.remove();
  }
}

function runTickets(count, script = {}) {
  const tickets = Array.from({ length: count }, (_, index) => `tickets/t${index}.md`);
  return inScratch({ script, config: { limits: { parallel: 16 } } }, async (p) => {
    // Not committed, so that the repository is the same size for any number of tickets.
    p.write(Object.fromEntries(tickets.map((file) => [file, TICKET])));
    const began = performance.now();
    const { stdout, stderr } = await p.spawn(["run", ...tickets, "--json"], { nodeArgs: ["--import", PEAK] }).ended;
    const each = (performance.now() - began) / count;
    const ready = [JSON.parse(stdout)].flat().filter(({ status }) => status === "ready").length;
    return { each, ready, megabytes: (Number(/^peak (\d+)$/m.exec(stderr)[1]) * 1024) / 1e6 };
  });
}

export async function many() {
  const count = sized(200, 2);
  const few = await runTickets(Math.ceil(count / 10));
  const all = await runTickets(count);
  const detail = `${Math.round(all.each)} ms against ${Math.round(few.each)} ms a ticket`;
  return [
    { name: "tickets of 200 that do not end ready", target: 0, value: count - all.ready },
    { name: "cost of a ticket among 200 / among 20", target: 1.2, value: all.each / few.each, detail },
    { name: "peak MB of one supervisor of 200 runs", target: 150, value: all.megabytes },
  ];
}

export async function output() {
  const { ready, megabytes } = await runTickets(1, {
    implement: [{ sh: `yes a line of chatter | head -c ${sized(1e9, 1e6)}` }],
  });
  assert.equal(ready, 1);
  return [{ name: "peak MB of a supervisor whose agent prints 1 GB", target: 150, value: megabytes }];
}

/** A real run's record, with its correction round repeated until there are enough events. */
function lengthened(events, length) {
  const from = events.findIndex(({ type, step }) => type === "entered" && step === "implement");
  const to = events.findIndex(({ type, round }) => type === "entered" && round === 1);
  const result = events.slice(0, from);
  for (let round = 0; result.length < length; round += 1) {
    const findings = round === 0 ? [] : [`G-${2 * round - 1}`, `G-${2 * round}`];
    const changes = {
      entered: { round },
      "turn-started": { turn: round + 2, findings },
      "turn-ended": { turn: round + 2 },
    };
    result.push(...events.slice(from, to).map((event) => ({ ...event, ...changes[event.type] })));
  }
  return result
    .slice(0, length)
    .map((event, index) => `${JSON.stringify({ ...event, seq: index + 1 })}\n`)
    .join("");
}

export function record() {
  return inScratch({ script: { implement: [HALF, {}] } }, async (p) => {
    await p.run();
    const events = await p.json("record", p.name);
    const statusOf = (length) => {
      const record = lengthened(events, length);
      return () => {
        fs.writeFileSync(p.recordFile, record);
        return time([process.execPath, BIN, "status", p.name], p);
      };
    };
    const length = sized(100_000, 1000);
    return [
      { name: "status, ten times the record", target: 10, ...compare(9, statusOf(length), statusOf(length / 10)) },
    ];
  });
}
