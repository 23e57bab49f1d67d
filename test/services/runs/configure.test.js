// `gantry doctor --fix`, with a scripted agent and the real `node --test`.
import { expect, test } from "vitest";
import { project } from "../../kit/project.js";
import { done } from "../../kit/script.js";
import { nodeTest, shopSample } from "../../kit/shop.js";

const CONFIG = ".gantry/config.yaml";
const COPIES = "cp rates.sample rates.local";
const LINT = "node --check src/shop.js";

/** One test file loads only after a copy that no script makes. */
function proposing(...configs) {
  const p = project({
    sample: shopSample,
    files: {
      "rates.sample": "{}\n",
      "src/rates.js": 'import fs from "node:fs";\nJSON.parse(fs.readFileSync("rates.local", "utf8"));\n',
      "test/rates.test.js": `import "../src/rates.js";\n${nodeTest("has rates", "")}`,
      "fine.js": "console.log('fine');\n",
      ".github/workflows/ci.yml":
        "on: pull_request\njobs:\n  a:\n    steps: [{ run: npm test }, { run: task audit }]\n",
    },
    config: { checks: { unit: "node --test", lint: LINT } },
    script: { configure: configs.map((config) => ({ answer: done({ config }) })) },
  });
  p.write({ [CONFIG]: `# Mine.\n${p.read(CONFIG)}` });
  return p;
}

test("a proposal that fails goes back with its output, and one that works is shown and written", async () => {
  const p = proposing({ worktree: { setup: "touch rates.local" } }, { worktree: { setup: COPIES } });
  const { code, text } = await p.gantry("doctor", "--fix", "--yes");
  expect([code, text]).toEqual([
    0,
    expect.stringMatching(/^\+.*cp rates\.sample[^]*2 tests passed[^]*still not covered: task audit/m),
  ]);
  const [first, second] = p.calls("configure").map(({ prompt }) => prompt);
  expect(first).toMatch(/rates\.test\.js cannot load[^]*task audit/);
  expect(second).toContain("Unexpected end of JSON");
  expect(p.read(CONFIG)).toMatch(/^# Mine\.[^]*cp rates\.sample/);
});

const withSetup = (checks, worktree) => ({ checks, worktree: { setup: COPIES, ...worktree } });
test.each([
  ["cannot fail", withSetup({ types: "node fine.js" }), /checks nothing/],
  ["drops a check that works", withSetup({ lint: null }), /drops the check lint/],
  ["runs no test", withSetup({ unit: "node --check test/sum.test.js" }), /No check is seen to run a test/],
  ["leaves out the tests that do not load", { checks: { unit: "node --test test/sum.test.js" } }, /1 test.* has 2/],
  ["puts the base's files back", withSetup({}, { setup: `${COPIES} && git checkout main -- .` }), /checks nothing/],
  ["runs something outside the sandbox", withSetup({}, { services: "touch ~/ran" }), /No person has allowed/],
  ["has another key", { ...withSetup({}), sandbox: "off" }, /sandbox/],
])("a proposal that %s is refused", async (_, proposal, why) => {
  const p = proposing(proposal);
  const before = p.read(CONFIG);
  const { code, text } = await p.gantry("doctor", "--fix", "--yes");
  expect([code, text, p.read(CONFIG)]).toEqual([1, expect.stringMatching(why), before]);
  expect(() => p.read(`${p.home}/ran`)).toThrow();
});
