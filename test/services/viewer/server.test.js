import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../../kit/project.js";
import { asks } from "../../kit/script.js";
import { serve } from "./browser.js";

test("the server answers only its own page with its token, and a refused message changes nothing", async () => {
  const p = project({ script: { "write-tests": [{ answer: asks("Round down?") }] } });
  await p.run();
  const { url, origin, token, stop } = await serve(p, "view");
  onTestFinished(stop);
  expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const own = { authorization: `Bearer ${token}` };
  const ask = async (place, headers, body) => {
    const reply = await request(origin + place, {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    return { code: reply.statusCode, headers: reply.headers, text: await reply.body.text() };
  };

  const first = await ask(url.slice(origin.length));
  expect(first.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  const cookie = first.headers["set-cookie"].split(";")[0];
  const { id } = JSON.parse((await ask("/api/runs/divide", own)).text);
  const answer = { type: "answered", question: "Q1", answer: "Yes." };
  const post = (headers, body = { id, action: answer }) => ["/api/runs/divide/messages", headers, body];
  const before = p.read(p.recordFile);
  for (const [code, ...call] of [
    [200, "/", { cookie }],
    [401, "/"],
    [401, "/?token=wrong"],
    [401, "/api/runs"],
    [401, "/api/runs", { cookie }],
    [401, "/api/runs", { authorization: `Bearer ${"0".repeat(token.length)}` }],
    [403, "/api/runs", { ...own, host: "elsewhere.example" }],
    [403, "/api/runs", { ...own, origin: "http://elsewhere.example" }],
    [404, "/docs/..%2f..%2fgantry.js"],
    [400, "/api/runs/absent", own],
    [400, "/api/runs/divide/transcript?turn=9", own],
    [401, ...post({ origin })],
    [403, ...post(own)],
    [400, ...post({ ...own, origin }, { id: "an earlier run", action: answer })],
    [400, ...post({ ...own, origin }, { id, action: { ...answer, answer: " " } })],
    [400, ...post({ ...own, origin }, { id, action: { type: "path-allowed", path: "**" } })],
    [400, ...post({ ...own, origin }, { id, action: { type: "approved", choice: "approved", gate: 0 } })],
    [413, ...post({ ...own, origin }, { id, action: { ...answer, answer: "x".repeat(300_000) } })],
  ])
    expect((await ask(...call)).code, JSON.stringify(call).slice(0, 200)).toBe(code);
  expect(p.read(p.recordFile)).toBe(before);

  const taken = await p.gantry("view", "--port", new URL(origin).port);
  expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining("another program is using it")]);
  expect(JSON.parse((await ask("/api/stats", own)).text)).toEqual(JSON.parse(await p.ok("stats", "--json")));
});
