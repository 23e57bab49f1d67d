// A project that has never heard of gantry, with work in its checkout.
import { project } from "./project.js";

/** `work` is left uncommitted. */
export function checkoutWith(files, work, env) {
  const p = project({ sample: { ticket: "none.md", files, honest: {} }, env });
  p.git("rm", "-rq", ".gantry");
  p.commit("No gantry");
  p.write(work);
  return p;
}

/** By name, the results of `prove --json`. */
export function resultsOf({ tests, error, stderr }) {
  if (!tests) throw new Error(`${JSON.stringify(error)}\n${stderr}`);
  return Object.fromEntries(tests.map(({ name, result }) => [name, result]));
}

export const NODE = {
  ".gitignore": "node_modules\n",
  "package.json": JSON.stringify({ name: "calc", type: "module", scripts: { test: "node --test" } }),
};

export const ADD = "export const add = (a, b) => a + b;\n";
export const DIVIDE = "export const divide = (a, b) => a / b;\n";

/** A file for `node --test` with these bodies, by title. */
export function nodeTests(bodies, from = "../calc.js") {
  const tests = Object.entries(bodies).map(
    ([title, body]) => `test(${JSON.stringify(title)}, async () => { ${body} });\n`,
  );
  return `import assert from "node:assert/strict";\nimport test from "node:test";\nimport * as calc from "${from}";\n${tests.join("")}`;
}

export const ADDS = { adds: "assert.equal(calc.add(2, 3), 5);" };
export const DIVIDES = { divides: "assert.equal(calc.divide(12, 4), 3);" };
export const CALC = { ...NODE, "calc.js": ADD, "test/calc.test.js": nodeTests(ADDS) };
