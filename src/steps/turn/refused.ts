// A turn that the sandbox has stopped waits for a person, since another attempt would end the same way.
import type { TurnResult } from "../../engine/events.ts";
import type { JobEnd } from "../../ports/runner.ts";
import { readEnd } from "../../system/files.ts";
import { anyRefusal, noteRefusals, refusalBehind } from "../../workspace/sandbox/refusal.ts";
import type { TurnAtWork } from "./at-work.ts";
import { turnFiles } from "./files.ts";

const LAST_WORDS = 4096;

/** `result`, or what it becomes given what the job in `folder` was refused. */
export function afterRefusals<Result extends TurnResult>(
  { run: { workspace }, turn }: TurnAtWork,
  folder: string,
  end: JobEnd,
  result: Result,
): Result | Extract<TurnResult, { kind: "unusable" }> {
  noteRefusals(workspace, folder);
  const own: TurnResult = result;
  if (own.kind === "blocked") {
    const refusal = refusalBehind(workspace, folder, own.reason, false) ?? anyRefusal(workspace, folder);
    return refusal
      ? { ...result, reason: `${own.reason} (${refusal.reason})`, fix: refusal.fix, remedies: refusal.remedies }
      : result;
  }
  // One that ended well and answered badly was not stopped by anything.
  const hasFailed = own.kind === "crashed" && end.kind !== "answered" && !(end.kind === "exited" && end.code === 0);
  if (own.kind !== "unusable" && !(own.kind === "crashed" && hasFailed)) return result;

  const { stdout, stderr } = turnFiles(folder);
  // A program's stream also holds what its tools printed, and it makes calls of its own that may fail unseen.
  const isScript = turn.agent.harness === "command";
  const said = [own.reason, readEnd(stderr, LAST_WORDS), isScript ? readEnd(stdout, LAST_WORDS) : ""].join("\n");
  const refusal = refusalBehind(workspace, folder, said, isScript && end.kind === "exited");
  if (refusal) return { ...refusal, kind: "unusable", reason: `${own.reason}, and ${refusal.reason}` };
  const other = anyRefusal(workspace, folder);
  return other ? { ...result, reason: `${own.reason} (${other.reason}; ${other.fix})` } : result;
}
