// Each runner as {config, env, home, start, stop} for one test. `stop` and `start` take its connection away and back.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { project } from "../../../kit/project.js";
import { standInCoder } from "./coder.js";
import { startSshd } from "./sshd.js";

async function inNewFolder(make) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-far-")));
  const stage = await make(top);
  onTestFinished(async () => {
    await stage.stop();
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });
  return stage;
}

export const overSsh = () => inNewFolder(startSshd);
export const inCoder = () => inNewFolder(standInCoder);

/** A scratch project whose runs use that runner. */
export const projectOn = (stage, { config, runner, env, ...rest } = {}) =>
  project({ ...rest, config: { ...config, runner: { ...stage.config, ...runner } }, env: { ...stage.env, ...env } });
