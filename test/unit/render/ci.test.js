import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readInputs } from "../../../src/render/inputs.ts";
import { carryOut, outputsOf, planManifest, planRender } from "../../../src/render/render.ts";
import { repository } from "./kit.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const COMMIT = "a".repeat(40);

/** Renders with a gantry that is installed in the project, with these records of where it came from. */
async function renderFrom(p, { built = "", resolved }) {
  p.write({
    "node_modules/gantry/package.json": fs.readFileSync(path.join(ROOT, "package.json"), "utf8"),
    "node_modules/gantry/dist/source.txt": built,
    "node_modules/.package-lock.json": JSON.stringify({ packages: { "node_modules/gantry": { resolved } } }),
  });
  if (!p.has("node_modules/gantry/assets")) p.link(path.join(ROOT, "assets"), "node_modules/gantry/assets");
  const notes = [];
  const sources = { root: p.root, assets: path.join(p.root, "node_modules/gantry/assets") };
  const inputs = await readInputs(sources, "2026-01-01", (text) => notes.push(text));
  const plans = planRender(inputs, outputsOf(inputs));
  for (const plan of [...plans, planManifest(inputs, plans, false)]) carryOut(inputs.root, plan);
  return notes.join("\n");
}

const unset = () => repository({ render: { install: undefined }, profiles: { triage: null } });
const installed = (p) => /npm install --global (.*)/.exec(p.read(".gantry/ci/install.sh"))[1].replaceAll("'", "");

test.each([
  [{ built: `git+ssh://example.com/tools/gantry.git#${COMMIT}` }, `git+https://example.com/tools/gantry.git#${COMMIT}`],
  [{ resolved: "https://me:word@example.com/gantry-1.tgz?key=1" }, "https://example.com/gantry-1.tgz"],
  [{ resolved: "file:tools/my gantry.tgz" }, "./tools/my gantry.tgz"],
])("CI installs the gantry from %o, whoever renders next", async (origin, expected) => {
  const p = unset();
  expect(await renderFrom(p, origin)).toContain(`CI installs gantry from ${expected}`);
  expect(installed(p)).toBe(expected);
  await renderFrom(p, { built: `git+https://example.com/fork.git#${COMMIT}` });
  expect(installed(p)).toBe(expected);
});

test.each([{}, { resolved: "file:../gantry.tgz" }, { resolved: "git+file:///srv/gantry" }])(
  "no workflow is written for a gantry from %o, unless the team has a runner of its own",
  async (origin) => {
    const p = unset();
    expect(await renderFrom(p, origin)).toContain("no workflow is written");
    expect([p.has(".github/workflows"), p.has(".github/pull_request_template.md")]).toEqual([false, true]);
    p.set({ render: { install: undefined, runner: "self-hosted" } });
    await renderFrom(p, origin);
    expect(fs.readdirSync(`${p.root}/.github/workflows`)).toHaveLength(2);
  },
);

test.each([
  ["test", ""],
  ["test", "stages: [build, test]"],
  ["lint", "spec: {}\n---\nstages: [.pre, lint, build]\na: { script: !reference [.b, script] }"],
  ["test", "stages: ["],
  ["my: stage", "include: stages.yml", "my: stage"],
])("GitLab's job is in the stage %s for %j", async (expected, text, stage) => {
  const p = repository({ render: { ci: "gitlab", stage } }, { ".gitlab-ci.yml": text });
  await p.call("render");
  expect(parse(p.read(".gitlab/ci/gantry-check.yml"))["gantry check"]).toMatchObject({
    stage: expected,
    interruptible: true,
  });
});
