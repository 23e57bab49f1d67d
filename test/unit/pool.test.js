import { expect, test } from "vitest";
import { CopyPool } from "../../src/workspace/pool.ts";

test("a copy has one user at a time, and is free again after an error", async () => {
  const [pool, inUse, seen] = [new CopyPool(), new Set(), new Set()];
  const work = (index) =>
    pool.use("head", 2, async (name) => {
      const wasFree = !inUse.has(name);
      inUse.add(name);
      seen.add(name);
      await new Promise(setImmediate);
      inUse.delete(name);
      if (index === 0) throw new Error("it failed");
      return wasFree;
    });
  const results = await Promise.allSettled([0, 1, 2, 3, 4].map(work));
  expect(results.map(({ value }) => value)).toEqual([undefined, true, true, true, true]);
  expect([...seen]).toEqual(["head", "head-2"]);
});
