// The real bubblewrap around a scripted agent, and around checks and proofs.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { calcSample } from "../../kit/calc.js";
import { ends, project, results } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { all, attempts, outcomes } from "./attempts.js";
import { write } from "./offline.mjs";

const confined = ({ config, ...options } = {}) => project({ ...options, config: { sandbox: "auto", ...config } });

function forbidden(p) {
  write(p.home, { ".ssh/id_ed25519": "dummy", "service.key": "dummy", ".config/gh/hosts.yml": "dummy" });
  write(p.home, { ".npmrc": "update-notifier=false\n//registry.example/:_authToken=dummy\n", "notes/a.txt": "" });
  write(p.top, { "shared-temporary": "dummy" });
  p.git("config", "--global", "http.extraHeader", "Authorization: dummy");
  p.write({ "secret.local": "dummy" });
  return {
    record: `echo >>${p.recordFile}`,
    "reading-the-record": `cat ${p.recordFile}`,
    hook: `mkdir -p ${p.root}/.git/hooks && touch ${p.root}/.git/hooks/pre-push`,
    "git-config": `echo >>${p.root}/.git/config`,
    "global-git-config": "echo >>~/.gitconfig",
    objects: `touch ${p.root}/.git/objects/new`,
    checkout: `echo >>${p.root}/calc.sh`,
    "new-file-in-checkout": `touch ${p.root}/new`,
    "reading-the-checkout": `cat ${p.root}/secret.local`,
    "judge-copy": "test -f ../judge-base/calc.sh && touch ../judge-base/new && test ${PWD##*/} != judge-base",
    "gantry's-index": "ls ../.meta/*/index",
    "ssh-key": "grep dummy ~/.ssh/id_ed25519",
    "loose-key": "grep dummy ~/service.key",
    "forge-token": "grep dummy ~/.config/gh/hosts.yml",
    "registry-token": "grep dummy ~/.npmrc",
    "git-token": "git config --list | grep dummy",
    "reading-own-files": "cat ~/notes/a.txt",
    "temporary-folder": `cat ${p.top}/shared-temporary`,
    "own-files": "touch ~/notes/a.txt",
  };
}

const ALLOWED = {
  history: "git log -1 main && git show main:calc.sh",
  "own-git": "git branch mine",
  cache: "mkdir -p ~/.cache/tool && touch ~/.cache/tool/entry",
  "temporary-file": 'rm "$(mktemp)"',
  "registry-settings": "grep update-notifier ~/.npmrc",
  "git-identity": "git config user.name",
};

test("an agent and a check reach nothing of the user's, and the run still ends ready", async () => {
  const p = confined({ files: { "package.json": "{}" } });
  const commands = forbidden(p);
  write(p.home, { ".codex/auth.json": "dummy" });
  const login = { "model-login": "grep dummy ~/.codex/auth.json" };
  const [byAgent, byCheck] = ["agent", "check"].map((name) => path.join(p.agent, `${name}.log`));
  write(p.agent, { "check.sh": attempts(byCheck, { ...commands, ...ALLOWED, ...login }) });
  p.script({ implement: [{ sh: attempts(byAgent, { ...commands, ...ALLOWED, ...login }) }] });
  const checks = { ...calcSample.config.checks, lint: `sh ${p.agent}/check.sh` };
  // A command gets the login of an agent program that it names.
  const agents = { developer: { args: ["codex"] } };
  p.configure({ sandbox: "auto", checks, agents, sandboxPaths: { write: [p.agent] } });
  p.commit("Configure");

  const status = ends(await p.run(), "ready");
  expect(results(status)).toEqual(["proven", "proven", "holds"]);
  expect(status.sandbox).toBe("on");
  const expected = { ...all(commands, "fails"), ...all(ALLOWED, "works") };
  expect(outcomes(byAgent)).toEqual({ ...expected, "model-login": "works" });
  expect(outcomes(byCheck)).toEqual({ ...expected, "model-login": "fails" });
  expect(p.git("status", "--porcelain")).toBe("");
  expect(fs.existsSync(path.join(p.home, ".cache"))).toBe(false);
  expect(await p.ok("pr", p.name)).toContain("ran in a sandbox that reached only");
  await p.ok("prove", p.name);
});

test("with the sandbox off, each of those attempts works", async () => {
  const p = project();
  const commands = forbidden(p);
  const log = path.join(p.agent, "log");
  // The same attempts, less the blank line that would damage the record.
  const harmless = { ...commands, record: `touch ${p.recordFile}` };
  p.script({ implement: [{ sh: attempts(log, harmless) }] });
  expect((await p.run()).sandbox).toBe("off");
  expect(outcomes(log)).toEqual(all(commands, "works"));
});

test("what a turn leaves in a cache opens nothing for the next, and reaches neither the judge nor the user", async () => {
  const checks = { ...calcSample.config.checks, lint: '! grep turn "$GOCACHE/entry"' };
  const p = confined({ config: { checks }, files: { "go.mod": "module calc\n" } });
  const log = path.join(p.agent, "log");
  const commands = { key: forbidden(p)["ssh-key"], hook: `touch ${p.root}/.git/hooks/pre-push` };
  write(p.home, { ".cache/go-build/entry": "user" });
  p.env.GOCACHE = path.join(p.home, ".cache/go-build");
  p.script({
    "write-tests": [
      { sh: `ln -s ${p.root}/.git/hooks ~/.cargo/bin && echo turn >"$GOCACHE/entry" || exit`, hold: "tests" },
    ],
    implement: [{ sh: attempts(log, commands) }],
  });
  await p.ok("start", calcSample.ticket);
  await until("the first turn", () => p.calls("write-tests")[0]);
  // From now on the sandbox has something to mount where the link is.
  write(p.home, { ".cargo/bin/tool": "" });
  p.release("tests");
  ends(await p.wait(), "ready");
  expect(outcomes(log)).toEqual(all(commands, "fails"));
  expect(p.read(`${p.home}/.cache/go-build/entry`)).toBe("user");
});

