import { expect, test } from "vitest";
import { ownFailure } from "../../src/steps/own-failure.ts";

const failureOf = (name, output) =>
  ownFailure({
    kind: "failed",
    why: "first is broken",
    tests: { passed: 0, failed: 2, skipped: 0 },
    failure: { test: name, expected: "1", got: "2" },
    output,
  });

test.each([
  [
    "node's TAP",
    ["adds", "adds more"],
    "not ok 1 - adds\n  ---\n  error: 'first is broken'\n  ...\n# Subtest: adds more\nnot ok 2 - adds more\n  ---\n  error: |-\n    second is broken\n  ...",
  ],
  [
    "node's spec",
    ["sums > adds", "sums > adds more"],
    "✖ adds (1ms)\n✖ adds more (1ms)\n✖ failing tests:\n\n✖ adds (1.2ms)\n  Error: first is broken\n\n✖ adds more (0.3ms)\n  Error: second is broken",
  ],
  [
    "pytest",
    ["test_a.py::test_one", "test_a.py::Sums::test_two"],
    "____ test_one ____\nE   first is broken\n____ Sums.test_two ____\nE   second is broken\n==== short test summary info ====",
  ],
  [
    "go",
    ["TestOne", "TestTwo"],
    "=== RUN   TestOne\n    a_test.go:4: first is broken\n--- FAIL: TestOne (0.00s)\n=== RUN   TestTwo\n    a_test.go:9: second is broken\n--- FAIL: TestTwo (0.00s)",
  ],
])("each of two failures in the output of %s gets its own message", (_, [first, second], output) => {
  expect(failureOf(first, output)).toEqual({ test: first, why: "first is broken" });
  expect(failureOf(second, output)).toEqual({ test: second, why: expect.stringMatching(/second is broken$/) });
});

test("the values of an assertion go to the test that made it", () => {
  const output = "● one\n  TypeError: first is broken\n● two\n  Expected: 3\n  Received: 4";
  expect(failureOf("one", output)).toEqual({ test: "one", why: "first is broken" });
  expect(failureOf("two", output)).toMatchObject({ expected: "3", got: "4" });
});

test("nothing is quoted where the output does not show whose message it is", () => {
  const output = "error: first is broken\n(fail) one\nerror: second is broken\n(fail) two";
  expect(failureOf("one", output)).toEqual({ test: "one" });
});
