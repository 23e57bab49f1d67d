// Real workers and a real Temporal development server, with a scripted agent whose every turn takes the same time.
import assert from "node:assert/strict";
import { calcSample, TICKET } from "../test/kit/calc.js";
import { Scratch } from "../test/kit/scratch.js";
import { installTemporal } from "../test/services/runners/install.mjs";
import { startFleet } from "../test/services/runners/machines/temporal.js";
import { sized } from "./measure.mjs";

const TICKETS = Array.from({ length: sized(8, 1) }, (_, index) => `tickets/t${index}.md`);
const turn = { sh: `sleep ${sized(3, 0)}` };
const script = Object.fromEntries(Object.keys(calcSample.honest).map((step) => [step, [turn]]));

async function secondsWith(workers) {
  const fleet = await startFleet();
  const config = { runner: fleet.config(), limits: { parallel: TICKETS.length } };
  const p = new Scratch({ script, config, env: fleet.env });
  try {
    await Promise.all(Array.from({ length: workers }, () => fleet.addWorker(["--slots", "1"])));
    p.write(Object.fromEntries(TICKETS.map((file) => [file, TICKET])));
    const began = performance.now();
    assert.equal((await p.json("run", ...TICKETS)).code, 0);
    return (performance.now() - began) / 1000;
  } finally {
    await p.remove();
    await fleet.remove();
  }
}

export async function fleet() {
  installTemporal();
  const one = await secondsWith(1);
  const four = await secondsWith(4);
  const detail = `${Math.round(four)} s against ${Math.round(one)} s, ${(one / four).toFixed(2)} times as fast`;
  // In hundredths, so that rounding cannot turn a miss into a hit: 29.41 is 3.4 times as fast.
  return [{ name: "time of four workers, in percent of one's", target: 29.41, value: (100 * four) / one, detail }];
}
