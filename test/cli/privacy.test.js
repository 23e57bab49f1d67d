// What leaves the machine, and what gantry may replace on a remote.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CALC, TICKET } from "../kit/calc.js";
import { ends, project } from "../kit/project.js";
import { RELEASES, restore } from "../kit/release.js";
import { asks, done } from "../kit/script.js";

const PUSHING = { remote: { branch: true, record: true } };
const refs = (remote) => remote.git("for-each-ref", "--format=%(refname)").split("\n");
const holders = (remote, commit) => remote.git("for-each-ref", "--contains", commit);

test("by default nothing is pushed, by a run or by verify, and another clone is told what it lacks", async () => {
  const p = project();
  const remote = p.addRemote();
  ends(await p.run(), "ready");
  p.git("switch", "-qc", "mine");
  p.commit("Divide", { "calc.sh": CALC.right });
  p.git("switch", "-q", "main");
  ends(await p.json("verify", "tickets/divide.md", "--branch", "mine", "--name", "mine"), "ready");
  expect(refs(remote)).toEqual(["refs/heads/main"]);
  expect((await p.clone("other").gantry("resume", "divide")).stderr).toMatch(/record: true[^]*--reload-config/);
});

test("a run that 0.1.0 started pushes nothing until a reloaded configuration asks for it", async () => {
  const p = project();
  restore(p, path.join(RELEASES, "0.1.0", "tickets"));
  const remote = p.addRemote();
  await p.ok("answer", "waiting", "Q1", "Yes.");
  ends(await p.json("wait", "waiting"), "ready");
  expect(refs(remote)).toEqual(["refs/heads/main"]);

  p.configure(PUSHING);
  await p.ok("resume", "waiting", "--reload-config");
  ends(await p.json("wait", "waiting"), "ready");
  expect(refs(remote)).toContain("refs/gantry/waiting");
});

test("gantry says what it pushes, and --fresh replaces its own work and pushes none of it again", async () => {
  const p = project({ config: PUSHING, script: { implement: [{ answer: done({ summary: "The first try." }) }, {}] } });
  const remote = p.addRemote();
  const first = ends(await p.run(), "ready");
  expect(first.stderr).toMatch(
    /pushed its record to refs\/gantry\/divide on origin[^]*pushed ticket\/divide to origin/,
  );

  const second = ends(await p.run("--fresh"), "ready");
  expect(remote.git("rev-parse", p.branch)).toBe(second.head);
  expect(holders(remote, first.head)).toBe("");

  p.commit("Another ticket of that name", { "later/divide.md": TICKET });
  expect((await p.gantry("run", "later/divide.md", "--fresh")).stderr).toContain("did not push for this ticket");

  const other = p.clone("other", "--branch", p.branch);
  const theirs = other.commit("A colleague's work", { "THEIRS.md": "Mine.\n" });
  other.git("push", "-q");
  // Having it in the local branch does not make it gantry's.
  p.git("fetch", "-q", "origin", `${p.branch}:${p.branch}`);
  expect((await p.gantry("run", "tickets/divide.md", "--fresh")).stderr).toMatch(
    /did not push for this ticket[^]*--name/,
  );
  expect(remote.git("rev-parse", p.branch)).toBe(theirs);
});

test("a colleague's branch that appears during a run is not replaced", async () => {
  const p = project({ config: { remote: { branch: true } }, script: { implement: [{ hold: "go" }] } });
  const remote = p.addRemote();
  await p.startUntil("implement");
  const other = p.clone("other");
  const theirs = other.commit("A colleague's work", { "THEIRS.md": "Mine.\n" });
  other.git("push", "-q", "origin", `HEAD:refs/heads/${p.branch}`);
  p.release("go");
  expect(ends(await p.wait(), "blocked").reason).toContain("has commits that this run does not");
  expect(remote.git("rev-parse", p.branch)).toBe(theirs);
});

test.each([
  ["pushes", PUSHING],
  ["pushes nothing", {}],
])("a run that %s does not bring back a commit that was purged from the base", async (_, config) => {
  const p = project({ config, script: { implement: [{ hold: "go" }] } });
  const purged = p.commit("Add a list by mistake", { "customers.csv": "name,card\n" });
  const remote = p.addRemote();
  await p.startUntil("implement");
  p.git("reset", "-q", "--hard", "HEAD~1");
  p.git("push", "-qf", "origin", "main");
  remote.git("update-ref", "-d", "refs/gantry/divide");
  p.release("go");
  const blocked = ends(await p.wait(), "blocked");
  expect(holders(remote, purged)).toBe("");

  p.git(.../git (rebase [^,]+)/.exec(blocked.next_step)[1].split(" "));
  p.git("switch", "-q", "main");
  await p.ok("resume", p.name);
  ends(await p.wait(), "ready");
  expect(holders(remote, purged)).toBe("");
  expect(p.git("ls-tree", "-r", p.branch)).not.toContain("customers");
});

test("what copied files hold reaches neither the branch nor the record, and ordinary values do", async () => {
  const client = "HOST=localhost MODE=development BUCKET=shop7assets\n";
  const p = project({
    config: { worktree: { copy: [".envrc", "secrets.json", "store.p12"] } },
    script: {
      implement: [
        { write: { "db.sh": "P=dummy12chars\n" }, sh: "cp store.p12 fixture.bin" },
        { answer: asks("Is dummyjson0123456789 the one?") },
        { write: { "calc.sh": CALC.right, "client.sh": client }, answer: done({ summary: "Used dummy12chars." }) },
      ],
    },
  });
  p.commit("Ignore secrets", { ".gitignore": ".envrc\nsecrets.json\n*.p12\n", "env.example": "BUCKET=shop7assets\n" });
  p.write({
    ".envrc": "export DB_PWD=dummy12chars\nexport HOST=localhost\nexport MODE=development\nexport BUCKET=shop7assets\n",
    "secrets.json": '{"stripe":"dummyjson0123456789"}\n',
    "tickets/divide.md": TICKET.replace("# Division", "# Division with dummy12chars"),
  });
  fs.writeFileSync(path.join(p.root, "store.p12"), Buffer.alloc(64, "\0key"));
  ends(await p.run(), "awaiting_human");
  await p.ok("answer", p.name, "Q1", "dummyjson0123456789");
  ends(await p.wait(), "ready");

  const { detail } = p.calls("implement")[1].findings[0];
  expect(detail).toContain("db.sh: line 1 holds a secret");
  expect(detail).toContain("a copy of the ignored file store.p12");
  expect(p.onBranch("client.sh")).toBe(client);
  expect(p.git("log", "-p", `main..${p.branch}`) + p.read(p.recordFile)).not.toMatch(/dummy12chars|dummyjson/);
});
