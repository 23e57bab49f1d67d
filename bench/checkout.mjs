// `gantry prove` on an installed project, against one run of the changed tests. And the stop hook in an idle chat.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { BIN, Scratch } from "../test/kit/scratch.js";
import { medians, ratio, sized, time } from "./measure.mjs";

const MODULES = fs.realpathSync(fileURLToPath(new URL("../node_modules", import.meta.url)));
const TIMES = sized(3, 1);

const manifest = (name, more) =>
  JSON.stringify({ name, type: "module", exports: "./calc.js", scripts: { test: "vitest run" }, ...more });
const code = (operator) => `export const add = (a, b) => a ${operator} b;\n`;
const tests = (from) =>
  `import { expect, test } from "vitest";\nimport { add } from "${from}";\ntest("adds", () => expect(add(2, 3)).toBe(5));\n`;

const names = Array.from({ length: 30 }, (_, index) => `part${index}`);
const PROJECTS = {
  "a small project": {
    files: { "package.json": manifest("calc"), "calc.js": code("-") },
    work: { "calc.js": code("+"), "calc.test.js": tests("./calc.js") },
    folder: ".",
    members: [],
  },
  "a monorepo": {
    files: Object.fromEntries([
      ["package.json", manifest("all", { workspaces: ["packages/*"], scripts: { test: "npm test -ws" } })],
      ...names.flatMap((name) => [
        [`packages/${name}/package.json`, manifest(name)],
        [`packages/${name}/calc.js`, code("-")],
        ...names.map((other) => [`packages/${name}/src/${other}.js`, code("*")]),
      ]),
    ]),
    work: { "packages/part0/calc.js": code("+"), "packages/part1/calc.test.js": tests("part0") },
    folder: "packages/part1",
    members: names,
  },
};

/** Its packages are gantry's own, and the workspace's members are links among them. */
function installed({ files, work, members }) {
  const p = new Scratch({
    sample: { ticket: "none.md", files: { ".gitignore": "node_modules\n", ...files }, honest: {} },
  });
  p.git("rm", "-rq", ".gantry");
  p.commit("No gantry");
  execFileSync("cp", ["-a", MODULES, path.join(p.root, "node_modules")]);
  for (const name of members) fs.symlinkSync(`../packages/${name}`, path.join(p.root, "node_modules", name));
  p.write(work);
  return p;
}

/** Milliseconds until its first line, and until its table. The faults follow. */
async function watchProve({ root, env }) {
  fs.rmSync(path.join(root, ".git/gantry/answers"), { recursive: true, force: true });
  const began = performance.now();
  const seen = {};
  let output = "";
  for await (const chunk of spawn(process.execPath, [BIN, "prove"], { cwd: root, env }).stdout) {
    output += chunk;
    seen.first ??= performance.now() - began;
    if (/proven +adds/.test(output)) seen.table ??= performance.now() - began;
  }
  assert.match(output, /proven +adds.*packages that you have installed/s);
  return seen;
}

async function measure(title, project) {
  const p = installed(project);
  try {
    const place = { cwd: p.root, env: p.env };
    const byHand = [path.join(p.root, "node_modules/.bin/vitest"), "run", "calc.test.js"];
    const rounds = [];
    for (let round = 0; round < TIMES; round += 1)
      rounds.push({
        ...(await watchProve(p)),
        alone: time(byHand, { ...place, cwd: path.join(p.root, project.folder) }),
      });
    const median = (key) => rounds.map((each) => each[key]).sort((a, b) => a - b)[Math.floor(TIMES / 2)];

    time([process.execPath, BIN, "install-skill", "claude", "--hook"], place);
    const script = path.join(p.home, ".local/share/gantry/hooks/stop.sh");
    const [again, idle] = medians(
      TIMES,
      () => time([process.execPath, BIN, "prove"], place),
      () => ["start", "stop"].reduce((sum, moment) => sum + time(["sh", script, "claude", moment], place), 0),
    );
    return [
      { name: `prove, ${title}: seconds to the first line`, target: 1, value: median("first") / 1000 },
      {
        name: `prove, ${title}: the table, in runs of the changed tests`,
        target: 5,
        ...ratio(TIMES, median("table"), median("alone")),
      },
      { name: `prove, ${title}: seconds for a second call`, target: 1, value: again / 1000 },
      { name: `the stop hook, ${title}: seconds in a chat that changed nothing`, target: 0.2, value: idle / 1000 },
    ];
  } finally {
    await p.remove();
  }
}

export async function checkout() {
  const results = [];
  for (const [title, project] of Object.entries(PROJECTS)) results.push(...(await measure(title, project)));
  return results;
}
