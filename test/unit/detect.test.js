import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import picomatch from "picomatch";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { configText } from "../../src/config/detect/config-text.ts";
import { detect } from "../../src/config/detect/detect.ts";
import { configSchema } from "../../src/config/schema.ts";
import { openRepo } from "../../src/git/repo.ts";
import { DEFAULT_TEST_PATHS } from "../../src/toolchains/all.ts";

/** What is detected in a repository that tracks `files`. It must also make a valid configuration. */
async function detected(files, { from = ".", untracked = {}, isInstalled } = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-detect-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: root };
  const write = (entries) => {
    for (const [file, content] of Object.entries(entries)) {
      fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      fs.writeFileSync(path.join(root, file), typeof content === "string" ? content : JSON.stringify(content));
    }
  };
  write(files);
  execFileSync("sh", ["-c", "git init -q && git add -A"], { cwd: root, env, stdio: "pipe" });
  write(untracked);
  const found = await detect(await openRepo(root, env), path.join(root, from), isInstalled);
  expect(configSchema.parse(parse(configText(found))).checks).toEqual(found.checks);
  return found;
}

const actions = (job, on = "pull_request") => ({ ".github/workflows/ci.yml": { on, jobs: { job } } });
const workflow = (...steps) => actions({ steps: steps.map((run) => (typeof run === "string" ? { run } : run)) });

const app = { scripts: { test: "vitest" }, devDependencies: { vitest: "4" } };

describe("Node", () => {
  test.each([
    [{ "package-lock.json": "{}" }, "npm test", "npm ci"],
    [{}, "npm test", "npm install --no-package-lock"],
    [{ "pnpm-lock.yaml": "" }, "pnpm test", "pnpm install --frozen-lockfile"],
    [{ "yarn.lock": "# yarn lockfile v1" }, "yarn test", "yarn install --frozen-lockfile"],
    [{ "yarn.lock": "__metadata:\n" }, "yarn test", "yarn install --immutable"],
    [{ "package.json": { ...app, packageManager: "yarn@4.1.0" } }, "yarn test", "yarn install --no-immutable"],
    [{ "bun.lock": "{}", "yarn.lock": "" }, "bun run test", "bun install --frozen-lockfile"],
    [{ "bun.lockb": "", "package-lock.json": "{}" }, "npm test", "npm ci"],
    [{ "package.json": { ...app, packageManager: "bun@1.3.0" } }, "bun run test", "bun install --no-save"],
    [{ "package.json": {}, "bun.lock": "{}", "a.test.ts": "" }, "bun test", undefined],
    [
      { "bun.lock": "{}", ...workflow("bun ci", "bun test --coverage") },
      "bun test --coverage",
      "bun install --frozen-lockfile",
    ],
    [{ "package.json": { scripts: { test: "node --test" } }, "package-lock.json": "{}" }, "npm test", undefined],
    [{ "package.json": `\ufeff${JSON.stringify(app)}`, "package-lock.json": "{}" }, "npm test", "npm ci"],
  ])("%j", async (files, unit, setup) => {
    expect(await detected({ "package.json": app, ...files })).toMatchObject({ checks: { unit }, setup });
  });

  test("a lock file that is not committed cannot serve npm ci", async () => {
    const found = await detected({ "package.json": app }, { untracked: { "package-lock.json": "{}" } });
    expect(found.setup).toBe("npm install --no-package-lock");
  });

  test.each([
    [{ test: 'echo "Error: no test specified" && exit 1' }, {}],
    [
      { test: "jest", lint: "eslint .", typecheck: "tsc" },
      { unit: "npm test", lint: "npm run lint", types: "npm run typecheck" },
    ],
    [{ test: "jest --watchAll", "test:ci": "jest --ci" }, { unit: "npm run test:ci" }],
    [{ test: "jest --watch --coverage" }, { unit: "jest --coverage" }],
    [{ test: "jest --watchAll=false" }, { unit: "npm test" }],
    [{ test: "npm test -w api" }, { unit: "npm test" }],
    [{ test: "ng test" }, { unit: "ng test --watch=false" }],
    [{ test: "nodemon -x mocha" }, {}],
    [{ test: "mocha", pretest: "npm run fix", fix: "eslint --fix ." }, { unit: "mocha" }],
    [{ lint: "eslint . --fix && prettier --write ." }, { lint: "eslint . && prettier --check ." }],
    [{ lint: "npm run fix", fix: "eslint --fix ." }, {}],
    [{ test: "npm run only", only: "tape test/*.js", posttest: "aud --production" }, { unit: "npm run only" }],
    [{ test: "tape test/*.js", posttest: "npx npm@'>= 10.2' audit --production" }, { unit: "tape test/*.js" }],
    [{ test: "node test/aud" }, { unit: "npm test" }],
    [{ types: "generate-types" }, {}],
    [{ test: "nyc mocha && codecov" }, { unit: "nyc mocha" }],
    [
      { test: "mocha", build: "tsc" },
      { unit: "npm test", build: "npm run build" },
    ],
    [{ test: "mocha", build: "tsc && npm publish" }, { unit: "npm test" }],
    [{ test: "mocha dist/test", build: "tsc" }, { unit: "npm run build && npm test" }],
    [{ test: "mocha dist/test", pretest: "npm run build", build: "tsc" }, { unit: "npm test" }],
    [{ test: "npm run lint && mocha", lint: "eslint ." }, { unit: "npm test" }],
    [{ test: "nyc npm run all", all: "eslint . && mocha", lint: "eslint ." }, { unit: "npm test" }],
    [{ test: "standard && tape test.js", lint: "standard" }, { unit: "npm test" }],
  ])("scripts %j", async (scripts, checks) => {
    expect((await detected({ "package.json": { scripts } })).checks).toEqual(checks);
  });

  test("tools with no script", async () => {
    const devDependencies = { vitest: "4", eslint: "9", typescript: "5" };
    const found = await detected({
      "package.json": { devDependencies },
      "tsconfig.json": "{}",
      "eslint.config.js": "",
    });
    expect(found.checks).toEqual({ unit: "vitest run" });
    expect(found.suggestions).toEqual({
      lint: "eslint .",
      types: "tsc --noEmit",
      complexity: expect.objectContaining({ run: expect.stringMatching(/^eslint .*GANTRY_MAX_NESTING/) }),
    });
  });
});

