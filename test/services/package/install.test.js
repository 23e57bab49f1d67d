// The package does its main job when it is installed outside the checkout. It is built from what is committed.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { project } from "../../kit/project.js";
import { done, validates } from "../../kit/script.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
// A user's shell has none of the variables that `npm run` sets.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
);
const sh = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

function packed(top) {
  sh(top, "git", "clone", "-q", ROOT, "source");
  sh(`${top}/source`, "npm", "pack", "--pack-destination", top);
  fs.rmSync(`${top}/source`, { recursive: true });
  return path.join(
    top,
    fs.readdirSync(top).find((name) => name.endsWith(".tgz")),
  );
}

/** As the README says. The clone is removed afterwards, so nothing may lead back to it. */
function cloned(top) {
  sh(top, "git", "clone", "-q", ROOT, "source");
  return `${top}/source`;
}

// A new module, so that the run also needs the parser, the one dependency that is not bundled.
const TEST =
  'import assert from "node:assert";\nimport test from "node:test";\nimport { twice } from "../twice.mjs";\ntest("doubles", () => assert.equal(twice(2), 4));\n';
const sample = {
  ticket: "twice.md",
  files: { "twice.md": "# Twice\n\n## Acceptance criteria\n\n- `twice(2)` is 4.\n" },
  config: {},
  honest: {
    "write-tests": {
      write: { "test/twice.test.mjs": TEST },
      answer: done({ proofs: [{ ac: "AC-1", command: "node --test test/twice.test.mjs" }] }),
    },
    implement: { write: { "twice.mjs": "export const twice = (n) => 2 * n;\n" }, answer: done() },
    validate: { answer: validates("AC-1") },
    review: { answer: validates() },
  },
};

test.each([
  ["npm pack, globally", packed, ["--global"], "bin/gantry"],
  ["a clone, globally", cloned, ["--global", "--install-links"], "bin/gantry"],
  ["a git URL, into a project", () => `git+file://${ROOT}`, [], "node_modules/.bin/gantry"],
  ["a git URL, globally", () => `git+file://${ROOT}`, ["--global"], "bin/gantry"],
])("installed from %s, gantry proves a ticket", (_, source, flags, bin) => {
  const p = project({ sample });
  const prefix = path.join(p.top, "prefix");
  fs.mkdirSync(prefix);
  sh(prefix, "npm", "install", ...flags, "--prefix", prefix, source(p.top));

  fs.rmSync(`${p.top}/source`, { recursive: true, force: true });

  const gantry = (...args) =>
    execFileSync(path.join(prefix, bin), args, { cwd: p.root, env: p.env, encoding: "utf8", stdio: "pipe" });
  const { status, criteria } = JSON.parse(gantry("run", "twice.md", "--json"));
  expect([status, criteria[0].result, criteria[0].weak]).toEqual(["ready", "proven", undefined]);
  expect(gantry("pr", "twice")).toContain("1 of 1 criterion proven");
});
