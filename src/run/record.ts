import fs from "node:fs";
import { type Event, RECORD_VERSION, type Recorded, type Started } from "../engine/events.ts";
import { apply, fold } from "../engine/fold.ts";
import type { State } from "../engine/state.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { errorText, UserError } from "../system/errors.ts";
import { parseJson } from "../system/fenced.ts";
import { writeWhole } from "../system/files.ts";
import { LineReader } from "../system/lines.ts";
import { parseEvent } from "./record-schema.ts";

interface Replay {
  state: State;
  last: Recorded;
  /** The format that the record was begun in. */
  version: number;
}

const toLine = (event: Event, seq: number, version?: number): string =>
  `${JSON.stringify({ seq, at: new Date().toISOString(), version, ...event })}\n`;

function checkVersion(version: unknown, name: string): void {
  if (typeof version !== "number" || version <= RECORD_VERSION) return;
  throw new UserError(`the record ${name} was written by a newer gantry`, {
    why: `its format version is ${version}, and this gantry reads up to ${RECORD_VERSION}`,
    fix: "upgrade gantry; the file was left as it is",
  });
}

/** Sees every event, with the state that it has led to. */
type Visitor = (event: Recorded, state: State) => void;

/** Folds a record's whole lines. `name` is for messages. */
export function replay(lines: Iterable<string>, name: string, each?: Visitor): Replay {
  let result: Replay | undefined;
  let seq = 1;
  let isTorn = false;
  const damaged = (why: string, cause?: unknown): UserError =>
    new UserError(`the record ${name} is damaged at line ${seq}`, {
      why,
      fix: "the file was left as it is: restore it, or start the ticket over with --fresh, which keeps the old work",
      cause,
    });

  for (const line of lines) {
    // Only the last line may be torn: a write that a crash cut short announced nothing that has happened.
    if (isTorn) throw damaged("it is not JSON");
    const written = parseJson(line) as { seq?: unknown; version?: number } | null | undefined;
    isTorn = written === undefined;
    if (written === undefined) continue;
    checkVersion(written?.version, name);
    if (written?.seq !== seq) throw damaged(`it is not event ${seq}`);
    // A line has a version if it is the first, or if a later release has added it to an older record.
    const version = written.version ?? result?.version ?? 1;
    let event: Recorded;
    try {
      event = parseEvent(written, version);
      if (result) apply(result.state, event);
      else result = { state: fold([event]), last: event, version };
    } catch (error) {
      throw damaged(errorText(error), error);
    }
    result.last = event;
    each?.(event, result.state);
    seq += 1;
  }
  if (!result) throw damaged("it holds no whole event");
  return result;
}

export function readRecord(file: string, each?: Visitor): Replay {
  return replay(new LineReader(file, Infinity).read(), file, each);
}

function lengthOfLines(file: string, count: number): number {
  const content = fs.readFileSync(file);
  let length = 0;
  for (let line = 0; line < count; line += 1) length = content.indexOf("\n", length) + 1;
  return length;
}

export function createRecord(file: string, started: Started): void {
  writeWhole(file, toLine(started, 1));
}

/** Appends to a record, with secrets masked. Only the run's owner may hold one. */
export class RecordWriter {
  readonly state: State;
  /** Marks what is added to an older record, so that it is not upgraded on reading. */
  readonly #version: number | undefined;
  #seq: number;
  #bytes: number;
  #flushed = 0;

  constructor(
    private readonly file: string,
    private readonly secrets: Secrets,
  ) {
    const { state, last, version } = readRecord(file);
    this.state = state;
    this.#version = version < RECORD_VERSION ? RECORD_VERSION : undefined;
    this.#seq = last.seq;
    this.#bytes = lengthOfLines(file, last.seq);
  }

  append(event: Event): Recorded {
    const line = toLine(this.secrets.maskProse(event), this.#seq + 1, this.#version);
    this.#withFile((fd) => {
      // Drops a torn last line, whether a crash or a full disk left it.
      if (fs.fstatSync(fd).size > this.#bytes) fs.ftruncateSync(fd, this.#bytes);
      fs.writeFileSync(fd, line);
    });
    this.#seq += 1;
    this.#bytes += Buffer.byteLength(line);
    // From the line, so that the state is exactly what a reader of the record gets.
    const recorded = parseEvent(JSON.parse(line), RECORD_VERSION);
    apply(this.state, recorded);
    return recorded;
  }

  /** Call it before any action that the newest events announce. */
  flush(): void {
    if (this.#flushed !== this.#seq) this.#withFile((fd) => fs.fdatasyncSync(fd));
    this.#flushed = this.#seq;
  }

  // Opened for each use, since one process may hold hundreds of queued runs.
  #withFile(use: (fd: number) => void): void {
    const fd = fs.openSync(this.file, fs.constants.O_WRONLY | fs.constants.O_APPEND);
    try {
      use(fd);
    } finally {
      fs.closeSync(fd);
    }
  }
}
