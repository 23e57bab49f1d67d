// `gantry doctor --fix`, with a scripted agent and the real `node --test`.
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../../kit/project.js";
import { done } from "../../kit/script.js";
import { nodeTest, shopSample } from "../../kit/shop.js";
import { atTerminal } from "../../kit/terminal.js";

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
  ["cannot fail", withSetup({ format: "node fine.js" }), /syntax error, so it checks nothing/],
  ["only parses, as a check of types", withSetup({ types: "node --check src/rates.js" }), /type error, so it checks/],
  [
    "tests a copy of the base's code",
    withSetup({ unit: "git checkout -q main -- src && node --test" }),
    /still pass once every function/,
  ],
  ["drops a check that works", withSetup({ lint: null }), /drops the check lint/],
  ["runs no test", withSetup({ unit: "node --check test/sum.test.js" }), /No check is seen to run a test/],
  ["leaves out the tests that do not load", { checks: { unit: "node --test test/sum.test.js" } }, /1 test.* has 2/],
  ["puts the base's files back", withSetup({}, { setup: `${COPIES} && git checkout main -- .` }), /checks nothing/],
  ["runs something outside the sandbox", withSetup({}, { services: "touch ~/ran" }), /No person has allowed/],
  ["opens a host", { ...withSetup({}), network: { allow: ["example.com"] } }, /No person has allowed.*example\.com/],
  ["has another key", { ...withSetup({}), sandbox: "off" }, /sandbox/],
])("a proposal that %s is refused", async (_, proposal, why) => {
  const p = proposing(proposal);
  const before = p.read(CONFIG);
  const { code, text } = await p.gantry("doctor", "--fix", "--yes");
  expect([code, text, p.read(CONFIG)]).toEqual([1, expect.stringMatching(why), before]);
  expect(() => p.read(`${p.home}/ran`)).toThrow();
});

test("where setup fails, the old checks are tried with the new one, and only those that fail then may go", async () => {
  const p = proposing(withSetup({ lint: "node --check src/rates.js", format: null }), withSetup({ format: null }));
  p.configure({ checks: { unit: "node --test", lint: LINT, format: "false" }, worktree: { setup: "false" } });
  const { code, text } = await p.gantry("doctor", "--fix", "--yes");
  expect([code, text]).toEqual([0, expect.stringContaining("Refused: It drops the check lint")]);
  expect(Object.keys(parse(p.read(CONFIG)).checks)).toEqual(["unit", "lint"]);
});

test("a configuration that works stays as it is if the agent has nothing to add", async () => {
  const p = proposing({});
  p.configure({ checks: { unit: "node --test" }, worktree: { setup: COPIES } });
  const before = p.read(CONFIG);
  const { code, text } = await p.gantry("doctor", "--fix", "--yes");
  expect([code, p.read(CONFIG)]).toEqual([0, before]);
  expect(text).toMatch(/works as it is[^]*still not covered: task audit/);
});

const onLinux = test.runIf(process.platform === "linux");

onLinux("at a terminal, each thing beyond the sandbox needs its own yes, even with --yes", async () => {
  const services = 'touch "$HOME/ran"';
  const opening = (host) => ({ ...withSetup({}, { services }), network: { allow: [host] } });
  const p = proposing(opening("one.example.com"), opening("two.example.com"));
  const { code, text, asked } = await atTerminal(p, "doctor --fix --yes", ["y", "n", "y"]);
  expect([code, asked, p.read(`${p.home}/ran`)]).toEqual([0, 3, ""]);
  expect(text).toMatch(/worktree\.services: [^]*one\.example\.com[^]*No person has allowed[^]*two\.example\.com/);
  expect(p.read(CONFIG)).toContain("two.example.com");
  expect(p.read(CONFIG)).not.toContain("one.example.com");
});

onLinux("at a terminal, init offers to mend what it wrote, and asks before each write", async () => {
  const p = proposing({ worktree: { setup: COPIES } });
  const agents = { default: { ...parse(p.read(CONFIG)).agents.default, folders: [p.agent] } };
  p.write({
    [CONFIG]: null,
    [path.relative(p.root, `${p.home}/.config/gantry/config.yaml`)]: JSON.stringify({ agents }),
  });
  const { code, text, asked } = await atTerminal(p, "init", ["y", "y", "y"]);
  expect([code, asked, p.read(CONFIG)], text).toEqual([0, 3, expect.stringContaining(COPIES)]);
  expect(text).toMatch(/Write this to[^]*Try it now\?[^]*\+.*cp rates\.sample[^]*Write this to/);
});
