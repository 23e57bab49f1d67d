// The work in a checkout: `prove`, `check` and the stop hook.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ADD, CALC, checkoutWith, DIVIDE } from "../kit/checkout.js";

const SKIPPED = { "test/calc.test.js": CALC["test/calc.test.js"].replace('test("', 'test.skip("') };

test("check reads uncommitted work, says so, and leaves the checkout as it is", async () => {
  const p = checkoutWith(CALC, { ...SKIPPED, "new.js": "" });
  const before = [p.git("status", "--porcelain"), p.read(".git/index")];
  const { code, text } = await p.gantry("check", "--only", "weakened");
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/test\/calc\.test\.js:4.*Judged 2 uncommitted files, against main at /s),
  ]);
  expect([p.read(".git/index"), p.git("status", "--porcelain")]).toEqual(before.toReversed());
});

test("code with no test is unproven, which only --strict fails", async () => {
  const p = checkoutWith(CALC, { "calc.js": ADD + DIVIDE });
  expect(await p.ok("prove", "--markdown")).toContain("Code has changed, and nothing is proven.");
  expect(await p.json("prove", "--strict")).toMatchObject({ code: 1, ok: false, unproven: true, tests: [] });
});

describe("install-skill --hook", () => {
  const THEIRS =
    '{\n  // mine\n  "model": "opus",\n  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] }\n}\n';

  test("merges into the user's settings, and --remove-hook gives them back", async () => {
    const p = checkoutWith(CALC, {});
    const real = path.join(p.home, "dotfiles.json");
    const settings = path.join(p.home, ".claude/settings.json");
    fs.writeFileSync(real, THEIRS, { mode: 0o600 });
    fs.mkdirSync(path.dirname(settings));
    fs.symlinkSync(real, settings);
    await p.ok("install-skill", "claude", "--hook");
    expect(p.read(real)).toMatch(/\/\/ mine.*say done.*stop\.sh claude stop.*stop\.sh claude start/s);
    expect([fs.statSync(real).mode & 0o777, p.git("config", "gantry.hook")]).toEqual([0o600, "true"]);
    await p.ok("install-skill", "--remove-hook");
    expect(p.read(real)).toBe(THEIRS);
  });

  test("starts gantry only where it is on, outside a run, for a chat that has changed files", async () => {
    const p = checkoutWith(CALC, SKIPPED);
    await p.ok("install-skill", "claude", "--hook");
    const script = path.join(p.home, ".local/share/gantry/hooks/stop.sh");
    // It stands in for gantry, and fails as a broken one would.
    const calls = path.join(p.top, "calls");
    fs.writeFileSync(
      script,
      p.read(script).replace(/^answer=\$\("\$@"/m, `answer=$(sh -c 'echo >>${calls}; echo broken; exit 2'`),
    );
    let edits = 0;
    const chat = (isEditing, env) => {
      const call = (moment) =>
        spawnSync("sh", [script, "claude", moment], {
          cwd: p.root,
          env: { ...p.env, ...env },
          input: '{"session_id":"a"}',
          encoding: "utf8",
        });
      call("start");
      if (isEditing) p.write({ "new.js": String((edits += 1)) });
      expect(call("stop")).toMatchObject({ status: 0, stdout: "" });
      return fs.existsSync(calls) ? p.read(calls).length : 0;
    };
    expect([chat(false), chat(true, { GANTRY_RUN: "divide" }), chat(true), chat(true)]).toEqual([0, 0, 1, 2]);
    p.git("config", "--unset", "gantry.hook");
    expect(chat(true)).toBe(2);
  });
});
