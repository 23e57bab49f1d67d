import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadPipeline } from "../../../src/config/pipelines.ts";
import { ALL, repository } from "./kit.js";

const FULL = {
  render: { harnesses: ALL, install: 'npm install --global "tools/gantry-$GANTRY_VERSION.tgz"' },
  profiles: { "single-ticket": { triggers: ["label:ready"] } },
  worktree: { setup: "npm ci" },
};
const ROLE = ".claude/agents/gantry-tester.md";
const manifest = (p) => parse(p.read(".gantry/manifest.yaml"));

test("a render gives the stored files, and a second one on a later day writes nothing", async () => {
  const p = repository(FULL);
  const before = p.tree();
  expect((await p.call("render")).code).toBe(0);
  const made = Object.entries(p.tree()).filter(([name]) => !(name in before));
  // Skills are copies of assets, and the manifest has their hashes.
  const isShown = (name) => !/SKILL\.md$|manifest|gantry-(?:developer|shaper)/.test(name);
  const text = made.map(([name, content]) => `==> ${name}\n${isShown(name) ? content : ""}`).join("\n");
  await expect(text).toMatchFileSnapshot("../../fixtures/render/golden.txt");

  const first = p.tree();
  const again = JSON.parse((await p.later(400, "render", "--json")).stdout);
  expect(new Set(again.files.map(({ result }) => result))).toEqual(new Set(["skipped"]));
  expect(p.tree()).toEqual(first);
});

test("each kind of edit is drift: it is kept, the rest is written, and --force needs a yes", async () => {
  const p = repository({}, { "CLAUDE.md": "Mine.\n", ".claude/settings.json": '{ "model": "x" }\n' });
  await p.call("render");
  const clean = p.tree();
  const edits = {
    "CLAUDE.md": clean["CLAUDE.md"].replace("Checks and roles", "My words"),
    [ROLE]: "Mine.\n",
    ".claude/settings.json": '{ "model": "x" }\n',
  };
  p.write({ ...edits, ".gantry/ci/check.sh": null });
  for (const flags of [[], []]) {
    const { code, stderr } = await p.call("render", ...flags);
    expect([code, stderr.match(/^drift +[^:]+/gm).length]).toEqual([2, 3]);
    expect(p.tree()).toEqual({ ...clean, ...edits });
  }
  const checked = await p.call("check");
  expect([checked.code, checked.text]).toEqual([1, expect.stringContaining("Drift: gantry's hook was removed")]);
  expect((await p.call("render", "--dry-run")).stdout).toContain("-## My words\n+## Checks and roles");
  expect((await p.call("render", "--force")).code).toBe(1);
  expect(p.tree()).toEqual({ ...clean, ...edits });
  expect((await p.call("render", "--force", "--yes")).code).toBe(0);
  expect(p.tree()).toEqual(clean);

  const torn = clean["CLAUDE.md"].replace("<!-- gantry:end -->", "Mine too.");
  p.write({ "CLAUDE.md": torn });
  expect([(await p.call("render", "--force", "--yes")).code, p.read("CLAUDE.md")]).toEqual([2, torn]);
});

test("--check sees what is out of date, and a CRLF checkout is no drift", async () => {
  const p = repository({ render: { harnesses: ALL } });
  expect([(await p.call("render", "--check")).code, p.has("CLAUDE.md")]).toEqual([2, false]);
  await p.call("render");
  p.write(Object.fromEntries(Object.entries(p.tree()).map(([name, text]) => [name, text.replaceAll("\n", "\r\n")])));
  expect(await p.call("render", "--check")).toMatchObject({ code: 0 });
  p.set({ checks: { lint: "make lint" } });
  expect((await p.call("render", "--check")).code).toBe(2);
  expect((await p.call("render")).code).toBe(0);
  expect(p.read("AGENTS.md")).toContain("- lint: `make lint`\r\n");
  expect(p.read("AGENTS.md")).not.toMatch(/[^\r]\n/);
});

