import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Message } from "../../engine/events.ts";
import { shownAtGate } from "../../engine/messages.ts";
import { ROLES } from "../../engine/pipeline.ts";
import type { Repo } from "../../git/repo.ts";
import { unattended } from "../../operations/caller.ts";
import { resume } from "../../operations/resume.ts";
import type { RunFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import { readRecord } from "../../run/record.ts";
import { send } from "../../run/send.ts";
import { variablesOf } from "../../run/variables.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { UserError } from "../../system/errors.ts";
import { holderOf } from "../../system/lock.ts";
import type { World } from "../world.ts";
import type { Acted, Action } from "./api.ts";
import { helpsIn } from "./run-detail.ts";

// What a person does on the page becomes the same message that the command would send.

const text = z.string().trim().min(1, "the text is empty");
const action: z.ZodType<Action> = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("answered"), question: z.string(), answer: text }),
  z.strictObject({
    type: z.literal("approved"),
    choice: z.string(),
    gate: z.int(),
    seen: z.string().optional(),
    note: text.optional(),
  }),
  z.strictObject({ type: z.literal("rejected"), text, gate: z.int() }),
  z.strictObject({ type: z.literal("steered"), role: z.enum(ROLES), text }),
  z.strictObject({ type: z.enum(["paused", "resumed", "reloaded", "round-allowed", "retried"]) }),
  z.strictObject({ type: z.literal("path-allowed"), path: text }),
  z.strictObject({ type: z.literal("host-allowed"), host: text }),
  z.strictObject({ type: z.literal("check-skipped"), name: text }),
]);
const request = z.strictObject({ id: z.string(), action });

/** A stop whose cause remains comes back within moments. */
const SETTLING = 1500;

async function stopAfter({ ports }: World, repo: Repo, files: RunFiles): Promise<Acted["stop"]> {
  const end = Date.now() + SETTLING;
  while (Date.now() < end) {
    const { status, reason } = (await observe(repo, ports.tracker, files)).status;
    if (status === "blocked" || status === "failed") return { status, reason };
    if (status !== "running" && status !== "interrupted") break;
    await sleep(100);
  }
  return undefined;
}

/** A supervisor that the page starts has the viewer's variables. */
function requireVariables({ env }: World, files: RunFiles): void {
  const missing = holderOf(files.owner) ? [] : variablesOf(files).filter((name) => env[name] === undefined);
  if (missing.length === 0) return;
  throw new UserError(`run ${files.name} began with ${missing.join(", ")}, which gantry view does not have`, {
    why: "its next turn would go without, so nothing was sent",
    fix: "start gantry view from a shell that has them, or use the command in the next step there",
  });
}

export async function act(world: World, repo: Repo, files: RunFiles, secrets: Secrets, body: unknown): Promise<Acted> {
  const { data, error } = request.safeParse(body);
  if (!data)
    throw new UserError("this cannot be sent", { why: error.issues[0]?.message, fix: "correct it, and send it again" });
  const { state } = readRecord(files.record);
  const outdated = { fix: "read what the page shows now, and decide again" };
  if (state.id !== data.id) throw new UserError(`run ${files.name} has been started over`, outdated);
  if (data.action.type === "approved" && data.action.seen === undefined && shownAtGate(state))
    throw new UserError("this approval names no text", outdated);
  const { action: asked } = data;
  if (["path-allowed", "host-allowed", "check-skipped"].includes(asked.type)) {
    const named = helpsIn((await observe(repo, world.ports.tracker, files)).status);
    if (!named.some((help) => isDeepStrictEqual(help, asked)))
      throw new UserError("the run's next step does not name this", outdated);
  }
  const goesOn = asked.type !== "paused" && asked.type !== "steered";
  if (goesOn) requireVariables(world, files);
  let applied = true;
  // The command also looks whether another clone has taken the run.
  if (asked.type === "resumed" || asked.type === "reloaded")
    await resume(unattended(world), files.name, { reloadConfig: asked.type === "reloaded" });
  else applied = await send(world, repo, files, secrets.maskProse(asked as Message));
  return {
    applied,
    stop:
      applied && goesOn && state.stop?.status !== "awaiting_human" ? await stopAfter(world, repo, files) : undefined,
  };
}
