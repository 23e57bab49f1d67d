// `gantry verify` on uncommitted work, with scripted agents.
import { expect, test } from "vitest";
import { CALC as SHELL, PROOFS, TESTS } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { done } from "../../kit/script.js";

test("verify takes the checkout as it is, and pushes none of it", async () => {
  const script = { "write-tests": [{ write: {}, answer: done({ proofs: PROOFS }) }] };
  const p = project({ script, config: { remote: { branch: true, record: true }, strength: { faults: 0 } } });
  const remote = p.addRemote();
  p.write({ "calc.sh": SHELL.right, ...TESTS });
  const before = p.git("status", "--porcelain");
  ends(await p.json("verify", "tickets/divide.md"), "ready");
  expect(p.git("show", "verify/divide:calc.sh")).toBe(SHELL.right.trim());
  expect([p.git("status", "--porcelain"), remote.git("for-each-ref", "--format=%(refname)")]).toEqual([
    before,
    "refs/heads/main",
  ]);
});

test("with --text, an agent first proposes the criteria", async () => {
  const p = project({ script: { shape: [{ answer: done({ criteria: ["It divides."] }) }] } });
  p.write({ "calc.sh": SHELL.right, ...TESTS });
  ends(await p.json("verify", "--text", "It divides", "--name", "divide"), "awaiting_human");
  expect(p.steps()).toEqual(["shape"]);
  expect(p.git("show", `${p.git("for-each-ref", "--format=%(refname)", "refs/gantry-checkouts")}:calc.sh`)).toBe(
    SHELL.right.trim(),
  );
});
