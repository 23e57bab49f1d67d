import fs from "node:fs";
import path from "node:path";
import type { Message, Recorded } from "../engine/events.ts";
import { refusal, wakes } from "../engine/messages.ts";
import { listFolder, readIfThere, readJson, writeWhole } from "../system/files.ts";
import type { RunFiles } from "./layout.ts";
import type { RecordWriter } from "./record.ts";

// Other commands leave a file for each message. The run's owner records it and only then deletes it;
// the event carries the file's name, so a crash in between does not apply it twice.

const messageFile = (files: RunFiles, id: string): string => path.join(files.inbox, `${id}.json`);
const refusalFile = (files: RunFiles, id: string): string => path.join(files.inbox, `${id}.refused`);

/** Messages with one `id` are applied once. */
export function post(
  files: RunFiles,
  message: Message,
  id = `${Date.now()}-${Math.random().toString(36).slice(2, 12)}`,
): string {
  writeWhole(messageFile(files, id), JSON.stringify(message));
  return id;
}

export function pendingMessages(files: RunFiles): string[] {
  return listFolder(files.inbox)
    .flatMap((file) => (file.endsWith(".json") ? [file.slice(0, -5)] : []))
    .sort();
}

const readMessage = (files: RunFiles, id: string): Message | undefined =>
  readJson(messageFile(files, id)) as Message | undefined;

export function readMessages(files: RunFiles): Record<string, Message> {
  return Object.fromEntries(
    pendingMessages(files).flatMap((id) => {
      const message = readMessage(files, id);
      return message ? [[id, message]] : [];
    }),
  );
}

/** For the run's owner, once a message is in the record or has been turned down. */
export function settleMessage(files: RunFiles, id: string, refused?: string): void {
  if (refused !== undefined) writeWhole(refusalFile(files, id), refused);
  fs.rmSync(messageFile(files, id), { force: true });
}

export function readRefusals(files: RunFiles): Record<string, string> {
  const ids = listFolder(files.inbox).flatMap((file) => /^(.+)\.refused$/.exec(file)?.[1] ?? []);
  return Object.fromEntries(ids.map((id) => [id, readIfThere(refusalFile(files, id)) ?? ""]));
}

export const isPending = (files: RunFiles, id: string): boolean => fs.existsSync(messageFile(files, id));

/** Why the owner turned this message down, if it did. It can be asked once. */
export function takeRefusal(files: RunFiles, id: string): string | undefined {
  const reason = readIfThere(refusalFile(files, id));
  fs.rmSync(refusalFile(files, id), { force: true });
  return reason;
}

/** For the run's owner. Returns what was recorded, and whether any of it calls for a supervisor. */
export function drain(files: RunFiles, record: RecordWriter): { events: Recorded[]; wake: boolean } {
  const events: Recorded[] = [];
  let wake = false;
  for (const id of pendingMessages(files)) {
    const message = record.state.messages.has(id) ? undefined : readMessage(files, id);
    const reason = message && refusal(record.state, message);
    if (message && reason === undefined) {
      events.push(record.append({ ...message, message: id }));
      record.flush();
      wake ||= wakes(message);
    }
    settleMessage(files, id, reason);
  }
  return { events, wake };
}
