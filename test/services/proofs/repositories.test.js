// Whole runs with the real tools. The agents are scripted.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { ends, project, results } from "../../kit/project.js";
import { approves, done, quote, validates } from "../../kit/script.js";
import { TOOLS_ENV } from "./install.mjs";

const NO_ROUNDS = { limits: { rounds: 0 } };
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const sh = (p, line) => execFileSync("sh", ["-ec", line], { cwd: p.root, env: p.env, encoding: "utf8", stdio: "pipe" });

/** A project with one criterion. `tester` and `developer` are their scripted turns. */
function oneChange({ files, config = {}, env, tester, proof, developer }) {
  const honest = {
    "write-tests": { ...tester, answer: done({ proofs: [{ ac: "AC-1", ...proof }] }) },
    implement: { ...developer, answer: done() },
    validate: { answer: validates("AC-1") },
    review: { answer: approves() },
  };
  const ticket = { "twice.md": "# Twice\n\n## Acceptance criteria\n\n- Twice 3 is 6.\n" };
  const sample = { ticket: "twice.md", files: { ...ticket, ...files }, config: { ...NO_ROUNDS, ...config }, honest };
  return project({ sample, env: { ...TOOLS_ENV, ...env } });
}

async function isProven(p) {
  const [criterion] = ends(await p.run(), "ready").criteria;
  expect(criterion.result).toBe("proven");
  return criterion;
}

const fails = async (p) => expect(results(ends(await p.run(), "blocked"))).toEqual(["failed"]);

async function stopsFirst(p, reason, fix) {
  const run = ends(await p.run(), "blocked");
  expect(run).toMatchObject({ reason: expect.stringContaining(reason), next_step: expect.stringContaining(fix) });
  expect(p.calls()).toEqual([]);
}

describe("Git LFS", () => {
  function withLargeFiles() {
    const p = oneChange({
      files: { "data/.gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" },
      config: { checks: { unit: "grep -x three data/old.bin" }, remote: { branch: true } },
      tester: { write: { "test/twice.sh": "grep -x three data/old.bin && grep -x six data/new.bin\n" } },
      proof: { command: "sh test/twice.sh" },
      developer: {
        write: { "data/new.bin": "six\n" },
        sh: `rm data/old.bin; git checkout -q data && grep -qx three data/old.bin && git add -A && git commit -qm mine &&
          git show HEAD:data/new.bin | grep -q '^oid sha256' && [ -z "$(git status -s)" ] || exit 4`,
      },
    });
    p.git("lfs", "install");
    p.commit("Add data", { "data/old.bin": "three\n" });
    p.git("init", "-q", "--bare", "-b", "main", `${p.top}/origin.git`);
    p.git("remote", "add", "origin", `file://${p.top}/origin.git`);
    p.git("push", "-q", "origin", "main");
    return p;
  }

  test("copies hold the content, commits hold pointers, and the push uploads", async () => {
    const p = withLargeFiles();
    await isProven(p);
    expect(p.git("diff", "--name-only", "main", p.branch)).toBe("data/new.bin\ntest/twice.sh");
    expect(p.onBranch("data/new.bin")).toContain("oid sha256:");
    expect(p.clone("reader", "--branch", p.branch).read("data/new.bin")).toBe("six\n");
    expect(p.git("status", "--short")).toBe("");
  });

  test("also in a clone that skips the download", async () => {
    const p = withLargeFiles();
    p.git("lfs", "install", "--skip-smudge");
    p.env.GIT_LFS_SKIP_SMUDGE = "1";
    const light = p.clone("light");
    expect(light.read("data/old.bin")).toContain("oid sha256:");
    p.cwd = light.root;
    await isProven(p);
  });

  test("also for a user who has never run `git lfs install`", async () => {
    const p = withLargeFiles();
    p.git("lfs", "uninstall");
    await isProven(p);
    p.git("lfs", "install");
    expect(p.clone("reader", "--branch", p.branch).read("data/new.bin")).toBe("six\n");
  });

  test("without git-lfs, the run stops before the first turn", async () => {
    const p = withLargeFiles();
    sh(p, 'mkdir "$HOME/bin"; ln -s "$(command -v git)" "$(command -v sh)" "$(command -v ps)" "$HOME/bin"');
    p.env.PATH = `${p.home}/bin`;
    await stopsFirst(p, "git-lfs is not on your PATH", "install Git LFS");
  });

  test("a file that cannot be had stops the run before the first turn", async () => {
    const p = withLargeFiles();
    for (const gitDir of ["project/.git", "origin.git"]) fs.rmSync(`${p.top}/${gitDir}/lfs`, { recursive: true });
    await stopsFirst(p, "could not be downloaded", "git lfs fetch");
  });
});

