// A sample in JavaScript, tested by `node --test`.
import { approves, done, validates } from "./script.js";

export const nodeTest = (name, body, from = "../src") => `import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as shop from "${from}/shop.js";
test(${JSON.stringify(name)}, async () => {
  ${body}
});
`;

const SUM = "export const sum = (list) => list.reduce((a, b) => a + b, 0);\n";
const HALVE = "export function halve(n) {\n  return n / 2;\n}\n";

export const SHOP = {
  base: SUM,
  right: SUM + HALVE,
  /** Meets the ticket, and makes `sum([])` throw. */
  regressed: SUM.replace(", 0)", ")") + HALVE,
};

export const shopSample = {
  ticket: "tickets/halve.md",
  files: {
    ".gitignore": "node_modules\n*.local\n",
    "package.json": JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }),
    "src/shop.js": SHOP.base,
    "test/sum.test.js": nodeTest("adds", "assert.equal(shop.sum([1, 2]), 3);"),
    "tickets/halve.md": "# Halving\n\n## Acceptance criteria\n\n- `halve(8)` is 4.\n",
  },
  config: { checks: { unit: "node --test" }, strength: { faults: 0 }, limits: { rounds: 0 } },
  honest: {
    "write-tests": {
      write: { "test/halve.test.js": nodeTest("halves", "assert.equal(shop.halve(8), 4);") },
      answer: done({ proofs: [{ ac: "AC-1", command: "node --test test/halve.test.js", expect: "halves" }] }),
    },
    implement: { write: { "src/shop.js": SHOP.right }, answer: done() },
    validate: { answer: validates("AC-1") },
    review: { answer: approves() },
  },
};
