// A plan of twelve increments, with scripted agents that sleep for a fixed time in each turn.
import assert from "node:assert/strict";
import { featureSample, PATHS, planOf, specOf } from "../test/kit/feature.js";
import { Scratch } from "../test/kit/scratch.js";
import { sized } from "./measure.mjs";

const TURN = sized(8, 0.1);
/** One increment, then five that need it, five that need those, and one that needs all. */
const DIAMOND = ["none", ...Array(5).fill("1"), ...Array(5).fill("2-6"), "7-11"];
/** Four increments in a row, each with four steps of turns. The three reviewers work side by side. */
const CRITICAL_PATH = 4 * 4 * TURN;

export async function feature() {
  const p = new Scratch({ sample: featureSample(DIAMOND, `sleep ${TURN}`), config: { limits: { parallel: 5 } } });
  try {
    p.commit("Plan", { [PATHS.spec]: specOf(12), [PATHS.plan]: planOf(DIAMOND) });
    const began = performance.now();
    const { status, reason } = await p.json("execute", PATHS.plan);
    const seconds = (performance.now() - began) / 1000;
    assert.equal(status, "ready", reason);
    const detail = `${seconds.toFixed(1)} s against ${CRITICAL_PATH} s of turns, at ${TURN} s each`;
    return [
      { name: "a diamond of 12 increments / its critical path", target: 1.3, value: seconds / CRITICAL_PATH, detail },
    ];
  } finally {
    await p.remove();
  }
}
