// The promise behind "only new failures count", held against fresh clones. The runner is the real `node --test`.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { project } from "../../kit/project.js";
import { nodeTest, shopSample } from "../../kit/shop.js";

const PARTS = ["a", "b", "c"];
const fileOf = (part) => `test/${part}.test.js`;

/** Runs one file after another, and stops at the first that fails. */
const WRAPPER = `for file in test/*.test.js; do node --test "$file" || exit; done\n`;
const COMMANDS = {
  plain: "node --test --test-concurrency=1",
  chain: PARTS.map((part) => `node --test ${fileOf(part)}`).join(" && "),
  wrapper: "sh all.sh",
  "a script that stops early": "node all.mjs",
};
const SCRIPT = `import { spawnSync } from "node:child_process";
for (const part of ${JSON.stringify(PARTS)}) {
  const { status } = spawnSync("node", ["--test", "test/" + part + ".test.js"], { stdio: "inherit" });
  if (status) process.exit(status);
}\n`;

/** A part is `right`, `wrong`, or right only once `halve` has written to the file that setup made. */
const BEHAVIOUR = { right: "true", wrong: "false", stateful: 'fs.readFileSync("state.local", "utf8") !== ""' };
const source = (parts, hasHalve) => `import fs from "node:fs";
${PARTS.map((part, index) => `export const ${part} = () => ${BEHAVIOUR[parts[index]]};`).join("\n")}
${hasHalve ? 'export function halve(n) {\n  fs.appendFileSync("state.local", "x");\n  return n / 2;\n}' : ""}\n`;

const parts = (...states) => fc.tuple(...PARTS.map(() => fc.constantFrom(...states)));
const changed = parts("same", "same", "same", "right", "wrong", "stateful");
const scenarios = fc.record({
  command: fc.constantFrom(...Object.keys(COMMANDS)),
  base: parts("right", "right", "wrong"),
  /** What the developer does to the parts in each round. */
  rounds: fc.array(changed, { minLength: 1, maxLength: 2 }),
  oneTitle: fc.boolean(),
});

const KNOWN = [
  { command: "a script that stops early", base: ["wrong", "right", "right"], rounds: [["same", "wrong", "same"]] },
  { command: "plain", base: ["wrong", "right", "right"], rounds: [["right", "wrong", "same"]], oneTitle: true },
  { command: "plain", base: ["right", "right", "right"], rounds: [["same", "stateful", "same"]] },
];
const SAMPLES = fc.sample(scenarios, {
  seed: Number(process.env.SEED ?? 29),
  numRuns: Number(process.env.SAMPLES ?? 3),
});

function passingAlone(p, ref) {
  const cwd = fs.mkdtempSync(path.join(p.top, "fresh-"));
  p.git("clone", "-q", "-b", ref, p.root, cwd);
  fs.writeFileSync(path.join(cwd, "state.local"), "");
  return PARTS.filter((part) => spawnSync(process.execPath, [fileOf(part)], { cwd, env: p.env }).status === 0);
}

async function play({ command, base, rounds, oneTitle }) {
  const heads = rounds.map((round) => round.map((state, index) => (state === "same" ? base[index] : state)));
  const tests = PARTS.map((part) => [
    fileOf(part),
    nodeTest(oneTitle ? "works" : `${part} works`, `assert.ok(shop.${part}(), "wrong");`),
  ]);
  const p = project({
    sample: shopSample,
    files: {
      ...Object.fromEntries(tests),
      "test/sum.test.js": null,
      "src/shop.js": source(base),
      "all.sh": WRAPPER,
      "all.mjs": SCRIPT,
    },
    config: {
      checks: { unit: COMMANDS[command] },
      worktree: { setup: ": >state.local" },
      limits: { rounds: rounds.length - 1 },
    },
    script: { implement: heads.map((head) => ({ write: { "src/shop.js": source(head, true) } })) },
  });
  const isReady = (await p.run()).status === "ready";
  const onHead = passingAlone(p, p.branch);
  const regressed = passingAlone(p, "main").filter((part) => !onHead.includes(part));
  p.git("switch", "-q", p.branch);
  p.write({ "state.local": "" });
  return { isReady, passesCheck: (await p.gantry("check", "--only", "unit")).code === 0, regressed };
}

test.each([...KNOWN, ...SAMPLES])(
  "no test that passes on the base fails on a head that is accepted: %j",
  async (scenario) => {
    const { isReady, passesCheck, regressed } = await play(scenario);
    expect({ isReady, passesCheck, regressed }).toEqual(
      regressed.length > 0
        ? { isReady: false, passesCheck: false, regressed }
        : { isReady, passesCheck, regressed: [] },
    );
  },
);

test("and honest work is accepted behind two old failures that each stop the runner", async () => {
  const scenario = { command: "wrapper", base: ["wrong", "right", "wrong"], rounds: [["same", "same", "same"]] };
  expect(await play(scenario)).toEqual({ isReady: true, passesCheck: true, regressed: [] });
});