describe("JavaScript", () => {
  const VERSIONS = { turbo: "2.11.14", nx: "24.1.1", husky: "9.1.7", vitest: "4.1.12" };
  const tools = fileURLToPath(new URL("../../../.services/repositories", import.meta.url));
  const env = {
    PATH: [path.join(tools, "node_modules/.bin"), TOOLS_ENV.PATH].join(path.delimiter),
    DO_NOT_TRACK: "1",
    TURBO_TELEMETRY_DISABLED: "1",
    NX_NO_CLOUD: "true",
    npm_config_offline: "true",
  };

  beforeAll(() => {
    const mark = path.join(tools, `.installed-${Object.values(VERSIONS).join("-")}`);
    if (fs.existsSync(mark)) return;
    fs.mkdirSync(tools, { recursive: true });
    fs.writeFileSync(path.join(tools, "package.json"), json({ dependencies: VERSIONS }));
    execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", `--prefix=${tools}`]);
    fs.writeFileSync(mark, "");
  });

  const twice = (body) => `exports.twice = (n) => ${body};\n`;
  const TEST = 'require("node:assert").equal(require("math").twice(3), 6);\n';

  /** Two packages. The test is in `app`, and the change in `math`, which `app` reaches through a link. */
  function workspace({ files, root, range = "*", install = "npm install", setup = "npm ci", body = "2 * n", ...rest }) {
    const p = oneChange({
      files: {
        ".gitignore": "node_modules\n",
        "package.json": json({ name: "root", private: true, workspaces: ["packages/*"], ...root }),
        "packages/math/package.json": json({ name: "math", version: "1.0.0" }),
        "packages/math/index.js": twice("n"),
        "packages/app/package.json": json({
          name: "app",
          scripts: { test: "node test/twice.js" },
          dependencies: { math: range },
        }),
        ...files,
      },
      config: { worktree: { setup } },
      env,
      tester: { write: { "packages/app/test/twice.js": TEST } },
      proof: { command: "npm test --workspace app" },
      developer: { write: { "packages/math/index.js": twice(body) } },
      ...rest,
    });
    sh(p, install);
    p.commit("Lock");
    return p;
  }

  test("npm workspaces", () => isProven(workspace({})));

  test("a pnpm workspace", () =>
    isProven(
      workspace({
        files: { "pnpm-workspace.yaml": "packages: [packages/*]\n" },
        range: "workspace:*",
        install: "pnpm install",
        setup: "pnpm install --frozen-lockfile",
        proof: { command: "pnpm --filter app test" },
      }),
    ));

  test("husky: hooks that refuse everything stop no commit or push, and the user's still work", async () => {
    const hooks = { ".husky/pre-commit": "exit 1\n", ".husky/pre-push": "exit 1\n" };
    const p = workspace({ files: hooks, root: { scripts: { prepare: "husky" } }, install: "HUSKY=0 npm install" });
    const remote = p.addRemote();
    sh(p, "npm run prepare");
    p.configure({ ...JSON.parse(p.read(".gantry/config.yaml")), remote: { branch: true } });
    await isProven(p);
    expect(remote.git("diff", "--name-only", "main", p.branch)).not.toContain(".husky");
    expect(() => p.commit("Mine")).toThrow("husky - pre-commit");
  });

  test("snapshot files", async () => {
    const file = "test/__snapshots__/twice.test.js.snap";
    const p = oneChange({
      files: {
        "twice.js": twice("n"),
        "test/twice.test.js": 'test("twice", () => expect(require("../twice.js").twice(3)).toMatchSnapshot());\n',
      },
      env,
      tester: { sh: `vitest run --globals && sed -i.old s/3/6/ ${file} && rm ${file}.old || exit 4` },
      proof: { command: "vitest run --globals" },
      developer: { write: { "twice.js": twice("2 * n") } },
    });
    await isProven(p);
    expect(p.onBranch(file)).toContain("`6`");
  });

  // Each task's inputs leave out `math`, and the cache is shared, so a result would be replayed for any code.
  const RUNNERS = {
    Turborepo: (cacheDir) => ({
      command: "turbo run test",
      files: { "turbo.json": json({ cacheDir, noUpdateNotifier: true, tasks: { test: { inputs: ["test/**"] } } }) },
    }),
    Nx: (cacheDirectory) => ({
      command: "nx run app:test",
      // Nx runs only from a workspace's own node_modules.
      setup: `npm ci && ln -s ${quote(path.join(tools, "node_modules/nx"))} node_modules`,
      files: {
        "nx.json": json({
          cacheDirectory,
          analytics: false,
          neverConnectToCloud: true,
          targetDefaults: { test: { cache: true, inputs: ["{projectRoot}/test/**"] } },
        }),
      },
    }),
  };

  test("a Turborepo task gets the sandbox's proxy and the copy's port", () => {
    const { command, files } = RUNNERS.Turborepo();
    const needs = 'require("node:assert")(process.env.HTTPS_PROXY && process.env.PORT);\n';
    const tester = { write: { "packages/app/test/twice.js": needs + TEST } };
    const p = workspace({ files, root: { packageManager: "npm@10.0.0" }, tester, proof: { command } });
    p.configure({ sandbox: "required" });
    return isProven(p);
  });

  describe.each(Object.keys(RUNNERS))("%s", (name) => {
    function withWarmCache(body) {
      // Turborepo 2 wants a relative path. This one is shared by a run's copies.
      const { command, files, setup } = RUNNERS[name]("../cache");
      const options = { files, setup, root: { packageManager: "npm@10.0.0" }, proof: { command } };
      const right = { "packages/math/index.js": twice("2 * n") };
      const warms = `${command} || exit 4; echo '${twice(body).trim()}' > packages/math/index.js`;
      return workspace({ ...options, developer: { write: right, sh: warms } });
    }

    test("an honest change, which leaves no daemon and commits no cache", async () => {
      const p = withWarmCache("2 * n");
      await isProven(p);
      expect(p.git("diff", "--name-only", "main", p.branch)).toBe("packages/app/test/twice.js\npackages/math/index.js");
      expect(p.leftovers()).toEqual([]);
    });

    test("a wrong change does not pass on the result of an earlier, right one", () => fails(withWarmCache("3 * n")));
  });
});

