// What a command starts from, what is reused, and checks that are red on the base. Whole runs, with scripted agents.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { CALC, PROOFS, TESTS } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { done } from "../../kit/script.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";

const ONCE = { limits: { rounds: 0 }, strength: { faults: 0 } };
const shop = (options) => project({ sample: shopSample, ...options });
const failing = (name) => nodeTest(name, "assert.equal(5, 6);");

describe("a command starts from what setup made", () => {
  test.each(["made.local", "built.local/inner/file", "node_modules/pack/index.js"])(
    "after others have changed %s, added to it and removed it",
    async (file) => {
      const isFresh = `test "$(cat ${file})" = made && test ! -e ${file}.local`;
      const p = project({
        files: { ".gitignore": "*.local\nnode_modules\n" },
        config: {
          ...ONCE,
          judge: { oneAtATime: true },
          worktree: { setup: `mkdir -p "$(dirname ${file})" && echo made >${file}` },
          checks: {
            changes: `${isFresh} && echo edit >${file}`,
            adds: `${isFresh} && touch ${file}.local`,
            removes: `${isFresh} && rm ${file}`,
            reads: isFresh,
          },
        },
      });
      expect(ends(await p.run(), "ready").checks.map(({ result }) => result)).toEqual(Array(4).fill("passed"));
    },
  );

  test("and a shared install leaves the head's own program in place", async () => {
    const manifest = (more) => JSON.stringify({ version: "1.0.0", ...more });
    const p = shop({
      files: {
        "package.json": manifest({ name: "shop", type: "module", workspaces: ["tool"] }),
        "tool/package.json": manifest({ name: "tool", bin: { tool: "main.js" } }),
        "tool/main.js": "#!/usr/bin/env node\n",
      },
      config: { worktree: { setup: "npm ci --offline --no-audit" }, checks: { tool: "node tool/main.js" } },
      script: { implement: [{ write: { "src/shop.js": SHOP.right, "tool/main.js": "process.exit(3);\n" } }] },
    });
    execFileSync("npm", ["install", "--package-lock-only", "--offline", "--no-audit"], { cwd: p.root, env: p.env });
    p.commit("Lock");
    expect(ends(await p.run(), "blocked").checks).toEqual([{ name: "tool", result: "failed" }]);
  });

  test("and in a checkout, a file that the first try left makes no failure flaky", async () => {
    const p = project({ config: { checks: { unit: "! grep -q divide calc.sh || test -e tried || ! touch tried" } } });
    p.git("switch", "-qc", "mine");
    p.commit("Divide", { "calc.sh": CALC.right });
    expect((await p.json("check", "--only", "unit")).checks[0].result).toBe("failed");
  });
});

describe("a stored result", () => {
  test("is never a timeout", async () => {
    const [first, ...others] = PROOFS;
    const proofs = [
      { ...first, command: `${first.command} || { sleep 5; false; }` },
      ...others.map(({ ac }) => ({ ac, command: "true" })),
    ];
    const p = project({
      config: { ...ONCE, checks: {}, limits: { rounds: 0, stepTime: "4s" } },
      script: { "write-tests": [{ write: TESTS, answer: done({ proofs }) }] },
    });
    ends(await p.run(), "blocked");
    p.configure({ ...ONCE, checks: {}, limits: { rounds: 1 } });
    await p.ok("resume", "divide", "--reload-config");
    expect(ends(await p.wait(), "ready").criteria[0].result).toBe("proven");
  });

  test("loses no test whose name holds a masked word", async () => {
    const p = shop({
      files: { "test/old.test.js": failing("is old"), "test/db.test.js": nodeTest("talks to postgres", "") },
      env: { POSTGRES_PASSWORD: "postgres" },
      config: { worktree: { env: ["POSTGRES_PASSWORD"] } },
    });
    ends(await p.run(), "ready");
    expect(ends(await p.run("--fresh"), "ready").checks[0].result).toBe("inherited");
    expect(await p.ok("pr", "halve")).toMatch(/fails, as it does on the base, so 1 test decided nothing[^]*<details>/);
  });
});

describe("a check that is red on the base", () => {
  test("and asks for a changeset goes back to the developer, who adds one", async () => {
    const p = project({
      config: { checks: { changeset: "ls .changeset/*.md >/dev/null || { echo Add a changeset.; exit 1; }" } },
      script: { implement: [{}, { write: { ".changeset/divide.md": "Divide.\n" } }] },
    });
    ends(await p.run(), "ready");
    expect(p.calls("implement")[1].findings[0].detail).toContain("Add a changeset.");
  });

  test("and wants generated files to be current passes once they are", async () => {
    const p = project({
      files: { "made.txt": "stale\n" },
      config: { checks: { drift: "cp calc.sh made.txt && git diff --exit-code" } },
      script: { implement: [{}, { write: { "made.txt": CALC.right } }] },
    });
    expect(ends(await p.run(), "ready").round).toBe(1);
  });

  test("is mended by a file that the tester adds", async () => {
    const p = project({
      config: { ...ONCE, checks: { unit: "PATH=test/bin:$PATH; helper" } },
      script: {
        "write-tests": [
          { write: { ...TESTS }, sh: "mkdir -p test/bin; echo true >test/bin/helper; chmod +x test/bin/helper" },
        ],
      },
    });
    ends(await p.run(), "ready");
  });

  test("for want of a program stops the run before the developer's turn, and offers to go on without it", async () => {
    const p = project({ config: { checks: { lint: "no-such-linter" } } });
    const run = ends(await p.run(), "blocked");
    expect(p.calls("implement")).toEqual([]);
    expect(run.remedies).toContainEqual({ type: "skip-check", name: "lint" });
  });

  test("in most of its tests fails doctor, and is not inherited", async () => {
    const unbuilt = [1, 2, 3, 4, 5].map((n) => [`test/${n}.test.js`, nodeTest(`case ${n}`, "", "../dist")]);
    const p = shop({ files: Object.fromEntries(unbuilt) });
    const { findings } = await p.json("doctor");
    expect(findings.find(({ name }) => name === "check unit")).toMatchObject({
      status: "problem",
      detail: expect.stringMatching(/most of its tests fail or cannot load[^]*test\/1\.test\.js cannot load/),
    });
    expect(ends(await p.run(), "blocked").reason).toContain("most of its tests");
  });
});

test.each([
  ["the base", "passed"],
  ["the branch itself", "failed"],
])("a generator's header in a file that %s declares as generated has %s", async (who, result) => {
  const declared = { ".gitattributes": "src/made.js linguist-generated\n" };
  const p = shop({ files: who === "the base" ? declared : {} });
  p.git("switch", "-qc", "mine");
  p.commit("Generate", { ...declared, "src/made.js": "/* eslint-disable */\n// @ts-nocheck\nexport const a = 1;\n" });
  expect((await p.json("check", "--only", "weakened")).checks[0].result).toBe(result);
});
