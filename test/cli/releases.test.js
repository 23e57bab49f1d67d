// What each release stored must open whole. If one of these fails, change the code and not the fixture.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/config/load.ts";
import { readManifest } from "../../src/render/manifest.ts";
import { featureSample } from "../kit/feature.js";
import { ends, project, results } from "../kit/project.js";
import { RELEASES, restore } from "../kit/release.js";

/** What sent each release's ready run back. */
const CAUGHT = {
  "0.1.0": ["proofs", "write scope", "review:quality"],
  "0.2.0": ["proofs", "check unit", "review:quality"],
  "0.3.0": ["proofs", "review:quality"],
};

describe.each(fs.readdirSync(RELEASES))("what %s stored", (version) => {
  const kept = (...names) => path.join(RELEASES, version, ...names);
  const read = (...names) => fs.readFileSync(kept(...names), "utf8");

  /** Everything but the wording, which a release may improve. */
  async function expectSameStatus(p, then) {
    // From 0.3.0 on, a feature's cost includes that of its increments.
    const turns = then.reduce((sum, { cost }) => sum + cost.turns, 0);
    const facts = then.map((status) => ({
      ...status,
      ...(status.increments.length > 0 && ["0.1.0", "0.2.0"].includes(version) && { cost: { turns } }),
      reason: status.reason && expect.any(String),
      next_step: expect.any(String),
    }));
    expect([...(await p.json("status"))]).toMatchObject(facts);
  }

  async function expectEveryEventTold(p, scene, run) {
    const numbers = (await p.ok("record", run)).match(/^ *\d+(?= {2}\d{4}-\S+ \S+ {2}\S)/gm).map(Number);
    const events = read(scene, "runs", run, "record.jsonl").trimEnd().split("\n");
    expect(numbers).toEqual(events.map((line) => JSON.parse(line).seq));
  }

  test("a ready run keeps its verdict, its history and its proofs", async () => {
    const p = project();
    await expectSameStatus(p, restore(p, kept("tickets")));
    await expectEveryEventTold(p, "tickets", "divide");
    expect(await p.ok("pr", "divide")).toMatch(/\*\*Ready\*\*[^]*\| proven \| `sh test\/zero\.sh`/);
    const { catches } = await p.json("stats");
    expect(catches.map(({ name }) => name)).toEqual(expect.arrayContaining(CAUGHT[version]));
    expect(await p.json("prove", "divide")).toMatchObject({ holds: true });
  });

  test("a run that was waiting for an answer goes on to ready, and repeats no turn", async () => {
    const p = project();
    restore(p, kept("tickets"));
    await p.ok("answer", "waiting", "Q1", "Yes.");
    expect(results(ends(await p.json("wait", "waiting"), "ready"))).toEqual(["proven", "proven", "holds"]);
    expect(p.steps()).toEqual(["implement", "validate", "review", "review", "review"]);
    expect(p.calls()[0].answers).toMatchObject([{ question: "Round down?", answer: "Yes." }]);
  });

  test("a feature keeps its documents and its stack", async () => {
    const p = project({ sample: featureSample([]) });
    await expectSameStatus(p, restore(p, kept("feature")));
    await expectEveryEventTold(p, "feature", "ops");
    expect(await p.ok("show", "ops", "plan")).toContain("## Increment 2: Add op2");
    expect([...(await p.json("board"))]).toMatchObject([{ name: "ops", phase: "in-review" }]);
  });

  test.each(fs.readdirSync(kept("configs")))("every key of the configuration %s keeps its value", (name) => {
    const p = project();
    p.write({ ".gantry/config.yaml": read("configs", name) });
    expect(loadConfig(p.root)).toMatchObject(parse(read("configs", name)));
  });

  test("the manifest still tells gantry's text from the user's", async () => {
    const p = project();
    restore(p, kept("rendered"));
    const { format, components, outputs } = parse(p.read(".gantry/manifest.yaml"));
    expect(readManifest(p.root)).toMatchObject({ format, components, outputs });
    expect((await p.json("render")).ok).toBe(true);
    expect(readManifest(p.root).components["role.tester"]).toEqual(components["role.tester"]);

    p.git("reset", "-q", "--hard");
    p.configure({ render: { harnesses: ["codex"] } });
    await p.ok("render");
    expect(p.read(".claude/settings.json")).toBe('{ "model": "opus" }\n');
    expect(p.read("CLAUDE.md")).toBe("Our own rules.\n");
    expect(fs.existsSync(path.join(p.root, ".claude/agents/gantry-tester.md"))).toBe(false);
  });
});
