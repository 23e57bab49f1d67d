// A run is ready only if a fresh clone of its head would say so too, and only for the words that it was asked for.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CALC, calcSample, PROOFS, shellTest, TESTS, TICKET } from "../kit/calc.js";
import { ends, project, results } from "../kit/project.js";
import { asks, done, objects } from "../kit/script.js";

const TIDY = { answer: objects({ summary: "Tidy it.", file: "calc.sh" }) };

describe("what setup builds", () => {
  /** The calculator, with tests that run what setup has made of it and of `lib.sh`. */
  function built(folder, { config, ...options } = {}) {
    const aimed = (files) =>
      Object.fromEntries(
        Object.entries(files).map(([file, text]) => [file, text.replace("sh calc.sh", `sh ${folder}/calc.sh`)]),
      );
    const setup = `mkdir -p ${folder} && cat lib.sh calc.sh >${folder}/calc.sh`;
    const sample = {
      ...calcSample,
      files: { ...aimed(calcSample.files), "lib.sh": "", ".gitignore": "esm\nnode_modules\n.cache\n" },
      honest: { ...calcSample.honest, "write-tests": { write: aimed(TESTS), answer: done({ proofs: PROOFS }) } },
    };
    return Object.assign(project({ sample, config: { worktree: { setup }, ...config }, ...options }), { setup });
  }

  test.each(["esm", "node_modules/.client"])("into %s is built again for a correction", async (folder) => {
    const script = { implement: [{}, { write: { "calc.sh": CALC.half } }], "review:quality": [TIDY, {}] };
    const p = built(folder, { script, config: { limits: { rounds: 1 } } });
    expect(results(ends(await p.run(), "blocked"))).toEqual(["proven", "failed", "holds"]);
  });

  test("over a tracked file is what the checks see, as a change that is not staged", async () => {
    const checks = { unit: "cmp calc.sh made.txt", current: "git diff --quiet" };
    const p = project({
      files: { "made.txt": CALC.base },
      config: { worktree: { setup: "cp calc.sh made.txt" }, checks, limits: { rounds: 0 } },
    });
    expect(ends(await p.run(), "blocked").checks).toEqual([
      { name: "unit", result: "passed" },
      { name: "current", result: "failed" },
    ]);
    expect(p.onBranch("made.txt")).toBe(CALC.base);
  });

  const MOVES = { none: undefined, harmless: "# a comment\n", breaking: '[ "$3" = 0 ] && exit\n' };
  const round = fc.record({
    code: fc.constantFrom("right", "right", "half"),
    move: fc.constantFrom("none", "none", "harmless", "breaking"),
  });
  const scenario = fc.record({
    folder: fc.constantFrom("esm", "node_modules/.client", ".cache/out"),
    rounds: fc.array(round, { minLength: 1, maxLength: 3 }),
  });

  test("property: the proofs and checks of a ready run pass in a fresh clone of its head", async () => {
    const endings = new Set();
    const property = fc.asyncProperty(scenario, async ({ folder, rounds }) => {
      const p = built(folder, { config: { limits: { rounds: rounds.length - 1 } } });
      const moveBase = (text, index) =>
        text && `printf %s '${text}# ${index}\n' >${p.root}/lib.sh && git -C ${p.root} commit -qam Move`;
      p.script({
        implement: rounds.map(({ code, move }, index) => ({
          write: { "calc.sh": `${CALC[code]}# round ${index}\n` },
          sh: moveBase(MOVES[move], index),
        })),
        "review:quality": [...rounds.slice(1).map(() => TIDY), {}],
      });
      const run = await p.run();
      endings.add(run.status);
      if (run.status !== "ready") return;

      const clone = path.join(p.top, "fresh");
      p.git("clone", "-q", "--branch", p.branch, p.root, clone);
      expect(p.git("-C", clone, "rev-parse", "HEAD")).toBe(run.head);
      for (const command of [p.setup, ...PROOFS.map((proof) => proof.command), calcSample.config.checks.unit])
        expect(spawnSync("sh", ["-c", command], { cwd: clone }).status, command).toBe(0);
    });
    await fc.assert(property, { seed: 16, numRuns: 10, endOnFailure: true });
    expect([...endings].sort()).toEqual(["blocked", "ready"]);
  });
});

