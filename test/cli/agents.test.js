// Fallbacks, the sandbox's absence, doctor and install-skill. The agents here are shell scripts.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ends, project } from "../kit/project.js";

/** Puts stand-ins for programs first on the PATH. */
function withPrograms(p, programs) {
  const bin = path.join(p.top, "bin");
  fs.mkdirSync(bin);
  for (const [name, text] of Object.entries(programs))
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  p.env.PATH = `${bin}:${p.env.PATH}`;
}

const REFUSED = { bwrap: "echo 'bwrap: No permissions to create new namespace' >&2; exit 1" };
const onLinux = test.runIf(process.platform === "linux");

test("a role's fallbacks take over in order, after a rate limit and after crashes", async () => {
  const p = project({ script: { implement: [{ exit: 75 }, { exit: 1 }, {}] } });
  const developer = {
    model: "first",
    effort: "high",
    fallback: [{ model: "second" }, { model: "third", effort: "low" }],
  };
  p.configure({ agents: { developer }, limits: { crashes: 0 } });
  ends(await p.run(), "ready");
  expect(p.calls("implement").map(({ model, effort }) => `${model} ${effort}`)).toEqual([
    "first high",
    "second high",
    "third low",
  ]);
});

test("when every agent is rate-limited, the run waits and starts again with the first", async () => {
  const limited = { sh: `echo '{"retryAfter": 0}' >"$GANTRY_ANSWER"`, exit: 75 };
  const p = project({ script: { "write-tests": [limited, limited, { exit: 1 }] } });
  p.configure({ agents: { tester: { model: "first", fallback: [{ model: "second" }] } }, limits: { crashes: 0 } });
  ends(await p.run(), "failed");
  expect(p.calls().map(({ model }) => model)).toEqual(["first", "second", "first", "second"]);
});

onLinux("where namespaces are forbidden, `required` refuses, and `auto` goes on and says so", async () => {
  const p = project({
    config: { sandbox: "required" },
    script: { "write-tests": [{ answer: { outcome: "blocked", handoff: { reason: "No." } } }] },
  });
  withPrograms(p, REFUSED);
  expect((await p.run()).error).toMatchObject({
    message: expect.stringContaining("requires a sandbox"),
    cause: expect.stringContaining("No permissions to create new namespace"),
  });
  p.configure({ sandbox: "auto" });
  const status = ends(await p.run(), "blocked");
  expect(status.sandbox).toBe("off");
  expect(status.stderr).toMatch(/without a sandbox, since bubblewrap cannot start here.*To get one, /);
});

onLinux("a proof that the sandbox could not start is no failure on the base", async () => {
  const p = project({ config: { sandbox: "auto" } });
  const breaks = `case $PWD in *judge-base) echo "bwrap: Can't mount" >&2; exit 1 ;; esac`;
  // This stand-in confines nothing, so it has to pretend for the self-test.
  const pretends = `case $* in *sandbox-trial*) echo '{"failed":{},"read":[],"reached":[]}'; exit ;; esac`;
  withPrograms(p, { bwrap: `${pretends}\n${breaks}\nuntil [ "$1" = -- ]; do shift; done; shift; exec "$@"` });
  expect(ends(await p.run(), "blocked").reason).toMatch(/bubblewrap could not start a command.*Can't mount/);
  expect(p.steps()).toEqual(["write-tests"]);
});

onLinux("doctor finds each problem, and gives its fix", async () => {
  const p = project({ env: { CODEX_API_KEY: "dummy-but-long" } });
  withPrograms(p, { ...REFUSED, codex: "echo codex-cli 0.9.0", claude: "echo 2.1.358", pi: "echo broken >&2; exit 1" });
  const missing = { harness: "gemini", command: ["no-such-gemini"] };
  p.configure({
    sandbox: "auto",
    agents: {
      default: { harness: "claude" },
      tester: { harness: "codex", fallback: [{ harness: "pi" }] },
      reviewer: missing,
    },
    checks: { unit: "sh test/add.sh", lint: "echo $CODEX_API_KEY untidy; exit 2" },
  });
  const { code, ok, findings } = await p.json("doctor");
  expect({ code, ok }).toEqual({ code: 1, ok: false });
  const found = Object.fromEntries(
    findings.map(({ name, status, detail, fix }) => [name, `${status}: ${detail} / ${fix}`]),
  );
  expect(found).toEqual({
    git: expect.stringMatching(/^ok: git version/),
    "sandbox of codex": expect.stringMatching(/^problem: Codex cannot work here.*`sandbox: off`/),
    configuration: expect.stringMatching(/^ok/),
    forge: expect.stringMatching(/^ok: local/),
    "agent claude": expect.stringMatching(/^warning: Claude Code 2.1.358.*no login was found \/ run `claude`/),
    "agent codex": expect.stringMatching(
      /^warning: Codex 0.9.0, as tester; paid by the key in CODEX_API_KEY.* \/ update/,
    ),
    "agent pi": expect.stringMatching(/^problem: .*does not start: broken \/ install/),
    "agent gemini": expect.stringMatching(/^problem: the reviewer's agent program.*not found.*npm install/),
    sandbox: expect.stringMatching(/^warning: bubblewrap cannot start here/),
    base: expect.stringMatching(/^ok: main at/),
    "check unit": expect.stringMatching(/^ok/),
    "check lint": expect.stringMatching(/^problem: on main, .* exited with 2, and .*\nuntidy \/ make it pass/),
  });
  expect(fs.readdirSync(p.env.GANTRY_HOME, { recursive: true })).toHaveLength(1);

  p.configure({ agents: { tester: { harness: "gemini", effort: "high" } } });
  expect((await p.gantry("doctor")).stdout).toMatch(
    /problem +configuration: .*agents\.tester\.effort.*\n +fix: correct it/,
  );
});

test("install-skill serves the agents that it finds, and keeps what the user has edited", async () => {
  const p = project();
  withPrograms(p, { codex: "", opencode: "" });
  const [codex, opencode] = [".codex", ".config/opencode"].map(
    (folder) => `${p.home}/${folder}/skills/gantry/SKILL.md`,
  );
  const resultsOf = async (...args) => (await p.json("install-skill", ...args)).map(({ result }) => result);
  await p.ok("install-skill");
  expect(p.read(opencode)).toMatch(/^---\nname: gantry\n/);

  const edited = `${p.read(codex)}My own rule.\n`;
  fs.writeFileSync(codex, edited);
  expect(await resultsOf("codex", "opencode")).toEqual(["kept", "current"]);
  expect(await resultsOf("codex", "--force")).toEqual(["updated"]);
  expect([p.read(codex), p.read(`${codex}.bak`)]).toEqual([p.read(opencode), edited]);
  expect((await p.gantry("install-skill", "emacs")).stderr).toMatch(/no agent "emacs"\nfix: +name any of claude/);
});
