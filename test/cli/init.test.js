import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import { afterEach, beforeEach, expect, test } from "vitest";
import which from "which";
import { parse } from "yaml";
import { atTerminal } from "../kit/terminal.js";

const BIN = fileURLToPath(new URL("../../dist/gantry.js", import.meta.url));
const CONFIG = ".gantry/config.yaml";
const SCHEMA = ".gantry/config.schema.json";
const APP = JSON.stringify({ scripts: { test: "vitest", lint: "eslint ." }, devDependencies: { vitest: "4" } });

let top, root, env;
beforeEach(() => {
  top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-init-")));
  root = path.join(top, "shop");
  // PATH holds git alone, whatever agents are installed.
  env = { PATH: path.join(top, "bin"), HOME: top, NO_COLOR: "1" };
  for (const folder of [root, env.PATH]) fs.mkdirSync(folder);
  fs.symlinkSync(which.sync("git"), path.join(env.PATH, "git"));
});
afterEach(() => fs.rmSync(top, { recursive: true }));

const git = (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" });
const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
const init = (from = ".") =>
  spawnSync(process.execPath, [BIN, "init"], { cwd: path.join(root, from), env, encoding: "utf8" });

function repository(files) {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  git("init", "-q");
  git("add", "-A");
}

test("it says that runs will push their branch to a forge", () => {
  repository({ "package.json": APP });
  git("remote", "add", "origin", "https://github.com/team/shop.git");
  expect(init().stderr).toContain("runs push their branch to origin");
});

test("it writes a configuration and its schema, and nothing else", () => {
  repository({ "package.json": APP, "package-lock.json": "{}", ".gitignore": ".env", ".env": "A=1" });
  const { status, stdout, stderr } = init();
  expect(status).toBe(0);
  expect(stdout).toMatchInlineSnapshot(`
    "Wrote .gantry/config.yaml for npm.
      unit: npm test
      lint: npm run lint
      setup: npm ci
      copied for agents and checks: .env

    Next:
      gantry doctor            # tries the checks and finds your agent, at no model's cost
      gantry doctor --fix      # if they fail: has your agent mend the configuration
      gantry run <ticket.md>   # a file or an issue, with a list under "## Acceptance criteria"
    "
  `);
  expect(stderr).toMatchInlineSnapshot(`
    "note: \`claude\` is not on your PATH: gantry doctor says how to get it; or name another agent under \`agents\`
    "
  `);
  expect(read(CONFIG)).toMatchInlineSnapshot(`
    "# yaml-language-server: $schema=config.schema.json

    version: 1

    # github, gitlab, gitea or azure. With \`local\`, the pull request is the branch, and \`gantry pr\` prints its text.
    forge:
      type: local

    # Also by role: tester, developer, reviewer. Add \`model\` to choose one.
    agents:
      default:
        harness: claude

    # Shell commands that must pass before a reviewer sees a change, such as \`unit: make test\`.
    checks:
      unit: npm test
      lint: npm run lint

    paths:
      # The tester writes only here, and the developer anywhere else.
      tests:
        - "**/{test,tests,e2e}/**"
        - "**/{fixtures,testdata,test-data,test_data}/**"
        - "**/*.{snap,snapshot,golden}"
        - "**/{__tests__,__mocks__,__fixtures__,__snapshots__,cypress}/**"
        - "**/*{.test,_test,-test,.spec,_spec,.e2e-spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}"

    worktree:
      # Runs in each work tree, which starts with only the committed files.
      setup: npm ci
      # Ignored files that each work tree gets. Agents can read them.
      copy:
        - .env
    "
  `);
  expect(git("ls-files", "--others", "--modified", "--exclude-standard")).toBe(`${SCHEMA}\n${CONFIG}\n`);

  const isValid = new Ajv().compile(JSON.parse(read(SCHEMA)));
  expect(isValid(parse(read(CONFIG)))).toBe(true);
  expect(isValid({ version: 1, limits: { round: 2 } })).toBe(false);
});

test("with claude on PATH there is nothing to advise", () => {
  repository({ "go.mod": "module shop" });
  fs.writeFileSync(path.join(env.PATH, "claude"), "", { mode: 0o755 });
  expect(init()).toMatchObject({ status: 0, stderr: "" });
});

test("with nothing to detect, it says what to add", () => {
  repository({});
  expect(init()).toMatchObject({ status: 0, stderr: expect.stringContaining("no test command was found") });
  expect(parse(read(CONFIG))).toMatchObject({ version: 1, checks: {} });
});

test("from a package's folder it writes at the root", () => {
  repository({ "packages/api/package.json": APP });
  expect(init("packages/api").stdout).toContain(`Wrote ../../${CONFIG}`);
  expect(parse(read(CONFIG)).checks.unit).toEqual({ run: "npm test", cwd: "packages/api" });
});

test("an existing configuration stays, and its schema is refreshed", () => {
  repository({ "package.json": APP, [CONFIG]: "version: 1 # mine\n", [SCHEMA]: "{}" });
  expect(init()).toMatchObject({ status: 0, stdout: expect.stringContaining("already exists") });
  expect(read(CONFIG)).toBe("version: 1 # mine\n");
  expect(JSON.parse(read(SCHEMA)).required).toEqual(["version"]);
});

test.each([
  [undefined, "git init"],
  [{ ".gantry": "" }, "make .gantry a folder"],
  [{ ".gantry/config.yml": "version: 1" }, `rename it to ${CONFIG}`],
])("it refuses %j with the fix", (files, fix) => {
  if (files) repository(files);
  expect(init()).toMatchObject({ status: 1, stderr: expect.stringContaining(fix) });
  expect(fs.existsSync(path.join(root, CONFIG))).toBe(false);
});

// `script` makes the terminal, and takes other options on macOS.
test.runIf(process.platform === "linux").each([
  ["init", ["y", "n"], { asks: true, writes: true }],
  ["init", ["n"], { asks: true, writes: false }],
  ["init --yes", [], { asks: false, writes: true }],
])("on a terminal, %s with the replies %j", async (command, replies, expected) => {
  repository({ "package.json": APP });
  const { text, asked } = await atTerminal({ root, env }, command, replies);
  expect(asked).toBe(replies.length);
  const asks = /version: 1.*Write this to/s.test(text);
  expect({ asks, writes: fs.existsSync(path.join(root, ".gantry")) }).toEqual(expected);
});

test("a test file that is not UTF-8 does not hide the project's checks", () => {
  repository({ "package.json": '{"scripts":{"test":"tape test/*.js"}}', "test/bytes.js": "'\0'\n" });
  expect(init().stdout).toContain("unit: npm test");
});

test("a test script that also calls a linter's --fix still gives the tests", () => {
  repository({
    "package.json": JSON.stringify({ scripts: { test: "tap test && npm run lint", lint: "standard --fix" } }),
  });
  expect(init().stdout).toMatch(/unit: tap test\n/);
});
