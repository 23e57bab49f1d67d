// The real pytest-rerunfailures, whose report holds a case with no failure for each attempt that it repeats.
import { expect, test } from "vitest";
import { project } from "../../kit/project.js";
import { BIN } from "./install.mjs";

const code = (a, b, c) => ({ "values.py": `A, B, C = ${a}, ${b}, ${c}\n` });
const TESTS = `from values import *\n${["A", "B", "C"].map((name) => `\ndef test_${name}():\n    assert ${name} == 1\n`).join("")}`;

test.for([
  ["mends one of two old failures", code(1, 0, 1), "inherited"],
  ["mends both", code(1, 1, 1), "passed"],
  ["mends one and breaks another test", code(1, 0, 0), "failed"],
])("with pytest-rerunfailures, a change that %s", async ([, change, expected]) => {
  const sample = {
    ticket: "ticket.md",
    files: { ".gitignore": "__pycache__\n", "test_values.py": TESTS, ...code(0, 0, 1) },
    config: { checks: { unit: "pytest --reruns 2" } },
    honest: {},
  };
  const p = project({ sample, env: { PATH: `${BIN.reruns}:${process.env.PATH}`, PYTHONDONTWRITEBYTECODE: "1" } });
  p.git("switch", "-qc", "mine");
  p.commit("Change", change);
  const [{ result, summary }] = (await p.json("check", "--only", "unit")).checks;
  expect(result, summary).toBe(expected);
});
