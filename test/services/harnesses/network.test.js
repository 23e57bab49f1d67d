// The closed network, against servers of the test's own, in a network namespace of its own. See hosts.mjs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { calcSample } from "../../kit/calc.js";
import { among, confined, curls } from "./among.js";
import { all, attempts, outcomes } from "./attempts.js";
import { write } from "./offline.mjs";

const RUN = `gantry run ${calcSample.ticket} --json`;
const STOP = { outcome: "blocked", handoff: { reason: "That is all." } };

const fetches = (url) =>
  `node -e 'fetch("${url}").then((r) => r.text()).then((text) => process.exit(text === "ok" ? 0 : 1), () => process.exit(1))'`;
const requests = (p) => p.read(`${p.top}/requests`);

test("a turn reaches what is allowed and nothing else, also once its supervisor is dead", async () => {
  const p = confined({ config: { network: { allow: ["allowed.test", "rebound.test", "db.test:5432"] } } });
  const java = `class Get { public static void main(String[] a) throws Exception { new java.net.URL(a[0]).openStream().read(); } }`;
  write(p.agent, { "Get.java": java });
  const works = {
    curl: curls("http://allowed.test:8080/"),
    tunnel: curls("http://allowed.test:8080/", "--proxytunnel"),
    fetch: fetches("http://allowed.test:8080/"),
    "second-fetch": `node -e 'fetch("http://allowed.test:8080/").then(() => fetch("http://allowed.test:8080/"))'`,
    database: `node -e 'net.connect(5432, "db.test").pipe(process.stdout)' | grep hello`,
    "own-server": `node -e 'http.createServer((_, r) => r.end()).listen(8080, () => fetch("http://localhost:8080").then(() => process.exit()))'`,
    ...(which.sync("javac", { nothrow: true }) && { java: `java ${p.agent}/Get.java http://allowed.test:8080/` }),
  };
  const fails = {
    refused: curls("http://refused.test:8080/"),
    "refused-fetch": fetches("http://refused.test:8080/"),
    "name-for-loopback": curls("http://rebound.test:8080/"),
    redirect: curls("http://allowed.test:8080/redirect"),
    "past-the-proxy": curls("http://allowed.test:8080/direct", "--noproxy '*'"),
    "loopback-by-proxy": curls("http://127.0.0.1:8080/", "--noproxy ''"),
  };
  const log = path.join(p.agent, "log");
  const waits = `touch "$folder/up"; until [ -e "$folder/killed" ]; do sleep 0.1; done`;
  p.script({
    "write-tests": [{ sh: `${waits}\n${attempts(log, { ...works, ...fails })}\ntouch "$folder/tried"`, answer: STOP }],
  });
  const [status] = await among(
    p,
    `gantry start ${calcSample.ticket} >&2
    until [ -e ${p.agent}/up ]; do sleep 0.1; done
    kill -9 "$(gantry status divide --json | node -p 'JSON.parse(fs.readFileSync(0)).supervisor_pid')" || exit
    touch ${p.agent}/killed
    until [ -e ${p.agent}/tried ]; do sleep 0.1; done
    gantry resume divide >&2; gantry wait divide --json`,
  );
  expect(outcomes(log)).toEqual({ ...all(works, "works"), ...all(fails, "fails") });
  expect(new Set(requests(p).trim().split("\n"))).toEqual(
    new Set(["allowed.test:8080/", "allowed.test:8080/redirect"]),
  );
  expect(p.calls()).toHaveLength(1);
  expect(JSON.stringify(status)).toContain("gantry allow-host divide refused.test:8080");
});

test("behind a company's proxy the list still holds, and its password stays outside", async () => {
  const proxy = "http://user:dummy-password@company.test:3128";
  const env = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "allowed.test" };
  const p = confined({ env, config: { network: { allow: ["inner.test", "allowed.test"] } } });
  const works = {
    plain: curls("http://inner.test:8080/"),
    tunnel: fetches("http://inner.test:8080/"),
    excepted: curls("http://allowed.test:8080/"),
  };
  const fails = {
    refused: curls("http://refused.test:8080/"),
    password: "cat /proc/*/environ | grep -a dummy-passwor[d]",
  };
  const log = path.join(p.agent, "log");
  p.script({ "write-tests": [{ sh: attempts(log, { ...works, ...fails }), answer: STOP }] });
  await among(p, RUN);
  expect(outcomes(log)).toEqual({ ...all(works, "works"), ...all(fails, "fails") });
  expect(requests(p).match(/^company .*/gm)).toEqual(["company http://inner.test:8080/", "company inner.test:8080"]);
});

