// The streams here are scripted, in the shapes that the programs print. test/services/harnesses runs the real ones.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadHarness } from "../../src/adapters/agents/all.ts";
import { endingAfter } from "../../src/adapters/agents/failures.ts";
import { strictSchema } from "../../src/adapters/codex/strict-schema.ts";
import { configSchema } from "../../src/config/schema.ts";
import { AGENT_PROGRAMS } from "../../src/config/sections/agents.ts";
import { addUsage } from "../../src/ports/usage.ts";
import { foreignCommands } from "../../src/run/publishing/foreign.ts";
import { answerSchema, parseAnswer } from "../../src/steps/turn/answer.ts";
import { newTurnFiles } from "../../src/steps/turn/files.ts";
import { HANDOFF_SCHEMAS } from "../../src/steps/turn/handoffs.ts";
import { pickEnv } from "../../src/system/env.ts";

const ANSWER = { outcome: "done", handoff: {} };
const FENCED = `Done.\n\`\`\`json\n${JSON.stringify(ANSWER)}\n\`\`\``;

function scratch() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-harness-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

async function report(name, events, { code = 0, stderr = "" } = {}) {
  const files = newTurnFiles(scratch());
  fs.writeFileSync(files.stdout, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  fs.writeFileSync(files.stderr, stderr);
  return (await loadHarness(name, [])).follow(files).finish(code);
}

const gemini = (content) => ({ type: "message", role: "assistant", content, delta: true });
const INIT = { type: "init", session_id: "s" };
const SUCCESS = { type: "result", status: "success" };
const codex = (item) => ({ type: "item.completed", item: { id: "1", ...item } });
const pi = (stopReason, more) => ({ type: "message_end", message: { role: "assistant", stopReason, ...more } });

test.each([
  [
    "pieces of one message",
    "gemini",
    [INIT, gemini(FENCED.slice(0, 15)), gemini(FENCED.slice(15)), SUCCESS],
    { value: ANSWER },
  ],
  ["words alone", "gemini", [INIT, gemini("Done."), SUCCESS], { kind: "crash", session: "s" }],
  ["a block in passing", "gemini", [gemini(`${FENCED}\nis my plan.`), SUCCESS], { kind: "crash" }],
  [
    "an answer that more work followed",
    "gemini",
    [gemini(FENCED), { type: "tool_use", tool_id: "1", tool_name: "glob", parameters: {} }, SUCCESS],
    { kind: "crash" },
  ],
  ["an answer and then death", "gemini", [INIT, gemini(FENCED)], { kind: "crash", session: undefined }],
  [
    "an error that it overcame",
    "codex",
    [
      { type: "error", message: "status 429" },
      codex({ type: "agent_message", text: FENCED }),
      { type: "turn.completed" },
    ],
    { value: ANSWER },
  ],
  [
    "an error after an answer",
    "pi",
    [pi("stop", { content: [{ text: FENCED }] }), pi("error", { errorMessage: "500 oops" })],
    { kind: "crash" },
  ],
  [
    "premium requests",
    "copilot",
    [
      { type: "assistant.message", data: { content: FENCED } },
      { type: "result", sessionId: "s", exitCode: 0, usage: { premiumRequests: 3 } },
    ],
    { value: ANSWER, usage: { premiumRequests: 3 } },
  ],
])("the ending after %s", async (_name, harness, events, ending) => {
  expect(await report(harness, events)).toMatchObject(ending);
});

test.each([
  ["pi", 1, "No API key found for the selected model.", "unusable"],
  ["gemini", 41, "", "unusable"],
  ["copilot", 1, `Error: No authentication information found.\n${"More words. ".repeat(100)}`, "unusable"],
  ["codex", 2, "error: unexpected argument '--new' found", "unusable"],
  ["opencode", 139, "Segmentation fault", "crash"],
])("%s that exits with %i before any event", async (harness, code, stderr, kind) => {
  expect((await report(harness, [], { code, stderr })).kind).toBe(kind);
});

test.each([
  ["exceeded retry limit, last status: 429 Too Many Requests", "rate-limit"],
  ["You've hit your usage limit.", "rate-limit"],
  ["429 insufficient_quota", "unusable"],
  ["400 API key not valid.", "unusable"],
  ["unexpected status 500: line 429 of the request", "crash"],
])("%s is told apart", (message, kind) => {
  expect(endingAfter({ title: "It", logIn: "log in" }, { message }).kind).toBe(kind);
});

test.each([
  ["Selected model is at capacity. Please try a different model.", "rate-limit"],
  ["We’re currently experiencing high demand, which may cause temporary errors.", "rate-limit"],
  ["Your workspace is out of credits. Add credits to continue.", "unusable", /add credit/],
  ["You hit your spend cap set in your workspace. Increase your spend cap to continue.", "unusable", /spending cap/],
  ["To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.", "unusable", /plan/],
  ["429 rate_limit_error: your organization has crossed its monthly API usage threshold", "unusable", /spending cap/],
  ["400 You're out of extra usage.", "unusable", /add credit/],
  ["IneligibleTierError: This client is no longer supported", "unusable", /API key/],
])("%s is quoted in a wait or a stop", (message, kind, fix = /^$/) => {
  const ending = endingAfter({ title: "It", logIn: "log in" }, { message });
  expect([ending.kind, ending.reason ?? ending.said, ending.fix ?? ""]).toEqual([
    kind,
    expect.stringContaining(message),
    expect.stringMatching(fix),
  ]);
});

test("a reset at a time of day is waited for, with a date or without", () => {
  const until = (when) =>
    endingAfter({}, { message: `You’ve hit your usage limit. Upgrade to Plus or try again at ${when}.` }).until;
  expect(until("Jan 3rd, 2027 3:45 PM")).toBe(new Date(2027, 0, 3, 15, 46).getTime());
  expect(until("9:05 AM")).toBe(new Date().setHours(9, 6, 0, 0));
});

test("Gemini CLI names a Google login as one for organisations", async () => {
  const gemini = await loadHarness("gemini", []);
  expect(gemini.payer({}, { HOME: scratch(), GOOGLE_GENAI_USE_GCA: "true" })).toContain("organisation");
});

test("a limit's own reset time is used", () => {
  const before = Date.now();
  const { until } = endingAfter({}, { message: "Usage limit reached. Try again in 2 hours 5 minutes." });
  expect(until).toBeGreaterThanOrEqual(before + 125 * 60_000);
  expect(until).toBeLessThanOrEqual(Date.now() + 125 * 60_000);
});

test("a session's totals are not counted twice", () => {
  const first = { usd: 1, inputTokens: 10 };
  const second = { usd: 1.5, inputTokens: 5 };
  expect(addUsage(first, second, ["usd"])).toEqual({ usd: 1.5, inputTokens: 15 });
  expect(addUsage(first, {}, ["usd"])).toEqual(first);
});

const step = (handoff) => ({ kind: "turn", writes: [], handoff, next: { done: "ready" }, back: {} });

test("no schema has the pattern that some providers refuse, and a command still cannot hold a NUL", () => {
  for (const handoff of Object.keys(HANDOFF_SCHEMAS))
    expect(JSON.stringify(answerSchema(step(handoff)))).not.toContain("\\0");
  const proofs = (command) =>
    HANDOFF_SCHEMAS.proofs.safeParse({ summary: "S.", proofs: [{ ac: "AC-1", command }] }).success;
  expect([proofs("true"), proofs("tr\0ue")]).toEqual([true, false]);
});

test.each(Object.keys(HANDOFF_SCHEMAS))("the handoff %s has a strict schema", (handoff) => {
  const objects = [];
  JSON.stringify(
    strictSchema(answerSchema(step(handoff))),
    (_, node) => (node?.properties && objects.push(node), node),
  );
  expect(objects.length).toBeGreaterThan(3);
  for (const each of objects)
    expect(each).toMatchObject({ additionalProperties: false, required: Object.keys(each.properties) });
});

test("a step's own schema may have no strict form, and takes null for what it leaves optional", async () => {
  expect(strictSchema(answerSchema(step({ type: "object" })))).toBeUndefined();
  const own = step({ type: "object", properties: { note: { type: "string" } } });
  expect((await parseAnswer(own, [], { outcome: "done", handoff: { note: null } })).claim.data).toEqual({});
});

test.each(AGENT_PROGRAMS)("%s gets its model, effort and arguments, and nothing that is not its own", async (name) => {
  const harness = await loadHarness(name, []);
  const agent = { harness: name, model: "big", effort: "high", args: ["--mine"] };
  const turn = {
    agent,
    access: "read",
    answerSchema: {},
    files: newTurnFiles(scratch()),
    assets: "/",
    cwd: "/",
    env: {},
  };
  const line = harness.launch(turn).argv.join(" ");
  expect(line).toMatch(/--model big.* --mine/);
  expect(line.includes("high")).toBe(name !== "gemini");
  const foreign = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "AZURE_DEVOPS_EXT_PAT",
    "COPILOT_ALLOW_ALL",
    "GEMINI_CLI_TRUST_WORKSPACE",
  ];
  expect(pickEnv(Object.fromEntries(foreign.map((each) => [each, "true"])), harness.env)).toEqual({});
  expect(harness.payer({ harness: name }, { HOME: scratch() })).toBeUndefined();
});

