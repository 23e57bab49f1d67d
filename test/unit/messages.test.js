import { expect, test } from "vitest";
import { withProposal } from "../../src/config/proposal.ts";
import { whatFailed } from "../../src/judge/proofs/verdict.ts";

test.each([
  [
    "Expected values to be strictly equal: + actual - expected",
    "Expected values to be strictly equal: expected 'a', got 'b'",
  ],
  ["expected 'b' to be 'a'", "expected 'b' to be 'a'"],
])("a failure names both values: %s", (why, words) => {
  expect(whatFailed({ kind: "failed", why, failure: { expected: "'a'", got: "'b'" } })).toBe(words);
});

test("a proposal leaves the other lines of the configuration as they were written", () => {
  const text = "worktree:\n  copy: [.env]\nagents:\n  default: { harness: claude }\nchecks:\n  unit: test [a]\n";
  expect(withProposal(text, { checks: { lint: "eslint" } })).toBe(`${text}  lint: eslint\n`);
  expect(withProposal(text, { checks: { unit: "test [ a ]" } })).toContain("unit: test [ a ]\n");
});
