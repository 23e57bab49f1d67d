// The streams here are scripted. test/services/harnesses runs the real program.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claudeHarness } from "../../src/adapters/claude/harness.ts";
import { pickEnv } from "../../src/system/env.ts";

const ANSWER = { outcome: "done", handoff: {} };
const FENCED = `Done.\n\`\`\`json\n${JSON.stringify(ANSWER)}\n\`\`\`\n`;

const says = (id, ...content) => ({ type: "assistant", message: { id, content } });
const call = (id) => ({ type: "tool_use", id, name: "Bash", input: { command: "npm test" } });
const output = (id, content = "ok") => ({
  type: "user",
  message: { content: [{ type: "tool_result", tool_use_id: id, content }] },
});
const result = (fields) => ({ type: "result", subtype: "success", is_error: false, ...fields });
const retry = (error, error_status) => ({ type: "system", subtype: "api_retry", error, error_status });
const limit = (status) => ({ type: "rate_limit_event", rate_limit_info: { status, resetsAt: 1800 } });

function turn(stderr = "") {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-claude-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const files = { stdout: path.join(folder, "stdout"), stderr: path.join(folder, "stderr") };
  fs.writeFileSync(files.stderr, stderr);
  const follower = claudeHarness.follow(files);
  const print = (...events) => {
    for (const event of events)
      fs.appendFileSync(files.stdout, typeof event === "string" ? event : `${JSON.stringify(event)}\n`);
    return follower.poll();
  };
  return { print, finish: (code) => follower.finish(code) };
}

test("a turn is busy while any tool call is open", () => {
  const { print } = turn();
  expect(print()).toEqual({ busy: false, answered: false });
  expect(print(says("m1", call("a")), says("m1", call("b")))).toMatchObject({ busy: true, latest: "Bash npm test" });
  expect(print(output("b")).busy).toBe(true);
  expect(print(output("a")).busy).toBe(false);
});

test("a result too long to parse does not leave the turn busy", () => {
  const { print } = turn();
  print(says("m1", call("a")), output("a", "x".repeat(5_000_000)));
  expect(print(says("m2", { type: "thinking" }, { type: "text", text: "Next." }))).toMatchObject({
    busy: false,
    latest: "Next.",
  });
});

test("the answer counts once its line is whole, with cost and all input tokens", () => {
  const { print, finish } = turn();
  const usage = { input_tokens: 1, cache_creation_input_tokens: 20, cache_read_input_tokens: 300, output_tokens: 4 };
  const line = JSON.stringify(result({ structured_output: ANSWER, total_cost_usd: 0.5, usage }));
  expect(print("noise\n{broken\n", line.slice(0, 30)).answered).toBe(false);
  expect(print(`${line.slice(30)}\n`).answered).toBe(true);
  expect(finish(null)).toEqual({
    kind: "answer",
    value: ANSWER,
    usage: { usd: 0.5, inputTokens: 321, outputTokens: 4 },
  });
});

const answer = { kind: "answer", value: ANSWER };
const crash = (reason) => ({ kind: "crash", reason: expect.stringContaining(reason) });

test.each([
  ["a closing json block", [result({ result: FENCED })], answer],
  ["a last line with no line end", [JSON.stringify(result({ structured_output: ANSWER }))], answer],
  ["fields of another shape", [result({ structured_output: ANSWER, usage: "many", result: 7 })], answer],
  ["a second result", [result({ structured_output: ANSWER }), result({ result: "Bye." })], answer],
  ["a json block in passing", [result({ result: `${FENCED}was my plan.` })], crash("no structured answer")],
  ["answers that miss the schema", [result({ is_error: true, errors: ["five tries"] })], crash("five tries")],
  ["a server error", [result({ is_error: true, api_error_status: 500, result: "API Error" })], crash("API Error")],
  ["a limit that passed", [retry("rate_limit", 429), says("m1", call("a"))], crash("exited with 1")],
  ["an end while it waits on a limit", [retry("rate_limit", 429)], { kind: "rate-limit", until: undefined }],
  [
    "an overloaded API",
    [limit("allowed"), result({ is_error: true, api_error_status: 529 })],
    { kind: "rate-limit", until: undefined },
  ],
  [
    "a usage limit",
    [limit("rejected"), result({ is_error: true, api_error_status: 429 })],
    { kind: "rate-limit", until: 1_800_000 },
  ],
  ["an end while it retries a bad key", [retry("authentication_failed", 401)], { kind: "unusable" }],
])("the ending after %s", (_name, events, ending) => {
  const { print, finish } = turn();
  print(...events);
  expect(finish(1)).toMatchObject(ending);
});

test("with no events, standard error gives the reason", () => {
  expect(turn("out of memory\n").finish(134)).toMatchObject(crash("exited with 134 before it answered: out of memory"));
  expect(turn("error: unknown option '--tools'\n").finish(1)).toMatchObject({
    kind: "unusable",
    fix: "run: claude update",
  });
});

test("a command replaces the program, and its path starts at the checkout", () => {
  const agent = { harness: "claude", model: "sonnet", command: ["bin/claude", "--effort", "high"] };
  const { argv } = claudeHarness.launch({ agent, access: "read", answerSchema: {}, checkout: "/shop" });
  expect(argv.slice(0, 4)).toEqual(["/shop/bin/claude", "--effort", "high", "--print"]);
  expect(argv.join(" ")).toContain("--model sonnet");
  expect(claudeHarness.program(agent, "/shop")).toBe("/shop/bin/claude");
  expect(claudeHarness.program({ harness: "claude" }, "/shop")).toBe("claude");
});

test("it gets its logins, and no forge token or outer session", () => {
  const wanted = [
    "ANTHROPIC_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "AWS_PROFILE",
    "https_proxy",
  ];
  const others = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GITLAB_TOKEN",
    "AZURE_DEVOPS_EXT_PAT",
    "CLAUDECODE",
    "CLAUDE_CODE_SSE_PORT",
  ];
  const env = Object.fromEntries([...wanted, ...others].map((name) => [name, "dummy"]));
  expect(Object.keys(pickEnv(env, claudeHarness.env))).toEqual(wanted);
});

test("lines become activities for the log", () => {
  const events = [
    says("m1", { type: "text", text: "Testing." }, call("a")),
    output("a", [{ type: "text", text: "1 passed" }]),
    { type: "new" },
  ];
  expect([...events.map((event) => JSON.stringify(event)), "a warning"].flatMap(claudeHarness.describe)).toEqual([
    { kind: "text", text: "Testing." },
    { kind: "tool", text: "Bash npm test" },
    { kind: "result", text: "1 passed" },
    { kind: "notice", text: "a warning" },
  ]);
});

test("a 429 for a monthly cap stops and quotes it, and one for a limit that resets waits", () => {
  const endingOf = (text, ...before) => {
    const { print, finish } = turn();
    print(...before, result({ is_error: true, api_error_status: 429, result: text }));
    return finish(1);
  };
  const capped = "your organization has crossed its monthly API usage threshold";
  expect(endingOf(capped)).toMatchObject({ kind: "unusable", reason: expect.stringContaining(capped) });
  const spent = "You're out of extra usage";
  expect(endingOf(spent, limit("rejected"))).toMatchObject({ kind: "rate-limit", until: 1_800_000, said: spent });
});
