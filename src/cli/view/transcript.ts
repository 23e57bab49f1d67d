// Reads a turn's output a window at a time, so that its size does not matter.
import fs from "node:fs";
import type { Activity, Harness } from "../../ports/harness.ts";
import type { RunFiles } from "../../run/layout.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { jobFolders, turnFiles } from "../../steps/turn/files.ts";
import { sizeOf } from "../../system/files.ts";
import { clip, printable } from "../../system/text.ts";
import type { Excerpt, Part } from "./api.ts";

const WINDOW = 64 * 1024;
const MAX_LINE = 4 * 1024 * 1024;
const MAX_SHOWN = 20_000;
const NEWLINE = 0x0a;

export interface Place extends Omit<Part, "bytes"> {
  /** Read on from this offset. Otherwise read up to `before`, or up to the end. */
  from?: number;
  before?: number;
}

function bytesOf(file: string, from: number, to: number): Buffer {
  const buffer = Buffer.alloc(Math.max(0, to - from));
  if (buffer.length === 0) return buffer;
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
  try {
    return buffer.subarray(0, fs.readSync(fd, buffer, 0, buffer.length, from));
  } finally {
    fs.closeSync(fd);
  }
}

/** Only whole lines, since half of a secret cannot be masked. `text` is null for a piece of an overlong line. */
function linesAt(file: string, size: number, place: Place, ended: boolean): [number, number, string | null] {
  const isForward = place.from !== undefined;
  const edge = Math.min(place.from ?? place.before ?? size, size);
  for (let width = WINDOW; ; width *= 8) {
    const [from, to] = isForward ? [edge, Math.min(size, edge + width)] : [Math.max(0, edge - width), edge];
    const startsLine = from === 0 || bytesOf(file, from - 1, from)[0] === NEWLINE;
    const bytes = bytesOf(file, from, to);
    const first = startsLine ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    const last = ended && to === size ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
    if (last > first) return [from + first, from + last, bytes.toString("utf8", first, last)];
    if (isForward ? to === size : from === 0) return startsLine ? [from, from, ""] : [from, to, null];
    if (width >= MAX_LINE) return [from, to, null];
  }
}

export function excerptOf(
  { files, harness, secrets }: { files: RunFiles; harness: Harness; secrets: Secrets },
  { turn, ended }: { turn: number; ended: boolean },
  place: Place,
): Excerpt {
  const jobs = jobFolders(files, turn).map(turnFiles);
  const parts = jobs.flatMap((each, job) =>
    (["stdout", "stderr"] as const).map((stream) => ({ job, stream, bytes: sizeOf(each[stream]) })),
  );
  const file = jobs[place.job]?.[place.stream] ?? "";
  const size = sizeOf(file);
  const [from, to, text] = linesAt(file, size, place, ended);

  const activities: Activity[] = [];
  const lines = text ? secrets.mask(text).replace(/\n$/, "").split("\n") : [];
  for (const line of lines) {
    const described: Activity[] = place.stream === "stdout" ? harness.describe(line) : [{ kind: "text", text: line }];
    for (const { kind, text: said } of described) {
      const shown = clip(secrets.mask(printable(said)), MAX_SHOWN);
      const previous = activities.at(-1);
      if (kind === "text" && previous?.kind === "text") previous.text += `\n${shown}`;
      else activities.push({ kind, text: shown });
    }
  }
  if (text === null) activities.push({ kind: "notice", text: "A line of over 4 MB is left out here." });
  return { parts: parts.filter(({ bytes }) => bytes > 0), from, to, size, activities };
}
