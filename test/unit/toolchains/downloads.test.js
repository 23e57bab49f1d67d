// The logs are scripted, in the words of each tool's source.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { refusalsFile } from "../../../src/workspace/sandbox/confine.ts";
import { refusalBehind } from "../../../src/workspace/sandbox/refusal.ts";

test.for([
  [
    "Downloading Chromium 143 from https://cdn.playwright.dev/a.zip",
    "storage.googleapis.com",
    /^run `npx playwright install`/,
  ],
  ["Downloading https://services.gradle.org/distributions/a.zip", "github.com", /^run `\.\/gradlew --version`/],
  ["Downloading the fixtures", "github.com", /^if it should reach that/],
])("after %s, a refusal of %s first advises %s", ([line, host, advice]) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-downloads-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(path.join(folder, "confinement"), '{"rules": []}');
  fs.writeFileSync(refusalsFile(folder), `${host} ${host}\n`);
  const workspace = { name: "a", env: { HOME: folder } };
  expect(refusalBehind(workspace, folder, `${line}\nUnable to tunnel through proxy`, true).fix).toMatch(advice);
});
