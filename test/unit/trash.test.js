import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { discard } from "../../src/workspace/copies/trash.ts";

test("a discarded folder is removed with its locked folders, and what its links lead to stays", async () => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-trash-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const at = (name) => path.join(home, name);
  for (const folder of ["mine", "copy/locked"]) {
    fs.mkdirSync(at(folder), { recursive: true });
    fs.writeFileSync(at(`${folder}/file`), "");
  }
  for (const link of ["link", "copy/link"]) fs.symlinkSync(at("mine"), at(link));
  fs.chmodSync(at("copy/locked"), 0o500);

  await Promise.all(["copy", "link", "missing"].map((name) => discard(home, at(name))));
  await expect.poll(() => fs.readdirSync(home)).toEqual(["mine"]);
  expect(fs.readdirSync(at("mine"))).toEqual(["file"]);
});
