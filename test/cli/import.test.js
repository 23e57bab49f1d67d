import { expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../kit/project.js";

const GDT = `language = "nl"

[roles.developer]
agent = "opencode"
model = "vendor/model-a"

[roles.tester]
agent = "omp"
model = "model-b"

[roles.reviewer]
agent = "codex"
model = "model-c"

[workflow]
required_checks = ["unit", "lint"]
terminal = "headless"

[contract]
extra_rules = "RULES.md"
`;

test("init finds the forge and imports a gdt configuration, as Windows saves it too", async () => {
  const files = {
    ".gdt/config.toml": `\ufeff${GDT.replaceAll("\n", "\r\n")}`,
    "RULES.md": "No globals.\n",
    ".gdt/roles/reviewer.md": "Be brief.\n",
  };
  const p = project({ files: { ...files, ".gantry/config.yaml": null } });
  p.git("remote", "add", "origin", "git@github.com:team/shop.git");
  const { code, stderr } = await p.gantry("init", "--yes");
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/workflow\.terminal, which chose where[^]*no harness omp[^]*pull request on github/),
  ]);
  const developer = { harness: "opencode", model: "vendor/model-a" };
  expect(parse(p.read(".gantry/config.yaml"))).toMatchObject({
    forge: { type: "github", records: "gdt" },
    agents: { default: developer, developer, reviewer: { harness: "codex", model: "model-c" } },
    ci: { required: ["unit", "lint"] },
    limits: { rounds: 2 },
  });
  expect(["review", "implement"].map((name) => p.read(`.gantry/prompts/${name}.extra.md`))).toEqual([
    "No globals.\n\nBe brief.\n",
    "No globals.\n",
  ]);
  await p.ok("pipeline");

  p.write({ ".gantry/config.yaml": null, ".gdt/config.toml": "[workflow]\nmax_correction_rounds = 'two'\n" });
  expect((await p.gantry("init", "--yes")).stderr).toMatch(/cannot be imported[^]*workflow\.max_correction_rounds/);
});

async function imported(files) {
  const p = project({ files: { ...files, ".gantry/config.yaml": null } });
  const { code, stderr } = await p.gantry("init", "--yes");
  expect(code, stderr).toBe(0);
  return { p, stderr, config: parse(p.read(".gantry/config.yaml")) };
}

const CORNERSTONE = `framework_version: 1.5.0
harness: claude-code
profiles: [single-ticket, bug-triage, debugging, full-project]
branches: { integration: dev, main: main }
commands:
  install: "true"
  lint: TODO(platform)
  test_unit: "true"
  test_acceptance: "true"
  mutation: git cat-file -e "$BASE_REF" && test "$MUTATION_SCORE_MIN" = 0.7
paths: { tests: [qa/, "**/probes/"], checks: [tools/], specs: docs/specs/ }
limits: { pr_changed_lines: 150, cyclomatic: 9, mutation_score_changed_code: 0.7 }
specialists:
  - { id: database, run: db-review, when: { paths: ["db/**"] }, blocks: true }
  - { id: wording }
`;

test("a Cornerstone project keeps its protections, branch, limits and specialists", async () => {
  const { p, stderr, config } = await imported({ ".cornerstone/config.yaml": CORNERSTONE, "tools/lint.sh": "" });
  expect(config).toMatchObject({
    baseBranch: "dev",
    limits: { size: 150 },
    worktree: { setup: "true" },
    profiles: { triage: {}, "bug-fix": {} },
    paths: { tests: ["qa/", "**/probes/**"], protected: ["tools/", "docs/specs/"] },
    rules: { adoption: "all", complexity: { cyclomatic: 9 } },
    specialists: { database: { paths: ["db/**"], blocks: true }, wording: { paths: ["**"] } },
  });
  expect(stderr).toMatch(/db-review[^]*no profile full-project[^]*commands\.lint[^]*framework_version, which pinned/);
  expect((await p.gantry("check-ready", p.sample.ticket)).text).toMatch(/Non-goals[^]*Test oracle/);

  p.commit("Use gantry");
  p.git("branch", "dev");
  p.commit("Write the specs\n\nRole: generator", { "docs/specs/a.md": "A.\n" });
  expect((await p.gantry("check", "--only", "K5,K6,K10")).code).toBe(0);
  p.commit("Loosen", { "tools/lint.sh": "true\n" });
  expect(await p.gantry("check", "--only", "K6")).toMatchObject({
    code: 1,
    text: expect.stringContaining("tools/lint.sh"),
  });
});

test("gdt's agents come from the user's file, and its rules for an issue hold", async () => {
  const { p, stderr, config } = await imported({
    ".gdt/config.toml": 'language = "nl"\n[contract]\nmax_acceptance_criteria = 1\n',
    "../home/.config/gdt/config.toml": '[roles.developer]\nagent = "opencode"\n[roles.tester]\nagent = "pi"\n',
    "issue.md":
      "## Acceptatiecriteria\n\n**AC-1: Een**\n\n- Gegeven: a\n- Wanneer: b\n- Dan: netjes, `etc.`\n\n**AC-2: Twee**\n\n## Open vragen\n\n- Hoe?\n\n## Readiness\n\n- [ ] Klaar\n",
  });
  expect([config.agents.default, config.agents.tester]).toEqual([{ harness: "opencode" }, { harness: "pi" }]);
  expect(stderr).not.toContain("`claude` is not");
  const refusal = await p.gantry("check-ready", "issue.md");
  expect([refusal.code, (await p.gantry("start", "issue.md")).code]).toEqual([1, 1]);
  for (const said of ["no field Doel", "open: Hoe?", "limit is 1", "AC-1 has no Voorbeeld", '"netjes"', "not ticked"])
    expect(refusal.text).toContain(said);
  expect(refusal.text).not.toMatch(/"etc\."|AC-1 has no Dan/);
});

test("a user's own file names their agents, and nothing else", async () => {
  const p = project();
  const { agents, ...rest } = JSON.parse(p.read(".gantry/config.yaml"));
  p.commit("Use another agent", {
    ".gantry/config.yaml": JSON.stringify({
      ...rest,
      agents: { tester: { harness: "command", command: ["none-such"] } },
    }),
  });
  const own = "../home/.config/gantry/config.yaml";
  p.write({ [own]: "checks: {}\n" });
  expect((await p.gantry("run", p.sample.ticket)).stderr).toMatch(
    /gantry\/config\.yaml is not valid[^]*checks: unknown key/,
  );
  p.write({ [own]: JSON.stringify({ agents }) });
  expect((await p.run()).status).toBe("ready");
});

test("init takes woostack's base branch, and says what to do about bernard", async () => {
  const { stderr, config } = await imported({
    ".woostack/config.json": '{ "base_branch": "next", "commit": { "pre_commit": "make format" } }',
    ".factory/factory.config.ts": "export default {};\n",
  });
  expect([config.baseBranch, stderr]).toEqual([
    "next",
    expect.stringMatching(/from-bernard[^]*pre_commit, which ran before/),
  ]);
});
