// The PR's text and its commits, pictures, and the ticket's attachments.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CALC, HALF, PROOFS, TICKET } from "../kit/calc.js";
import { ends, project } from "../kit/project.js";
import { done } from "../kit/script.js";

const subjects = (p) => p.git("log", "--reverse", "--format=%s", `main..${p.branch}`).split("\n");

test("the title and the description are of the whole change, and each subject says what its commit does", async () => {
  const first = done({
    title: "Let the calculator divide",
    description: "It could only add.\n\n- Closes #3\n\n# Proof",
  });
  const p = project({
    script: {
      implement: [{ ...HALF, answer: first }, { answer: done({ summary: "I handled zero. It was missed." }) }],
    },
  });
  ends(await p.run(), "ready");
  expect(await p.ok("pr", "divide")).toMatch(
    /^# Let the calculator divide\n\n.*\n\nIt could only add\.\n\n- Closes #&#8288;3\n\nProof\n/,
  );
  expect(subjects(p)).toEqual(["Add tests: Division", "Let the calculator divide", "Handled zero"]);
});

test("conventional commits, sign-off and the project's template are followed", async () => {
  const template =
    "\uFEFF## Type of change\r\n\r\n- [x] Feature\r\n\r\n## Description\r\n<!-- Say why. -->\r\n\r\n## Risks\r\n";
  const answer = done({ description: "It divides.", sections: [{ heading: "Risks", text: "None." }] });
  const p = project({
    files: { ".github/PULL_REQUEST_TEMPLATE.md": template },
    config: { commit: { style: "conventional", signoff: true } },
    script: { implement: [{ answer }] },
  });
  ends(await p.run(), "ready");
  expect(subjects(p)).toEqual(["test: add tests: Division", "feat: division"]);
  expect(p.git("log", "-1", "--format=%(trailers:key=Signed-off-by,valueonly)", p.branch)).toContain(
    p.git("log", "-1", "--format=%an <%ae>", p.branch),
  );
  const text = await p.ok("pr", "divide");
  expect(text).toMatch(/^# feat: division\n/);
  expect(text).toContain("## Type of change\n\n- [ ] Feature\n\n## Description\n\nIt divides.\n\n## Risks\n\nNone.\n");
});

test("evidence is kept from both sides, less links, and is never committed", async () => {
  const saving =
    'sh calc.sh divide 12 4 > "$GANTRY_EVIDENCE/out.txt"; ln -s /etc/hostname "$GANTRY_EVIDENCE/link"; sh test/divide.sh';
  const proofs = PROOFS.with(0, { ...PROOFS[0], command: saving });
  const p = project({
    script: {
      "write-tests": [{ answer: done({ proofs }) }],
      validate: [{ sh: 'echo tried > "$GANTRY_EVIDENCE/note.txt"' }],
    },
  });
  ends(await p.run(), "ready");
  const folder = path.join(p.root, ".git/gantry/runs/divide/evidence");
  const kept = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  expect(kept.sort()).toEqual(["3\n", "no such operation\n", "tried\n"]);
  expect(await p.ok("pr", "divide")).toContain("shows 2 pictures or files");
  expect(p.git("ls-tree", "-r", p.branch)).not.toContain(".txt");
});

test("a ticket's files reach the agents, but none that is hidden, ignored or elsewhere", async () => {
  const p = project({ files: { ".gitignore": "*.local\n" } });
  const links = ["my%20shot.png", "../keys.local", "../.git/config", "../../outside.txt", "link.png", "/etc/passwd"];
  fs.writeFileSync(path.join(p.top, "outside.txt"), "secret");
  p.write({
    "tickets/my shot.png": "picture",
    "keys.local": "secret",
    "tickets/divide.md": TICKET.replace("The calc", `${links.map((link) => `![](${link})`).join(" ")}\n\nThe calc`),
  });
  fs.symlinkSync("../keys.local", path.join(p.root, "tickets/link.png"));
  ends(await p.run(), "ready");
  const [{ attachments, prompt }] = p.calls("implement");
  expect(attachments.map(({ name, path: file }) => [name, fs.readFileSync(file, "utf8")])).toEqual([
    ["my shot.png", "picture"],
  ]);
  expect(prompt).toContain(attachments[0].path);
});

test("a new test that no check runs is pointed out, and the base's failure shows both values", async () => {
  const source =
    'const test = require("node:test");\ntest("divides", () => require("assert").strictEqual(String(require("child_process").execSync("sh calc.sh divide 12 4")).trim(), "3", "it is right"));\n';
  const proofs = PROOFS.map(({ ac }) => ({ ac, command: "node --test test/new.test.js", expect: "divides" }));
  const p = project({
    files: { "test/old.test.js": 'require("node:test")("adds", () => {});\n' },
    config: { checks: { unit: "node --test test/old.test.js" }, strength: { faults: 0 } },
    script: {
      "write-tests": [{ write: { "test/new.test.js": source }, answer: done({ proofs }) }],
      implement: [{ write: { "calc.sh": CALC.right } }],
    },
  });
  ends(await p.run(), "ready");
  const text = await p.ok("pr", "divide");
  expect(text).toMatch(/test\/new\.test\.js: no check runs this new test/);
  expect(text).toContain("`divides` fails: expected `'3'`, got `'no such operation'`");
});

test("statistics keep what a run that was started over has spent", async () => {
  const p = project({ script: { implement: [{ answer: { ...done(), usage: { usd: 1.5 } } }] } });
  ends(await p.run(), "ready");
  ends(await p.run("--fresh"), "ready");
  expect((await p.json("stats")).total.usd).toBe(3);
  expect(await p.ok("pr", "divide")).toContain("for at least $1.50");
});
