import fs from "node:fs";
import path from "node:path";
import type { Repo } from "../../git/repo.ts";
import type { Progress } from "../../ports/remote-runner.ts";
import { runFiles } from "../../run/layout.ts";
import { MAX_LOG } from "../../run/logs.ts";
import { readRecord } from "../../run/record.ts";
import { Secrets } from "../../secrets/secrets.ts";
import type { Env } from "../../system/env.ts";
import { unlessMissing } from "../../system/errors.ts";
import { sizeOf } from "../../system/files.ts";
import { learnCopiedSecrets } from "../../workspace/copies/copied-secrets.ts";
import { keyIn } from "../jobs.ts";

/** Each call gives the whole lines that a turn has printed since the last, with this machine's secrets blanked. */
export function tailOf(env: Env, repo: Repo, id: string): () => Promise<Progress["log"]> {
  const files = runFiles(repo, keyIn(id));
  const file = path.join(files.turn(Number(/\/turn-(\d+)/.exec(id)?.[1])), "stdout");
  const secrets = new Secrets(env);
  let offset = 0;
  return async () => {
    const length = Math.min(sizeOf(file), MAX_LOG) - offset;
    if (length <= 0) return undefined;
    if (offset === 0) await learnCopiedSecrets(secrets, repo, readRecord(files.record).state);
    const fd = unlessMissing(() => fs.openSync(file, "r"));
    if (fd === undefined) return undefined;
    const buffer = Buffer.alloc(length);
    fs.readSync(fd, buffer, 0, length, offset);
    fs.closeSync(fd);
    const lines = buffer.subarray(0, buffer.lastIndexOf("\n") + 1);
    offset += lines.length;
    return lines.length === 0
      ? undefined
      : { offset: offset - lines.length, bytes: secrets.blank(lines).toString("base64") };
  };
}
