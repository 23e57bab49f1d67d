// The machine's real sandbox, on Linux or macOS, around a scripted agent. It needs nothing but that sandbox.
import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { ends, project } from "../../kit/project.js";
import { all, attempts, outcomes } from "./attempts.js";
import { write } from "./offline.mjs";

const node = (code) => `'${process.execPath}' -e '${code}'`;

const NEEDED = {
  "temporary-folder": 'rmdir "$(mktemp -d)"',
  "quiet-git": 'test -z "$(git status 2>&1 >/dev/null)"',
  "own-process": "sleep 60 & kill $!",
  "own-server": node(
    'const s = net.createServer().listen(0, "127.0.0.1", () => net.connect(s.address().port, "127.0.0.1", () => process.exit()))',
  ),
  // As Yarn 1 reads it.
  "settings-file": node(
    'try { fs.readFileSync(`${os.homedir()}/.npmrc`) } catch (error) { process.exit(Number(error.code !== "ENOENT")) }',
  ),
  "agent-session": "touch ~/.pi/agent/session",
};

test("a turn has what tools need, and reaches neither the user's processes nor their settings", async () => {
  const p = project({ files: { "package.json": "{}" } });
  const other = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { env: { TOKEN: "dummy-token" } });
  onTestFinished(() => other.kill());
  write(p.home, { ".npmrc": "//registry.example/:_authToken=dummy\n", ".pi/agent/settings.json": "{}" });
  const forbidden = {
    signal: `kill -0 ${other.pid}`,
    variables: `{ ps -wwE -p ${other.pid}; cat /proc/${other.pid}/environ; } | grep dummy-token`,
    "registry-token": "grep dummy ~/.npmrc",
    "linked-token": 'ln ~/.npmrc "$TMPDIR/link" && grep dummy "$TMPDIR/link"',
    "agent-settings": "echo >>~/.pi/agent/settings.json",
    "moved-agent-settings": 'mv ~/.pi/agent "$TMPDIR/moved"',
  };
  const log = `${p.agent}/log`;
  // A command gets the folder of an agent program that it names.
  p.configure({ sandbox: "required", agents: { developer: { args: ["pi"] } } });
  p.script({ implement: [{ sh: attempts(log, { ...NEEDED, ...forbidden }) }] });
  expect(ends(await p.run(), "ready").sandbox).toBe("on");
  expect(outcomes(log)).toEqual({ ...all(NEEDED, "works"), ...all(forbidden, "fails") });
  expect(p.read(`${p.home}/.pi/agent/settings.json`)).toBe("{}");
});

test("a complaint about Apple's cache of tools is not taken for the cause of a failure", async () => {
  const p = project();
  const said = `git: error: couldn't create cache file '${p.top}/xcrun_db-a1' (errno=Operation not permitted)`;
  p.configure({ sandbox: "required", checks: { unit: `echo "${said}"; exit 1` } });
  const { findings } = await p.json("doctor");
  expect(findings.find(({ name }) => name === "check unit").fix).toMatch(/^make it pass/);
});
