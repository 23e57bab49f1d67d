// Whole runs as on Ubuntu 24.04 or Debian 12: no root, and a bubblewrap with no overlays. The tools are real, and run
// with the setup and the checks that `init` writes. The agents are scripted, and the registry is a stand-in.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import which from "which";
import { parse } from "yaml";
import { sampleOf } from "../../gauntlet/sample.js";
import { ends, project, results } from "../../kit/project.js";
import { BIN as GANTRY } from "../../kit/scratch.js";
import { BIN, gradleFolder } from "./install.mjs";
import { startRegistry } from "./registry.js";

const NOBODY = 65534;
const USER = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const SYSTEM_PATH = `${path.dirname(process.execPath)}:/usr/bin:/bin`;
/** Root's checkout or Node may lie in a folder that is closed to others. */
const isInReach = spawnSync(process.execPath, [GANTRY, "--version"], USER).status === 0;

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Stands in for the releases before 0.11, whatever the machine has. */
const BWRAP = `#!/bin/sh
case " $* " in *" --overlay-src "*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1 ;; esac
exec "${which.sync("bwrap")}" "$@"
`;

/** `before` is what the user has run in the checkout. `written` is what `init` must write, to which `setup` adds. */
async function prepared({ bin, home = {}, before, written, setup, ...sample }) {
  const p = project({
    sample: sampleOf({ ...sample, check: written.unit }),
    // The developer runs the check too, as a real one would.
    script: { implement: [{ sh: `(${written.unit}) || exit 4` }] },
  });
  const own = path.join(p.home, ".local/bin");
  p.env.PATH = [own, bin?.replace("~", p.home), SYSTEM_PATH].filter(Boolean).join(":");
  p.write({ ".gantry/config.yaml": null });
  for (const [name, text] of Object.entries({ ...home, ".local/bin/bwrap": BWRAP }))
    p.write({ [`../home/${name}`]: text });
  fs.chmodSync(path.join(own, "bwrap"), 0o755);

  const spawn = p.spawn.bind(p);
  p.spawn = (args, options) => spawn(args, { ...USER, ...options });
  const sh = (line) => promisify(execFile)("sh", ["-ec", line], { ...USER, cwd: p.root, env: p.env });
  if (USER.uid) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, p.top]);
  await sh(`${before}\ngit add -A; git commit -qm Install`);

  await p.ok("init");
  const { checks, worktree } = parse(p.read(".gantry/config.yaml"));
  expect({ unit: checks.unit, setup: worktree?.setup }).toEqual(written);
  p.configure({ sandbox: "required", worktree: { setup: setup ?? written.setup } });
  await sh("git add -A; git commit -qm Configure");
  return p;
}

async function finishes(options) {
  const p = await prepared(options);
  const inHome = () => execFileSync("find", [p.home, "-printf", "%p %s\n"], { encoding: "utf8", maxBuffer: Infinity });
  const untouched = inHome();
  const status = ends(await p.run(), "ready");
  expect([status.sandbox, status.round, ...results(status)]).toEqual(["on", 0, "proven"]);
  expect(fs.statSync(p.recordFile).uid).not.toBe(0);
  expect(inHome()).toBe(untouched);
  expect(p.leftovers()).toEqual([]);
  await p.ok("clean");
  return p;
}

const nodeTest = (name, claim) =>
  `const assert = require("node:assert");\nrequire("node:test")("${name}", () => assert.equal(${claim}));\n`;

const onNode = ({ manifest, files, proof = "node --test test/divide.test.js", has = 'require("one"), 1' }) => ({
  files: {
    ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
    "package.json": json({
      name: "calc",
      scripts: { test: "node --test" },
      dependencies: { one: "1.0.0" },
      ...manifest,
    }),
    "calc.js": "exports.divide = (a) => a;\n",
    "test/one.test.js": nodeTest("has what it needs", has),
    ...files,
  },
  tests: { "test/divide.test.js": nodeTest("divides", 'require("../calc.js").divide(12, 4), 3') },
  code: { "calc.js": "exports.divide = (a, b) => a / b;\n" },
  proof: { command: proof },
});

/** As after an `npm login`. */
const npmrc = (url) => ({ ".npmrc": `registry=${url}/\n//other.example/:_authToken=dummy\nupdate-notifier=false\n` });
const NO_PACKAGES = { dependencies: {} };

