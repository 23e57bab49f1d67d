// The official exporter against a stand-in OTLP receiver, with a scripted agent.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { holderOf } from "../../../src/system/lock.ts";
import { ends, project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { done } from "../../kit/script.js";

async function receiver() {
  const state = { requests: [], silent: false };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (state.silent) return;
    state.requests.push({ url: request.url, headers: request.headers, body });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const spans = () =>
    state.requests.flatMap(({ body }) =>
      JSON.parse(body).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans)),
    );
  return Object.assign(state, { endpoint: `http://127.0.0.1:${server.address().port}`, spans });
}

const attributesOf = (span) =>
  Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

test("a run whose supervisor is killed and resumed is one tree, and each span arrives once", async () => {
  const otlp = await receiver();
  const p = project({
    config: { telemetry: { endpoint: otlp.endpoint, protocol: "http/json" } },
    env: { OTEL_EXPORTER_OTLP_HEADERS: "x-team=sample" },
    script: {
      implement: [{ hold: "code", answer: { ...done(), usage: { usd: 0.5, inputTokens: 70, outputTokens: 9 } } }],
    },
  });
  await p.startUntil("implement");
  await until("the first steps' spans", () => otlp.spans().length === 3);
  process.kill((await p.json("status", p.name)).supervisor_pid, "SIGKILL");
  ends(await p.wait(), "interrupted");
  await p.ok("resume", p.name);
  p.release("code");
  ends(await p.wait(), "ready");
  await until("the run's span", () => otlp.spans().some(({ name }) => name === "run divide"));
  expect(await p.ok("traces")).toBe("Sent 0 spans.\n");

  const spans = otlp
    .spans()
    .sort((one, other) => Number(BigInt(one.startTimeUnixNano) - BigInt(other.startTimeUnixNano)));
  const under = (id, indent = "") =>
    spans
      .filter(({ parentSpanId }) => (parentSpanId || undefined) === id)
      .flatMap(({ name, spanId }) => [indent + name, ...under(spanId, `${indent}  `)]);
  const tree = [
    "run divide",
    ...["  step write-tests", "    invoke_agent tester", "  step try-proofs"],
    ...["  step implement", "    invoke_agent developer", "  step check", "  step publish"],
    ...["  step validate", "    invoke_agent tester", "  step review", ...Array(3).fill("    invoke_agent reviewer")],
    "  step deliver",
  ];
  expect(under(undefined)).toEqual(tree);
  expect([spans.length, new Set(spans.map(({ traceId }) => traceId)).size]).toEqual([tree.length, 1]);
  expect(attributesOf(spans.find(({ name }) => name === "invoke_agent developer"))).toMatchObject({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "developer",
    "gen_ai.usage.input_tokens": 70,
    "gen_ai.usage.output_tokens": 9,
    "gantry.cost.usd": 0.5,
  });
  expect(otlp.requests[0]).toMatchObject({ url: "/v1/traces", headers: { "x-team": "sample" } });
});

test("a silent collector holds up no run and loses no span, and a record does not say where spans go", async () => {
  const pinned = await receiver();
  const own = await receiver();
  pinned.silent = true;
  // Longer than the test may take, so a run that waited for the collector would never end.
  const env = { OTEL_EXPORTER_OTLP_TIMEOUT: "3600000" };
  const p = project({ config: { telemetry: { endpoint: pinned.endpoint } }, env });
  ends(await p.run(), "ready");
  // The lock names the process that is still waiting.
  const lock = await until("the exporter", () => holderOf(`${p.root}/.git/gantry/runs/divide/traces-owner`));
  process.kill(lock.pid);
  pinned.silent = false;

  p.configure({});
  expect((await p.gantry("traces")).stderr).toContain("traces are off");
  const { stdout } = await p.spawn(["traces"], { env: { OTEL_EXPORTER_OTLP_ENDPOINT: own.endpoint } }).ended;
  expect([stdout, pinned.requests]).toEqual(["Sent 15 spans.\n", []]);
  expect(own.requests[0].headers["content-type"]).toBe("application/x-protobuf");
  expect(own.requests[0].body.includes("invoke_agent reviewer")).toBe(true);
});
