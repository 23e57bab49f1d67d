// What a person meets at the prompt: usage errors, and Tab in each shell that this machine has.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import which from "which";
import { BIN, Scratch } from "../kit/scratch.js";
import { asks, quote } from "../kit/script.js";

let p;
beforeAll(async () => {
  p = new Scratch({
    files: { ".gantry/pipelines/mine.yaml": "extends: quick\n" },
    script: { "write-tests": [{ write: {}, answer: asks("Which way?") }] },
  });
  await p.run();
  p.git("branch", "odd;$(name)");
  fs.writeFileSync(`${p.home}/gantry`, `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(BIN)} "$@"\n`, {
    mode: 0o755,
  });
  p.env.PATH = [p.home, p.env.PATH].join(path.delimiter);
});
afterAll(() => p.remove());

test("a mistyped option is an error like any other, also as JSON", async () => {
  const { code, stdout, stderr } = await p.gantry("run", "--profle", "quick", "--json");
  expect(stderr).toMatchInlineSnapshot(`
    "error: unknown option '--profle'
    cause: the form is gantry run [options] [tickets...]
    fix:   did you mean --profile? Or see: gantry run --help
    "
  `);
  expect([code, JSON.parse(stdout).error.message]).toEqual([1, "unknown option '--profle'"]);
});

test("on Windows, gantry says to use WSL", async () => {
  p.write({ "../windows.cjs": 'Object.defineProperty(process, "platform", { value: "win32" });' });
  const { code, stdout, stderr } = await p.spawn(["status"], { nodeArgs: ["-r", `${p.top}/windows.cjs`] }).ended;
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: .*Windows.*\ncause: .*\nfix: {3}use WSL/);
});

test.concurrent.each([
  ["spec ", "apply sync help"],
  ["help sup", ""],
  ["resume --re", "--reload-config"],
  ["status divide ", "divide"],
  ["pr divide ", ""],
  ["steer divide --role d", "developer"],
  ["set-agent divide tester co", "codex copilot command"],
  ["answer divide ", "Q1"],
  ["answer nope ", ""],
  ["run --mode u", "unattended"],
  ["check --base o", ""],
  ["check --base m", "main"],
  ["check --body ", ":files"],
])("after `gantry %s`, Tab offers `%s`", async (line, expected) => {
  const offered = await p.ok("complete", "--", ...line.split(" "));
  expect(offered.replace(/\t.*/g, "").trim().split("\n").join(" ")).toBe(expected);
});

const TYPED = {
  "gantry allow-r": "gantry allow-round",
  "gantry logs d": "gantry logs divide",
  "gantry run --profile=mi": "gantry run --profile=mine",
  "gantry run tickets/d": "gantry run tickets/divide.md",
};

// Types each line and Tab into a real shell on a terminal. `echo` then shows what the line has become.
const TYPIST = `
import os, pty, re, sys
argv, setup, *lines = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0: os.execvp(argv.split()[0], argv.split())
def enter(keys):
    os.write(terminal, keys.encode() + b"\\r")
    seen = b""
    while not (found := re.search(rb"<<([^\\r\\n]*)>>\\r", seen)): seen += os.read(terminal, 4096)
    return found[1].decode()
enter(setup + "; show() { printf '<%s>\\\\n' \\"<$*>\\"; }; show")
for line in lines: print(enter(line + "\\t\\x01show "))
`;

const onTerminal = (argv, setup) => ["python3", ["-c", TYPIST, argv, setup, ...Object.keys(TYPED)]];
// fish can say what Tab would offer, with no terminal.
const FISH = `gantry completion fish | source
for line in $argv; echo (string replace -r '\\S*$' '' -- $line)(complete -C $line | cut -f1); end`;

describe.each([
  ["bash", onTerminal("bash --norc", 'eval "$(gantry completion bash)"')],
  ["zsh", onTerminal("zsh -f", 'bindkey -e; autoload compinit; compinit -uD; eval "$(gantry completion zsh)"')],
  ["fish", ["fish", ["--no-config", "-c", FISH, ...Object.keys(TYPED)]]],
])("%s", (shell, [program, args]) => {
  const isInstalled = which.sync(shell, { nothrow: true }) !== null;
  test.runIf(isInstalled)("completes a command, a run, a profile and a file", async () => {
    const env = { ...p.env, TERM: "xterm" };
    const { stdout } = await promisify(execFile)(program, args, { cwd: p.root, env, timeout: 60_000 });
    expect(stdout.trim().split("\n")).toEqual(Object.values(TYPED));
  });
});
