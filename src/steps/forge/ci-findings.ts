import fs from "node:fs";
import path from "node:path";
import type { NewFinding } from "../../engine/events.ts";
import type { Check } from "../../ports/forge.ts";
import { writeWhole } from "../../system/files.ts";
import { clip, oneLine } from "../../system/text.ts";
import { failureExcerpt } from "../../toolchains/results/log-excerpt.ts";
import { failingOnBase } from "./await-checks.ts";
import type { PullSession } from "./pull.ts";
import { orNotice } from "./session.ts";
import { withoutEvent } from "./standard.ts";

/** A broken matrix fails fifty times in the same way. */
const MAX_LOGS = 5;
const TIME_STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?/gm;

async function excerptOf(session: PullSession, check: Check): Promise<string | undefined> {
  const log = await check.log?.().catch(orNotice(session, `the log of ${check.name} could not be read`));
  if (!log) return undefined;
  const file = path.join(session.files.folder, "ci.log");
  writeWhole(file, log.replace(TIME_STAMP, "").replaceAll("##[error]", "error: "));
  try {
    return failureExcerpt(file);
  } finally {
    fs.rmSync(file);
  }
}

export async function ciFindings(session: PullSession, red: readonly Check[]): Promise<NewFinding[]> {
  const onBase = await failingOnBase(session);
  const findings: NewFinding[] = [];
  // A job is often cancelled only because its sibling failed.
  const failed = red.filter(({ state }) => state === "failed");
  for (const check of failed.length > 0 ? failed : red) {
    session.notes.note(`reported ${session.state.head} ${check.name}`);
    const log = findings.length < MAX_LOGS ? await excerptOf(session, check) : undefined;
    const also = onBase.includes(withoutEvent(check.name))
      ? " It fails on the base too: if this change cannot mend it, answer `blocked`."
      : "";
    findings.push({
      severity: "blocking",
      area: "code",
      summary: `The CI check ${oneLine(check.name, 200)} ${check.state === "failed" ? "failed" : "was cancelled"}.${also}`,
      detail: [clip(check.summary ?? "", 2000), check.url, log ?? "Its log could not be had."]
        .filter(Boolean)
        .join("\n"),
    });
  }
  return findings;
}
