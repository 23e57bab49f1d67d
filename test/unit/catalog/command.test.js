// `gantry check` as a whole: its tools, its rules, CI and its output.
import { describe, expect, test } from "vitest";
import { Checkout } from "../../kit/scratch.js";
import { call, lines, onBranch } from "./branch.js";

const BODY = "## Evidence\nRan it.\n## Decision log\nNone.\n## Review findings\nNone.\n## Confidence\nHigh.\n";
const resultsOf = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).checks.map(({ id, result }) => [id, result]));

test("each tool is its check of the catalog, they run side by side, and a warning period ends", async () => {
  const meet = (own, other) => `touch ../${own}; until [ -e ../${other} ]; do sleep 0.02; done`;
  const failing = ["unit", "integration", "acceptance", "architecture", "property", "differential", "licences"];
  const p = onBranch({
    config: {
      checks: {
        lint: meet("a", "b"),
        "types:web": meet("b", "a"),
        ...Object.fromEntries(failing.map((name) => [name, "echo 'calc.sh:2:1: wrong'; exit 1"])),
        caps: {
          id: "K9",
          run: 'test "$GANTRY_MAX_NESTING $GANTRY_MAX_LENGTH $*" = "2 120 ./-a $(b).sh"'.replace("$(b)", "\\$(b)"),
          files: ["**/*.sh"],
        },
      },
      limits: { stepTime: "20s" },
      rules: { complexity: { nesting: 2 }, warnUntil: { K4: "2999-01-01", licences: "2999-01-01", K5: "2001-01-01" } },
    },
  });
  p.commit("Add\n\nRole: tester", { "-a $(b).sh": "", "test/b.sh": "" });
  const all = await p.call("check", "--json");
  expect(all.code).toBe(1);
  expect(resultsOf(all)).toEqual({
    K1: "passed",
    K2: "passed",
    K3: "failed",
    K4: "warned",
    strength: "skipped",
    K5: "failed",
    K6: "skipped",
    K7: "passed",
    K8: "failed",
    K9: "passed",
    K11: "failed",
    K12: "failed",
    K13: "passed",
    K14: "skipped",
    K15: "skipped",
    K16: "passed",

    K17: "skipped",
    K18: "skipped",
    K19: "skipped",
    K20: "skipped",
    K21: "skipped",
    licences: "warned",
    proof: "skipped",
    weakened: "passed",
    config: "skipped",
    exports: "skipped",
  });
  expect(await p.check("integration")).toMatchObject({ code: 0, places: ["warning calc.sh:2", "warning"] });
  expect([await p.result("K10"), await p.result("K14")]).toEqual(["failed", "failed"]);
  expect((await p.call("check", "--only", "K99")).text).toMatch(/there is no check "K99"[^]*lint, types:web/);
});

test("a profile adds checks, one that writes only reports keeps K17, and a PR's profile takes none away", async () => {
  const p = onBranch({
    files: {
      ".gantry/pipelines/deep.yaml": "extends: quick\nchecks: [K4, K8]",
      ".gantry/pipelines/report.yaml": "extends: quick\nbaseline: false",
    },
    config: { checks: { unit: "true", integration: { run: "true", profiles: [] } } },
  });
  p.commit("Add", { "a.sh": "" });
  const naming = async (name) =>
    resultsOf(await p.call("check", "--json", "--body", p.file("b.md", `Profile: ${name}`)));
  expect(await naming("deep")).toMatchObject({ K3: "passed", K4: "passed", K8: "failed" });
  expect(Object.keys(await naming("report")).slice(0, 3)).toEqual(["K3", "K6", "K7"]);
  p.configure({ profile: "report" });
  expect(Object.keys(resultsOf(await p.call("check", "--json", "--local-rules")))).toEqual([
    "K13",
    "K16",
    "K17",
    "K18",
    "K19",
    "K21",
    "config",
  ]);
});

test("K10 scores only the changed lines, and takes no old or foreign report", async () => {
  const mutant = (line, status) => ({ mutatorName: "M", status, location: { start: { line }, end: { line } } });
  const report = (...mutants) => JSON.stringify({ files: { "a.js": { mutants } } });
  const p = onBranch({
    files: { "a.js": lines(2) },
    config: {
      checks: { mutation: { run: "cp ../made.json out.local || true", report: "out.local" } },
      rules: { mutationScore: 50 },
    },
  });
  p.commit("Add", { "a.js": lines(4) });
  const judge = (text) => (p.file("made.json", text), p.check("K10"));
  const half = [mutant(1, "Survived"), mutant(3, "Timeout"), mutant(4, "Survived"), mutant(4, "CompileError")];
  expect(await judge(report(...half, mutant(3, "NoCoverage"), mutant(2, "Killed")))).toMatchObject({
    code: 1,
    places: ["error a.js:4", "error a.js:3"],
  });
  expect((await judge("{}")).text).toContain("is no report");
  expect((await judge(report(...half))).result).toBe("passed");
  p.write({ "../made.json": null });
  expect((await p.check("K10")).text).toContain("It wrote no report");
});

