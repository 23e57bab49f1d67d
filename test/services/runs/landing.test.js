// From ready to merged: a base that moves, several runs together, and a reviewer's requests. The agents are scripted.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends, project, results } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { approves, asks, done, objects, validates } from "../../kit/script.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";
import { FIVE, ticketsSample } from "../../kit/tickets.js";

const BLOCKED = { write: {}, answer: { outcome: "blocked", handoff: { reason: "Scripted." } } };
const PINS = { "test/pins.sh": "! grep -q divide calc.sh\n" };
const pinned = { checks: { pins: "[ ! -e test/pins.sh ] || sh test/pins.sh" } };

describe("a base that moves", () => {
  test("is said, and a green merge costs no turn, each time", async () => {
    const p = project();
    expect(ends(await p.run(), "ready").base_moved).toBe(false);
    const turns = p.steps().length;
    for (const name of ["one", "two"]) {
      const base = p.commit("More", { [name]: "" });
      expect(await p.json("status", "divide")).toMatchObject({
        status: "ready",
        base_moved: true,
        reason: "main has moved since the verdict",
        next_step: "gantry resume divide",
      });
      await p.ok("resume", "divide");
      expect(ends(await p.wait(), "ready")).toMatchObject({ base_moved: false, reason: null });
      expect([p.git("merge-base", "main", p.branch), p.steps().length]).toEqual([base, turns]);
    }
    expect(await p.ok("resume", "divide")).toContain("already ready");
  });

  test("leaves a pushed branch alone while the merge is green, and goes to the developer once it is not", async () => {
    const p = project({ config: { ...pinned, remote: { branch: true } }, script: { implement: [{}, BLOCKED] } });
    const origin = p.addRemote();
    const { head } = ends(await p.run(), "ready");
    const other = p.clone("other");
    const moveBase = (files) => (other.commit("More", files), other.git("push", "-q"));

    moveBase({ one: "" });
    await p.ok("resume", "divide");
    expect(ends(await p.wait(), "ready").head).toBe(head);
    expect(await p.ok("record", "divide")).toContain("nothing to push");
    p.git("fetch", "-q");
    expect([origin.git("rev-parse", p.branch), (await p.wait()).base_moved]).toEqual([head, false]);

    moveBase(PINS);
    await p.ok("resume", "divide");
    ends(await p.wait(), "blocked");
    expect(p.calls("implement")[1].findings[0].summary).toContain("The check pins");
  });

  test("a conflict is told in git's words, by the branches' names", async () => {
    const write = { "calc.sh": CALC.right, "old.sh": ": two\n" };
    const p = project({
      files: { "old.sh": ": one\n" },
      script: { implement: [{ write }, { write: { "old.sh": null } }] },
    });
    ends(await p.run(), "ready");
    p.commit("Tidy", { "old.sh": null });
    await p.ok("resume", "divide");
    ends(await p.wait(), "ready");
    const [{ summary, detail }] = p.calls("implement")[1].findings;
    expect(summary).toContain("old.sh deleted in main and modified in ticket/divide");
    expect(detail).not.toContain("markers");
  });

  test.each([
    ["the commits'", { "log/.gitattributes": "NEWS merge=union\n" }, null, "ready"],
    ["not the checkout's", {}, "NEWS merge=union\n", "blocked"],
  ])("a merge takes its attributes from %s", async (_, files, inCheckout, status) => {
    const write = { "calc.sh": CALC.right, "log/NEWS": "Ours\n" };
    const p = project({ files: { "log/NEWS": "", ...files }, script: { implement: [{ write }, BLOCKED] } });
    ends(await p.run(), "ready");
    p.commit("News", { "log/NEWS": "Theirs\n" });
    p.write({ "log/.gitattributes": inCheckout });
    await p.ok("resume", "divide");
    ends(await p.wait(), status);
  });
  test("a run that is merged while it is judged again ends as merged", async () => {
    const wait =
      "if [ -e NEWS ] && [ -e $gate/closed ]; then touch $gate/waits; while [ -e $gate/closed ]; do sleep 0.1; done; fi";
    const p = project();
    p.configure({ checks: { slow: wait.replaceAll("$gate", p.top) } });
    p.commit("Configure");
    ends(await p.run(), "ready");
    p.commit("News", { NEWS: "News\n" });
    fs.writeFileSync(`${p.top}/closed`, "");
    await p.ok("resume", "divide");
    await until("the check", () => fs.existsSync(`${p.top}/waits`));
    p.git("merge", "-q", "--squash", p.branch);
    p.commit("Squashed");
    fs.rmSync(`${p.top}/closed`);
    await p.wait();
    await p.gantry("resume", "divide");
    ends(await p.wait(), "merged");
  });
});

