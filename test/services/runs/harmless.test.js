// Code that gantry makes wrong on purpose reaches nothing that outlives its copy. Every server is the test's own.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ends, project } from "../../kit/project.js";
import { until } from "../../kit/scratch.js";
import { approves } from "../../kit/script.js";
import { nodeTest, SHOP, shopSample } from "../../kit/shop.js";

/** Records the paths that it is asked for. */
async function service(...address) {
  const seen = [];
  const server = http.createServer((request, response) => response.end(String(seen.push(request.url))));
  await once(server.listen(...address), "listening");
  onTestFinished(() => server.close());
  return { seen, port: server.address().port };
}

const CALLS = `import http from "node:http";
const call = (path) =>
  new Promise((resolve, reject) =>
    http.get({ ...JSON.parse(process.env.STORE), path }, (reply) => resolve(reply.resume())).on("error", reject));
`;
// Only a fault makes it touch what is not its own.
const acting = (action, imports = "") => `${SHOP.base}${imports}export async function halve(n) {
  for (const row of ["own", "other"]) if (row === "own") await ${action};
  return n / 2;
}
`;
const HALVES = { "test/halve.test.js": nodeTest("halves", "assert.equal(await shop.halve(8), 4);") };

function branchWith(source, config, env) {
  const p = project({ sample: shopSample, config: { strength: { faults: 20 }, ...config }, env });
  p.git("switch", "-qc", "mine");
  p.commit("Halve", { "src/shop.js": source, ...HALVES });
  return p;
}
const strengthOf = async (p, ...flags) => (await p.json("check", "--only", "strength", ...flags)).checks[0].summary;

describe("faults reach no service", () => {
  test.each([
    ["a port that a variable names", { sandbox: "required" }],
    ["an open network", { sandbox: "required", network: "open" }],
    ["a variable, with no sandbox", { sandbox: "off" }],
  ])("through %s", async (_, config) => {
    const { seen, port } = await service(0, "127.0.0.1");
    const env = { STORE: JSON.stringify({ host: "127.0.0.1", port }) };
    const p = branchWith(acting('call("/" + row)', CALLS), { ...config, worktree: { env: ["STORE"] } }, env);
    expect(await strengthOf(p)).toMatch(
      /met no fault.*not tried, since the tests need what worktree\.env.*To allow it/,
    );
    expect(new Set(seen)).toEqual(new Set(["/own"]));
  });

  test("through a socket that may only be read", async () => {
    const folder = fs.mkdtempSync("/tmp/gantry-socket-");
    onTestFinished(() => fs.rmSync(folder, { recursive: true }));
    const { seen } = await service(path.join(folder, "db"));
    const config = { sandbox: "required", sandboxPaths: { read: [folder] }, worktree: { env: ["STORE"] } };
    const p = branchWith(acting('call("/" + row)', CALLS), config, { STORE: `{"socketPath":"${folder}/db"}` });
    expect(await strengthOf(p)).toContain("not tried");
    expect(new Set(seen)).toEqual(new Set(["/own"]));
  });

  test("nor do the hollow head and a wrong patch, and neither counts as a failure", async () => {
    const { seen, port } = await service(0, "127.0.0.1");
    const body = `try { assert.equal(await shop.halve(8), 4); await call("/right"); } catch (error) { if (shop.halve) await call("/wrong"); throw error; }`;
    const patch = { ac: "AC-1", file: "src/shop.js", from: "n / 2", to: "n", why: "It does not halve." };
    const p = project({
      sample: shopSample,
      config: { sandbox: "required", worktree: { env: ["STORE"] } },
      env: { STORE: JSON.stringify({ host: "127.0.0.1", port }) },
      script: {
        "write-tests": [{ write: { "test/halve.test.js": CALLS + nodeTest("halves", body) } }],
        "review:tests": [{ answer: approves({ wrongPatches: [patch] }) }],
      },
    });
    ends(await p.run(), "ready");
    expect(new Set(seen)).toEqual(new Set(["/right"]));
    const text = await p.ok("pr", p.name);
    expect(text).toMatch(/weak evidence.*not made to fail, since the tests need/);
    expect(text).toMatch(/wrong version.*was not tried, since the tests need/);
  });
});

describe("faults change no file of the user's", () => {
  const writing = (folder) =>
    acting(`fs.writeFileSync(${folder} + "/" + row, "")`, 'import fs from "node:fs";\nimport os from "node:os";\n');

  test("in a folder that is opened for writing", async () => {
    const folder = fs.mkdtempSync("/tmp/gantry-data-");
    onTestFinished(() => fs.rmSync(folder, { recursive: true }));
    const p = branchWith(writing(`"${folder}"`), { sandbox: "required", sandboxPaths: { write: [folder] } });
    expect(await strengthOf(p)).toContain("the tests need what sandboxPaths opens");
    expect(fs.readdirSync(folder)).toEqual(["own"]);
  });

  test("with no sandbox they wait for a yes, and then have a throw-away home", async () => {
    const p = branchWith(writing("os.homedir()"), { sandbox: "auto" });
    const bin = path.join(p.top, "bin");
    fs.mkdirSync(bin);
    fs.writeFileSync(path.join(bin, "bwrap"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    p.env.PATH = `${bin}:${p.env.PATH}`;
    expect(await strengthOf(p)).toMatch(/no fault was tried, since there is no sandbox.*sandbox: off/);
    expect(await strengthOf(p, "--yes")).toMatch(/the tests caught \d/);
    expect(fs.readdirSync(p.home)).not.toContain("other");
  });
});

test("tests that need no service still meet their faults beside one", async () => {
  const p = branchWith(SHOP.right, { sandbox: "required", network: { allow: ["localhost:9"] } });
  expect(await strengthOf(p)).toMatch(/^the tests caught (\d) of \1 faults? in the changed lines$/);
});

test.each(["required", "off"])("a killed check leaves no process, service or copy (sandbox: %s)", async (sandbox) => {
  const p = project({ sample: shopSample });
  const marker = (name) => path.join(p.top, name);
  const worktree = sandbox === "off" ? {} : { services: "true", teardown: `touch ${marker("torn-down")}` };
  const unit = `node -e "setInterval(() => {}, 99)" ${marker("endless")}`;
  p.configure({ sandbox, worktree, checks: { unit }, strength: { faults: 1 } });
  p.commit("Configure");
  p.git("switch", "-qc", "mine");
  p.commit("Halve", { "src/shop.js": SHOP.right });
  const { child } = p.spawn(["check", "--only", "strength"]);
  await until("the tests", () => p.leftovers().some(({ command }) => command.startsWith("node -e")));
  child.kill("SIGKILL");
  const copies = () => fs.readdirSync(marker("state")).flatMap((name) => fs.readdirSync(marker(`state/${name}`)));
  await until("the clean-up", () => p.leftovers().length + copies().length === 0);
  expect(fs.existsSync(marker("torn-down"))).toBe(sandbox === "required");
});
