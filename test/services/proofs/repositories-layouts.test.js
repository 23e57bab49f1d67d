// Honest changes by a scripted agent in ordinary repositories. Each must end ready, with a proven criterion.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CALC, calcSample, PROOFS, TESTS } from "../../kit/calc.js";
import { ends, project, results } from "../../kit/project.js";
import { Checkout, isAlive, until } from "../../kit/scratch.js";
import { done, validates } from "../../kit/script.js";

/** The calculator with one criterion and no check, since these tests are about the repository. */
const sample = {
  ticket: calcSample.ticket,
  files: { ...calcSample.files, [calcSample.ticket]: "# Division\n\n## Acceptance criteria\n\n- 12 / 4 is 3.\n" },
  config: {},
  honest: {
    ...calcSample.honest,
    "write-tests": { write: { "test/divide.sh": TESTS["test/divide.sh"] }, answer: done({ proofs: [PROOFS[0]] }) },
    validate: { answer: validates("AC-1") },
  },
};
const proving = (command, write) => [{ write, answer: done({ proofs: [{ ac: "AC-1", command }] }) }];

function isProven(run) {
  expect({ results: results(ends(run, "ready")), round: run.round }).toEqual({ results: ["proven"], round: 0 });
  return run;
}

test("a shallow clone, whose base moves during the run", async () => {
  const p = project({
    sample,
    config: { remote: { branch: true } },
    script: { implement: [{ hold: "moved", sh: "git log --oneline >/dev/null || exit 4" }] },
  });
  p.commit("Second");
  const remote = p.addRemote();
  const shallow = p.clone("shallow", "--depth=1");
  await shallow.ok("start", sample.ticket);
  await until("the developer", () => p.calls("implement")[0]);
  p.commit("Third", { "notes.md": "new\n" });
  p.git("push", "-q", "origin", "main");
  p.release("moved");
  isProven(await shallow.json("wait", p.name));
  expect(remote.git("show", `${p.branch}:notes.md`)).toBe("new");
  expect(shallow.git("rev-list", "--count", "main")).toBe("1");
});

test("a package inside a monorepo, started from its folder", async () => {
  const inPackage = (files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`libs/calc/${name}`, text]));
  const p = project({
    sample: { ...sample, files: inPackage(sample.files) },
    config: {
      checks: {
        calc: { run: "sh test/add.sh", cwd: "libs/calc", paths: ["libs/calc/**"] },
        other: { run: "exit 1", paths: ["libs/other/**"] },
      },
    },
    script: {
      "write-tests": proving("cd libs/calc && sh test/divide.sh", inPackage(TESTS)),
      implement: [{ write: inPackage({ "calc.sh": CALC.right }) }],
    },
  });
  p.cwd = path.join(p.root, "libs/calc");
  isProven(await p.run());
  expect(p.onBranch("libs/calc/calc.sh")).toBe(CALC.right);
});

test("a linked work tree with unsaved changes, which stay as they are", async () => {
  const p = project({ sample });
  const linked = new Checkout(path.join(p.top, "linked"), p.env);
  p.git("worktree", "add", "-q", "-b", "mine", linked.root);
  linked.write({ "calc.sh": "unsaved\n" });
  isProven(await linked.json("run", sample.ticket, "--base", "main"));
  expect([linked.git("status", "--short"), p.git("status", "--short")]).toEqual([" M calc.sh", ""]);
});

test("paths with spaces and quotes", async () => {
  const p = project({ sample, script: { implement: [{ sh: "git diff --quiet main -- test; [ $? = 1 ] || exit 4" }] } });
  const moved = new Checkout(path.join(p.top, `my "new" project`), { ...p.env, GANTRY_HOME: `${p.top}/work tree's` });
  fs.renameSync(p.root, moved.root);
  isProven(await moved.json("run", sample.ticket));
});

test("a SHA-256 repository", async () => {
  const p = project({ sample, script: { implement: [{ sh: "git commit -qam mine || exit 4" }] } });
  fs.rmSync(path.join(p.root, ".git"), { recursive: true });
  p.git("init", "-q", "-b", "main", "--object-format=sha256");
  p.commit("Start");
  expect(isProven(await p.run()).head).toHaveLength(64);
});

