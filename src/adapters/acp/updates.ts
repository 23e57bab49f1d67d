import type { SessionUpdate, ToolCallContent } from "@agentclientprotocol/sdk";
import { clip } from "../../system/text.ts";
import { type AgentEvent, resultInWords } from "../agents/events.ts";

const LONG_MESSAGE = 4000;

const textOf = (content: readonly ToolCallContent[] | null | undefined): string =>
  (content ?? [])
    .map((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : ""))
    .join("");

/** Turns a session's updates into happenings. Text arrives a few letters at a time, and is passed on in whole lines. */
export class Updates {
  #pending = "";
  /** Copilot CLI 1.0.102 reports a failure of the API as one last piece of text, and then ends in order. */
  error: string | undefined;
  usd: number | undefined;

  constructor(private readonly tell: (happening: AgentEvent) => void) {}

  take(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk": {
        const text = update.content.type === "text" ? update.content.text : "";
        this.#pending += text;
        this.error = /^Error: \S/.test(text) && !text.includes('"outcome"') ? text : undefined;
        if (text.endsWith("\n") || this.#pending.length > LONG_MESSAGE) this.flush();
        return;
      }
      case "tool_call":
      case "tool_call_update": {
        const { toolCallId: id, status } = update;
        if (update.sessionUpdate === "tool_call") {
          this.flush();
          this.error = undefined;
          this.tell({ kind: "call", id, text: clip(update.title, 2000) });
        }
        if (status === "completed" || status === "failed")
          this.tell({ kind: "result", id, text: resultInWords(textOf(update.content), status === "failed") });
        return;
      }
      case "usage_update":
        if (update.cost?.currency === "USD") this.usd = update.cost.amount;
        return;
      // Not shown, but a sign of life.
      case "agent_thought_chunk":
        this.tell({ kind: "notice", text: "" });
        return;
      default:
        return;
    }
  }

  flush(): void {
    if (this.#pending !== "") this.tell({ kind: "text", text: this.#pending, partial: true });
    this.#pending = "";
  }
}
