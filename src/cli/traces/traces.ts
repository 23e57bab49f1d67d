// Sends spans from a process of its own, so that no run ever waits for a collector.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openRepo } from "../../git/repo.ts";
import { selectRuns } from "../../operations/status.ts";
import type { Span } from "../../ports/telemetry.ts";
import { History } from "../../run/history.ts";
import { hasRecord, type RunFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { errorCode, errorText, UserError } from "../../system/errors.ts";
import { readIfThere, sizeOf, writeWhole } from "../../system/files.ts";
import { holderOf, unlock, waitForLock } from "../../system/lock.ts";
import { plural } from "../../system/text.ts";
import { showError } from "../show-error.ts";
import { EXIT, type World } from "../world.ts";
import { collectorOf } from "./collector.ts";
import { spansOf } from "./spans.ts";

const BATCH = 500;
const LOOK_EVERY = 200;
const AFTER_FAILURE = 15_000;

type Send = (spans: Span[]) => Promise<void>;

/** Sends the spans that have ended since the last event that was sent, and counts them. */
async function sendNew(files: RunFiles, send: Send): Promise<number> {
  const lock = path.join(files.folder, "traces-owner");
  const ledger = path.join(files.folder, "traces-sent");
  await waitForLock(lock, LOOK_EVERY);
  try {
    const history = new History();
    let retrieved = 0;
    const { state } = readRecord(files.record, (event) => {
      history.take(event);
      // What ended in another clone was that clone's to send.
      if (event.type === "retrieved") retrieved = event.seq;
    });
    const [id, seq] = (readIfThere(ledger) ?? "").split(" ");
    const sent = Math.max(retrieved, id === state.id ? Number(seq) : 0);
    const fresh = spansOf(state, history).filter((each) => each.seq > sent);
    for (let rest = fresh; rest.length > 0;) {
      const upTo = rest.slice(0, BATCH).at(-1)?.seq ?? 0;
      await send(rest.filter((each) => each.seq <= upTo).map(({ span }) => span));
      writeWhole(ledger, `${state.id} ${upTo}`);
      rest = rest.filter((each) => each.seq > upTo);
    }
    return fresh.length;
  } finally {
    unlock(lock);
  }
}

export async function traces(world: World, names: string[], { follow }: { follow?: boolean }): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const collector = collectorOf(repo, world.env);
  if (!collector)
    throw new UserError("traces are off", {
      fix: "set telemetry.endpoint in .gantry/config.yaml, or OTEL_EXPORTER_OTLP_ENDPOINT",
    });
  const telemetry = await world.ports.telemetry();
  let quietUntil = 0;
  const send: Send = (spans) =>
    telemetry.send(collector, spans).catch((cause: unknown) => {
      quietUntil = Date.now() + AFTER_FAILURE;
      throw new UserError(`the collector at ${new URL(collector.url).origin} took no spans`, {
        why: errorText(cause) || errorCode(cause),
        fix: "they are kept; once it works: gantry traces",
        cause,
      });
    });

  // For each run: the size of its record when all of it had been sent.
  const open = new Map(selectRuns(repo, names).map((files) => [files, -1]));
  let count: number = 0;
  let code: number = EXIT.done;
  while (open.size > 0) {
    for (const [files, sent] of open) {
      const goesOn = follow === true && holderOf(files.owner) !== undefined;
      const size = sizeOf(files.record);
      if (!goesOn) open.delete(files);
      if (size === sent || !hasRecord(files) || (goesOn && Date.now() < quietUntil)) continue;
      const before = quietUntil;
      try {
        count += await sendNew(files, send);
        if (goesOn) open.set(files, size);
      } catch (error) {
        const isCollector = quietUntil !== before;
        if (isCollector && !follow) throw error;
        if (!isCollector) open.delete(files);
        showError(world.terminal, error);
        code = EXIT.failed;
      }
    }
    if (open.size > 0) await sleep(LOOK_EVERY);
  }
  world.terminal.out(`Sent ${plural(count, "span")}.`);
  return code;
}
