// Packages are installed once, and each tree is set up once. `pnpm` is a stand-in script that logs its calls.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CALC, HALF } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";

function withInstaller({ postinstall = ":", setup = "pnpm install", files, config, script, unit = "sh test/add.sh" }) {
  const p = project({
    files: { ".gitignore": "node_modules\nbuilt*\n", "postinstall.sh": postinstall, ...files },
    script,
  });
  const [bin, log] = ["bin", "log"].map((name) => path.join(p.top, name));
  fs.mkdirSync(bin);
  const installer = `#!/bin/sh\necho install >> ${log}; mkdir -p node_modules/a; echo "$PWD" > node_modules/a/place; sh postinstall.sh\n`;
  fs.writeFileSync(path.join(bin, "pnpm"), installer, { mode: 0o755 });
  p.env.PATH = `${bin}:${p.env.PATH}`;
  const worktree = { setup: setup.replace("LOG", log) };
  p.configure({ worktree, checks: { unit }, strength: { faults: 0 }, limits: { rounds: 0 }, ...config });
  p.commit("Configure");
  return Object.assign(p, {
    count: (word) =>
      p
        .read(log)
        .split("\n")
        .filter((line) => line === word).length,
  });
}

test("one install serves every copy and a later run, each with its own path in it", async () => {
  const p = withInstaller({
    setup: "pnpm install && echo build >> LOG && cp calc.sh built.sh",
    unit: '[ "$(cat node_modules/a/place)" = "$PWD" ] && cmp calc.sh built.sh',
    script: { validate: [{ sh: "cmp calc.sh built.sh || exit 1" }] },
  });
  ends(await p.run(), "ready");
  expect([p.count("install"), p.count("build")]).toEqual([1, 3]);
  p.commit("The base moves", { "lib/unrelated.txt": "1\n", "test/more.txt": "1\n" });
  ends(await p.run("--fresh"), "ready");
  expect(p.count("install")).toBe(1);
});

test.each([
  ["reads a source", "cp calc.sh node_modules/a/calc.sh"],
  ["links it", "ln -f calc.sh node_modules/a/calc.sh"],
  ["asks git for it", "git show :calc.sh > node_modules/a/calc.sh"],
])("an install whose script %s runs again for the change", async (_, postinstall) => {
  const p = withInstaller({ postinstall, unit: "! grep -q divide node_modules/a/calc.sh" });
  expect(ends(await p.run(), "blocked").checks).toEqual([{ name: "unit", result: "failed" }]);
});

test.each([
  ["lists its folder", 'for each in lib/*; do [ "${each##*.}" = bad ] && : > node_modules/bad; done; :'],
  ["asks whether it exists", "if [ -e lib/plugin.bad ]; then : > node_modules/bad; fi"],
])("a new file is an input of an install whose script %s", async (_, postinstall) => {
  const script = { implement: [{ write: { "calc.sh": CALC.right, "lib/plugin.bad": "" } }] };
  const p = withInstaller({ postinstall, files: { "lib/old": "" }, script, unit: "[ ! -e node_modules/bad ]" });
  expect(ends(await p.run(), "blocked").checks).toEqual([{ name: "unit", result: "failed" }]);
});

test("what a branch's install makes reaches no other run", async () => {
  const write = { "calc.sh": CALC.right, "postinstall.sh": ": > node_modules/a/planted\n" };
  const p = withInstaller({ script: { implement: [{ write }] } });
  ends(await p.run(), "ready");
  expect(p.count("install")).toBe(2);
  const left = fs.readdirSync(p.env.GANTRY_HOME, { recursive: true });
  expect(left.filter((file) => file.endsWith("planted"))).toEqual([]);
});

test("packages that a test has swapped are put back for the next tree", async () => {
  const postinstall = "mkdir -p node_modules/b; echo right > node_modules/a/id; echo wrong > node_modules/b/id";
  const swap = "mv node_modules/a node_modules/c; mv node_modules/b node_modules/a; mv node_modules/c node_modules/b";
  const p = withInstaller({
    postinstall,
    unit: `grep -q right node_modules/a/id || exit 1; ${swap}`,
    config: { limits: { rounds: 1 } },
    script: { implement: [HALF, {}] },
  });
  ends(await p.run(), "ready");
});

test.each([
  ["its path in a binary file", 'printf "\\0%s" "$PWD" > built.bin', 'grep -qaF "$PWD" built.bin'],
  ["its port", "printenv PORT > built.port", '[ "$(cat built.port)" = "$PORT" ]'],
])("a setup that leaves %s runs in each copy", async (_, setup, sees) => {
  const p = withInstaller({ setup, unit: sees, script: { validate: [{ sh: `${sees} || exit 1` }] } });
  ends(await p.run(), "ready");
});

test("the base's checks run for a configuration's first ticket, and after that only when the head fails", async () => {
  const p = project({ config: { limits: { rounds: 0 } } });
  const log = path.join(p.top, "log");
  p.configure({
    checks: { unit: `echo "$GANTRY_COPY" >> ${log}; [ ! -e broken ]` },
    strength: { faults: 0 },
    limits: { rounds: 0 },
  });
  const onBase = async (status) => {
    fs.writeFileSync(log, "");
    p.commit("The base moves");
    ends(await p.run("--fresh"), status);
    return p.read(log).includes("judge-base");
  };
  expect([await onBase("ready"), await onBase("ready")]).toEqual([true, false]);
  p.script({ implement: [{ write: { "calc.sh": CALC.right, broken: "" } }] });
  expect(await onBase("blocked")).toBe(true);
});
