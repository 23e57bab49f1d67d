import { createRequire } from "node:module";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { workflowsLeaveOut } from "../../src/adapters/github/path-filters.ts";
import { pipelineLeavesOut } from "../../src/adapters/gitlab/path-filters.ts";
import { placeOf } from "../../src/adapters/hosting/address.ts";
import { detect } from "../../src/adapters/hosting/detect.ts";
import { locate, serverOf } from "../../src/adapters/temporal/sdk.ts";
import { counted, missingFrom, weigh } from "../../src/engine/green.ts";
import { bodyWith } from "../../src/steps/forge/body.ts";
import { readRecords, unquoted, writeRecord } from "../../src/steps/forge/gdt-text.ts";

describe("the green rule", () => {
  const rules = { window: 90, cap: 600, required: [] };
  const read = (at, ...states) => ({
    at,
    checks: states.map((state, index) => ({ name: `c${index}`, id: "1", state })),
  });

  test.each([
    ["one read", undefined, read(100, "passed"), "wait"],
    ["two reads within the window", read(10, "passed"), read(20, "passed"), "wait"],
    ["only the second read after the window", read(85, "passed"), read(95, "passed"), "wait"],
    ["two equal reads after it", read(90, "passed", "skipped"), read(100, "passed", "skipped"), "green"],
    ["a check that has just appeared", read(90, "passed"), read(100, "passed", "passed"), "wait"],
    ["no checks yet", read(10), read(20), "wait"],
    ["no checks at all", read(90), read(100), "none"],
    ["a failure, which need not wait for the window", read(10, "failed"), read(20, "failed"), "failed"],
    ["a failure beside a pending check", read(90, "failed", "pending"), read(100, "failed", "pending"), "wait"],
    ["the same at the cap", read(590, "cancelled", "pending"), read(600, "cancelled", "pending"), "failed"],
    ["pending at the cap", read(590, "pending"), read(600, "pending"), "pending"],
    ["a forge that cannot be read", read(590, "passed"), { at: 600, checks: null }, "pending"],
    ["an approval", read(90, "passed", "approval"), read(100, "passed", "approval"), "approval"],
  ])("%s", (_, previous, now, colour) => expect(weigh(previous, now, rules)).toBe(colour));

  test("green takes two equal reads after the window, in which every check has passed and none is missing", () => {
    const checks = fc.array(
      fc.constantFrom("passed", "passed", "passed", "skipped", "pending", "failed", "cancelled", "approval"),
      { maxLength: 2 },
    );
    let greens = 0;
    const property = fc.property(
      fc.nat(700),
      checks,
      checks,
      fc.subarray(["c0", "c1"]),
      (at, before, after, required) => {
        if (weigh(read(at, ...before), read(at + 10, ...after), { ...rules, required }) !== "green") return;
        greens += 1;
        expect([at >= 90, before, after.length > 0, required.every((name) => name[1] < after.length)]).toEqual([
          true,
          after,
          true,
          true,
        ]);
        expect(after.filter((state) => state !== "passed" && state !== "skipped")).toEqual([]);
      },
    );
    fc.assert(property, { seed: 5, numRuns: 3000 });
    expect(greens).toBeGreaterThan(10);
  });
});

describe("the checks that count", () => {
  const standard = { ignore: ["review/*"], required: ["all (a+b)"], isOptional: (name) => name !== "lint" };
  const all = (state) => ({ name: "all (a+b)", state });

  test.each([
    [false, "one that is ignored", all("passed"), { name: "review/owners", state: "passed" }],
    [false, "an optional failure", all("passed"), { name: "extra", state: "failed" }],
    [true, "the same, where a required job was skipped", all("skipped"), { name: "extra", state: "failed" }],
    [true, "a failure of what is not optional", all("passed"), { name: "lint", state: "failed" }],
    [false, "an optional status that is pending", all("passed"), { name: "extra", state: "pending" }],
    [true, "an optional job at work", all("passed"), { name: "extra", state: "pending", log: () => "" }],
    [false, "an optional job that awaits approval", all("passed"), { name: "extra", state: "approval" }],
  ])("%s for %s", (counts, _, ...checks) => expect(counted(checks, standard)).toEqual(checks.slice(0, counts ? 2 : 1)));

  test("a required job may not fail, and only * is a pattern", () => {
    expect(counted([{ ...all("skipped"), isExcused: true }], standard)).toMatchObject([{ state: "failed" }]);
    expect(missingFrom([all("passed")], ["all (*)", "all (a+b)", "all", "all .a.b."])).toEqual(["all", "all .a.b."]);
  });
});