describe("Python", () => {
  const plain = "def test_a(): pass\n";
  const classic = "import unittest\n";
  const VENV = "python3 -m venv .venv && ";

  test.each([
    [{ "test_a.py": plain }, "python3 -m pytest", undefined],
    [{ "tests/test_a.py": classic }, "python3 -m unittest discover -s tests", undefined],
    [{ "tests/__init__.py": "", "tests/a_test.py": classic }, "python3 -m unittest discover -p '*_test.py'", undefined],
    [
      { "requirements.txt": "flask\n", "test_a.py": plain },
      "python3 -m pytest",
      `${VENV}.venv/bin/pip install -r requirements.txt pytest`,
    ],
    [
      { "requirements.txt": "django\n", "manage.py": "", "shop/tests.py": "" },
      "python3 manage.py test",
      `${VENV}.venv/bin/pip install -r requirements.txt`,
    ],
    [
      {
        "pyproject.toml": '[project]\nname="a"\n[project.optional-dependencies]\ntest=["pytest"]\ngpu=["x"]',
        "src/a/__init__.py": "",
      },
      "python3 -m pytest",
      `${VENV}.venv/bin/pip install -e '.[test]' pytest`,
    ],
    [
      { "pyproject.toml": '[project]\ndependencies=["flask>=3"]', "test_a.py": plain },
      "python3 -m pytest",
      `${VENV}.venv/bin/pip install 'flask>=3' pytest`,
    ],
    [{ "src/a.py": "", "test_a.py": classic }, "python3 -m unittest discover", expect.stringContaining("src.pth")],
    [
      {
        "pyproject.toml": '[dependency-groups]\ntest=["pytest>=8"]\n[tool.ruff]',
        "uv.lock": "",
        ...workflow("uv run ruff check"),
      },
      "python3 -m pytest",
      "uv sync --frozen --group test && uv pip install ruff",
    ],
    [
      { "pyproject.toml": '[tool.poetry.group.dev.dependencies]\npytest="8"' },
      "python3 -m pytest",
      "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --with dev",
    ],
  ])("%j", async (files, unit, setup) => {
    expect(await detected(files)).toMatchObject({ checks: { unit }, setup });
  });

  test("ruff, mypy and test paths of its own", async () => {
    const pyproject = '[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\ntestpaths=["testing", "src"]';
    const found = await detected({ "pyproject.toml": pyproject, "src/a.py": "" });
    expect(found.checks).toEqual({ unit: "python3 -m pytest" });
    expect(found.suggestions).toEqual({
      lint: "ruff check --no-fix .",
      types: "mypy src",
      complexity: expect.objectContaining({ files: ["**/*.py"] }),
    });
    expect(found.tests).toContain("testing/**");
    expect(found.tests).not.toContain("src/**");
  });
});

