// Real npm, with packages from a stand-in registry of the test's own: one fetch, and the project's scripts for each tree.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";

async function registry(top) {
  const manifestOf = (name) => ({
    name,
    version: "1.0.0",
    scripts: { postinstall: 'cp "$INIT_CWD/source.sh" copied.sh' },
  });
  const server = createServer(({ url }, response) => {
    const name = url.split("/")[1];
    const dist = { tarball: `${address}/${name}/-/${name}.tgz` };
    if (!url.endsWith(".tgz"))
      return response.end(
        JSON.stringify({
          name,
          "dist-tags": { latest: "1.0.0" },
          versions: { "1.0.0": { ...manifestOf(name), dist } },
        }),
      );
    fs.mkdirSync(path.join(top, "package"), { recursive: true });
    fs.writeFileSync(path.join(top, "package/package.json"), JSON.stringify(manifestOf(name)));
    return response.end(execFileSync("tar", ["-cz", "package"], { cwd: top }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  return address;
}

const manifest = (more) => JSON.stringify({ name: "calc", ...more }, null, 2);

function fetches(p) {
  const home = path.join(p.env.GANTRY_HOME, fs.readdirSync(p.env.GANTRY_HOME)[0]);
  return fs.readdirSync(path.join(home, ".installs")).filter((name) => !name.endsWith(".lock"));
}

test.each([
  ["a package's script", "node_modules/first/copied.sh", {}],
  ["the project's own script", "built.sh", { prepare: "cp source.sh built.sh" }],
])("%s builds each tree anew", async (_, built, scripts) => {
  const implement = [CALC.right, CALC.half].map((text) => ({ write: { "source.sh": text } }));
  const p = project({
    config: { worktree: { setup: "npm install --no-package-lock" }, limits: { rounds: 1 } },
    script: {
      implement,
      "review:quality": [{ answer: { outcome: "changes_requested", handoff: { summary: "Tidy it." } } }],
    },
  });
  p.commit("Build it", {
    ".gitignore": "node_modules\nbuilt.sh\n",
    ".npmrc": `registry=${await registry(p.top)}\n`,
    "package.json": manifest({ scripts, dependencies: { first: "1.0.0" } }),
    "calc.sh": `sh ${built} "$@"\n`,
    "source.sh": CALC.base,
  });
  const run = ends(await p.run(), "blocked");
  expect([p.calls("review").length, run.criteria[1].result]).toEqual([3, "failed"]);
  expect(fetches(p)).toHaveLength(1);
});

test.each([
  ["a new version fetches nothing again", "--no-package-lock", { version: "2.0.0" }, 1],
  ["a new version fetches again if npm writes it into a lock file", "", { version: "2.0.0" }, 2],
  ["a new dependency fetches again", "--no-package-lock", { devDependencies: { second: "1.0.0" } }, 2],
])("%s", async (_, flag, change, count) => {
  const before = { version: "1.0.0", dependencies: { first: "1.0.0" } };
  const p = project({
    config: { worktree: { setup: `npm install --ignore-scripts ${flag}` } },
    script: { implement: [{ write: { "calc.sh": CALC.right, "package.json": manifest({ ...before, ...change }) } }] },
  });
  p.commit("Add a manifest", {
    ".gitignore": "node_modules\npackage-lock.json\n",
    ".npmrc": `registry=${await registry(p.top)}\n`,
    "package.json": manifest(before),
  });
  ends(await p.run(), "ready");
  expect(fetches(p)).toHaveLength(count);
});

test("a conflict in the lock file takes no turn", async () => {
  const p = project({ script: { validate: [{ hold: "go" }] } });
  const npmrc = `registry=${await registry(p.top)}\n`;
  const withLock = (dependencies) => ({
    "package.json": manifest({
      dependencies: dependencies.first && { first: "1.0.0" },
      a: 1,
      b: 2,
      c: 3,
      devDependencies: dependencies.second && { second: "1.0.0" },
    }),
    "package-lock.json": JSON.stringify({ name: "calc", lockfileVersion: 3, packages: { "": { dependencies } } }),
  });
  p.commit("Add a manifest", { ".npmrc": npmrc, ...withLock({}) });
  p.script({
    validate: [{ hold: "go" }],
    implement: [{ write: { "calc.sh": CALC.right, ...withLock({ first: "1.0.0" }) } }],
  });
  await p.startUntil("validate");
  p.commit("Add another package", withLock({ second: "1.0.0" }));
  p.release("go");
  expect(ends(await p.json("wait", "divide"), "ready").cost.turns).toBe(6);
  expect(Object.keys(JSON.parse(p.git("show", `${p.branch}:package-lock.json`)).packages)).toEqual([
    "",
    "node_modules/first",
    "node_modules/second",
  ]);
});
