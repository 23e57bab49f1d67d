// What is protected without being asked. The patterns are for paths in lower case: on macOS and Windows,
// JEST.CONFIG.JS is found as well. They are regular expressions because compiling so many globs is slow.

const SCRIPT = String.raw`\.(?:[cm]?[jt]sx?|json)`;
const RC = String.raw`(?:\.(?:[cm]?[jt]s|json[c5]?|ya?ml|toml))?`;

const named = (...names: string[]): RegExp => new RegExp(`(?:^|/)(?:${names.join("|")})$`);
const under = (...folders: string[]): RegExp => new RegExp(`(?:^|/)(?:${folders.join("|")})(?:/|$)`);
const atRoot = (...names: string[]): RegExp => new RegExp(`^(?:${names.join("|")})(?:/|$)`);
const literal = (names: string): string[] => names.split(" ").map((name) => name.replaceAll(".", "\\."));

export interface Protection {
  group: "runner" | "shadow" | "tools" | "other";
  what: string;
}

/** The base gets such files along with the head's tests. */
export const decidesTestRuns = (protection: Protection | undefined): boolean =>
  protection?.group === "runner" || protection?.group === "shadow";

const PYTHON_TOOLS = "_?pytest|unittest|doctest|pluggy|nose2?|mypy|ruff|flake8|pylint";

const PATTERNS: [Protection, RegExp[]][] = [
  [{ group: "other", what: "gantry's configuration" }, [atRoot("\\.gantry")]],
  [
    { group: "shadow", what: "a file that can take the place of a test tool" },
    [
      under("node_modules", "site-packages", "[^/]*\\.dist-info"),
      named("(?:site|user)customize(?:\\.pyc?|/__init__\\.py)", "[^/]*\\.egg-info/entry_points\\.txt"),
      new RegExp(`^(?:src/)?(?:${PYTHON_TOOLS})(?:\\.pyc?|/__(?:init|main)__\\.py)$`),
      // Deeper down, a .pth file is never read by Python, and is most likely a PyTorch model.
      /^(?:src\/)?[^/]*\.pth$/,
      /(?:^|\/)src\/main\/java\/(?:org\/)?(?:junit|testng|assertj|hamcrest|opentest4j)\//,
    ],
  ],
  [
    { group: "other", what: "CI configuration" },
    [
      atRoot("\\.github/(?:workflows|actions)", "\\.(?:gitea|forgejo)/workflows", "\\.gitlab/ci"),
      atRoot(...literal(".circleci .buildkite .woodpecker .ci .husky .githooks .azure-pipelines jenkinsfile")),
      atRoot("(?:\\.gitlab-ci|\\.travis|\\.drone|\\.woodpecker|\\.?appveyor|(?:azure|bitbucket)-pipelines)\\.ya?ml"),
      atRoot("\\.pre-commit-config\\.ya?ml", "\\.?lefthook\\.ya?ml", "(?:\\.github/|\\.gitlab/|docs/)?codeowners"),
    ],
  ],
  [
    { group: "other", what: "an agent's settings or instructions" },
    [
      under(...literal(".claude .codex .cursor .gemini .opencode .pi .agents .windsurf .clinerules")),
      named(...literal(".mcp.json .cursorrules .windsurfrules .aider.conf.yml"), "opencode\\.jsonc?"),
      atRoot("(?:agents|claude|gemini)(?:\\.local|\\.override)?\\.md"),
      atRoot("\\.github/(?:copilot-instructions\\.md|instructions|agents|prompts|skills|hooks)"),
    ],
  ],
  [
    { group: "runner", what: "a test runner's configuration" },
    [
      named(
        `(?:jest|vitest|playwright|cypress|ava|karma|wdio|web-test-runner)(?:[.-][\\w-]+)?\\.conf(?:ig)?(?:\\.[\\w-]+)?${SCRIPT}`,
        `(?:jest|vitest)[.-](?:setup|workspace|projects|preset)${SCRIPT}`,
        `setuptests${SCRIPT}`,
        `\\.(?:mocha|nyc|c8|tap)rc${RC}`,
        "\\.?pytest\\.(?:ini|toml)",
        "\\.cargo/config(?:\\.toml)?",
        "\\.mvn/(?:maven\\.config|jvm\\.config|extensions\\.xml)",
        ...literal("mocha.opts jasmine.json node.config.json bunfig.toml tox.ini tox.toml noxfile.py .coveragerc"),
        ...literal("nextest.toml junit-platform.properties testng.xml"),
      ),
    ],
  ],
  [
    { group: "tools", what: "a linter's or type checker's configuration" },
    [
      named(
        `(?:eslint|prettier|stylelint|oxlint|xo)\\.config${SCRIPT}`,
        `\\.(?:eslint|prettier|stylelint|oxlint|jshint)rc${RC}`,
        "\\.(?:eslint|prettier|stylelint|jshint)ignore",
        "[jt]sconfig(?:\\.[\\w.-]+)?\\.json",
        `\\.dependency-cruiser(?:-known-violations)?${RC}`,
        `\\.?stryker\\.conf(?:ig)?${SCRIPT}`,
        "\\.importlinter",
        "biome\\.jsonc?",
        "\\.?(?:ruff|clippy|rustfmt)\\.toml",
        "\\.?(?:mypy\\.ini|pylintrc)",
        "\\.golangci\\.(?:ya?ml|toml|json)",
        "(?:checkstyle|spotbugs|pmd)(?:[-_]\\w+)?\\.xml",
        ...literal(
          "eslint-suppressions.json .flowconfig .flake8 .isort.cfg pyrightconfig.json ty.toml staticcheck.conf",
        ),
      ),
    ],
  ],
  [
    { group: "other", what: "a setting of git or of a package manager" },
    [named(...literal(".gitattributes .gitmodules .lfsconfig .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs"))],
  ],
];

/** Below the root only this spelling counts, since docs/agents.md is an ordinary page. */
const NESTED_INSTRUCTIONS = /\/(?:AGENTS|CLAUDE|GEMINI)(?:\.local|\.override)?\.md$/;

export function builtInProtection(path: string): Protection | undefined {
  const lower = (NESTED_INSTRUCTIONS.test(path) ? path.slice(path.lastIndexOf("/") + 1) : path).toLowerCase();
  return PATTERNS.find(([, patterns]) => patterns.some((pattern) => pattern.test(lower)))?.[0];
}
