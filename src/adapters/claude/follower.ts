import type { Follower, Pulse, Report, TurnFiles } from "../../ports/harness.ts";
import { readEnd } from "../../system/files.ts";
import { LineReader } from "../../system/lines.ts";
import { oneLine } from "../../system/text.ts";
import { activitiesOf } from "./activity.ts";
import { answerOf, endingOf, type StreamState, usageOf } from "./ending.ts";
import { parseEvent, type StreamEvent } from "./events.ts";

const MOST_OPEN_CALLS = 1000;

/** Keeps a summary of the stream and never the stream, so its memory does not grow with the output. */
export class ClaudeFollower implements Follower {
  readonly #lines: LineReader;
  readonly #seen: StreamState = {};
  readonly #openCalls = new Set<string>();
  #message: string | undefined;
  #latest: string | undefined;

  constructor(private readonly files: TurnFiles) {
    this.#lines = new LineReader(files.stdout);
  }

  poll(): Pulse {
    this.#read(false);
    return { busy: this.#openCalls.size > 0, answered: this.#seen.answer !== undefined, latest: this.#latest };
  }

  finish(code: number | null): Report {
    this.#read(true);
    const { result } = this.#seen;
    return {
      ...endingOf(this.#seen, code, readEnd(this.files.stderr, 600)),
      usage: result && usageOf(result),
      session: result?.is_error ? undefined : result?.session_id,
    };
  }

  #read(final: boolean): void {
    for (const line of this.#lines.read(final)) {
      const event = parseEvent(line);
      if (!event) continue;
      this.#trackCalls(event);
      this.#trackEnding(event);
      const shown = activitiesOf(event).findLast(({ kind }) => kind !== "result");
      if (shown) this.#latest = oneLine(shown.text.slice(0, 1000), 200);
    }
  }

  #trackCalls(event: StreamEvent): void {
    if (event.type === "result") this.#openCalls.clear();
    if (event.type !== "assistant" && event.type !== "user") return;
    // The model speaks again only once it has every result, even one on a line that was too long to parse.
    if (event.type === "assistant" && event.message.id !== this.#message) {
      this.#openCalls.clear();
      this.#message = event.message.id;
    }
    for (const block of event.message.content) {
      if (block.type === "tool_use" && this.#openCalls.size < MOST_OPEN_CALLS) this.#openCalls.add(block.id);
      if (block.type === "tool_result") this.#openCalls.delete(block.tool_use_id);
    }
  }

  #trackEnding(event: StreamEvent): void {
    const seen = this.#seen;
    if (event.type === "assistant") {
      seen.refusal = event.error === undefined ? undefined : { error: event.error, status: undefined };
    } else if (event.type === "system" && event.subtype === "api_retry") {
      seen.refusal = { error: event.error, status: event.error_status };
    } else if (event.type === "rate_limit_event") {
      const { status, resetsAt } = event.rate_limit_info;
      seen.resetsAt = status === "rejected" && resetsAt !== undefined ? resetsAt * 1000 : undefined;
    } else if (event.type === "result") {
      seen.result = event;
      // A later result, as after a background command, does not take an answer back.
      seen.answer = answerOf(event) ?? seen.answer;
    }
  }
}
