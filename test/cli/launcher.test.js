import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { BIN } from "../kit/scratch.js";

let dist;
const version = () => execFileSync(process.execPath, [path.join(dist, "gantry.js"), "--version"], { encoding: "utf8" });
const cached = () =>
  fs
    .readdirSync(path.join(dist, "compiled"), { recursive: true })
    .filter((file) => file.endsWith(".js"))
    .map((file) => path.join(dist, "compiled", file));

beforeEach(() => {
  dist = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-dist-"));
  fs.cpSync(path.dirname(BIN), dist, { recursive: true, filter: (file) => !/\/(compiled|site)$/.test(file) });
});
afterEach(() => fs.rmSync(dist, { recursive: true }));

test("compiled code is stored once, and used from then on", () => {
  const first = version();
  const inodes = () => cached().map((file) => fs.statSync(file).ino);
  const stored = inodes();
  expect(stored.length).toBeGreaterThan(0);
  expect(version()).toBe(first);
  expect(inodes()).toEqual(stored);
});

test("a file that has changed is compiled again, even if its length is the same", () => {
  const old = version().trim();
  const other = old.replace(/\d/g, "7");
  const main = path.join(dist, "main.js");
  fs.writeFileSync(main, fs.readFileSync(main, "utf8").replaceAll(old, other));
  expect(version().trim()).toBe(other);
});

test("a cache that is cut short, or cannot be written, does no harm", () => {
  const first = version();
  for (const file of cached()) fs.truncateSync(file, fs.statSync(file).size - 100);
  expect(version()).toBe(first);
  fs.rmSync(path.join(dist, "compiled"), { recursive: true });
  fs.writeFileSync(path.join(dist, "compiled"), "");
  expect(version()).toBe(first);
});