test("a key pays before a subscription, and a cloud's login is opened only for a model that runs there", async () => {
  const HOME = scratch();
  fs.writeFileSync(path.join(HOME, ".claude.json"), '{"oauthAccount": {}}');
  const claude = await loadHarness("claude", []);
  expect(claude.payer({}, { HOME })).toMatch(/Claude account/);
  expect(claude.payer({}, { HOME, ANTHROPIC_API_KEY: "dummy" })).toBe("the key in ANTHROPIC_API_KEY");
  const opens = (env) => claude.places({}, { HOME, ...env }).some((rule) => rule.path.endsWith(".aws"));
  expect([opens({}), opens({ CLAUDE_CODE_USE_BEDROCK: "1" })]).toEqual([false, true]);
});

test("a fallback that names no harness is its role's agent, and one that needs a command must have it", () => {
  const parse = (fallback) =>
    configSchema.safeParse({ version: 1, agents: { tester: { harness: "pi", args: ["-x"], fallback } } });
  expect(parse([{ model: "small" }, { harness: "codex" }]).data.agents.tester.fallback).toEqual([
    { harness: "pi", args: ["-x"], model: "small" },
    { harness: "codex" },
  ]);
  expect(parse([{ harness: "acp" }]).error.issues[0].path).toEqual(["agents", "tester", "fallback", 0, "command"]);
});

test("a record from elsewhere cannot slip in arguments, fallbacks or a looser sandbox unasked", () => {
  const parse = (more) => configSchema.parse({ version: 1, ...more });
  const agents = { tester: { args: ["--x"], folders: ["~"], fallback: [{ harness: "command", command: ["theirs"] }] } };
  const config = parse({ agents, sandbox: "off", network: "open", sandboxPaths: { read: ["~/.ssh"] } });
  const local = parse({ sandboxPaths: { hide: ["~/notes"] } });
  expect(
    foreignCommands(
      {
        config,
        agents: {},
        proofs: [],
        addedTests: [{ command: "their-test" }],
        probes: [{ command: "their-probe" }],
        visit: null,
        allowedHosts: new Set(),
      },
      local,
    ).sort(),
  ).toEqual([
    'agent: claude ["--x"]',
    'agent: command ["theirs"]',
    "leave in sight: ~/notes",
    "open for reading: ~/.ssh",
    "open for writing: ~",
    "probe: their-probe",
    "reach any host",
    "run without a sandbox",
    "test: their-test",
  ]);
});