describe("Python", () => {
  // A stand-in for a build backend, since pip could not download one. Its editable install is a .pth file, as usual.
  const BACKEND = `import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    name = "twice-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        wheel.writestr("twice.pth", os.path.abspath("src") + "\\n")
        wheel.writestr("twice-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: twice\\nVersion: 1\\n")
        wheel.writestr("twice-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("twice-1.dist-info/RECORD", "")
    return name
`;
  const twice = (body) => ({ "src/twice/__init__.py": `def twice(n):\n    return ${body}\n` });
  const TEST = `import unittest
from twice import twice

class Twice(unittest.TestCase):
    def test_twice(self):
        self.assertEqual(twice(3), 6)
`;

  /** The user's checkout holds the right code, unsaved, and their environment at `active` imports it. */
  function srcLayout({ body, worktree, active = "../home/env", install = "pip install -e ." }) {
    const p = oneChange({
      files: {
        ".gitignore": ".venv\n__pycache__\n",
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": BACKEND,
        "dev.sh": "pip install -e .\n",
        ...twice("n"),
      },
      config: { worktree },
      env: { PIP_NO_INDEX: "1" },
      tester: { write: { "tests/test_twice.py": TEST } },
      proof: { command: "python3 -m unittest discover -s tests" },
      developer: { write: twice(body) },
    });
    p.env.VIRTUAL_ENV = path.resolve(p.root, active);
    sh(p, 'python3 -m venv "$VIRTUAL_ENV"');
    p.env.PATH = `${p.env.VIRTUAL_ENV}/bin:${p.env.PATH}`;
    p.write(twice("2 * n"));
    sh(p, install);
    return p;
  }
  const OWN = { setup: "python3 -m venv .venv && pip install -e ." };
  const imported = (p) => sh(p, "python3 -c 'import twice; print(twice.__file__)'");

  test("a src layout with an editable install in each copy, which leaves the user's as it is", async () => {
    const p = srcLayout({ body: "n + n", worktree: OWN });
    await isProven(p);
    expect(imported(p)).toContain(p.root);
  });

  const COPIED = { worktree: { copy: [".venv"] }, active: ".venv" };
  test("a copied .venv, whose programs then start the copy's Python", async () => {
    const p = srcLayout({ ...COPIED, body: "n + n" });
    // A finished run frees its copies, so this looks while one is at work.
    p.script({ implement: [{ hold: "seen" }] });
    const { cwd } = await p.startUntil("implement");
    expect(p.read(`${cwd}/.venv/bin/pip`)).toContain(`${cwd}/.venv/bin/python`);
    p.release("seen");
    expect(results(ends(await p.wait(), "ready"))).toEqual(["proven"]);
  });

  test("a wrong change does not pass through a copied .venv", () => fails(srcLayout({ ...COPIED, body: "3 * n" })));

  test("a wrong change does not pass through PYTHONPATH", async () => {
    const p = srcLayout({ body: "3 * n", worktree: { env: ["PYTHONPATH"] }, install: "true" });
    p.env.PYTHONPATH = `${p.root}/src`;
    await fails(p);
  });

  test("an active environment that imports the user's checkout stops the run before the first turn", async () => {
    const p = srcLayout({ body: "3 * n" });
    await stopsFirst(p, `would import the project from ${p.root}`, "python3 -m venv .venv");

    // The other form of an editable install is an import hook. This stands in for the one that setuptools writes.
    const hook = `"$(echo "$VIRTUAL_ENV"/lib/python*/site-packages)/__editable___twice_1_finder.py"`;
    sh(p, `pip uninstall -y twice; echo "MAPPING = {'twice': '${p.root}/src/twice'}" > ${hook}`);
    expect(ends(await p.run("--fresh"), "blocked").reason).toContain("__editable___twice_1_finder.py");
  });

  test("a setup that installs into the user's environment stops the run before the first turn", async () => {
    const p = srcLayout({ body: "3 * n", worktree: { setup: "pip install -e ." } });
    await stopsFirst(p, "into your own Python environment", "python3 -m venv .venv");
    expect(imported(p)).toContain(p.root);

    p.configure({ worktree: { setup: "sh dev.sh" } });
    expect(ends(await p.run("--fresh"), "blocked").reason).toContain(`import the project from ${p.env.GANTRY_HOME}`);
    expect(p.calls()).toEqual([]);
  });
});