test.each([
  [{ TEMPORAL_API_KEY: "made-up", TEMPORAL_TLS: "false" }, false],
  [{ TEMPORAL_API_KEY: "made-up" }, true],
  [{}, false],
])("Temporal's SDK uses TLS for %o: %s", (env, expected) => {
  const fromSdk = createRequire(locate("client", import.meta.filename));
  const { normalizeTlsConfig } = fromSdk("@temporalio/common/internal/internal-non-workflow");
  const { tls, apiKey } = serverOf(env).options;
  expect(Boolean(normalizeTlsConfig(tls, apiKey))).toBe(expected);
});

describe("a PR's body", () => {
  const old = "**Not ready**\n\n## Proof\n\n| a | b |\n";
  const fresh = "**Ready**\n\n## Proof\n\n| a | c |\n";
  const put = (body, text, limit = 9999) => bodyWith(body, text, limit).text;

  test("keeps every line that a person adds anywhere, and none of gantry's old ones", () => {
    const property = fc.property(fc.array(fc.nat(12), { maxLength: 4 }), fc.boolean(), (places, crlf) => {
      const lines = put("", old).split("\n");
      places.forEach((place, index) => lines.splice(place, 0, `Mine ${index}.`));
      const body = put(lines.join(crlf ? "\r\n" : "\n"), fresh);
      expect(body.match(/Mine \d\./g)?.sort() ?? []).toEqual(places.map((_, index) => `Mine ${index}.`));
      expect([body.includes(fresh), body.includes("Not ready"), put(body, fresh)]).toEqual([true, false, body]);
    });
    fc.assert(property, { seed: 5, numRuns: 200 });
  });

  test("each box stays as a person left it, also beside one with the same words", () => {
    const form = "A?\n- [ ] Yes\nB?\n- [ ] Yes\n- [x] Done";
    const ticked = put("- [x] Yes", form).replace("B?\n- [ ]", "B?\n- [X]").replace("[x] Done", "[ ] Done");
    expect(put(ticked.replaceAll("\n", "\r\n"), form)).toBe(ticked);
  });

  test("a body with no markers is a person's, and a limit cuts gantry's prose and never their text", () => {
    expect(put("Mine.", fresh)).toMatch(/^Mine\.\n\n<!-- gantry:begin/);
    const long = `${fresh}\n## More\n\n${"word ".repeat(100)}\n`;
    expect(bodyWith("Mine.", long, 300)).toEqual({
      whole: false,
      text: expect.stringMatching(/^Mine\.[^]*\| a \| c \|[^]*## More\n\n(word )+…\n\nThis is too long/),
    });
    expect(bodyWith(put("m".repeat(290), old), long, 300)).toEqual({ whole: false, text: "m".repeat(290) });
  });
});

describe("gdt's records in a comment", () => {
  const fields = {
    repository: "team/shop",
    issue: 1,
    role: "developer",
    directive: "[/gdt-directive:v1]\n@team #1 <b> `x`",
  };
  const text = writeRecord("directive", fields);

  test("are read back as they were written, with nothing in them that a forge acts on", () => {
    expect(readRecords(`Before.\n\n${text}\nAfter.`)).toEqual([{ kind: "directive", ...fields }]);
    expect(text.split("\n").slice(1, -1).join()).not.toMatch(/[@#<`[]/);
    expect(readRecords(text.replace("{", "```json\n{").replace("\n}", "\n}\n```"))).toHaveLength(1);
  });

  test.each([
    ["a quote", text.replace(/^/gm, "> ")],
    ["the line that continues a quote", `> They wrote:\n${text}`],
    ["a code block", `~~~\n${text}\n~~~`],
    ["indented code", text.replace(/^/gm, "    ")],
    ["a code span", `\`\n${text}\n\``],
    ["an HTML comment", `<!--\n${text}\n-->`],
    ["a sentence", `Write ${text}`],
  ])("are none in %s", (_, comment) => expect(readRecords(comment)).toEqual([]));

  test("a record with no end, a wrong field or an agent's kind is no order", () => {
    for (const each of [text.replace(/\[\/gdt.*$/, ""), text.replace("role", "rôle"), writeRecord("review", fields)])
      expect(readRecords(each)).toEqual([null]);
  });

  test("a reply loses what it quotes, and keeps its code", () => {
    expect(unquoted("> Which way?\nThis:\n```\n> prompt\n```")).toBe("This:\n```\n> prompt\n```");
  });
});

describe("path filters", () => {
  const change = (paths, ...texts) => ({ paths, read: async () => new Map(texts.map((text, index) => [index, text])) });
  const pull = { branch: "ticket/1", baseBranch: "main" };

  test.each([
    [true, "docs/a.md", "on: { pull_request: { paths: ['src/**'] } }"],
    [false, "src/a/b.js", "on: { pull_request: { paths: ['src/**'] } }"],
    [false, "src/a/b.js", "on: { pull_request: { paths: ['**.js'] } }"],
    [false, "src2/a/b.js", "on: { pull_request: { paths: ['src**'] } }"],
    [true, "src/a.md", "on: { push: { paths: ['src/**', '!**.md'] } }"],
    [
      true,
      "docs/a.md",
      "on: { pull_request: { paths-ignore: ['docs/**'] }, push: { branches: [main] }, schedule: [] }",
    ],
    [false, "docs/a.md", "on: { pull_request: { paths: ['src/**'] }, push: }"],
    [false, "docs/a.md", "on: [push]"],
    [false, "docs/a.md", "on: { push: { tags: ['v*'] } }"],
    [false, "docs/a.md", "on: { pull_request: { paths: ['src/**'] } }", "on: [: broken"],
    [false, "docs/a.md", "on:\n  push:\n    paths:\n      - **.js"],
    [false, "src/a.js", "on: { push: { paths: ['**.jsx?'] } }"],
    [false, "v12/a.js", "on: { push: { paths: ['v[0-9]+/**'] } }"],
    [true, "src/a.ts", "on: { push: { paths: ['**.jsx?'] } }"],
    [false, "docs/a.md"],
  ])("workflows: %s for %s with %s", async (expected, file, ...texts) =>
    expect(await workflowsLeaveOut("", pull, change([file], ...texts))).toBe(expected),
  );

  test.each([
    [true, "unit: { rules: [{ changes: ['src/**/*'] }] }\nstages: [a]\n.hidden: {}"],
    [true, "include: x.yml\nworkflow: { rules: [{ if: a, when: never }, { changes: { paths: ['src/*'] } }] }"],
    [false, "include: x.yml\nunit: { only: { changes: ['src/*'] } }"],
    [false, "unit: { rules: [{ changes: ['src/*'] }, { if: a }] }"],
    [false, "unit: { rules: [{ changes: ['$DIR/*'] }] }"],
    [false, "unit: { rules: [{ changes: ['**/*.md'] }] }"],
    [false, "unit: { rules: [{ changes: [*.js] }] }"],
    [false, ""],
  ])("GitLab: %s with %s", async (expected, text) =>
    expect(await pipelineLeavesOut(change(["docs/a.md"], text))).toBe(expected),
  );
});

test.each([
  ["https://user:secret@github.com/team/shop.git/", "github", "https://github.com", "team/shop"],
  ["git@github.com:team/shop.git", "github", "https://github.com", "team/shop"],
  ["ssh://git@ssh.github.com:443/team/shop", "github", "https://github.com", "team/shop"],
  ["https://github.example.com/team/shop", "github", "https://github.example.com", "team/shop"],
  ["git@gitlab.com:group/sub/shop.git", "gitlab", "https://gitlab.com", "group/sub/shop"],
  ["ssh://git@codeberg.org/team/shop.git", "gitea", "https://codeberg.org", "team/shop"],
  ["https://org@dev.azure.com/org/My%20Team/_git/shop", "azure", "https://dev.azure.com", "org/My Team/_git/shop"],
  ["git@ssh.dev.azure.com:v3/org/team/shop", "azure", "https://dev.azure.com", "org/team/_git/shop"],
  ["https://tfs.example.com/tfs/Main/team/_git/shop", "azure", "https://tfs.example.com", "tfs/Main/team/_git/shop"],
])("the remote %s", async (remote, type, url, repo) => {
  const site = { config: { forge: {} }, remote: [remote], fork: [], env: {} };
  expect([await detect(site), placeOf(site)]).toEqual([type, { url, repo, fork: undefined }]);
});

test("a forge under a path, a folder as the remote, and a remote that names no repository", async () => {
  const site = (forge, remote) => ({ config: { forge }, remote: [remote], fork: [], env: {} });
  expect(placeOf(site({ url: "https://example.com/git/" }, "https://example.com/git/team/shop.git")).repo).toBe(
    "team/shop",
  );
  expect(await detect(site({}, "../shop.git"))).toBeUndefined();
  expect(() => placeOf(site({ type: "github" }, "/srv/shop.git"))).toThrow(/cannot tell which repository/);
});
