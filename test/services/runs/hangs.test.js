// Real node:test, with a scripted agent.
import { expect, test } from "vitest";
import { PROOFS } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { done } from "../../kit/script.js";

const TESTS = `const test = require("node:test");
const isThere = fs.readFileSync("calc.sh", "utf8").includes("divide");
test("divides", () => assert.ok(isThere));
test("stays open", () => new Promise((resolve) => setTimeout(resolve, isThere ? 0 : 600_000)));`;

test.each([
  ["its test has failed", "divides", "proven"],
  ["only another test has failed", "stays open", "holds"],
])("a proof that hangs on the base after %s", async (_, name, result) => {
  const proofs = [{ ac: "AC-1", command: `node --test-reporter=tap -e '${TESTS}'`, expect: name }, ...PROOFS.slice(1)];
  const p = project({
    script: { "write-tests": [{ answer: done({ proofs }) }] },
    config: { limits: { idleTime: "5s" } },
  });
  expect(ends(await p.run(), "ready").criteria[0].result).toBe(result);
});