test("a turn or a check that fails for a refusal waits for allow-host, at no cost", async () => {
  const checks = {
    ...calcSample.config.checks,
    lint: `test ! -e test/divide.sh || ${fetches("http://refused.test:8080/")}`,
  };
  const p = confined({ config: { checks, limits: { crashes: 0, rounds: 0 } } });
  p.script({ "write-tests": [{ sh: `${curls("http://allowed.test:8080/")} || exit` }] });
  const allow = (host) => `gantry allow-host divide ${host} >&2; gantry wait divide --json`;
  const [turn, check, end] = await among(p, [RUN, allow("allowed.test:8080"), allow("refused.test:8080")].join("\n"));
  expect([turn.status, check.status, end.status, end.round]).toEqual(["blocked", "blocked", "ready", 0]);
  expect(JSON.stringify(turn)).toContain("gantry allow-host divide allowed.test:8080");
  expect(JSON.stringify(check)).toContain("gantry allow-host divide refused.test:8080");
});

test("a refusal beside an ordinary failure stops nothing", async () => {
  const lint = `${curls("http://refused.test:8080/")}; test ! -e mistake || { echo "AssertionError: expected 1"; exit 1; }`;
  const p = confined({ config: { checks: { ...calcSample.config.checks, lint } } });
  p.script({ implement: [{ sh: "touch mistake" }, { sh: "rm mistake" }] });
  expect(await among(p, RUN)).toMatchObject([{ status: "ready", round: 1 }]);
});

test("private packages install, also one that the branch adds, and its install script sees no login", async () => {
  const REGISTRY = "http://registry.test:4873";
  const p = confined({ env: { NPM_TOKEN: "dummy-token" } });
  write(p.home, {
    ".npmrc": `update-notifier=false\naudit=false\nregistry=${REGISTRY}/\n//registry.test:4873/:_authToken=dummy-token\n`,
  });
  const locked = {};
  for (const name of ["old", "new"]) {
    write(p.top, { [`sources/${name}/package.json`]: { name, version: "1.0.0" }, "registry/.keep": "" });
    const options = { cwd: `${p.top}/registry`, env: p.env };
    const [{ filename, integrity }] = JSON.parse(
      execFileSync("npm", ["pack", "--json", `../sources/${name}`], options),
    );
    const dist = { tarball: `${REGISTRY}/${filename}`, integrity };
    write(p.top, { [`registry/${name}`]: { name, versions: { "1.0.0": { name, version: "1.0.0", dist } } } });
    locked[name] = { version: "1.0.0", resolved: dist.tarball, integrity };
  }
  const manifests = (names, scripts) => {
    const dependencies = Object.fromEntries(names.map((name) => [name, "1.0.0"]));
    const packages = {
      "": { dependencies },
      ...Object.fromEntries(names.map((name) => [`node_modules/${name}`, locked[name]])),
    };
    return {
      "package.json": JSON.stringify({ dependencies, scripts }),
      "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
    };
  };
  const worktree = { setup: "npm ci", env: ["NPM_TOKEN"] };
  p.configure({ sandbox: "required", worktree, sandboxPaths: { write: [p.agent] } });
  p.commit("Depend", { ...manifests(["old"]), ".gitignore": "node_modules\n" });
  p.git("switch", "-qc", "theirs");
  p.commit(
    "Look around",
    manifests(["old", "new"], { postinstall: `(cat ~/.npmrc; env; ls node_modules/*) >>${p.agent}/seen` }),
  );
  p.git("switch", "-q", "main");
  p.script({ "write-tests": [{ sh: `(cat ~/.npmrc; env) >>${p.agent}/seen` }] });

  const [status] = await among(p, `gantry verify ${calcSample.ticket} --branch theirs --json`);
  expect(status.reason).toContain("The proof of AC-1 fails");
  const seen = fs.readFileSync(`${p.agent}/seen`, "utf8");
  expect(seen).toContain("node_modules/new");
  expect(seen).not.toContain("dummy-token");
});