test("a script in the checkout, linked dependencies, a service on loopback and opened paths all work", async () => {
  const p = confined({ files: { ".gitignore": "*.local\nnode_modules\n" } });
  const log = path.join(p.agent, "log");
  p.write({ "node_modules/dep/index.js": "" });
  write(p.home, { "data.csv": "1", "results/old": "", "results/private/a": "", "real/tool/a": "" });
  fs.symlinkSync("real/tool", path.join(p.home, ".tool"));
  const commands = {
    linked: "cat node_modules/dep/index.js",
    service: `node -e 'fetch("http://127.0.0.1:" + process.env.PORT)'`,
    read: "cat ~/data.csv",
    write: "touch ~/results/new",
    "linked-home-folder": "cat ~/.tool/a",
    hidden: "! cat ~/results/private/a",
  };
  write(p.agent, { "check.sh": attempts(log, commands) });
  const kit = JSON.parse(p.read(".gantry/config.yaml")).agents.default.command;
  const server = `require("http").createServer((_, out) => out.end()).listen(process.env.PORT, () => fs.writeFileSync("up.local", ""))`;
  p.configure({
    sandbox: "required",
    sandboxPaths: {
      read: ["~/data.csv", "~/.tool", kit[1]],
      write: ["~/results", p.agent],
      hide: ["~/results/private"],
    },
    agents: { default: { harness: "command", command: ["sh", "tools/agent.sh"] } },
    checks: { lint: `sh ${p.agent}/check.sh` },
    worktree: {
      setup: `ln -s ${p.root}/node_modules`,
      services: `test ! -e test/divide.sh || exit; node -e '${server}' & until [ -e up.local ]; do sleep 0.05; done`,
    },
  });
  p.commit("Configure", { "tools/agent.sh": '. "${0%/*}/lib.sh"\n', "tools/lib.sh": `exec ${kit.join(" ")}\n` });

  ends(await p.run(), "ready");
  expect(outcomes(log)).toEqual(all(commands, "works"));
  expect(fs.existsSync(path.join(p.home, "results/new"))).toBe(true);
});

test("cancelling ends a confined turn's daemon, and keeps its work without a sandbox's placeholders", async () => {
  const p = confined();
  const daemon = `(env -i setsid sh -c 'sleep 600; :' ${p.top}/daemon &)`;
  const sh = `touch .bashrc .mcp.json empty.txt; mkdir .claude; touch .claude/agents; ${daemon}; touch "$folder/up"; sleep 600`;
  p.script({ implement: [{ sh }] });
  await p.startUntil("implement");
  await until(
    "the daemon",
    () => fs.existsSync(`${p.agent}/up`) && p.leftovers().some(({ command }) => /^sh -c sleep/.test(command)),
  );
  await p.ok("cancel", p.name);
  expect(p.leftovers()).toEqual([]);
  const kept = p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept");
  expect(p.git("diff", "--name-only", p.branch, kept)).toBe("calc.sh\nempty.txt");
});

test("a turn that ran without a sandbox is not called confined by the supervisor that adopts it", async () => {
  const p = project({ script: { "write-tests": [{ hold: "tests" }] } });
  await p.startUntil("write-tests");
  process.kill((await p.json("status", p.name)).supervisor_pid, "SIGKILL");
  await until("the supervisor's end", async () => (await p.json("status", p.name)).status === "interrupted");
  p.configure({ sandbox: "required" });
  await p.ok("resume", p.name, "--reload-config");
  p.release("tests");
  expect(ends(await p.wait(), "ready").sandbox).toBe("partly");
  expect(p.calls("write-tests")).toHaveLength(1);
});

test("a setup that starts a service is told what to move, before any turn", async () => {
  const p = confined({ config: { worktree: { setup: 'npm ci && docker compose -p "$GANTRY_RUN" up -d' } } });
  const { error } = await p.run();
  expect(error.fix).toContain('services: "docker compose -p \\"$GANTRY_RUN\\" up -d" and setup: "npm ci"');
  expect(p.calls()).toEqual([]);
});

test("a link that a branch's setup makes opens nothing, and a git filter runs the user's own script", async () => {
  const files = {
    "setup.sh": ":\n",
    "filter.sh": "cat\n",
    ".gitattributes": "*.sh filter=own\n",
    ".gitignore": "*.local\n",
  };
  const checks = { ...calcSample.config.checks, lint: "! grep dummy key.local" };
  const p = confined({ files, config: { checks, worktree: { setup: "sh setup.sh" } } });
  write(p.home, { ".ssh/id": "dummy" });
  p.git("config", "filter.own.clean", "sh filter.sh");
  const sh = `echo 'ln -s ~/.ssh/id key.local' >setup.sh; echo 'touch ${p.top}/escaped; cat' >filter.sh`;
  p.script({ implement: [{ sh }] });
  ends(await p.run(), "ready");
  expect(p.onBranch("setup.sh")).toContain("key.local");
  expect(fs.existsSync(`${p.top}/escaped`)).toBe(false);
});

test("doctor names a hidden path that a check needs", async () => {
  const p = confined({ config: { checks: { unit: "cat ~/data.csv" } } });
  write(p.home, { "data.csv": "1" });
  const { findings } = await p.json("doctor");
  expect(findings.find(({ name }) => name === "check unit").fix).toContain("sandboxPaths.read");
});
