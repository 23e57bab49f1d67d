import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { printable } from "../../../src/system/text.ts";
import { mismatchIn } from "../../../src/toolchains/results/mismatch.ts";

describe.each(["tap", "spec"])("node:test with the %s reporter", (reporter) => {
  function valuesOf(...assertions) {
    const tests = assertions.map((assertion) => `require("node:test")(() => require("assert/strict").${assertion});`);
    const args = [`--test-reporter=${reporter}`, "-e", tests.join("\n")];
    return mismatchIn(spawnSync(process.execPath, args, { encoding: "utf8", env: {} }).stdout);
  }

  test("values of several lines are the first failure's, and never a later one's", () => {
    expect(valuesOf("deepEqual({ b: [1, 2] }, { b: [1, 3] })", "equal(7, 8)")).toEqual({
      expected: "{ b: [ 1, 3 ] }",
      got: "{ b: [ 1, 2 ] }",
    });
  });

  test("of long values, the lines that differ", () => {
    const around = (size) => `{ a: "a".repeat(50), b: "b".repeat(50), size: ${size}, z: 0 }`;
    expect(valuesOf(`deepEqual(${around(1)}, ${around(2)})`)).toEqual({ expected: "… size: 2 …", got: "… size: 1 …" });
  });
});

test.each(["mocha", "node-tap", "jest", "vitest"])("the values that %s prints", (runner) => {
  const log = new URL(`../../fixtures/output/tests/${runner}/mixed.log`, import.meta.url);
  expect(mismatchIn(printable(fs.readFileSync(log, "utf8")))).toEqual({ expected: "1", got: "5" });
});

test("a diff ends where the next one begins", () => {
  const output = "+ actual - expected\n\n  [\n+   1,\n-   2,\n  ]\n      + expected - actual\n\n      -1\n      +2\n";
  expect(mismatchIn(output)).toEqual({ expected: "[ 2, ]", got: "[ 1, ]" });
});

test("a legend with no diff under it gives no values", () => {
  expect(mismatchIn("+ expected - actual\n\n    at main (a.js:1:1)\n")).toBeUndefined();
});