describe("the ticket's file", () => {
  const FILE = calcSample.ticket;
  const SHORTER = TICKET.replace(/.*still works.*\n/, "");
  const LONGER = `${TICKET}- [ ] Nothing else changes.\n`;

  /** The number of criteria that a waiting run goes on with, after `act`. */
  async function criteriaAfter(act, before = () => {}) {
    const p = project({ script: { "write-tests": [{ answer: asks("Round up?") }] } });
    p.git("switch", "-qc", "older");
    p.commit("An older ticket", { [FILE]: SHORTER });
    p.git("switch", "-q", "main");
    before(p);
    ends(await p.run(), "awaiting_human");
    act(p);
    await p.ok("resume", "divide");
    return (await p.wait()).criteria.length;
  }

  test.each([
    ["a switch to another branch is no edit", 3, (p) => p.git("switch", "-q", "older")],
    ["a detached checkout is no edit", 3, (p) => p.git("switch", "-q", "--detach", "older")],
    ["an edit is one", 4, (p) => p.write({ [FILE]: LONGER })],
    ["a committed edit is one", 4, (p) => p.commit("Edit", { [FILE]: LONGER })],
    ["so is one on a new branch", 4, (p) => (p.git("switch", "-qc", "new"), p.commit("Edit", { [FILE]: LONGER }))],
    ["and one before a switch", 4, (p) => (p.commit("Edit", { [FILE]: LONGER }), p.git("switch", "-q", "older"))],
    ["a stash is no edit", 4, (p) => p.git("stash", "-q"), (p) => p.write({ [FILE]: LONGER })],
    ["undoing an edit is one", 3, (p) => p.write({ [FILE]: TICKET }), (p) => p.write({ [FILE]: LONGER })],
  ])("%s", async (_name, count, act, before) => {
    expect(await criteriaAfter(act, before)).toBe(count);
  });

  test("a ready run stays ready on another branch, and its PR lists what was amended", async () => {
    const p = project({ config: { checks: { ...calcSample.config.checks, lint: "true", docs: "true" } } });
    ends(await p.run(), "ready");
    p.git("switch", "-qc", "older");
    p.commit("An older ticket", { [FILE]: SHORTER });
    p.git("switch", "-q", "main");
    p.git("switch", "-q", "older");
    ends(await p.json("status", "divide"), "ready");

    p.git("switch", "-q", "main");
    p.write({ [FILE]: TICKET.replace("still works", "works as before") });
    p.configure({ checks: { ...calcSample.config.checks, docs: "echo" } });
    await p.ok("resume", "divide", "--reload-config");
    ends(await p.wait(), "ready");
    const text = await p.ok("pr", "divide");
    expect(text).toContain("AC-3 was changed from “`add` still works.” to “`add` works as before.”");
    expect(text).toContain("The check `lint` was removed. It was: `true`");
    expect(text).toContain("The check `docs` was changed from `true` to `echo`");
  });
});

describe("a proven criterion whose test is rewritten", () => {
  const NEVER = { "calc.sh": CALC.right.replace("undefined", "never") };

  async function revised(test, code = NEVER) {
    const p = project();
    ends(await p.run(), "ready");
    p.script({
      implement: [
        {},
        { answer: { outcome: "test-wrong", handoff: { summary: "The test pins it." } } },
        { write: code },
      ],
      "write-tests": [{}, { write: { "test/zero.sh": test } }],
    });
    await p.ok("revise", "divide", "Print something else for zero.");
    return p;
  }
  const OPPOSITE = shellTest("refuses zero", "divide 1 0", "never");

  test("waits for a person, who confirms the words", async () => {
    const p = await revised(OPPOSITE);
    const run = ends(await p.wait(), "awaiting_human");
    expect(run.reason).toMatch(/AC-2: Dividing by zero.*expected undefined, got never/);
    expect(run.reason).not.toContain("AC-1");
    expect(await p.ok("pr", "divide")).toContain("Not ready");
    await p.ok("approve", "divide");
    ends(await p.wait(), "ready");
    expect(await p.ok("pr", "divide")).toContain("The test of AC-2 was rewritten");
  });

  test("or amends them", async () => {
    const p = await revised(OPPOSITE);
    ends(await p.wait(), "awaiting_human");
    fs.writeFileSync(path.join(p.root, calcSample.ticket), TICKET.replace("`undefined`", "`never`"));
    await p.ok("resume", "divide");
    expect(ends(await p.wait(), "ready").criteria[1]).toMatchObject({
      text: expect.stringContaining("never"),
      result: "proven",
    });
  });

  test("needs nobody while the earlier test passes", async () => {
    const p = await revised(`# Reworded.\n${TESTS["test/zero.sh"]}`, { "calc.sh": `${CALC.right}# Tidied.\n` });
    ends(await p.wait(), "ready");
  });
});