test("with no branch to judge, the configuration and the profiles are validated", async () => {
  const p = onBranch();
  expect(await p.call("check")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^passed +Configuration/) });
  p.write({ ".gantry/pipelines/mine.yaml": "extends: quick\nstart: nowhere" });
  expect(await p.call("check")).toMatchObject({ code: 1, stdout: expect.stringContaining('no step "nowhere"') });
  p.configure({
    rules: { warnUntil: Object.fromEntries(["proof", "unit", "K3", "K13", "K16"].map((id) => [id, "2999-01-01"])) },
  });
  const { code, text } = await p.call("check");
  expect([code, text.match(/always blocks/g).length]).toEqual([1, 5]);
});

test("a repository with no configuration is judged by the tools that init would find", async () => {
  const p = onBranch({
    files: { ".gantry/config.yaml": null, "package.json": '{"scripts":{"test:e2e":"test -e nothing"}}' },
  });
  p.commit("Add", { "a.js": "" });
  expect(resultsOf(await p.call("check", "--json"))).toMatchObject({ K5: "failed", K6: "skipped", K13: "passed" });
  const outside = { cwd: p.top, env: p.env };
  expect((await call(outside, ["check-evidence", p.file("b.md", BODY)])).code).toBe(0);
  expect((await call(outside, ["check-ready", "--strict", p.file("t.md", "# Add\n\nSoon.")])).text).toContain(
    "no field Acceptance criteria",
  );
});

describe("in CI", () => {
  function pullRequest() {
    const specialists = { db: { labels: ["db"], blocks: true }, shell: { paths: ["*.sh"] } };
    const p = onBranch(
      { config: { checks: {}, limits: { size: 5 }, specialists, rules: { adoption: "all" } } },
      "spike/x",
    );
    p.addRemote();
    p.configure({ checks: {}, limits: { size: 9000 } });
    p.commit("Loosen the rules");
    const head = p.commit("Add", { "a,b%.sh": lines(9), "test/::x\n::stop-commands::y ##vso[z]": "" });
    p.git("switch", "-q", "main");
    p.commit("On the base", { "test/add.sh": lines(50) });
    p.git("switch", "-q", "-c", "merge");
    p.git("merge", "-q", "spike/x", "-m", "Merge");
    p.git("push", "-q", "origin", "main", "merge");
    return { p, head };
  }

  test("each system's PR is judged at its own head, by the base's rules", async () => {
    const { p, head } = pullRequest();
    const ci = p.clone("ci");
    ci.git("switch", "-q", "--detach", "origin/merge");
    const pull_request = {
      base: { ref: "main" },
      head: { ref: "spike/x", sha: head },
      body: BODY,
      labels: [{ name: "db" }],
    };
    const github = {
      GITHUB_ACTIONS: "true",
      GITHUB_EVENT_PATH: p.file("event.json", JSON.stringify({ pull_request })),
    };
    const gitlab = {
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
      CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "spike/x",

      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: head,
      CI_MERGE_REQUEST_DESCRIPTION: BODY,
      CI_MERGE_REQUEST_LABELS: "a,db",
    };
    const azure = {
      SYSTEM_PULLREQUEST_TARGETBRANCH: "refs/heads/main",
      SYSTEM_PULLREQUEST_SOURCEBRANCH: "refs/heads/spike/x",
      SYSTEM_PULLREQUEST_SOURCECOMMITID: head,
    };
    const cut = { ...gitlab, CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED: "true" };
    for (const env of [github, gitlab, azure, cut]) {
      const result = await call(ci, ["check", "--json"], env);
      const hasText = env === github || env === gitlab;
      expect(resultsOf(result)).toMatchObject({
        K6: "failed",
        K7: "failed",
        K16: "failed",
        K20: "failed",
        K14: hasText ? "passed" : "failed",
      });
      expect([JSON.parse(result.stdout).head, result.stdout.includes("db has no report")]).toEqual([head, hasText]);
    }

    ci.git("switch", "-q", "main");
    ci.write({ ".gantry/config.yaml": "version: 1\nchecks: { unit: 'true' }" });
    expect((await call(ci, ["check", "--only", "K3", "--local-rules"], github)).text).toContain(
      "does not hold the PR's head",
    );
    const { stdout } = await call(ci, ["check", "--only", "K6,K7"], github);
    const commands = stdout.split("\n").filter((line) => /^\s*::/.test(line));
    expect(commands.map((line) => line.split("::")[1])).toEqual([
      "error title=Protected paths,file=.gantry/config.yaml",
      "error title=Protected paths,file=test/%3A%3Ax%0A%3A%3Astop-commands%3A%3Ay ## vso[z]",
      "error title=Change size",
    ]);
    expect(commands[2]).toContain("a,b%25.sh (9)");
    expect(stdout).not.toContain("##vso[");
  });

  test("a shallow clone gets the verdict if it has the whole branch, and else says what to fetch", async () => {
    const { p } = pullRequest();
    const ci = p.clone("ci", "--depth=1", "--branch=merge");
    const judge = async () =>
      (await call(new Checkout(ci.root, p.env), ["check", "--only", "K7", "--base", "main"])).text;
    expect(await judge()).toMatch(/the base main is not in this clone[^]*git fetch origin/);
    for (const depth of [1, 2]) {
      ci.git("fetch", "-q", `--depth=${depth}`, "origin", "+main:refs/remotes/origin/main", "merge");
      expect(await judge()).toMatch(/too shallow[^]*--unshallow/);
    }
    ci.git("fetch", "-q", "--depth=4", "origin", "merge");
    expect(await judge()).toMatch(/^failed +K7/);
  });
});
