import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Message } from "../../engine/events.ts";
import { shownAtGate } from "../../engine/messages.ts";
import { ROLES } from "../../engine/pipeline.ts";
import type { Repo } from "../../git/repo.ts";
import { type Caller, unattended } from "../../operations/caller.ts";
import { resume } from "../../operations/resume.ts";
import { cancel, revise } from "../../operations/steer.ts";
import { post } from "../../run/inbox.ts";
import type { RunFiles } from "../../run/layout.ts";
import { observe } from "../../run/observe.ts";
import { send } from "../../run/send.ts";
import { variablesOf } from "../../run/variables.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { UserError } from "../../system/errors.ts";
import { holderOf } from "../../system/lock.ts";
import type { World } from "../world.ts";
import type { Acted, Action } from "./api.ts";
import { helpsFor } from "./helps.ts";

// What a person does on the page becomes the same message that the command would send.

const text = z.string().trim().min(1, "the text is empty");
const texts = z.array(text).min(1);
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
  z.strictObject({ type: z.literal("revised"), requests: texts }),
  z.strictObject({ type: z.enum(["paused", "cancelled"]) }),
  z.strictObject({ type: z.enum(["resumed", "reloaded", "round-allowed", "retried"]) }),
  z.strictObject({ type: z.literal("paths-allowed"), paths: texts }),
  z.strictObject({ type: z.literal("hosts-allowed"), hosts: texts }),
  z.strictObject({ type: z.literal("check-skipped"), name: text }),
]);
const request = z.strictObject({ id: z.string(), action });

export const OUTDATED = { fix: "read what the page shows now, and decide again" };

/** A supervisor that the page starts has the viewer's variables. */
export function requireVariables({ env }: World, files: RunFiles): void {
  const missing = holderOf(files.owner) ? [] : variablesOf(files).filter((name) => env[name] === undefined);
  if (missing.length === 0) return;
  throw new UserError(`run ${files.name} began with ${missing.join(", ")}, which gantry view does not have`, {
    why: "its next turn would go without, so nothing was sent",
    fix: "start gantry view from a shell that has them, or use the command in the next step there",
  });
}

async function carryOut(caller: Caller, repo: Repo, files: RunFiles, asked: Action): Promise<boolean> {
  // All are in the inbox before the run goes on, or its next turn would start with only the first.
  const sendAll = async ([first, ...others]: Message[]): Promise<boolean> => {
    for (const message of others) post(files, message);
    return first === undefined || send(caller, repo, files, first);
  };
  switch (asked.type) {
    case "resumed":
    case "reloaded":
      // The command also looks whether another clone has taken the run.
      await resume(caller, files.name, { reloadConfig: asked.type === "reloaded" });
      return true;
    case "revised":
      return (await revise(caller, files.name, ...asked.requests)).isApplied;
    case "cancelled":
      return (await cancel(caller, files.name)).isApplied;
    case "paths-allowed":
      return sendAll(asked.paths.map((path) => ({ type: "path-allowed", path })));
    case "hosts-allowed":
      return sendAll(asked.hosts.map((host) => ({ type: "host-allowed", host })));
    default:
      return sendAll([asked as Message]);
  }
}

export async function act(world: World, repo: Repo, files: RunFiles, secrets: Secrets, body: unknown): Promise<Acted> {
  const { data, error } = request.safeParse(body);
  if (!data)
    throw new UserError("this cannot be sent", { why: error.issues[0]?.message, fix: "correct it, and send it again" });
  if (files.isTeams) throw new UserError(`run ${files.name} is another clone's`, { fix: "ask whoever started it" });
  const { action: asked, id } = data;
  const seen = await observe(repo, world.ports.tracker, files);
  if (seen.state.id !== id) throw new UserError(`run ${files.name} has been started over`, OUTDATED);
  if (asked.type === "approved" && asked.seen === undefined && shownAtGate(seen.state))
    throw new UserError("this approval names no text", OUTDATED);
  const isLift = ["paths-allowed", "hosts-allowed", "check-skipped"].includes(asked.type);
  if (isLift && !helpsFor(seen).some((help) => isDeepStrictEqual(help, asked)))
    throw new UserError("the run's next step does not name this", OUTDATED);
  if (asked.type === "cancelled" && seen.state.stop?.status === "ready")
    throw new UserError(`run ${files.name} has already ended`, OUTDATED);
  if (!["paused", "steered", "cancelled"].includes(asked.type)) requireVariables(world, files);
  const notes: string[] = [];
  return { applied: await carryOut(unattended(world, notes), repo, files, secrets.maskProse(asked)), notes };
}
