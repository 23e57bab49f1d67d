// `gantry init` and `gantry check` with the real ESLint, dependency-cruiser and Stryker.
import fs from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ends, project } from "../../kit/project.js";
import { approves, done, validates } from "../../kit/script.js";
import { SARIF_SCHEMA, TOOLS_ENV } from "./install.mjs";

const manifest = (tool) =>
  JSON.stringify({ type: "module", scripts: { test: "node --test" }, devDependencies: { [tool]: "*" } });

/** The checks that `init` writes, and those that it suggests in a comment. */
async function initialised(options) {
  const p = project({ ...options, env: TOOLS_ENV });
  p.write({ ".gantry/config.yaml": null });
  await p.ok("init", "--yes");
  const text = p.read(".gantry/config.yaml");
  const suggested = text.match(/(?<=^#) {3}.*/gm) ?? [];
  return { p, checks: { ...parse(text).checks, ...parse(suggested.join("\n")) } };
}

async function onBranch(files, rules) {
  const { p, checks } = await initialised({ files });
  p.configure({ checks, rules });
  p.commit("Configure");
  p.git("switch", "-q", "-c", "change");
  return p;
}

const placesOf = ({ checks }) =>
  checks.flatMap(({ id, findings }) =>
    findings.filter(({ file }) => file).map(({ file, line }) => `${id} ${file}:${line}`),
  );

test("ESLint fails K1 and, by the configured limits, K9; the SARIF fits its schema", async () => {
  const p = await onBranch(
    {
      "package.json": manifest("eslint"),
      "eslint.config.js": 'export default [{ rules: { "no-var": "error" } }];\n',
      "src/old.js": "export const old = (a, b, c, d) => a + b + c + d;\n",
    },
    { complexity: { parameters: 2 } },
  );
  p.commit("Add", {
    "src/ä b.js": "\nexport const sum = (a, b, c) => a + b + c;\n",
    "test/ä b.js": "\nexport var one = 1;\n",
  });
  const failed = await p.json("check", "--only", "K1,K9,K14", "--sarif", "../out.sarif");
  expect([failed.code, placesOf(failed)]).toEqual([1, ["K1 test/ä b.js:2", "K9 src/ä b.js:2"]]);

  const sarif = JSON.parse(p.read("../out.sarif"));
  const { $schema, id, ...schema } = JSON.parse(fs.readFileSync(SARIF_SCHEMA, "utf8"));
  const isUri = (text) => /^[\w%./:#~!*'()-]+$/.test(text);
  const formats = { uri: isUri, "uri-reference": isUri, "date-time": true };
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  expect(validate(sarif) || validate.errors, `${$schema} ${id}`).toBe(true);
  expect(validate({ ...sarif, runs: [{ results: [] }] })).toBe(false);
  expect(sarif.runs[0].results[0]).toMatchObject({
    ruleId: "K1",
    level: "error",
    locations: [{ physicalLocation: { artifactLocation: { uri: "test/%C3%A4%20b.js" }, region: { startLine: 2 } } }],
  });

  p.commit("Mend", { "src/ä b.js": "export const sum = (a, b) => a + b;\n", "test/ä b.js": null });
  await p.ok("check", "--only", "K1,K9");
});

test("dependency-cruiser fails K8 for an import across a layer", async () => {
  const rule = { name: "core-stands-alone", severity: "error", from: { path: "^src/core" }, to: { path: "^src/ui" } };
  const p = await onBranch({
    "package.json": manifest("dependency-cruiser"),
    ".dependency-cruiser.json": JSON.stringify({ forbidden: [rule] }),
    "src/core.js": "export const core = 1;\n",
    "src/ui.js": "export const ui = 1;\n",
  });
  p.commit("Downwards", { "src/ui.js": 'export * from "./core.js";\n' });
  await p.ok("check", "--only", "K8");
  p.commit("Upwards", { "src/core.js": 'export * from "./ui.js";\n' });
  const failed = await p.json("check", "--only", "K8");
  expect([failed.code, placesOf(failed)]).toEqual([1, ["K8 src/core.js:null"]]);
});

test("Stryker's survivors in changed lines go to the scripted tester, and fail K10 outside a run too", async () => {
  const untested = "export const old = (a) => a - 1;\n";
  const suite = (body) => `import assert from "node:assert/strict";\nimport * as age from "../src/age.js";\n${body}\n`;
  const weak = "assert.equal(age.isAdult(30), true);";
  const strong = `${weak}\nassert.equal(age.isAdult(18), true);\nassert.equal(age.isAdult(17), false);`;
  const proofs = [{ ac: "AC-1", command: "node test/age.js" }];
  const sample = {
    ticket: "tickets/age.md",
    files: {
      "package.json": manifest("@stryker-mutator/core"),
      "stryker.config.json": JSON.stringify({ commandRunner: { command: "node test/age.js" }, concurrency: 2 }),
      ".gitignore": "reports\n",
      "src/age.js": untested,
      "tickets/age.md": "# Age\n\n## Acceptance criteria\n\n- An adult is 18 or older.\n",
    },
    honest: {
      implement: {
        write: { "src/age.js": `${untested}export const isAdult = (years) => years >= 18;\n` },
        answer: done(),
      },
      validate: { answer: validates("AC-1") },
      review: { answer: approves() },
    },
  };
  const script = {
    "write-tests": [weak, strong].map((body) => ({ write: { "test/age.js": suite(body) }, answer: done({ proofs }) })),
  };
  const { p, checks } = await initialised({ sample, script });
  p.configure({ checks: { mutation: checks.mutation } });
  p.commit("Configure");
  expect(ends(await p.run(), "ready")).toMatchObject({ round: 1, checks: [{ name: "mutation", result: "passed" }] });
  expect(p.calls("write-tests")[1].findings[0].detail).toContain("src/age.js:2: A mutant survives");
  expect(await p.ok("pr", "age")).toContain("5 of 5 mutants in the changed lines were detected");

  p.git("switch", "-q", "--detach", `${p.branch}~1`);
  const failed = await p.json("check", "--only", "K10");
  expect([failed.code, placesOf(failed)]).toEqual([1, ["K10 src/age.js:2", "K10 src/age.js:2"]]);
});
