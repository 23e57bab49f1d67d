// Following a program that prints one JSON event on each line.
import type * as z from "zod";
import type { Usage } from "../../engine/events.ts";
import type { Ending, Follower, Harness, Pulse, Report, TurnFiles } from "../../ports/harness.ts";
import { addUsage } from "../../ports/usage.ts";
import { findLastJsonBlock, parseJson } from "../../system/fenced.ts";
import { readEnd, readStart } from "../../system/files.ts";
import { LineReader } from "../../system/lines.ts";
import { oneLine } from "../../system/text.ts";
import { activityOf, type AgentEvent, type Failure } from "./events.ts";
import { endingAfter } from "./failures.ts";

const MAX_ANSWER = 1024 * 1024;
const MOST_OPEN_CALLS = 1000;

interface Dialect<Event> {
  title: string;
  logIn: string;
  /** The events that gantry has a use for. */
  events: z.ZodType<Event>;
  translate(event: Event): AgentEvent[];
  /** The API's status, where the exit code tells it. */
  statusOf?(code: number): number | undefined;
  /** Usage that is not in the stream. */
  usageIn?(files: TurnFiles): Usage | undefined;
}

function happeningsOf<Event>(dialect: Dialect<Event>, line: string): AgentEvent[] {
  const parsed = line.startsWith("{") ? dialect.events.safeParse(parseJson(line)) : undefined;
  return parsed?.success ? dialect.translate(parsed.data) : [];
}

/** A message that is JSON, or ends in a block of it. One in passing may be a plan or an example. */
function answerIn(message: string): unknown {
  const block = findLastJsonBlock(message);
  return parseJson(message) ?? (block?.after.trim() === "" ? block.value : undefined);
}

/** Keeps a summary of the stream and never the stream, so its memory does not grow with the output. */
class StreamFollower<Event> implements Follower {
  readonly #lines: LineReader;
  readonly #openCalls = new Set<string>();
  #message = "";
  #structured: unknown;
  #answer: unknown;
  #finished = false;
  #failure: Failure | undefined;
  #session: string | undefined;
  #usage: Usage | undefined;
  #latest: string | undefined;

  constructor(
    private readonly dialect: Dialect<Event>,
    private readonly files: TurnFiles,
  ) {
    this.#lines = new LineReader(files.stdout);
  }

  poll(): Pulse {
    this.#read(false);
    // With no answer, what looked like the end may be a pause, as after a summary of a long conversation.
    const answered = this.#finished && this.#answer !== undefined;
    return { busy: this.#openCalls.size > 0, answered, latest: this.#latest };
  }

  finish(code: number | null): Report {
    this.#read(true);
    return {
      ...this.#ending(code),
      usage: addUsage(this.#usage, this.dialect.usageIn?.(this.files)),
      session: this.#finished ? this.#session : undefined,
    };
  }

  #ending(code: number | null): Ending {
    const { dialect, files } = this;
    if (this.#finished) {
      const value = this.#answer ?? parseJson(readEnd(files.answer, MAX_ANSWER));
      if (value !== undefined) return { kind: "answer", value };
      return { kind: "crash", reason: `${dialect.title} finished with no structured answer` };
    }
    const status = this.#failure?.status ?? (code === null ? undefined : dialect.statusOf?.(code));
    if (this.#failure) return endingAfter(dialect, { ...this.#failure, status });

    // A program that refuses to start says why first, and one that dies says so last.
    const first = readStart(files.stderr, 1000);
    const last = readEnd(files.stderr, 600);
    const known = [last, first].map((message) => endingAfter(dialect, { message, status }));
    const how = code === null ? "stopped" : `exited with ${code}`;
    const reason = `${dialect.title} ${how} before it answered${last.trim() && `: ${oneLine(last)}`}`;
    return known.find(({ kind }) => kind !== "crash") ?? { kind: "crash", reason };
  }

  #read(final: boolean): void {
    for (const line of this.#lines.read(final)) {
      for (const happening of happeningsOf(this.dialect, line)) {
        this.#take(happening);
        const shown = activityOf(happening);
        if (shown && shown.kind !== "result") this.#latest = oneLine(shown.text.slice(0, 1000), 200);
      }
    }
  }

  #take(happening: AgentEvent): void {
    switch (happening.kind) {
      case "session":
        this.#session = happening.id;
        return;
      case "text":
        this.#message = ((happening.partial ? this.#message : "") + happening.text).slice(-MAX_ANSWER);
        this.#goOn();
        return;
      case "call":
        // What the model said or answered before it did more work is not its last word.
        if (happening.text !== undefined) [this.#message, this.#structured] = ["", undefined];
        if (this.#openCalls.size < MOST_OPEN_CALLS) this.#openCalls.add(happening.id);
        this.#goOn();
        return;
      case "result":
        this.#openCalls.delete(happening.id);
        return;
      case "answer":
        this.#structured = happening.value;
        return;
      case "usage":
        this.#usage = addUsage(this.#usage, happening.usage);
        return;
      case "failure":
        [this.#failure, this.#finished] = [happening, false];
        this.#openCalls.clear();
        return;
      case "finished":
        this.#finished = this.#failure === undefined;
        this.#answer = this.#structured ?? answerIn(this.#message);
        this.#openCalls.clear();
        return;
      case "notice":
        return;
    }
  }

  /** The model is at work, so an earlier error was overcome. */
  #goOn(): void {
    [this.#failure, this.#finished] = [undefined, false];
  }
}

export function streamed<Event>(dialect: Dialect<Event>): Pick<Harness, "title" | "logIn" | "follow" | "describe"> {
  return {
    title: dialect.title,
    logIn: dialect.logIn,
    follow: (files) => new StreamFollower(dialect, files),
    describe: (line) =>
      line.startsWith("{") || line.trim() === ""
        ? happeningsOf(dialect, line).flatMap((happening) => activityOf(happening) ?? [])
        : [{ kind: "notice", text: line }],
  };
}
