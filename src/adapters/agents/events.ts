// The one shape into which each program's event stream is translated.
import type { Usage } from "../../engine/events.ts";
import type { Activity } from "../../ports/harness.ts";
import { clip } from "../../system/text.ts";

export interface Failure {
  message: string;
  /** Of the model's API, where the program tells it. */
  status?: number;
}

export type AgentEvent =
  | { kind: "session"; id: string }
  /** A whole message of the model, or with `partial` the next piece of one. */
  | { kind: "text"; text: string; partial?: boolean }
  /** Work that may be silent for long begins or ends. With `text`, it is a tool call to show. */
  | { kind: "call" | "result"; id: string; text?: string }
  | { kind: "notice"; text: string }
  /** A structured answer, from a program that has a way to give one. */
  | { kind: "answer"; value: unknown }
  /** Added to what was reported before. */
  | { kind: "usage"; usage: Usage }
  | ({ kind: "failure" } & Failure)
  /** The conversation has ended in order. */
  | { kind: "finished" };

const LONGEST = 2000;

export function callInWords(tool: string, input: Record<string, unknown>): string {
  const subject =
    input.command ?? input.file_path ?? input.filePath ?? input.notebook_path ?? input.pattern ?? input.path;
  return clip(`${tool} ${typeof subject === "string" ? subject : JSON.stringify(input)}`, LONGEST);
}

export const resultInWords = (output: string, failed = false): string =>
  clip(failed ? `error: ${output}` : output, LONGEST);

export function activityOf(happening: AgentEvent): Activity | undefined {
  switch (happening.kind) {
    case "text":
    case "notice":
    case "result":
    case "call":
      return happening.text
        ? { kind: happening.kind === "call" ? "tool" : happening.kind, text: happening.text }
        : undefined;
    case "failure":
      return { kind: "notice", text: clip(happening.message, LONGEST) };
    default:
      return undefined;
  }
}
