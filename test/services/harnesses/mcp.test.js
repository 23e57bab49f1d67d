// The official MCP client against `gantry mcp`, with a scripted agent.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { ADD, CALC, checkoutWith, DIVIDE, DIVIDES, nodeTests } from "../../kit/checkout.js";
import { project } from "../../kit/project.js";
import { BIN } from "../../kit/scratch.js";
import { asks } from "../../kit/script.js";

async function connect({ root: cwd, env }) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], cwd, env }));
  onTestFinished(() => client.close());
  return { client, call: (name, input = {}) => client.callTool({ name, arguments: input }, { timeout: 300_000 }) };
}

test("a client starts a run, answers its question and reads the result", async () => {
  const p = project({ script: { implement: [{ hold: "question", write: {}, answer: asks("Round down?") }, {}] } });
  const first = await connect(p);
  expect(first.client.getInstructions()).toContain("Never answer or approve for them");
  expect((await first.client.listTools()).tools.map(({ name }) => name)).toContain("allow_path");
  expect((await first.call("start", { ticket: p.sample.ticket })).structuredContent).toMatchObject({ run: "divide" });
  const run = "divide";
  expect((await first.call("wait", { run, seconds: 0.1 })).structuredContent.status).toBe("running");

  // The run does not depend on the server.
  await first.client.close();
  p.release("question");
  const { call } = await connect(p);
  expect((await call("wait", { run, seconds: 240 })).structuredContent).toMatchObject({
    status: "awaiting_human",
    questions: [{ id: "Q1", question: "Round down?" }],
  });

  const text = "--help $(touch pwned) 'yes'";
  expect((await call("answer", { run, question: "Q1", text })).isError).toBe(false);
  expect((await call("wait", { run, seconds: 240 })).structuredContent.status).toBe("ready");
  expect(p.calls("implement")[1].answers).toMatchObject([{ answer: text }]);
  expect((await call("pr", { run })).content[0].text).toContain("sh test/divide.sh");
  expect((await call("status")).structuredContent).toMatchObject({ runs: [{ run, status: "ready" }] });
});

test("a mistake comes back as an error with its fix", async () => {
  const { call } = await connect(project());
  expect(await call("wait", { run: "nope" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/no run "nope".*\nfix: /) }],
  });
  expect((await call("steer", { run: "nope", role: "boss", text: "Go." })).isError).toBe(true);
  expect((await call("doctor")).structuredContent.ok).toBe(true);
});

test("prove and check judge uncommitted work", async () => {
  const { call } = await connect(
    checkoutWith(CALC, { "calc.js": ADD + DIVIDE, "test/calc.test.js": nodeTests(DIVIDES) }),
  );
  expect((await call("prove")).structuredContent.tests).toMatchObject([{ name: "divides", result: "proven" }]);
  expect((await call("check", { only: ["weakened"] })).structuredContent).toMatchObject({ ok: false });
  expect(await call("prove", { base: "--help" })).toMatchObject({ isError: true });
});
