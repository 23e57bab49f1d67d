// A whole run on a real Gitea, whose supervisor is killed just before and just after its requests.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { asks } from "../../kit/script.js";
import { startGitea } from "./gitea.js";
import { onGitea, QUICK_CI, statusesFrom } from "./scene.js";

/** A read changes nothing, so by default each is hit once in the run, and not at every step that makes it. */
const ALL = process.env.CRASH_TEST === "all";
/** Only the first write to each address, on both sides. */
const QUICK = Boolean(process.env.QUICK) && !ALL;

/** Passes requests on to `target`. `kills(request, side)` may end the sender, which then gets no reply. */
async function killingProxy(target, kills) {
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const seen = { method: request.method, url: request.url, body: body.toString() };
    if (kills(seen, "before")) return void response.destroy();
    const headers = { authorization: request.headers.authorization, "content-type": "application/json" };
    const reply = await fetch(target + request.url, {
      method: request.method,
      headers,
      body: body.length > 0 ? body : undefined,
    });
    const text = await reply.text();
    if (kills(seen, "after")) return void response.destroy();
    response.writeHead(reply.status, reply.headers.has("link") ? { link: reply.headers.get("link") } : {}).end(text);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("it ends ready with one PR, one of each comment, and no turn repeated", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const hit = new Set();
  let supervisor = () => undefined;
  const api = await killingProxy(gitea.url, ({ method, url, body }, side) => {
    const pid = supervisor();
    if (!pid || (QUICK && method === "GET")) return false;
    const moment = ALL ? p.read(p.recordFile).match(/"type":"(entered|turn-ended|program-ended)"/g)?.length : "";
    const key =
      method === "GET" ? `${url} ${moment} ${ALL ? side : ""}` : `${method} ${url} ${QUICK ? "" : body} ${side}`;
    return !hit.has(key) && hit.add(key) && process.kill(pid, "SIGKILL");
  });

  const script = {
    implement: [{ write: {}, answer: asks("Which way?") }, {}, { write: { "calc.sh": `# usage\n${CALC.right}` } }],
  };
  const config = {
    forge: { type: "gitea", api: `${api}/api/v1` },
    ci: { ...QUICK_CI, window: "1s" },
  };
  const { p, repo } = await onGitea(gitea, { script, config });
  statusesFrom(repo, (count) => (count === 1 ? "failed" : "passed"), onTestFinished);
  supervisor = () => {
    const lock = path.join(p.root, ".git/gantry/owners/1");
    const newest = Math.max(0, ...(fs.existsSync(lock) ? fs.readdirSync(lock).map(Number).filter(Boolean) : []));
    const pid = newest && Number(fs.readFileSync(path.join(lock, String(newest)), "utf8").split(" ")[0]);
    return p.gantryProcesses().find((each) => each.pid === pid && each.command.includes("supervise"))?.pid;
  };
  async function toRest() {
    for (;;) {
      await until("the supervisor to end", () => !supervisor());
      if (JSON.parse(p.read(p.recordFile).trimEnd().split("\n").at(-1)).type === "stopped") return p.wait();
      await p.ok("resume", "1");
    }
  }

  await p.ok("start", "1");
  ends(await toRest(), "awaiting_human");
  await repo.say("maintainer", 1, "This way.");
  await p.ok("resume", "1");
  const status = ends(await toRest(), "ready");

  expect(hit.size).toBeGreaterThan(QUICK ? 10 : 40);
  expect(p.steps()).toEqual([
    "write-tests",
    "implement",
    ...["implement", "validate", "review", "review", "review"],
    // One reviewer reads a small correction.
    ...["implement", "validate", "review"],
  ]);
  expect(
    (await repo.allPulls()).map(({ draft, head, body }) => [draft, head.sha, body.match(/\*\*(Ready|Not ready)/g)]),
  ).toEqual([[false, status.head, ["**Ready"]]]);
  expect((await repo.comments(1)).map(({ body }) => body)).toEqual([
    expect.stringContaining("is **ready**"),
    expect.stringContaining("Which way?"),
    "This way.",
  ]);
  expect(await repo.comments(2)).toEqual([]);
  console.log(`${hit.size} kills`);
}, 1_800_000);