test("prove names the pairs that conflict or break, and an order for the rest", async () => {
  const parts = { ...FIVE, f: { "a.txt": "Another a\n" } };
  const p = project({ sample: ticketsSample(parts) });
  expect((await p.gantry("prove", "--together")).stderr).toContain("no run is ready");
  await p.json("run", ...Object.keys(parts).map((name) => `tickets/${name}.md`));
  const refs = p.git("for-each-ref");

  expect(await p.json("prove", ...Object.keys(parts))).toMatchObject({
    code: 1,
    order: ["a", "b", "c", "e"],
    left_out: [
      { run: "d", with: ["b"], problem: "breaks", why: expect.stringContaining("port 80 is taken twice") },
      { run: "f", with: ["a"], problem: "conflicts", why: "a.txt" },
    ],
  });
  expect(await p.ok("prove", "d", "a")).toMatch(/1\. d .*\n +2\. a /);
  expect(p.git("for-each-ref")).toBe(refs);

  p.git("merge", "-q", "ticket/b");
  expect((await p.gantry("prove", "--together")).stdout).toMatch(/d breaks with main: [^]*next: gantry resume d/);
  expect((await p.gantry("prove", "a", "b")).stderr).toContain("it is merged, and not ready");
});

describe("a request", () => {
  const GUARDED = SHOP.right.replace("  return n", '  if (n < 0) throw new Error("negative");\n  return n');
  const refuses = { "test/refuses.test.js": nodeTest("refuses", "assert.throws(() => shop.halve(-2));") };
  const command = "node --test test/refuses.test.js";

  async function revised(turn, { script, config } = {}) {
    const all = { profile: "auto", limits: { rounds: 1 }, ...config };
    const p = project({ sample: shopSample, config: all, script: { implement: [{}, turn, BLOCKED], ...script } });
    ends(await p.run(), "ready");
    const before = p.steps().length;
    await p.ok("revise", "halve", "Refuse a negative number.");
    return { p, status: await p.wait(), steps: p.steps().slice(before) };
  }

  test("keeps the developer's earlier proofs, where its answer names only the new one", async () => {
    const { write, answer } = shopSample.honest["write-tests"];
    const implement = [
      { write: { ...write, "src/shop.js": SHOP.right }, answer },
      { write: { "src/shop.js": GUARDED, ...refuses }, answer: done({ proofs: [{ ac: "REQ-1", command }] }) },
      BLOCKED,
    ];
    const { status } = await revised({}, { script: { implement }, config: { profile: "quick" } });
    expect(results(ends(status, "ready"))).toEqual(["proven", "proven"]);
  });

  test("of a line takes one turn, is proven against the head that was read, and passes gantry check", async () => {
    const proofs = [
      { ac: "AC-1", command: "true" },
      { ac: "REQ-1", command },
    ];
    const { p, status, steps } = await revised({
      write: { "src/shop.js": GUARDED, ...refuses },
      answer: done({ proofs }),
    });
    expect([steps, results(ends(status, "ready"))]).toEqual([["implement"], ["proven", "proven"]]);
    expect(status.criteria[0].command).toContain("halve.test.js");
    const text = await p.ok("pr", "halve");
    expect(text.split("<details>")[0]).toMatch(/No second agent read[^]*asked for a change[^]*before the request/);
    expect(text).toMatch(/`validate`.* approved an earlier head/);
    expect(text).not.toContain("Protected paths warned");
    expect((await p.json("prove", "halve")).holds).toBe(true);
    p.git("switch", "-q", p.branch);
    p.write({ ".git/pr.md": text });
    await p.ok("check", "--base", "main", "--body", ".git/pr.md");
  });

  test.each([
    ["no proof", [], "judged"],
    ["the ticket's own test", [{ ac: "REQ-1", command: "node --test test/halve.test.js" }], "holds"],
  ])("with %s is shown as not proven", async (_, proofs, result) => {
    const { p, status, steps } = await revised({ write: { "src/shop.js": GUARDED }, answer: done({ proofs }) });
    expect([steps, results(ends(status, "ready"))]).toEqual([["implement"], ["proven", result]]);
    expect(await p.ok("pr", "halve")).toContain("REQ-1, a person's request, is not proven");
  });

  test.each([
    ["more than a line", { "src/shop.js": `${GUARDED}${"void 0;\n".repeat(4)}` }],
    ["a sensitive line", { "src/shop.js": `${SHOP.right}export const isAdmin = true;\n` }],
    ["an edit of the tester's test", { "test/halve.test.js": nodeTest("halves", "assert.ok(shop.halve(8));") }],
    ["a file with no lines", { "logo.bin": "" }],
  ])("is read again for %s", async (_, write) => {
    expect((await revised({ write })).steps).toContain("validate");
  });

  test("is read again when lines that nobody has read add up", async () => {
    const grown = (count) => ({ write: { "src/shop.js": SHOP.right + "void 0;\n".repeat(count) } });
    const { p, steps } = await revised(undefined, { script: { implement: [{}, grown(3), grown(6)] } });
    await p.ok("revise", "halve", "And more.");
    expect(ends(await p.wait(), "ready").criteria.map(({ id }) => id)).toEqual(["AC-1", "REQ-1", "REQ-2"]);
    expect([steps, p.steps().slice(-2)]).toEqual([["implement"], ["implement", "validate"]]);
  });

  test("whose line breaks a check is not ready", async () => {
    ends((await revised({ write: { "src/shop.js": SHOP.right.replace("a + b", "a - b") } })).status, "blocked");
  });

  test("gets the validator's test as its proof where the developer writes none, and outlives an edit of the ticket", async () => {
    const tests = [{ files: Object.keys(refuses), command, ac: "REQ-1" }];
    const validate = [{}, { write: refuses, answer: approves({ ...validates("AC-1").handoff, tests }) }, {}];
    const guard = { write: { "src/shop.js": GUARDED } };
    const script = { validate, implement: [{}, guard] };
    const { p, status } = await revised(guard, { config: { profile: "single-ticket" }, script });
    expect(ends(status, "ready").criteria[1]).toMatchObject({ result: "proven", command });
    p.write({ "tickets/halve.md": shopSample.files["tickets/halve.md"].replace("# Halving", "# Halves") });
    await p.ok("resume", "halve");
    expect(results(ends(await p.wait(), "ready"))).toEqual(["proven", "proven"]);
  });
});