test.each([
  [{ "go.mod": "module a" }, { unit: "go test ./...", lint: "go vet ./..." }],
  [
    { "go.mod": "module a", ".golangci.yml": "" },
    { unit: "go test ./...", lint: "golangci-lint run" },
  ],
  [
    { "Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": "[package]" },
    { unit: "cargo test --workspace", lint: "cargo clippy --workspace --all-targets" },
  ],
  [{ "pom.xml": "<project/>" }, { unit: "mvn -B test" }],
  [
    { "pom.xml": "spotless-maven-plugin", mvnw: "" },
    { unit: "sh ./mvnw -B test", lint: "sh ./mvnw -B spotless:check" },
  ],
  [{ "README.md": "" }, {}],
])("%j", async (files, checks) => {
  const found = await detected(files);
  const { lint, ...run } = checks;
  expect([found.checks, found.suggestions.lint, found.setup]).toEqual([run, lint, undefined]);
});

describe("CI", () => {
  const scripts = { test: "mocha", "test:ci": "mocha --forbid-only", build: "tsc", ship: "npm test && npm publish" };
  const node = { "package.json": { scripts } };
  const go = { "go.mod": "module a" };
  const RACE = "go test -race ./...";
  const steps = [{ run: RACE }];

  test("the build comes before the tests, and installs and releases are no checks", async () => {
    const ci = workflow(
      "npm ci",
      "npm run build --if-present\nnpm run lint --if-present",
      "npm run test:ci",
      "npm publish",
    );
    expect((await detected({ ...node, ...ci })).checks).toEqual({ unit: "npm run build && npm run test:ci" });
  });

  test.each([
    ["npm run ship", "it publishes or deploys"],
    [{ run: "npm run test:ci", env: { KEY: "${{ secrets.KEY }}" } }, "it is given a secret"],
    ["npm run test:ci -- --shard ${{ matrix.shard }}", "it needs a value that only CI has"],
    ["npm run test:ci | tee log", "it is part of a longer script"],
    ["rm -rf test/slow\nnpm run test:ci", "it is part of a longer script"],
  ])("%j is left out, and the scripts fill in", async (step, why) => {
    const found = await detected({ ...node, ...workflow(step) });
    expect(found.checks).toEqual({ unit: "npm test", build: "npm run build" });
    expect(configText(found)).toContain(`(${why})`);
  });

  test.each([
    actions({ steps }, ["push"]),
    actions({ steps, if: "github.event_name == 'push' || github.event_name == 'pull_request'" }),
    {
      ...actions({ uses: "./.github/workflows/inner.yml" }),
      ".github/workflows/inner.yml": { on: "workflow_call", jobs: { a: { steps } } },
    },
    { ".gitea/workflows/a.yaml": { on: { pull_request: null }, jobs: { a: { steps } } } },
    { ".gitlab-ci.yml": { ".go": { script: [RACE] }, test: { extends: ".go" } } },
    { ".gitlab-ci.yml": { test: { script: RACE, rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] } } },
    { "azure-pipelines.yml": { stages: [{ jobs: [{ steps: [{ script: RACE }] }] }] } },
    { ".circleci/config.yml": { jobs: { a: { steps: ["checkout", ...steps] } }, workflows: { w: { jobs: ["a"] } } } },
    { ".travis.yml": { script: RACE } },
  ])("%j runs on pull requests", async (ci) => {
    expect((await detected({ ...go, ...ci })).checks).toEqual({ unit: RACE });
  });

  test.each([
    actions({ steps }, { push: { tags: ["v*"] } }),
    actions({ steps }, { push: { branches: ["main"] }, schedule: [] }),
    actions({ steps, if: "github.ref == 'refs/heads/main'" }),
    actions({ steps, environment: "production" }),
    actions({ steps, "runs-on": "windows-latest" }),
    actions({ steps, "continue-on-error": true }),
    actions({ steps, services: { db: { image: "rabbitmq" } } }),
    { ".gitlab-ci.yml": { a: { script: RACE, only: ["tags"] }, b: { script: RACE, when: "manual" } } },
    { "azure-pipelines.yml": { pr: "none", steps: [{ script: RACE }] } },
    { ".circleci/config.yml": { jobs: { a: { steps } }, workflows: { w: { jobs: [{ a: { context: "keys" } }] } } } },
    { ".github/workflows/ci.yml": "on: [" },
    { ".github/workflows/ci.yml": { on: "pull_request", jobs: { a: { steps: [null, 3, { run: [] }] }, b: 1 } } },
  ])("%j gives no check", async (ci) => {
    expect((await detected({ ...go, ...ci })).checks).toEqual({ unit: "go test ./..." });
  });

  test("GitLab merges the mappings of templates and included files, and replaces their lists", async () => {
    const found = await detected({
      ...go,
      "ci/base.yml": { ".go": { variables: { TZ: "UTC", MODE: "old" }, script: ["go vet ./..."] } },
      ".gitlab-ci.yml": {
        include: "ci/base.yml",
        ".go": { variables: { SEED: "1" } },
        test: { extends: ".go", variables: { MODE: "new" }, script: [RACE] },
      },
    });
    expect(found.checks).toEqual({ unit: `export TZ=UTC MODE=new SEED=1 && ${RACE}` });
  });

  test("a step keeps its folder and its variables, and settles only its own project", async () => {
    const step = { run: `export TZ=UTC\n${RACE} # all`, "working-directory": "./server", env: { FORCE_COLOR: 1 } };
    const found = await detected({
      "package.json": app,
      "server/go.mod": "",
      ...workflow(step, "cd docs && npm test"),
    });
    expect(found.checks).toEqual({
      "unit:server": { run: `export TZ=UTC && ${RACE}`, cwd: "server" },
      "unit:node": "npm test",
    });
  });

  test("a part of the tests does not stand for those that were left out", async () => {
    const found = await detected({
      "Cargo.toml": "",
      ...workflow("cargo test ${{ matrix.flags }}", "cargo test --doc"),
    });
    expect(Object.values(found.checks)).toEqual(["cargo test --doc", "cargo test"]);
  });

  test("a linter is a check where CI runs it and this machine has it", async () => {
    const files = { ...go, ...workflow({ uses: "golangci/golangci-lint-action@v6" }) };
    expect((await detected(files)).checks.lint).toBe("golangci-lint run");
    const without = await detected(files, { isInstalled: (program) => program === "go" });
    expect([without.checks.lint, without.leftOut.map(({ text }) => text)]).toEqual([
      undefined,
      ["golangci-lint run (golangci-lint is not on your PATH)"],
    ]);
  });

  test("Python's tools run in the copy's environment, and setup installs them", async () => {
    const ci = workflow("pip install mypy\npytest tests", "python -m mypy --strict a", "ruff format .");
    const found = await detected({ "requirements.txt": "flask", "tests/test_a.py": "", ...ci });
    expect(found.checks).toEqual({ unit: "python3 -m pytest tests", types: "mypy --strict a" });
    expect(found.setup).toMatch(/install -r requirements.txt pytest .*mypy$/);
  });

  test("a target of make is judged by all that it runs", async () => {
    const Makefile = "GO = go\ntest:\n\t$(GO) test ./...\nlint: upload\n\tgo vet ./...\nupload:\n\t@git push\n";
    expect((await detected({ ...go, Makefile, ...workflow("make test", "make lint") })).checks).toEqual({
      unit: "make test",
    });
    expect((await detected({ Makefile })).checks).toEqual({ unit: "make test" });
  });

  test("a script that CI does not call is only suggested, unless a part of CI is in another repository", async () => {
    const files = { "package.json": { scripts: { test: "mocha", lint: "eslint ." } }, ...workflow("npm test") };
    const known = await detected(files);
    expect([known.checks, known.suggestions.lint]).toEqual([{ unit: "npm test" }, "npm run lint"]);
    const uses = "shop/ci/.github/workflows/lint.yml@v1";
    const partly = await detected({ ...files, ".github/workflows/b.yml": { on: "push", jobs: { a: { uses } } } });
    expect([partly.checks.lint, partly.leftOut[0].run]).toEqual(["npm run lint", uses]);
  });

  test("a target that sets a variable for the test runner stands for that project's tests", async () => {
    const files = { "pytest.ini": "", Makefile: "test:\n\tPYTHONPATH=. pytest shop/\n", ...workflow("make test") };
    expect((await detected(files)).checks).toEqual({ unit: "make test" });
  });

  test("builds are one check, so that what they share is compiled once", async () => {
    const builds = ["cargo build -p server", "cargo build --all", "cargo check --no-default-features"];
    const { checks } = await detected({ "Cargo.toml": "", ...workflow("cargo test", ...builds) });
    expect(checks).toEqual({ unit: "cargo test", build: builds.join(" && ") });
  });

  test("a suggestion is a comment that can be moved under checks", async () => {
    expect(configText(await detected(go))).toContain("#   lint: go vet ./...\nchecks:\n  unit: go test ./...\n\n");
  });
});

