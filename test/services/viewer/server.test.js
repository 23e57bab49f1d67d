import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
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
    [401, "/api/features/ops/execution", { origin }, { seen: "" }],
    [403, "/api/features/ops/execution", own, { seen: "" }],
    [302, "/?token=old", { cookie }],
    [401, ...post({ origin })],
    [403, ...post(own)],
    [400, ...post({ ...own, origin }, { id: "an earlier run", action: answer })],
    [400, ...post({ ...own, origin }, { id, action: { ...answer, answer: " " } })],
    [400, ...post({ ...own, origin }, { id, action: { type: "paths-allowed", paths: ["**"] } })],
    [400, ...post({ ...own, origin }, { id, action: { type: "approved", choice: "approved", gate: 0 } })],
    [413, ...post({ ...own, origin }, { id, action: { ...answer, answer: "x".repeat(300_000) } })],
  ])
    expect((await ask(...call)).code, JSON.stringify(call).slice(0, 200)).toBe(code);
  expect(p.read(p.recordFile)).toBe(before);

  const taken = await p.gantry("view", "--port", new URL(origin).port);
  expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining("another program is using it")]);
  expect(JSON.parse((await ask("/api/stats", own)).text)).toEqual(JSON.parse(await p.ok("stats", "--json")));
});

test("an index of many runs never stands in for a changed record, a moved branch or an edited ticket", async () => {
  const p = project();
  await p.run();
  const record = p.read(p.recordFile);
  const unfinished = `${record.split("\n").slice(0, 2).join("\n")}\n`;
  for (let copy = 0; copy < 60; copy += 1) p.write({ [`.git/gantry/runs/c${copy}/record.jsonl`]: unfinished });
  async function open() {
    const { origin, token, stop } = await serve(p, "view");
    onTestFinished(stop);
    const get = async () =>
      (await fetch(`${origin}/api/runs`, { headers: { authorization: `Bearer ${token}` } })).json();
    return async (...runs) => {
      const { rows } = await until("the whole list", () => get().then((list) => list.unread === 0 && list));
      return runs.map((name) => rows.find(({ run }) => run === name)?.status);
    };
  }
  const first = await open();
  expect(await first("divide", "c0", "c1")).toEqual(["ready", "interrupted", "interrupted"]);
  expect(JSON.parse(p.read(".git/gantry/view-index.json")).summaries).toHaveLength(61);

  const ticket = p.read(p.sample.ticket);
  p.write({ [p.sample.ticket]: `${ticket}- [ ] One more.\n` });
  expect(await first("divide")).toEqual(["blocked"]);
  p.write({ [p.sample.ticket]: ticket });
  expect(await first("divide")).toEqual(["ready"]);

  p.write({ ".git/gantry/runs/c0/record.jsonl": "torn\napart\n", ".git/gantry/runs/c1/record.jsonl": null });
  p.commitOnBranch("Unjudged", { "note.txt": "" });
  for (const list of [first, await open()])
    expect(await list("divide", "c0", "c1", "c2")).toEqual(["blocked", "damaged", undefined, "interrupted"]);
});
