// The built-in checks on a long branch, against git's own reading of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { GANTRY, stage } from "../demo/stage.mjs";
import { compare, sized, time } from "./measure.mjs";

const BUILT_IN = "K6,K7,K14,K15,K16,K17,K20,K21,weakened";
const BODY = ["Evidence", "Decision log", "Review findings", "Confidence", "Waiver (P10)"]
  .map((heading) => `## ${heading}\n\nThe modules are made by the benchmark.\n`)
  .join("\n");

const repeat = (count, text) => Array.from({ length: count }, (_, n) => text(n)).join("\n");

/** Of twenty files, one is a document, three are tests and the rest are code. Each has 60 to 80 lines. */
function fileOf(id, edited) {
  const count = edited ? 20 : 16;
  const folder = `part${Math.floor(id / 100)}`;
  if (id % 20 === 0) {
    const section = (n) =>
      `## Step ${n}\n\nModule ${id} reads its \`input\` and checks it. It then returns part ${n}.\n`;
    return { role: "developer", name: `docs/${folder}/m${id}.md`, text: repeat(count, section) };
  }
  if (id % 20 < 4) {
    const test = (n) => `test("case ${n} of ${id}", () => {\n  assert.equal(run${n}(${id}), ${id + n});\n});\n`;
    const text = repeat(count, test);
    return { role: "tester", name: `test/${folder}/m${id}.test.js`, text };
  }
  const code = (n) =>
    `export function run${n}(value) {\n  return value + ${id} * ${edited && n % 8 === 3 ? -n : n};\n}\n`;
  return { role: "developer", name: `src/${folder}/m${id}.js`, text: repeat(count, code) };
}

/** Each commit changes five files. Half of the files are on the base already. */
function makeBranch({ cwd, env }, commits) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commit = (branch, message, files, from = "") =>
    `commit refs/heads/${branch}\ncommitter Sample <sample@example.com> 1700000000 +0000\n${data(message)}${from}` +
    files.map(({ name, text }) => `M 100644 inline ${name}\n${data(text)}`).join("");
  const ids = Array.from({ length: commits * 5 }, (_, id) => id);
  const old = ids.filter((id) => Math.floor(id / 20) % 2 === 0).map((id) => fileOf(id, false));
  const stream = [commit("trunk", "Start", old, "from HEAD^0\n")];
  for (const role of ["tester", "developer"]) {
    const files = ids.map((id) => fileOf(id, true)).filter((file) => file.role === role);
    for (let at = 0; at < files.length; at += 5) {
      const from = stream.length === 1 ? "from refs/heads/trunk\n" : "";
      stream.push(commit("long", `Change ${at}\n\nRole: ${role}\n`, files.slice(at, at + 5), from));
    }
  }
  const git = (args, input) => execFileSync("git", args, { cwd, env, input, encoding: "utf8" });
  git(["fast-import", "--quiet"], stream.join(""));
  git(["switch", "-q", "long"]);
  assert.equal(Number(git(["rev-list", "--count", "trunk..long"])), commits);
  assert.match(git(["diff", "--shortstat", "trunk", "long"]), new RegExp(` ${commits * 5} files changed`));
}

/** An edited test file gains four tests at its end. */
function branchOf(commits) {
  const place = stage();
  makeBranch(place, commits);
  const body = path.join(place.top, "body.md");
  fs.writeFileSync(body, BODY);
  const inputs = ["--base", "trunk", "--body", body, "--ticket", "tickets/compound.md"];
  return { place, check: (only) => () => time([process.execPath, GANTRY, "check", "--only", only, ...inputs], place) };
}

export function checks() {
  const small = branchOf(sized(1000, 20));
  const large = branchOf(sized(10_000, 200));
  try {
    const growth = compare(1, large.check(BUILT_IN), small.check(BUILT_IN));
    return [{ name: "built-in checks, ten times the branch", target: 10, ...growth }];
  } finally {
    for (const { place } of [small, large]) place.remove();
  }
}
