// Corrections and faults run only the tests that matter. `ready` still rests on the whole checks. The agents are scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ends, project } from "../../kit/project.js";
import { objects } from "../../kit/script.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";

/** A shop whose suite has one slow test, which notes each of its runs on the head. */
function slowShop({ seconds = 3, files, config, script }) {
  const p = project({ sample: shopSample, script, files, config });
  const log = path.join(p.agent, "log");
  const slow = `import fs from "node:fs";
import test from "node:test";
test("waits", async () => {
  if (process.env.GANTRY_COPY.includes("head")) fs.appendFileSync(${JSON.stringify(log)}, Date.now() + "\\n");
  await new Promise((resolve) => setTimeout(resolve, ${seconds * 1000}));
});\n`;
  fs.writeFileSync(log, "");
  p.configure({ ...config, ...(config.sandbox && { sandboxPaths: { write: [log] } }) });
  p.commit("Add a slow test", { "test/wait.test.js": slow });
  return Object.assign(p, { suites: () => p.read(log).split("\n").slice(0, -1).map(Number) });
}
const code = (text) => ({ write: { "src/shop.js": text } });
const EMPTY = { "test/empty.test.js": nodeTest("adds nothing", "assert.equal(shop.sum([]), 0);") };

test("a correction whose proof fails runs no suite", async () => {
  const wrong = [3, 4].map((n) => code(SHOP.right.replace("/ 2", `/ ${n}`)));
  const p = slowShop({ seconds: 0, config: { limits: { rounds: 2 } }, script: { implement: [...wrong, {}] } });
  ends(await p.run(), "ready");
  expect(p.suites()).toHaveLength(2);
});

test("a test that failed runs alone first, and the head that becomes ready has the whole suite", async () => {
  const implement = [code(SHOP.regressed), code(`${SHOP.regressed}// Again.\n`), {}];
  const p = slowShop({ files: EMPTY, config: { limits: { rounds: 2 } }, script: { implement } });
  ends(await p.run(), "ready");
  const [, second, third] = p.calls("implement");
  expect(second.findings[0].detail).toContain("adds nothing");
  expect(third.findings[0].summary).toMatch(/has a test that fails \(node --test test\/empty.test.js\)/);
  // Twice for the first head, since it failed, and once for the last.
  expect(p.suites()).toHaveLength(3);
});

test.each([
  ["passes", `${SHOP.right}// Tidied.\n`, "ready"],
  ["fails", `${SHOP.right}export const oops = 1;\n`, "blocked"],
])("a long check that %s beside the validator's second turn decides the run", async (_, corrected, status) => {
  const checks = { unit: "node --test", lint: "! grep -q oops src/shop.js" };
  const p = slowShop({
    seconds: 10,
    config: { sandbox: "required", checks, limits: { rounds: 1 } },
    script: { implement: [{}, code(corrected)], validate: [{ answer: objects({ summary: "Tidy it." }) }, {}] },
  });
  ends(await p.run(), status);
  expect(p.calls("validate")[1].prompt).toContain("They have not run on this work");
  expect(p.suites()).toHaveLength(2);
});

test("faults meet only the tests that reach them, and a line that none reaches costs no run", async () => {
  const sum = (lines) =>
    `export function sum(list) {\n  let total = 0;\n${lines}  for (const each of list) total += each;\n  return total;\n}\n`;
  const added =
    "  if (list.length > 100) {\n    total = total + 1;\n    total = total * 2;\n    total = total - 2;\n  }\n";
  const p = slowShop({
    seconds: 4,
    files: { "src/shop.js": sum("") },
    config: { strength: {} },
    script: { implement: [code(sum(added) + SHOP.right.replace(SHOP.base, ""))] },
  });
  const { strength } = ends(await p.run(), "ready");
  expect(strength.survivors.map(({ line, unreached }) => [line, unreached ?? false])).toEqual([
    [3, false],
    [4, true],
    [5, true],
    [6, true],
  ]);
  // The check itself, its control under the seal, and the tripwires.
  expect(p.suites()).toHaveLength(3);
  expect(await p.ok("pr", "halve")).toContain("no test reaches this line");
});
