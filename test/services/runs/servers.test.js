// Servers in the copy, in whole runs with scripted agents. The servers are Node programs.
import { spawn } from "node:child_process";
import net from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { ends, project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";

async function unusedPort() {
  const server = net.createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Each PUT adds a row, and each reply has all rows. `/names` runs the project's code. */
const store = (port) => `import fs from "node:fs";
import http from "node:http";
import * as shop from "./src/shop.js";
http.createServer((request, reply) => {
  if (request.method === "PUT") fs.appendFileSync("rows.local", "x");
  reply.end(request.url === "/names" ? Object.keys(shop).join() : fs.existsSync("rows.local") ? fs.readFileSync("rows.local") : "");
}).listen(${port}, "127.0.0.1");\n`;

async function withStore({ sandbox = "required", worktree, script, config, files } = {}) {
  const port = await unusedPort();
  const url = `http://127.0.0.1:${port}`;
  const body = `assert.equal(await (await fetch("${url}", { method: "PUT" })).text(), "xx");\n  assert.equal(shop.halve(8), 4);`;
  const p = project({
    sample: shopSample,
    files: { "store.js": store(port), ...files },
    config: {
      sandbox,
      worktree: {
        setup: `curl -fsX PUT ${url}`,
        servers: { store: { run: "node store.js", ready: `curl -fs ${url}` } },
        ...worktree,
      },
      ...config,
    },
    script: { "write-tests": [{ write: { "test/halve.test.js": nodeTest("halves", body) } }], ...script?.(url) },
  });
  return Object.assign(p, { port, url });
}

/** The user's own server, on the same port. */
async function usersOwn(p) {
  const child = spawn(process.execPath, ["store.js"], { cwd: p.root, stdio: "ignore" });
  onTestFinished(() => child.kill());
  await until("the user's server", () => fetch(p.url).catch(() => false));
  return async () => (await fetch(p.url)).text();
}

describe("a server in the copy", () => {
  test("has setup's data for each command, and the user's own on that port is never reached", async () => {
    const p = await withStore({ worktree: { copy: ["env.local"] }, config: { strength: { faults: 3 } } });
    p.write({ "env.local": `STORE=${p.url}\n` });
    const usersRows = await usersOwn(p);
    const run = ends(await p.run(), "ready");
    expect([run.criteria[0].result, run.strength.caught > 0, await usersRows()]).toEqual(["proven", true, ""]);
  });

  test("with no sandbox serves one job at a time, and an agent can restart it", async () => {
    const script = (url) => ({
      implement: [{ sh: `"$GANTRY_SERVERS/restart" store && curl -fs ${url}/names | grep -q halve || exit 5` }],
    });
    const p = await withStore({ sandbox: "off", script, config: { limits: { crashes: 0, rounds: 0 } } });
    ends(await p.run(), "ready");
    expect(p.calls("implement")[0].prompt).toMatch(/It was set up with `curl[^]*- `store`: `node store\.js`/);
  });

  test("with no sandbox stops the run if the user's own has its port", async () => {
    const p = await withStore({ sandbox: "off" });
    const usersRows = await usersOwn(p);
    expect(ends(await p.run(), "blocked").reason).toContain("another server is in the place");
    expect(await usersRows()).toBe("");
  });

  test("that the change breaks goes to the developer, with its log", async () => {
    const script = () => ({
      implement: [
        { write: { "src/shop.js": `${SHOP.right}if (process.argv[1].endsWith("store.js")) throw "boom";\n` } },
      ],
    });
    const p = await withStore({ script, worktree: { setup: "printf x >rows.local" } });
    const run = ends(await p.run(), "blocked");
    expect(run.criteria[0].result).toBe("failed");
    expect(JSON.stringify(run.open_findings)).toMatch(/worktree\.servers\.store ended with 1/);
  });

  test("that fails on the base too is no evidence, and no agent's fault", async () => {
    const servers = { store: { run: "echo no such table; exit 3", ready: "false" } };
    const p = await withStore({ worktree: { setup: undefined, servers } });
    expect(ends(await p.run(), "blocked").reason).toMatch(/does not start on the untouched base[^]*no such table/);
    expect(p.calls("implement")).toEqual([]);
  });
});

test("a service that can be reset starts each command as setup left it, and meets faults", async () => {
  const url = "http://127.0.0.1:$PORT";
  const body = `assert.equal(await (await fetch("http://127.0.0.1:" + process.env.PORT, { method: "PUT" })).text(), "xx");
  assert.equal(shop.halve(8), 4);`;
  const p = project({
    sample: shopSample,
    files: { "store.js": store("process.env.PORT") },
    config: {
      sandbox: "required",
      strength: { faults: 2 },
      worktree: {
        services: `node store.js & until curl -fs ${url}; do sleep 0.1; done`,
        setup: `curl -fsX PUT ${url}`,
        reset: "printf x >rows.local",
      },
    },
    script: { "write-tests": [{ write: { "test/halve.test.js": nodeTest("halves", body) } }] },
  });
  expect(ends(await p.run(), "ready").strength.caught).toBeGreaterThan(0);
});