test("what is no longer generated goes, unless it was edited or was the user's", async () => {
  const settings = '{\n\t// theirs\n\t"hooks": { "BeforeTool": [{ "matcher": "x", "hooks": [] }] }\n}';
  const p = repository({ render: { harnesses: ALL } }, { "AGENTS.md": "Mine", ".gemini/settings.json": settings });
  await p.call("render");
  expect(p.read(".gemini/settings.json")).toMatch(/"matcher": "x"[^]*guard\.sh/);
  p.write({ ".pi/prompts/gantry-tester.md": "Mine.\n" });
  p.set({ render: { harnesses: ["claude"] } });
  expect((await p.call("render")).code).toBe(2);
  expect([p.read("AGENTS.md"), p.read(".gemini/settings.json")]).toEqual(["Mine", settings]);
  expect(fs.readdirSync(path.join(p.root, ".pi"), { recursive: true })).toEqual([
    "prompts",
    "prompts/gantry-tester.md",
  ]);
  expect([".codex", ".agents", "GEMINI.md"].filter(p.has)).toEqual([]);
  // Claude Code reads AGENTS.md only while there is no CLAUDE.md.
  expect(p.read("CLAUDE.md")).toContain("\n@AGENTS.md\n");
});

test("invalid input stops before any write", async () => {
  const p = repository();
  const waiving = (name) => ({ profiles: { quick: { waivers: { [name]: "No time." } } } });
  for (const [config, message, files = {}] of [
    [{ render: { harnesses: ["emacs"] } }, "render.harnesses"],
    [{ render: { version: "0.0.1" } }, "install gantry 0.0.1; or set render.version"],
    [{ profiles: { quick: { triggers: ["label:${{ x }}"] } } }, "profiles.quick.triggers.0"],
    [{ profiles: { nope: {} } }, 'there is no profile "nope"'],
    [{ mode: "unattended", modesAllowed: ["attended"] }, "modesAllowed leaves that out"],
    ...["check", "deliver", "G3", "K3", "proof"].map((name) => [waiving(name), "the checks gate cannot be waived"]),
    [waiving("G5"), "the human merge gate"],
    [waiving("agree"), "a gate must follow it"],
    [{ profiles: { build: { waivers: { x: "No time." } } } }, "profiles.build.waivers.x"],
    [{}, "line 1: ", { ".claude/settings.json": "{ oops" }],
    [{}, "hooks is not an object", { ".claude/settings.json": '{ "hooks": [] }' }],
  ]) {
    p.set(config);
    p.write(files);
    const before = p.tree();
    expect(await p.call("render")).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(p.tree()).toEqual(before);
  }
});

test("no mode reaches a feature's gates, and no waiver", async () => {
  const p = repository({ mode: "unattended" });
  const load = (name) =>
    loadPipeline({ root: p.root, assets: fileURLToPath(new URL("../../../assets", import.meta.url)) }, name);
  const build = await load("build");
  expect([(await load("quick")).unattended, build.unattended]).toEqual([true, undefined]);
  const gate = Object.keys(build.steps).find((name) => build.steps[name].kind === "gate");
  p.set({ profiles: { build: { waivers: { [gate]: "No time." } } } });
  await expect(load("build")).rejects.toMatchObject({ why: expect.stringContaining("cannot be waived") });
});

test("no link and no manifest leads a write out of the repository", async () => {
  const p = repository();
  for (const [target, name] of [
    [p.home, ".claude"],
    ["../home/new.md", "CLAUDE.md"],
    [".git/config", "CLAUDE.md"],
  ]) {
    p.link(target, name);
    expect(await p.call("render")).toMatchObject({ code: 1, stderr: expect.stringContaining("leads out") });
    fs.unlinkSync(path.join(p.root, name));
  }
  expect(fs.readdirSync(p.home).sort()).toEqual([".gitconfig", ".npmrc"]);
  await p.call("render");
  p.write({
    ".gantry/manifest.yaml": p.read(".gantry/manifest.yaml").replace(`path: ${ROLE}`, "path: ../home/.npmrc"),
  });
  expect((await p.call("render")).stderr).toContain("expected a path inside the repository");
});

test("instruction files that stand for one are written once", async () => {
  const files = {
    "AGENTS.md": "Mine.\n",
    "GEMINI.md": "@AGENTS.md\n",
    ".github/copilot-instructions.md": "../AGENTS.md",
  };
  const p = repository({ render: { harnesses: ALL } }, files);
  p.link("AGENTS.md", "CLAUDE.md");
  expect((await p.call("render")).code).toBe(0);
  expect(p.read("AGENTS.md").match(/gantry:begin/g)).toHaveLength(1);
  expect(p.tree()).toMatchObject({ ...files, "AGENTS.md": p.read("CLAUDE.md") });
});