describe.runIf(isInReach)("as an ordinary user, with no overlays,", () => {
  test("Yarn 1", async () => {
    const url = await startRegistry();
    await finishes({
      ...onNode({}),
      bin: BIN.yarn,
      home: { ...npmrc(url), ".yarnrc": `registry "${url}"\ndisable-self-update-check true\n` },
      before: "yarn install",
      written: { unit: "yarn test", setup: "yarn install --frozen-lockfile" },
    });
  });

  test("Yarn Berry, with Plug'n'Play", async () => {
    const settings = `npmRegistryServer: ${await startRegistry()}\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`;
    await finishes({
      ...onNode({ proof: "yarn node --test test/divide.test.js" }),
      bin: BIN.berry,
      home: { ".yarnrc.yml": settings },
      before: "yarn install",
      written: { unit: "yarn test", setup: "yarn install --immutable" },
    });
  });

  test("Bun", async () => {
    const bunTest = (name, value, expected) =>
      `import { expect, test } from "bun:test";\ntest("${name}", () => expect(${value}).toBe(${expected}));\n`;
    await finishes({
      ...onNode({
        manifest: { scripts: {} },
        files: { "test/one.test.js": bunTest("has one", 'require("one")', 1) },
        proof: "bun test test/divide.test.js",
      }),
      tests: { "test/divide.test.js": bunTest("divides", 'require("../calc.js").divide(12, 4)', 3) },
      bin: BIN.bun,
      home: npmrc(await startRegistry()),
      before: "bun install",
      written: { unit: "bun test", setup: "bun install --frozen-lockfile" },
    });
  });

  test("uv", async () => {
    const unittest = (name, claim) =>
      `import unittest\nimport one\nfrom calc import divide\n\nclass Test(unittest.TestCase):\n    def test_${name}(self):\n        self.assertEqual(${claim})\n`;
    await finishes({
      files: {
        ".gitignore": ".venv\n__pycache__\n",
        "pyproject.toml":
          '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["one"]\n',
        "calc.py": "def divide(a, b):\n    return a\n",
        "tests/__init__.py": "",
        "tests/test_one.py": unittest("has_one", "one.ONE, 1"),
      },
      tests: { "tests/test_divide.py": unittest("divides", "divide(12, 4), 3") },
      code: { "calc.py": "def divide(a, b):\n    return a // b\n" },
      proof: { command: "uv run python -m unittest tests.test_divide" },
      bin: BIN.uv,
      home: { ".config/uv/uv.toml": `python-downloads = "never"\nindex-url = "${await startRegistry()}/simple"\n` },
      before: "uv sync",
      written: { unit: "python3 -m unittest discover", setup: "uv sync --frozen" },
    });
  });

  test("mise, through its shims", async () => {
    const version = process.versions.node;
    const installed = `~/.local/share/mise/installs/node/${version}/bin`;
    await finishes({
      ...onNode({
        manifest: NO_PACKAGES,
        files: { "mise.toml": `[tools]\nnode = "${version}"\n[env]\nFROM_MISE = "yes"\n` },
        has: 'process.env.FROM_MISE, "yes"',
      }),
      bin: "~/.local/share/mise/shims",
      // The machine's Node stands in for one that mise has downloaded.
      before: `cp ${BIN.mise}/mise ~/.local/bin; mkdir -p ${installed}; cp ${process.execPath} ${installed}
        export MISE_OFFLINE=1; mise trust; mise reshim`,
      written: { unit: "npm test" },
    });
  });

  test("a Gradle wrapper", async () => {
    const junit = (name, claim) => ({
      [`src/test/java/${name}Test.java`]: `import org.junit.*;\n\npublic class ${name}Test {\n  @Test public void holds() { Assert.assertEquals(${claim}); }\n}\n`,
    });
    const calc = (body) => ({
      "src/main/java/Calc.java": `class Calc {\n  static int divide(int a, int b) { return ${body}; }\n}\n`,
    });
    const gradle = path.join(fs.realpathSync(path.join(gradleFolder(), "gradle")), "../..");
    await finishes({
      files: {
        ".gitignore": "build\n.gradle\n",
        "settings.gradle": "rootProject.name = 'calc'\n",
        "build.gradle":
          "plugins { id 'java' }\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
        ...calc("a"),
        ...junit("One", "2, Calc.divide(2, 1)"),
      },
      tests: junit("Divide", "3, Calc.divide(12, 4)"),
      code: calc("a / b"),
      proof: { command: "./gradlew test --tests DivideTest" },
      // The archive is gone before the run, so a copy can only use what the user's wrapper has unpacked.
      before: `export GRADLE_USER_HOME=~/.gradle
        jar -cM0f ~/gradle-bin.zip -C ${path.dirname(gradle)} ${path.basename(gradle)}
        ${gradle}/bin/gradle --offline --no-daemon wrapper --gradle-distribution-url "file://$HOME/gradle-bin.zip"
        ./gradlew --version; rm ~/gradle-bin.zip`,
      written: { unit: "./gradlew test" },
    });
  });

  test("`playwright install` finds the user's browsers", async () => {
    const playwright = fileURLToPath(new URL("../../../node_modules/playwright-core", import.meta.url));
    const { browsers } = JSON.parse(fs.readFileSync(path.join(playwright, "browsers.json"), "utf8"));
    const { revision } = browsers.find(({ name }) => name === "ffmpeg");
    await finishes({
      ...onNode({ manifest: NO_PACKAGES, has: "1, 1" }),
      // Stand-ins for downloads, and for a browser that another project uses.
      home: Object.fromEntries(
        [`ffmpeg-${revision}`, "chromium-1"].map((name) => [`.cache/ms-playwright/${name}/INSTALLATION_COMPLETE`, ""]),
      ),
      before: `mkdir ~/.local/lib; cp -rL ${playwright} ~/.local/lib; echo >> .gitignore`,
      written: { unit: "npm test" },
      // Should it want a download, it asks a closed port of the sandbox's own loopback.
      setup: "PLAYWRIGHT_DOWNLOAD_HOST=http://127.0.0.1:9 node ~/.local/lib/playwright-core/cli.js install ffmpeg",
    });
  });
});
