// What tools are told where the sandbox has no namespaces, as on macOS. The tools are real. The sandbox is a stand-in
// that confines nothing, so this shows where they look, and not what a Mac allows.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { sandbox as java } from "../../../src/toolchains/java/sandbox.ts";
import { sandbox as javascript } from "../../../src/toolchains/javascript/sandbox.ts";
import { RuleSet } from "../../../src/workspace/sandbox/rule-set.ts";
import { StandIns } from "../../../src/workspace/sandbox/stand-ins.ts";
import { write } from "../harnesses/offline.mjs";

const sandbox = { hasNamespaces: false, canLayer: () => Promise.resolve(false) };

function homeWith(files) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry moved-")));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const own = { PATH: process.env.PATH, HOME: path.join(top, "home"), TMPDIR: top };
  write(own.HOME, files);
  async function jobOf(needs) {
    const rules = new RuleSet();
    const standIns = new StandIns({ sandbox, copy: { meta: path.join(top, "meta") }, rules, seeds: true });
    for (const place of needs.places(own)) await standIns.place(place);
    const env = { ...own, ...standIns.env };
    const writable = rules.list().flatMap((rule) => (rule.access === "write" ? [rule.path] : []));
    return { env: { ...env, ...needs.variables(env) }, writable };
  }
  return { top, home: own.HOME, jobOf };
}

const DIST = "wrapper/dists/gradle-9-bin/abc";
const GRADLE = { [`.gradle/${DIST}/gradle-9/lib/a.jar`]: "", [`.gradle/${DIST}/gradle-9-bin.zip.ok`]: "" };

test("the copy's Gradle home has the user's distributions, in a folder where the wrapper can take its lock", async () => {
  const { home, jobOf } = homeWith(GRADLE);
  const { env, writable } = await jobOf(java);
  const dist = path.join(env.GRADLE_USER_HOME, DIST);
  expect([fs.realpathSync(dist), writable]).toEqual([dist, expect.arrayContaining([env.GRADLE_USER_HOME])]);
  expect(fs.readdirSync(dist).map((name) => fs.realpathSync(path.join(dist, name)))).toEqual(
    ["gradle-9", "gradle-9-bin.zip.ok"].map((name) => path.join(home, ".gradle", DIST, name)),
  );
  expect(writable.filter((each) => each.startsWith(home))).toEqual([]);
});

test("a link that a process left in its cache does not have gantry write or delete elsewhere", async () => {
  const { home, jobOf } = homeWith({ ...GRADLE, "mine/abc/gradle-9/notes": "" });
  const folder = path.dirname(path.join((await jobOf(java)).env.GRADLE_USER_HOME, DIST));
  fs.rmSync(folder, { recursive: true });
  fs.symlinkSync(path.join(home, "mine"), folder);
  const listing = () => execFileSync("find", [home], { encoding: "utf8" });
  const before = listing();
  await jobOf(java);
  expect([listing(), fs.existsSync(path.join(folder, "abc/gradle-9/lib/a.jar"))]).toEqual([before, true]);
});

test("Java takes the job's folders, and IPv4 on a shared loopback", async () => {
  const { top, home, jobOf } = homeWith({});
  const { env } = await jobOf(java);
  const settings = (isShared) =>
    spawnSync("java", ["-XshowSettings:properties", "-version"], {
      env: { ...env, ...java.viaProxy({ port: 1, isShared }, env) },
      encoding: "utf8",
    }).stderr.match(/(?:java\.io\.tmpdir|preferIPv4Stack|user\.home) = .*/g);
  expect(settings(true)).toEqual([`java.io.tmpdir = ${top}`, "preferIPv4Stack = true", `user.home = ${home}`]);
  expect(settings(false)).toHaveLength(2);
});

test("node-gyp keeps its headers in a folder of the copy's, and npm does not warn of that", async () => {
  const { top, jobOf } = homeWith({});
  const { env, writable } = await jobOf(javascript);
  write(top, { "package.json": { scripts: { headers: "node-gyp list --verbose" } } });
  const { stderr } = spawnSync(which.sync("npm"), ["run", "headers", "--no-update-notifier"], {
    cwd: top,
    env,
    encoding: "utf8",
  });
  expect(writable).toContain(/node-gyp dir: (.*)/.exec(stderr)?.[1]);
  expect(stderr).not.toContain("npm warn");
});

test("Playwright is sent to a folder of the copy's that has the user's browsers", async () => {
  const { env, writable } = await homeWith({
    "Library/Caches/ms-playwright/chromium-1/INSTALLATION_COMPLETE": "",
  }).jobOf(javascript);
  expect(writable).toContain(env.PLAYWRIGHT_BROWSERS_PATH);
  expect(fs.readdirSync(path.join(env.PLAYWRIGHT_BROWSERS_PATH, "chromium-1"))).toEqual(["INSTALLATION_COMPLETE"]);
});
