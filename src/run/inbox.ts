import fs from "node:fs";
import path from "node:path";
import type { Message, Recorded } from "../engine/events.ts";
import { refusal, wakes } from "../engine/messages.ts";
import { parseJson } from "../system/fenced.ts";
import { listFolder, readIfThere, writeWhole } from "../system/files.ts";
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
    const message = parseJson(readIfThere(messageFile(files, id)) ?? "") as Message | undefined;
    if (message && !record.state.messages.has(id)) {
      const reason = refusal(record.state, message);
      if (reason === undefined) {
        events.push(record.append({ ...message, message: id }));
        record.flush();
        wake ||= wakes(message);
      } else {
        writeWhole(refusalFile(files, id), reason);
      }
    }
    fs.rmSync(messageFile(files, id), { force: true });
  }
  return { events, wake };
}