test("a write that fails names what was written, and a second run completes the work", async () => {
  const p = repository({}, { ".github": "in the way" });
  const { code, stderr } = await p.call("render");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/written before it: .*gantry-tester\.md/)]);
  p.write({ ".github": null });
  expect([(await p.call("render")).code, (await p.call("render", "--check")).code]).toEqual([0, 0]);
});

test("an earlier release's files are replaced, and its dates, owners and local components stay", async () => {
  const local = {
    ".gantry/local/overlays/role.tester.md": "\uFEFFUse the factories.\r\n",
    ".gantry/local/roles/DBA.md": "---\r\ndescription: Reads migrations.\r\n---\r\nLook for locks.\r\n",
    ".gantry/local/instructions/style.md": "Write British English.\n",
    ".gantry/local/skills/release/SKILL.md": "Tag it.\n",
    ".gantry/local/files/docs/agents.txt": "Ours.\n",
  };
  const old = fs.readFileSync(new URL("../../fixtures/render/manifest-1.txt", import.meta.url), "utf8");
  const p = repository(
    {},
    { ...local, ".gantry/manifest.yaml": old, [ROLE]: "Old.\n", ".claude/agents/gone.md": "Old.\n" },
  );
  expect((await p.call("render")).code).toBe(0);
  expect(p.read(ROLE)).toMatch(/You are the tester[^]*\n\nUse the factories\.\n$/);
  expect(p.read(".claude/agents/dba.md")).toContain("tools: Read, Glob, Grep\n---\n\nLook for locks.");
  expect(p.read("CLAUDE.md")).toContain("Write British English.");
  expect(p.tree()).toMatchObject({
    ...local,
    ".claude/skills/release/SKILL.md": "Tag it.\n",
    "docs/agents.txt": "Ours.\n",
  });
  expect(p.has(".claude/agents/gone.md")).toBe(false);

  const due = await p.call("review", "--json");
  const tester = { id: "role.tester", added: "2025-01-01", owner: "platform", reviewBy: "2025-06-30", due: true };
  expect([due.code, JSON.parse(due.stdout)]).toEqual([1, [tester]]);
  expect((await p.later(-200, "review")).code).toBe(0);
});

test("the rendered check is lenient: to a teammate, to a draft, and to a new check for two weeks", async () => {
  const p = repository({ checks: {} });
  await p.call("render");
  p.set({ checks: { lint: "false", unit: "true" } });
  await p.later(3650, "render");
  expect(manifest(p).checks).toEqual({ lint: "2036-01-13", unit: null });
  p.commit("Render");
  const flags = /gantry check (.*) "\$@"/.exec(p.read(".gantry/ci/check.sh"))[1].split(" ");
  p.git("switch", "-q", "-c", "mine");
  p.commit("Test", { "test/new.test.js": "// soon\n", "../body.md": "Small.\n" });
  const results = async (...more) => {
    const { checks } = JSON.parse((await p.call("check", "--json", "--body", "../body.md", ...more)).stdout);
    return ["K1", "K6", "K14"].map((id) => checks.find((check) => check.id === id).result);
  };
  expect(await results()).toEqual(["failed", "skipped", "skipped"]);
  expect(await results(...flags)).toEqual(["warned", "skipped", "skipped"]);
  p.set({ checks: { lint: "true" }, rules: { adoption: "all" } });
  expect(await results(...flags, "--local-rules")).toEqual(["passed", "failed", "failed"]);
  expect(await results(...flags, "--local-rules", "--draft")).toEqual(["passed", "failed", "warned"]);
});

test("triggers: a shared label needs the profile's too, prompts lose relative links, and the rest is skipped", async () => {
  const triggers = ["label:ready", "ci:release"];
  const p = repository(
    { profiles: { quick: { triggers }, "bug-fix": { triggers } } },
    { ".gantry/prompts/shape.extra.md": "See [the rules](../rules.md) and [the site](https://example.com)." },
  );
  expect((await p.call("render")).stderr).toContain("skipped the release trigger of quick");
  expect(parse(p.read(".github/workflows/gantry-label-quick.yml")).jobs.run.if).toContain("'profile:quick'");
  const prompt = p.read(".gantry/triggers/label-bug-fix.md");
  expect(prompt).toContain("See the rules and [the site](https://example.com).");
  expect(prompt).toContain("The items are: Steps to reproduce, Acceptance criteria.");
  expect(manifest(p).components).toHaveProperty(["trigger.label.quick", "reviewBy"], "2026-06-30");
});
