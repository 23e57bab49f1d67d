// A real bug in a real project: qs 6.12.1, and the fix that 6.12.2 shipped. gantry, Claude Code and qs's
// suite are real. The model is scripted: it replays 6.12.2's test and fix, and its approvals are canned.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GANTRY, offline, write } from "./offline.mjs";

const TICKET = `# Percent-encoded brackets with \`comma: true\`

## Acceptance criteria

- With \`comma: true\`, \`foo%5B%5D=1,2,3&foo%5B%5D=4,5,6\` parses to
  \`{ foo: [['1', '2', '3'], ['4', '5', '6']] }\`, as it does with plain brackets.
`;
const PROOF = {
  ac: "AC-1",
  command: "tape test/parse.js",
  expect: "parses url-encoded brackets holds array of arrays",
};
const SUITE = "tape 'test/**/*.js'";

// What the suite needs of qs's development dependencies. The rest lint, bundle and publish.
const FOR_TESTS = `tape es-value-fixtures for-each has-override-mistake has-property-descriptors has-symbols
  iconv-lite mock-property object-inspect safer-buffer`.split(/\s+/);

const sh = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

function unpack(version, folder, cache) {
  fs.mkdirSync(folder, { recursive: true });
  const tarball = sh(folder, "npm", "pack", "--silent", `--cache=${cache}`, `qs@${version}`).trim();
  sh(folder, "tar", "-xzf", tarball, "--strip-components=1");
  fs.rmSync(path.join(folder, tarball));
}

/** Installing once here fills the cache from which work trees install with no network. */
function commitProject({ project, home }, cache) {
  unpack("6.12.1", project, cache);
  const manifest = JSON.parse(fs.readFileSync(path.join(project, "package.json"), "utf8"));
  manifest.devDependencies = Object.fromEntries(FOR_TESTS.map((name) => [name, manifest.devDependencies[name]]));
  const options = ["--ignore-scripts", "--no-audit", "--no-fund"];
  write(project, {
    "package.json": manifest,
    ".gitignore": "node_modules\n",
    "tickets/brackets.md": TICKET,
    ".gantry/config.yaml": {
      version: 1,
      profile: "single-ticket",
      agents: { default: { harness: "claude" } },
      checks: { unit: SUITE },
      worktree: { setup: `npm ci --offline ${options.join(" ")}` },
      notify: { desktop: false },
    },
  });
  sh(
    project,
    "npm",
    "install",
    `--cache=${cache}`,
    "--package-lock",
    "--omit-lockfile-registry-resolved=false",
    ...options,
  );
  write(home, { ".gitconfig": "[user]\nname = Sample\nemail = sample@example.com\n" });
  const commit = "git init -q -b main && git add -A && git commit -qm 'qs 6.12.1'";
  execFileSync("sh", ["-c", commit], { cwd: project, env: { PATH: process.env.PATH, HOME: home } });
}

function scriptsFor(fixed) {
  const step = (name, ...replies) => ({ prompt: `^# Step \`${name}\``, replies });
  const answer = (outcome, handoff) => ({
    tool: "StructuredOutput",
    input: { outcome, handoff: { summary: "Scripted.", ...handoff } },
  });
  const reads = (file) => ({ tool: "Read", input: { file_path: file } });
  const writes = (file) => ({ tool: "Write", input: { file_path: file, content: fixed(file) } });
  const runs = (command) => ({ tool: "Bash", input: { command: `${command} | tail -n 6` } });
  return [
    step(
      "write-tests",
      reads("test/parse.js"),
      writes("test/parse.js"),
      runs(SUITE),
      answer("done", { proofs: [PROOF] }),
    ),
    step(
      "implement",
      reads("lib/parse.js"),
      writes("lib/parse.js"),
      runs(SUITE),
      answer("done", { traceability: [{ ac: "AC-1", files: ["lib/parse.js"] }] }),
    ),
    step("validate", answer("approved", { criteria: [{ ac: "AC-1", result: "passed", evidence: "Scripted." }] })),
    step("review", reads("lib/parse.js"), answer("approved", { findings: [] })),
  ];
}

test("the bug that qs 6.12.2 fixed goes from a ticket to a proven branch", async () => {
  const place = offline("claude");
  onTestFinished(place.remove);
  const cache = path.join(place.home, ".npm");
  const later = path.join(place.top, "6.12.2");
  const fixed = (file) => fs.readFileSync(path.join(later, file), "utf8");
  unpack("6.12.2", later, cache);
  commitProject(place, cache);

  const run = await place.run([...GANTRY, "run", "tickets/brackets.md", "--json"], { scripts: scriptsFor(fixed) });
  expect(run.code, run.stdout + run.stderr).toBe(0);
  const status = JSON.parse(run.stdout);
  expect(status).toMatchObject({
    status: "ready",
    round: 0,
    sandbox: "on",
    criteria: [{ id: "AC-1", result: "proven", command: PROOF.command }],
    cost: { turns: 6 },
  });
  expect(status.cost.usd).toBeGreaterThan(0);

  const git = (...args) => sh(place.project, "git", ...args);
  const commits = git("log", "--reverse", "--name-only", "--format=%(trailers:key=Role)", "main..ticket/brackets");
  expect(commits.split("\n").filter(Boolean)).toEqual([
    "Role: tester",
    "test/parse.js",
    "Role: developer",
    "lib/parse.js",
  ]);
  expect(git("show", "ticket/brackets:lib/parse.js")).toBe(fixed("lib/parse.js"));
  expect(git("status", "--porcelain")).toBe("");

  // Claude Code's own shell saw the suite fail after the test, and pass after the fix.
  expect((await place.run([...GANTRY, "logs", "brackets"])).stdout).toMatch(/# fail +4\b.*# ok\b/s);
  expect((await place.run([...GANTRY, "pr", "brackets"])).stdout).toContain(SUITE);
  expect((await place.run([...GANTRY, "prove", "brackets"])).code).toBe(0);
});