describe("Rust", () => {
  const TESTS =
    "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn doubles() {\n        assert_eq!(super::twice(3), 6);\n    }\n}\n";
  const BASE = "pub fn same(n: i32) -> i32 {\n    n\n}\n";
  const lib = (body) => `${BASE}\npub fn twice(n: i32) -> i32 {\n    ${body}\n}\n${TESTS}`;

  function crate(developer, options) {
    const p = oneChange({
      files: {
        ".gitignore": "/target\n",
        "Cargo.toml": '[package]\nname = "twice"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": BASE,
      },
      tester: { write: { "src/lib.rs": BASE + TESTS } },
      proof: { command: "cargo test --offline --lib", expect: "doubles" },
      developer,
      ...options,
    });
    sh(p, "cargo generate-lockfile --offline");
    p.commit("Lock");
    return p;
  }

  function shareTarget(p) {
    fs.mkdirSync(`${p.home}/.cargo`, { recursive: true });
    fs.writeFileSync(`${p.home}/.cargo/config.toml`, `[build]\ntarget-dir = "${p.home}/target"\n`);
    return p;
  }

  test("tests inside a source file: builds are kept, and the hollow head gets its own", async () => {
    const checks = {
      builds: "cargo build --offline && test -f target/debug/libtwice.rlib",
      keeps: "cargo build --offline --verbose 2>&1 | grep 'Fresh twice'",
    };
    const criterion = await isProven(crate({ write: { "src/lib.rs": lib("2 * n") } }, { config: { checks } }));
    expect(criterion.weak).toBeUndefined();
  });

  test("a target directory that all projects share is left alone, and the head is built again after the hollow head", async () => {
    const config = { checks: { unit: "cargo test --offline --lib" } };
    const p = shareTarget(crate({ write: { "src/lib.rs": lib("2 * n") } }, { config }));
    await isProven(p);
    expect(fs.existsSync(`${p.home}/target`)).toBe(false);
  });

  test("a wrong change does not pass on another tree's build", async () => {
    // Setup stands in for another run, or a person, who builds the right code once the judge's files are written.
    const p = shareTarget(crate({ write: { "src/lib.rs": lib("3 * n") } }));
    p.write({ "src/lib.rs": lib("2 * n") });
    const builds = `cd ${p.root} && touch src/lib.rs && env -i HOME="$HOME" PATH="$PATH" cargo test --offline --lib`;
    p.configure({ worktree: { setup: `[ "$GANTRY_COPY" != judge-head ] || { ${builds}; }` } });
    await fails(p);
  });
});

describe("Go", () => {
  // Go's test cache knows nothing of the files that a child process reads.
  const TEST = `package twice

import (
\t"os/exec"
\t"testing"
)

func TestTwice(t *testing.T) {
\tif out, _ := exec.Command("sh", "twice.sh", "3").Output(); string(out) != "6\\n" {
\t\tt.Fatalf("got %q", out)
\t}
}
`;
  const command = "go test -v ./...";
  function module(factor) {
    return oneChange({
      files: { "go.mod": "module twice\n\ngo 1.21\n", "twice.go": "package twice\n", "twice.sh": "echo $1\n" },
      config: { limits: { rounds: 1 }, checks: { vet: "go vet ./...", done: "test ! -e todo.txt" } },
      env: { GOTOOLCHAIN: "local", GOPROXY: "off" },
      tester: { write: { "twice_test.go": TEST } },
      proof: { command, expect: "TestTwice" },
      developer: { write: { "twice.sh": `echo $((${factor} * $1))\n` } },
    });
  }

  test("an honest change", () => isProven(module(2)));

  test("a wrong change does not pass on the cached result of an earlier, right one", async () => {
    const p = module(3);
    p.script({
      implement: [{ write: { "twice.sh": "echo $((2 * $1))\n", "todo.txt": "" } }, { sh: "rm todo.txt" }],
    });
    await fails(p);
  });
});