describe("several projects", () => {
  const workspace = {
    "package.json": { workspaces: ["packages/*"], scripts: { test: "turbo test" } },
    "package-lock.json": "{}",
    "packages/api/package.json": app,
    "packages/api/src/a.js": "",
    "packages/web/package.json": app,
  };

  test("a workspace's own test script covers its packages", async () => {
    expect((await detected(workspace)).checks).toEqual({ unit: "npm test" });
  });

  test("without one, each package has a check and they share the install", async () => {
    const found = await detected({ ...workspace, "package.json": { workspaces: ["packages/*"] } });
    expect([Object.keys(found.checks), found.setup]).toEqual([["unit:api", "unit:web"], "npm ci"]);
  });

  test("from inside a package, the checks are that package's", async () => {
    const found = await detected(workspace, { from: "packages/api/src" });
    expect([found.checks, found.setup]).toEqual([{ unit: { run: "npm test", cwd: "packages/api" } }, "npm ci"]);
  });

  test("a Maven module is built with the modules that it needs", async () => {
    const found = await detected({ "pom.xml": "<module>api</module>", "api/pom.xml": "" }, { from: "api" });
    expect(found.checks).toEqual({ unit: "mvn -B -pl api -am test" });
  });

  test("every stack counts, in subfolders too, but not examples and fixtures", async () => {
    const found = await detected({
      "server/go.mod": "",
      "web app/package.json": app,
      "web app/package-lock.json": "{}",
      "examples/a/package.json": app,
      "server/testdata/Cargo.toml": "",
      "docs/requirements.txt": "sphinx",
    });
    expect(found.checks).toEqual({
      "unit:web-app": { run: "npm test", cwd: "web app" },
      "unit:server": { run: "go test ./...", cwd: "server" },
    });
    expect(found.setup).toBe("(cd './web app' && npm ci)");
    expect(found.tests).toContain("**/*_test.go");
  });

  test("a broken manifest is named, and costs only its own project", async () => {
    const found = await detected({ "package.json": "{", "go.mod": "" });
    expect(found.checks.unit).toBe("go test ./...");
    expect(found.notes).toEqual([expect.stringContaining("package.json cannot be parsed")]);
  });
});

