import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { reasonsAgainst } from "../../../src/cli/render/hook.ts";
import { compare } from "../../../src/render/evidence.ts";
import { repository } from "./kit.js";

const assets = fileURLToPath(new URL("../../../assets", import.meta.url));
const write = (file_path) => ({ tool_name: "Write", tool_input: { file_path, content: "x" } });

test("the hook holds a role to its scope, in each program's words", async () => {
  const p = repository({}, { "package.json": '{ "name": "a", "scripts": { "test": "b" } }' });
  p.link(".gantry", "door");
  const refuses = async (role, call) =>
    (await reasonsAgainst({ cwd: p.root, env: { ...p.env, GANTRY_ROLE: role }, assets }, JSON.stringify(call))).length >
    0;
  const edit = (old_string) => ({
    tool_name: "Edit",
    tool_input: { file_path: "package.json", old_string, new_string: '"c"' },
  });
  for (const [role, call, expected] of [
    [undefined, write(".gantry/config.yaml"), false],
    [undefined, { ...write("test/a.test.js"), agent_type: "gantry-developer" }, true],
    ["developer", write("src/a.js"), false],
    ["developer", write("src/../door/new.yaml"), true],
    ["developer", edit('"a"'), false],
    ["developer", edit('"b"'), true],
    ["tester", write("test/a.test.js"), false],
    ["tester", { toolName: "create", toolArgs: '{"path":"src/a.js","file_text":""}' }, true],
    [
      "tester",
      { tool_name: "apply_patch", tool_input: { command: "*** Update File: test/a.js\n*** Move to: src/a.js\n" } },
      true,
    ],
    ["reviewer", write("src/a.js"), true],
    ["reviewer", { toolName: "view", toolArgs: { path: "src/a.js" } }, false],
  ])
    expect(await refuses(role, call), `${role} ${JSON.stringify(call)}`).toBe(expected);

  p.set({ rules: { adoption: "all" } });
  expect(await refuses(undefined, write("test/a.test.js"))).toBe(true);
  p.git("switch", "-q", "-c", "spike/idea");
  expect([await refuses("developer", write("test/a.test.js")), await refuses("developer", write("CLAUDE.md"))]).toEqual(
    [false, true],
  );
});

test("where gantry is not installed, the hook lets a teammate work and stops a role, also from a CRLF checkout", async () => {
  const p = repository();
  await p.call("render");
  p.write({ ".gantry/hooks/guard.sh": p.read(".gantry/hooks/guard.sh").replaceAll("\n", "\r\n") });
  const [{ command }] = JSON.parse(p.read(".claude/settings.json")).hooks.PreToolUse[0].hooks;
  const exit = (more) =>
    spawnSync(command, {
      shell: true,
      cwd: `${p.root}/.claude`,
      env: { PATH: "/usr/bin:/bin" },
      input: JSON.stringify({ ...write("a"), ...more }),
    }).status;
  expect([exit({}), exit({ agent_type: "gantry-tester" })]).toEqual([0, 2]);
});

test("an eval's intervals are Newcombe's, and few runs are no evidence", () => {
  const side = (passed, runs) =>
    Array.from({ length: runs }, (_, index) => ({ passed: index < passed, usd: 2, turns: 3 }));
  const { difference, verdict, with: one } = compare(side(56, 70), side(48, 80));
  expect([difference.interval.map((end) => end.toFixed(4)), verdict, one.usd]).toEqual([
    ["0.0524", "0.3339"],
    "helps",
    2,
  ]);
  expect(
    [compare(side(3, 3), side(0, 3)), compare(side(4, 5), side(2, 5)), compare(side(0, 5), side(5, 5))].map(
      (each) => each.verdict,
    ),
  ).toEqual(["no evidence", "no evidence", "hurts"]);
});
