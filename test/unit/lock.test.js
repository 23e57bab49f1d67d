import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";

// Each contender adds one to a counter while it holds the lock, and at last dies with the lock in its hands.
const CONTENDER = `const fs = require("node:fs");
const { tryLock, unlock } = require("./lock.cjs");
for (let turn = 1; turn <= 40; turn += 1) {
  while (!tryLock("lock"));
  fs.writeFileSync("count", String(Number(fs.readFileSync("count", "utf8")) + 1));
  if (turn < 40) unlock("lock");
}`;

test("real processes never hold a lock together, and a dead holder's lock is free", async () => {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-lock-"));
  onTestFinished(() => fs.rmSync(cwd, { recursive: true }));
  const input = fileURLToPath(new URL("../../src/system/lock.ts", import.meta.url));
  await build({ input, platform: "node", output: { format: "cjs", file: path.join(cwd, "lock.cjs") } });
  fs.writeFileSync(path.join(cwd, "count"), "0");

  await Promise.all([1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, ["-e", CONTENDER], { cwd })));
  expect(fs.readFileSync(path.join(cwd, "count"), "utf8")).toBe("160");
});
