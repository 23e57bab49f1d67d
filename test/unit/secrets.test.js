import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Secrets } from "../../src/secrets/secrets.ts";

test("a secret that straddles two reads of a large log is masked in place", () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-secrets-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const padding = "x".repeat(1024 * 1024 - 4);
  fs.writeFileSync(path.join(folder, "stdout"), `${padding}open-sesame, open-sesame`);
  new Secrets({ CAVE_PASSWORD: "open-sesame" }).maskLogs(folder);
  expect(fs.readFileSync(path.join(folder, "stdout"), "utf8").slice(padding.length)).toBe("***********, ***********");
});

test("a password that is also a word is masked in prose, and breaks no command or path", () => {
  const event = { summary: "Logged in with postgres.", proofs: [{ command: "psql -U postgres" }], file: "postgres.js" };
  expect(new Secrets({ DB_PASSWORD: "postgres" }).maskProse(event)).toEqual({
    ...event,
    summary: "Logged in with ***.",
  });
});

test("short values, paths and variables of other names are no secrets", () => {
  const secrets = new Secrets({ A_TOKEN: "true", CLOUD_CREDENTIALS: os.tmpdir(), KEYBOARD_LAYOUT: "international" });
  expect(secrets.mask(`true ${os.tmpdir()} international`)).toBe(`true ${os.tmpdir()} international`);
});
