// A login's token works once. A turn that holds it fails when another process, such as the user's own session, renews it.
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import type { TurnResult } from "../../engine/events.ts";
import { seatAt } from "../../engine/transitions.ts";
import type { Harness } from "../../ports/harness.ts";
import type { JobEnd } from "../../ports/runner.ts";
import { readJson } from "../../system/files.ts";
import { agentNeeds } from "../../workspace/sandbox/agent.ts";
import type { TurnAtWork } from "./at-work.ts";

/** A turn can write its login too, so without a limit it could earn repeats for ever. */
const MOST_REPEATS = 2;

const stamps = z.record(z.string(), z.string()).catch({});
const stampsFile = (folder: string): string => path.join(folder, "logins");

/** Changes whenever the file is written or replaced, and tells nothing of its content. */
function stampOf(file: string): string | undefined {
  const stats = fs.statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.ino} ${stats.mtimeNs}` : undefined;
}

/** On file, for the supervisor that adopts the job in `folder`. */
export async function noteLogins({ run, turn }: TurnAtWork, folder: string): Promise<void> {
  const { places } = await agentNeeds(run.workspace, turn.agent);
  const logins = places.filter(({ use }) => use === "write").map(({ path: file }) => [file, stampOf(file)]);
  fs.writeFileSync(stampsFile(folder), JSON.stringify(Object.fromEntries(logins)));
}

/** A login that is gone was ended, not renewed. */
const wasRenewed = (folder: string): boolean =>
  Object.entries(stamps.parse(readJson(stampsFile(folder)))).some(
    ([file, before]) => (stampOf(file) ?? before) !== before,
  );

/** `result`, or one that has the turn repeated for free, if it may have failed on a login that has since been renewed. */
export function afterRenewal<Result extends TurnResult>(
  { run, turn }: TurnAtWork,
  { logIn }: Harness,
  { folder, end }: { folder: string; end: JobEnd },
  result: Result,
): Result | Extract<TurnResult, { kind: "lost" }> {
  const own: TurnResult = result;
  // A script that starts an agent program tells of a refused login by its exit code alone.
  const mayBeLogin =
    own.kind === "unusable" ? own.fix === logIn : own.kind === "crashed" && end.kind === "exited" && end.code !== 0;
  const repeats = mayBeLogin && seatAt(run.state, turn.focus).renewals < MOST_REPEATS && wasRenewed(folder);
  return repeats ? { kind: "lost", loginRenewed: true } : result;
}