test("a branch named ticket stops the run with the fix, and another prefix works", async () => {
  const p = project({ sample });
  p.git("branch", "ticket");
  expect(await p.gantry("run", sample.ticket)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("branchPrefix"),
  });
  expect(p.calls()).toEqual([]);
  p.configure({ branchPrefix: "work/" });
  expect(isProven(await p.run()).branch).toBe("work/divide");
});

function signWithSsh(p, passphrase) {
  const key = path.join(p.home, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", passphrase, "-f", key]);
  fs.writeFileSync(`${key}.allowed`, `sample@example.com ${p.read(`${key}.pub`)}`);
  const settings = {
    "gpg.format": "ssh",
    "gpg.ssh.allowedSignersFile": `${key}.allowed`,
    "user.signingKey": key,
    "commit.gpgSign": "true",
    "log.showSignature": "true",
  };
  for (const setting of Object.entries(settings)) p.git("config", "--global", ...setting);
}

test("commits are signed with no terminal", async () => {
  const p = project({ sample, script: { implement: [{ sh: "git commit -qam mine || exit 4" }] } });
  signWithSsh(p, "");
  p.addRemote();
  isProven(await p.run());
  expect(p.git("log", "--no-show-signature", "--format=%G?", `main..${p.branch}`)).toBe("G\nG");
});

test("a signing key that needs a passphrase stops the run before the first turn", async () => {
  const p = project({ sample });
  signWithSsh(p, "a passphrase");
  expect(await p.gantry("run", sample.ticket)).toMatchObject({ code: 1, stderr: expect.stringContaining("ssh-agent") });
  expect(p.calls()).toEqual([]);
});

test("personal settings that change what git prints", async () => {
  const p = project({ sample });
  p.addRemote();
  const settings = `color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.external=false diff.renames=copies
    status.showUntrackedFiles=no status.short=true core.quotePath=true core.abbrev=5 core.pager=false format.pretty=oneline
    log.decorate=full merge.conflictStyle=zdiff3 column.ui=always grep.lineNumber=true i18n.logOutputEncoding=UTF-16`;
  for (const setting of settings.split(/\s+/)) p.git("config", "--global", ...setting.split("="));
  isProven(await p.run());
  expect(p.calls("review")[0].prompt).not.toContain("\x1b[");
  expect(await p.ok("pr", p.name)).toContain("sh test/divide.sh");
});

test("personal settings that change what git does", async () => {
  const p = project({
    sample,
    config: { remote: { branch: true } },
    script: { implement: [{ write: { "calc.sh": CALC.right, ".idea/state": "x" }, sh: "git checkout -q -- test" }] },
  });
  const remote = p.addRemote();
  fs.writeFileSync(`${p.home}/ignore`, ".idea/\n");
  const settings = `core.autocrlf=true core.safecrlf=true core.excludesFile=${p.home}/ignore core.splitIndex=true
    feature.manyFiles=true merge.ff=only push.default=nothing push.followTags=true fetch.prune=true
    clean.requireForce=true submodule.recurse=true`;
  for (const setting of settings.split(/\s+/)) p.git("config", "--global", ...setting.split("="));
  isProven(await p.run());
  expect(remote.git("diff", "--name-only", "main", p.branch)).toBe("calc.sh\ntest/divide.sh");
  expect(p.onBranch("calc.sh")).toBe(CALC.right);
});

test("a sparse checkout: the copies are whole, and it stays sparse", async () => {
  const p = project({ sample, config: { checks: { unit: "sh test/add.sh" } } });
  p.git("sparse-checkout", "set", "--sparse-index", "tickets", ".gantry");
  isProven(await p.run());
  expect(p.onBranch("test/add.sh")).toContain("adds");
  expect(fs.existsSync(path.join(p.root, "test"))).toBe(false);
});

test("a ticket whose job is a protected file", async () => {
  const file = ".github/workflows/ci.yml";
  const p = project({
    sample,
    files: { [file]: "on: push\n" },
    script: {
      "write-tests": proving("sh test/ci.sh", { "test/ci.sh": `grep pull_request ${file}\n` }),
      implement: [{ write: { [file]: "on: [push, pull_request]\n" } }],
    },
  });
  isProven(await p.run("--allow-path", file));
});

const SERVER = `import fs from "node:fs";
import http from "node:http";
export const serve = (port) =>
  new Promise((resolve, reject) => {
    const server = http.createServer((_, response) => response.end(fs.readFileSync("page.txt")));
    server.on("error", reject).listen(port, "127.0.0.1", () => resolve(server));
  });
`;
// Like a browser test runner, it uses a server that is already there, except in CI.
const pageTest = (port) => `import assert from "node:assert";
import { serve } from "../server.mjs";
await serve(${port}).catch((error) => assert(!process.env.CI, error));
assert.equal(await (await fetch(\`http://127.0.0.1:\${${port}}\`)).text(), "new");
process.exit(0);
`;
const site = (port, options, page = "new") =>
  project({
    sample,
    files: { "server.mjs": SERVER, "page.txt": "old", "tickets/other.md": sample.files[sample.ticket] },
    script: {
      "write-tests": proving("node test/page.mjs", { "test/page.mjs": pageTest(port) }),
      implement: [{ write: { "page.txt": page } }],
    },
    ...options,
  });

test("a test server on $PORT, in two runs at once", async () => {
  const p = site("process.env.PORT", { env: { PORT: "1" }, config: { worktree: { env: ["PORT"] } } });
  const runs = await p.json("run", sample.ticket, "tickets/other.md");
  expect(runs.map((run) => [run.status, ...results(run)].join())).toEqual(["ready,proven", "ready,proven"]);
  const ports = new Map(p.calls().map(({ cwd, env }) => [cwd, env.PORT]));
  expect(new Set(ports.values()).size).toBe(ports.size);
});

test("a test server on a fixed port, in two runs that are judged one at a time", async () => {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const p = site(probe.address().port, { config: { judge: { oneAtATime: true } } });
  probe.close();
  const runs = await p.json("run", sample.ticket, "tickets/other.md");
  expect(runs.map((run) => [run.status, run.round, ...results(run)].join())).toEqual(Array(2).fill("ready,0,proven"));
});

test("a wrong change does not pass through the user's own server on that port", async () => {
  // It starts to serve the right page once the tests are written, as a person's or an agent's server would.
  const server = http.createServer((_, response) => response.end(p.calls("implement").length > 0 ? "new" : "old"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const p = site(server.address().port, { config: { limits: { rounds: 0 } } }, "wrong");
  expect(results(ends(await p.run(), "blocked"))).toEqual(["failed"]);
});

test("a service that setup starts is there for the tests, and teardown stops it", async () => {
  const p = project({
    sample,
    files: {
      "service.mjs": `import fs from "node:fs";
import net from "node:net";
net.createServer((socket) => socket.end()).listen(process.env.PORT, "127.0.0.1", () => fs.writeFileSync("pid.local", \`\${process.pid}\\n\`));
`,
    },
  });
  p.configure({
    worktree: {
      setup: "node service.mjs & until [ -s pid.local ]; do sleep 0.02; done",
      teardown: `kill "$(cat pid.local)" && cat pid.local >> ${p.top}/stopped`,
    },
    checks: { unit: `node -e 'net.connect(process.env.PORT, "127.0.0.1").resume()'` },
  });
  isProven(await p.run());
  const pids = p.read(`${p.top}/stopped`).trim().split("\n").map(Number);
  expect(pids.length).toBeGreaterThan(1);
  expect(pids.filter(isAlive)).toEqual([]);
});

test("a tester who needs a new test dependency, with a frozen install", async () => {
  const p = project({
    sample,
    files: {
      "package.json": '{ "name": "calc" }\n',
      "package-lock.json": '{ "name": "calc", "lockfileVersion": 3, "packages": { "": { "name": "calc" } } }\n',
      "tools/same/package.json": '{ "name": "same", "version": "1.0.0" }\n',
      "tools/same/index.js": 'module.exports = require("node:assert").strictEqual;\n',
    },
    config: { worktree: { setup: "npm ci --offline --no-audit" } },
    script: {
      "write-tests": [
        {
          ...proving("node test/divide.js", {
            "test/divide.js":
              'require("same")(`${require("node:child_process").execSync("sh calc.sh divide 12 4")}`, "3\\n");\n',
          })[0],
          sh: "npm install --offline --no-audit --save-dev ./tools/same || exit 4",
        },
      ],
    },
  });
  isProven(await p.run());
  expect(p.onBranch("package-lock.json")).toContain("node_modules/same");
});
