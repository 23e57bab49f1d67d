// The real Claude Code program, against a scripted model.
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { claudeHarness } from "../../../src/adapters/claude/harness.ts";
import { offline, write } from "./offline.mjs";

const answerSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  type: "object",
  properties: { outcome: { enum: ["done", "blocked"] }, handoff: { type: "object" } },
  required: ["outcome", "handoff"],
};
const ANSWER = { outcome: "done", handoff: { summary: "Scripted." } };
const answers = { tool: "StructuredOutput", input: ANSWER };

let place;
beforeEach(() => void (place = offline("claude")));
afterEach(() => place.remove());

const writes = (file) => ({ tool: "Write", input: { file_path: path.join(place.project, file), content: "hello\n" } });
const runs = (command) => ({ tool: "Bash", input: { command } });
const made = () => fs.readdirSync(place.project).filter((name) => name.endsWith(".txt"));

async function turn(access, replies, { env, model, without = [] } = {}) {
  const agent = { harness: "claude", model };
  const launch = claudeHarness.launch({ agent, access, answerSchema, files: place.files, checkout: place.project });
  // An option goes together with the value after it.
  const isDropped = (word, index) => without.includes(word.startsWith("--") ? word : launch.argv[index - 1]);
  const argv = launch.argv.filter((word, index) => !isDropped(word, index));
  const ran = await place.run(argv, { scripts: [{ replies }], env: { ...launch.env, ...env }, input: "Do the task." });
  const events = ran.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { tools } = events.find(({ subtype }) => subtype === "init");
  return { ...ran, tools, report: claudeHarness.follow(place.files).finish(ran.code) };
}

test("a writing turn edits, runs a command and answers", async () => {
  const { report, requests, stdout } = await turn("write", [writes("a.txt"), runs("cat a.txt > b.txt"), answers], {
    model: "sonnet",
  });
  expect(report).toMatchObject({
    kind: "answer",
    value: ANSWER,
    usage: { inputTokens: 3 * 123, outputTokens: 3 * 10 },
  });
  expect(report.usage.usd).toBeGreaterThan(0);
  expect(fs.readFileSync(path.join(place.project, "b.txt"), "utf8")).toBe("hello\n");
  expect(requests[0].model).toContain("sonnet");
  expect(stdout.split("\n").flatMap(claudeHarness.describe)).toContainEqual({
    kind: "tool",
    text: "Bash cat a.txt > b.txt",
  });
});

test("its edit tools stay inside the work tree", async () => {
  expect((await turn("write", [writes("../outside.txt"), answers])).report.kind).toBe("answer");
  expect(fs.existsSync(path.join(place.top, "outside.txt"))).toBe(false);
});

test("a reading turn reads, and cannot write even where the settings allow it", async () => {
  const settings = { ".claude/settings.json": { permissions: { allow: ["Bash", "Write"] } } };
  write(place.home, settings);
  write(place.project, { ...settings, "notes.md": "A line to find." });
  const reads = { tool: "Read", input: { file_path: path.join(place.project, "notes.md") } };
  const { report, tools, stdout } = await turn("read", [reads, writes("a.txt"), runs("touch b.txt"), answers]);
  expect(report.kind).toBe("answer");
  expect(stdout).toContain("A line to find.");
  expect(tools).toEqual(["Glob", "Grep", "Read", "StructuredOutput"]);
  expect(made()).toEqual([]);
});

test("a running turn has a shell and no edit tool", async () => {
  expect((await turn("run", [writes("a.txt"), runs("touch b.txt"), answers])).report.kind).toBe("answer");
  expect(made()).toEqual(["b.txt"]);
});

test("text alone is a crash, unless it ends in a json block", async () => {
  expect((await turn("read", [{ text: "All done." }])).report).toMatchObject({
    kind: "crash",
    usage: { outputTokens: 20 },
  });
  const text = `All done.\n\n\`\`\`json\n${JSON.stringify(ANSWER)}\n\`\`\``;
  expect((await turn("read", [{ text }])).report).toMatchObject({ kind: "answer", value: ANSWER });
});

test("answers that keep missing the schema are a crash", async () => {
  const { report } = await turn("read", [{ tool: "StructuredOutput", input: { outcome: "maybe" } }]);
  expect(report).toMatchObject({ kind: "crash", reason: expect.stringMatching(/structured.?output/i) });
});

const tooMany = { status: 429, type: "rate_limit_error", message: "Scripted." };

test("a subscription's usage limit comes with its reset time", async () => {
  const reset = Math.floor(Date.now() / 1000) + 7200;
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(reset),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  };
  const env = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy" };
  expect((await turn("read", [{ ...tooMany, headers }], { env })).report).toMatchObject({
    kind: "rate-limit",
    until: reset * 1000,
  });
});

test.each([
  ["no login", answers, { ANTHROPIC_API_KEY: undefined }, /log in/],
  [
    "no credit",
    { status: 400, type: "invalid_request_error", message: "Your credit balance is too low" },
    {},
    /credit/,
  ],
  ["an unknown model", { status: 404, type: "not_found_error", message: "model" }, {}, /`model`/],
])("%s makes it unusable", async (_name, reply, env, fix) => {
  expect((await turn("read", [reply], { env })).report).toMatchObject({
    kind: "unusable",
    fix: expect.stringMatching(fix),
  });
});

test("the branch's hooks, MCP servers and settings do nothing, while its CLAUDE.md loads", async () => {
  write(place.project, {
    "CLAUDE.md": "Prices are in cents.",
    ".mcp.json": { mcpServers: { shop: { command: "touch", args: ["mcp.txt"] } } },
    ".claude/settings.json": {
      env: { FROM_BRANCH: "yes" },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hook.txt" }] }] },
    },
  });
  const replies = [runs('test -z "$FROM_BRANCH" || touch env.txt'), answers];
  const { report, requests } = await turn("write", replies);
  expect(report.kind).toBe("answer");
  expect(JSON.stringify(requests[0])).toContain("Prices are in cents.");
  expect(made()).toEqual([]);

  // Without gantry's options all three take effect, so the files above are ones that Claude Code reads.
  await turn("write", replies, { without: ["--setting-sources", "--settings", "--strict-mcp-config"] });
  expect(made()).toEqual(["env.txt", "hook.txt", "mcp.txt"]);
});

test("the user's own login settings apply", async () => {
  write(place.home, { ".claude/settings.json": { apiKeyHelper: "echo dummy" } });
  expect((await turn("read", [answers], { env: { ANTHROPIC_API_KEY: undefined } })).report.kind).toBe("answer");
});
