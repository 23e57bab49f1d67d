// What a person does on the page becomes the same message that the command would send.
import { PassThrough } from "node:stream";
import * as z from "zod";
import { shownAtGate } from "../../engine/messages.ts";
import { ROLES } from "../../engine/pipeline.ts";
import type { Repo } from "../../git/repo.ts";
import type { RunFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { send } from "../../run/send.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { UserError } from "../../system/errors.ts";
import { Terminal } from "../terminal.ts";
import type { World } from "../world.ts";
import type { Action } from "./api.ts";

const text = z.string().trim().min(1, "the text is empty");
const action: z.ZodType<Action> = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("answered"), question: z.string(), answer: text }),
  z.strictObject({ type: z.literal("approved"), choice: z.string(), gate: z.int(), seen: z.string().optional() }),
  z.strictObject({ type: z.literal("rejected"), text, gate: z.int() }),
  z.strictObject({ type: z.literal("steered"), role: z.enum(ROLES), text }),
  z.strictObject({ type: z.enum(["paused", "resumed", "round-allowed", "retried"]) }),
]);
const request = z.strictObject({ id: z.string(), action });

/** For a command that the page calls: it must neither print in the viewer's terminal nor ask there. */
export function unattended(world: World): World {
  const stream = new PassThrough().resume() as unknown as NodeJS.ReadStream & NodeJS.WriteStream;
  return { ...world, terminal: new Terminal({ stdin: stream, stdout: stream, stderr: stream }, world.env) };
}

/** False if the supervisor is busy, and the message waits for it. */
export async function act(
  world: World,
  repo: Repo,
  files: RunFiles,
  secrets: Secrets,
  body: unknown,
): Promise<boolean> {
  const { data, error } = request.safeParse(body);
  if (!data)
    throw new UserError("this cannot be sent", { why: error.issues[0]?.message, fix: "correct it, and send it again" });
  const { state } = readRecord(files.record);
  const outdated = { fix: "read what the page shows now, and decide again" };
  if (state.id !== data.id) throw new UserError(`run ${files.name} has been started over`, outdated);
  if (data.action.type === "approved" && data.action.seen === undefined && shownAtGate(state))
    throw new UserError("this approval names no text", outdated);
  if (data.action.type !== "resumed") return send(world, repo, files, secrets.maskProse(data.action));
  // The command also looks whether another clone has taken the run.
  await (await import("../resume.ts")).resume(unattended(world), files.name, {});
  return true;
}
