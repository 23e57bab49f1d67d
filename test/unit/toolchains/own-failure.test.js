import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { readOutput } from "../../../src/toolchains/results/read.ts";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-failures-"));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

async function failedTests(command, output) {
  const log = path.join(scratch, "log");
  fs.writeFileSync(log, output);
  const { list } = await readOutput({ log, reports: [], code: 1, command });
  return list.filter(({ outcome }) => outcome === "failed");
}

test.each([
  [
    "node --test",
    "TAP version 13\n# Subtest: adds\nnot ok 1 - adds\n  ---\n  error: 'first is broken'\n  ...\n# Subtest: adds more\nnot ok 2 - adds more\n  ---\n  error: |-\n    second is broken\n  ...\n1..2\n# tests 2\n# pass 0\n# fail 2\n",
  ],
  [
    "pytest",
    "==== FAILURES ====\n____ test_one ____\nE   ValueError: first is broken\n____ Sums.test_two ____\nE   ValueError: second is broken\n==== short test summary info ====\nFAILED test_a.py::test_one\nFAILED test_a.py::Sums::test_two\n==== 2 failed in 0.01s ====\n",
  ],
  [
    "go test -v ./...",
    "=== RUN   TestOne\n    a_test.go:4: first is broken\n--- FAIL: TestOne (0.00s)\n=== RUN   TestTwo\n    a_test.go:9: second is broken\n--- FAIL: TestTwo (0.00s)\nFAIL\nFAIL\tshop\t0.002s\n",
  ],
])("each of two failures in the output of %s gets its own message", async (command, output) => {
  const said = (await failedTests(command, output)).map(({ failure }) => failure.match(/\w+ is broken/g));
  expect(said).toEqual([["first is broken"], ["second is broken"]]);
});
