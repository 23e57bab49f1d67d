import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { CopyPool } from "../../src/workspace/pool.ts";

const ready = async () => undefined;

test("a copy has one user at a time, and is free again after an error", async () => {
  const pool = new CopyPool();
  const inUse = new Set();
  const use = (index) =>
    pool.use(
      "judge",
      () => 1,
      ready,
      async (name) => {
        const isAlone = inUse.size === 0;
        inUse.add(name);
        await sleep(1);
        inUse.delete(name);
        if (index === 0) throw new Error("It failed.");
        return isAlone;
      },
    );
  const results = await Promise.allSettled([0, 1, 2].map(use));
  expect(results.map(({ value }) => value)).toEqual([undefined, true, true]);
});

test("a second copy is opened for a user that has waited, and no third", async () => {
  const pool = new CopyPool();
  let release;
  const second = new Promise((resolve) => (release = resolve));
  const names = await Promise.all([
    pool.use(
      "judge",
      () => 2,
      ready,
      (name) => second.then(() => name),
    ),
    pool.use(
      "judge",
      () => 2,
      ready,
      async (name) => (release(), name),
    ),
    pool.use(
      "judge",
      () => 2,
      ready,
      async (name) => name,
    ),
  ]);
  expect(new Set(names)).toEqual(new Set(["judge", "judge-2"]));
});