test("only an ignored .env is copied", async () => {
  expect((await detected({ ".gitignore": ".env" }, { untracked: { ".env": "A=1" } })).copy).toEqual([".env"]);
  expect((await detected({ ".env": "A=1" })).copy).toEqual([]);
});

test("the default test paths hold tests and no source", () => {
  const isTest = picomatch([...DEFAULT_TEST_PATHS], { dot: true });
  const tests = [
    "test.js",
    "test/a.js",
    "pkg/src/a.spec.tsx",
    "src/__snapshots__/a.snap",
    "conftest.py",
    "a/test_b.py",
    "a/b_test.go",
    "a/testdata/.x",
    "m/src/test/java/A.java",
    "tests/a.rs",
  ];
  const source = [
    "src/contest.js",
    "src/latest.py",
    "src/main/java/A.java",
    "spec/api.yaml",
    "src/api-spec.ts",
    "testing.go",
    "package.json",
  ];
  expect([...tests, ...source].filter((file) => isTest(file))).toEqual(tests);
});

test("a package inside the project is left out if it has no tests and CI does not use it", async () => {
  const inner = { scripts: { build: "webpack" }, devDependencies: { webpack: "5" } };
  const files = { "package.json": app, "package-lock.json": "{}", "site/package.json": inner };
  const found = await detected({ ...files, ...workflow("npm ci", "npm test") });
  expect([found.checks, found.setup]).toEqual([{ unit: "npm test" }, "npm ci"]);
  const used = await detected({
    ...files,
    ...workflow("npm test", { run: "npm run build", "working-directory": "site" }),
  });
  expect(used.setup).toContain("cd ./site");
});