test("the PR opens with what a merge brings, drops empty parts of a template, and lists a finding once", async () => {
  const template =
    "Thanks!\n\n## Summary\n\nSay what it does.\n\n## Screenshots\n\nAdd some.\n\n## Checklist\n\n- [ ] Signed\n";
  const write = { "calc.sh": CALC.right, "db/migrate/2.rb": "drop\n", "requirements.txt": "arrow==1\n" };
  const raises = (summary) => ({ answer: objects({ summary, file: "calc.sh" }) });
  const edits = (note) => ({ write: { "calc.sh": `# ${note}\n${CALC.right}` } });
  const p = project({
    files: { ".github/pull_request_template.md": template },
    script: {
      implement: [{ write: {}, answer: asks("Round?") }, { write }, edits("One"), edits("Two")],
      "review:quality": [
        raises("The name of the divisor is unclear."),
        raises("The name of the divisor is still unclear."),
        {},
      ],
    },
  });
  ends(await p.run(), "awaiting_human");
  await p.ok("answer", "divide", "Q1", "Down.");
  ends(await p.wait(), "ready");
  const [top, folded] = (await p.ok("pr", "divide")).split("<details>");
  expect(top).toMatch(/\*\*Migration:\*\* `db\/migrate\/2.rb`[^]*`arrow==1`[^]*A person answered: Down\./);
  expect(top).toMatch(/## Summary\n\nScripted\.\n\n## Checklist\n\n- \[ \] Signed/);
  expect(top).not.toMatch(/Thanks|Screenshots/);
  expect(folded.match(/.*name of the divisor.*/g)).toEqual([expect.stringContaining("raised 2 times; resolved")]);
});