describe("what CI does around its tests", () => {
  const node = {
    "package.json": { ...app, scripts: { test: "vitest", migrate: "knex migrate:latest" } },
    "package-lock.json": "{}",
  };
  const named = ({ leftOut }) => leftOut.map(({ run }) => run);

  test("its own install and the files that it makes are kept, and each other command is named", async () => {
    const steps = [
      "npm ci --legacy-peer-deps",
      "cp ci.json local.json",
      "cp ci.json ../x",
      "npm run migrate",
      "npm test",
      "task lint",
    ];
    const found = await detected({ ...node, ...workflow(...steps, "npx eslint --version") });
    expect([found.setup, found.checks, named(found)]).toEqual([
      "npm ci --legacy-peer-deps && cp ci.json local.json",
      { unit: "npm test" },
      ["cp ci.json ../x", "npm run migrate", "task lint"],
    ]);
  });

  test("a migration is taken only where the copy gets a server of its own", async () => {
    const db = {
      image: "postgres:16",
      ports: ["5433:5432"],
      env: { POSTGRES_DB: "shop", POSTGRES_USER: "a; rm -r ." },
    };
    const files = {
      ...node,
      ...actions({ services: { db }, steps: [{ run: "npm run migrate" }, { run: "npm test" }] }),
    };
    const { setup, servers } = await detected(files);
    expect([setup, servers.postgres.run]).toEqual([
      "npm ci && npm run migrate",
      expect.stringMatching(/-U postgres .*"shop".* -p 5433 /),
    ]);
    const without = await detected(files, { isInstalled: (program) => program !== "initdb" });
    expect([without.setup, without.servers]).toEqual(["npm ci", undefined]);
    expect(without.notes.join()).toContain("postgres:16, and nothing starts it");
  });

  test("a sample of settings and a Compose file's services are named", async () => {
    const services = { web: { build: ".", image: "shop" }, queue: { image: "rabbitmq" } };
    const { notes } = await detected({ ...node, ".env.example": "", "compose.yaml": { services } });
    expect(notes).toEqual([expect.stringContaining("rabbitmq"), expect.stringContaining(".env.example")]);
  });

  test("a container that is suggested has nothing of the user's, and only it is ever removed", async () => {
    const db = {
      image: "postgres:16",
      container_name: "shop-db",
      volumes: ["./real:/var/lib/postgresql/data"],
      environment: { POSTGRES_PASSWORD: "test", POSTGRES_DB: "$(id)" },
    };
    const files = { ...node, "compose.yaml": { services: { db } } };
    const found = await detected(files, { isInstalled: (program) => program !== "initdb" });
    expect(parse(configText(found)).worktree).toEqual({ setup: "npm ci" });
    expect(configText(found)).toContain("#   services: docker run");

    // A stand-in for Docker, which numbers the containers that it is asked for.
    const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-docker-"));
    onTestFinished(() => fs.rmSync(cwd, { recursive: true }));
    const docker = 'docker() { echo "$*"; [ "$1" != run ] || echo "id$((n += 1))" >"$4"; }';
    const script = [docker, ...Object.values(found.container)].join("\n");
    const calls = execFileSync("sh", ["-ec", script], { cwd, env: { ...process.env, PORT: "4100" }, encoding: "utf8" });
    const run = "run -d --cidfile .gantry-container -p 127.0.0.1:4100:5432 -e POSTGRES_PASSWORD=test postgres:16";
    expect(calls.match(/^(?!exec).+/gm)).toEqual([run, "rm -fv id1", run, "rm -fv id2"]);
    expect((await detected(files)).container).toBeUndefined();
  });

  test("a workspace's script that calls a package's fixer is no check", async () => {
    const root = { workspaces: ["web"], scripts: { test: "vitest", lint: "npm run lint --workspaces" } };
    const files = (lint) => ({ "package.json": root, "web/package.json": { scripts: { lint } } });
    expect((await detected(files("eslint ."))).checks.lint).toBe("npm run lint");
    expect(Object.values((await detected(files("eslint --fix ."))).checks)).not.toContain("npm run lint");
  });

  test("an installer is no check, and each goal of a wrapper is one", async () => {
    const Makefile = "bin/lint:\n\tcurl -sLo bin/lint https://example.invalid\n";
    const files = { "build.gradle": "", gradlew: '#!/bin/sh\nexec java -jar wrapper.jar "$@"\n', Makefile };
    const { checks } = await detected({
      ...files,
      ...workflow("make bin/lint", "./gradlew lintDebug", "./gradlew test"),
    });
    expect(checks).toEqual({ lint: "./gradlew lintDebug", unit: "./gradlew test" });
  });
});
