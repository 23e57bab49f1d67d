import type { Activity } from "../../ports/harness.ts";
import { clip } from "../../system/text.ts";
import { callInWords, resultInWords } from "../agents/events.ts";
import type { Block, Result, StreamEvent } from "./events.ts";

function activityOfBlock(block: Block): Activity {
  switch (block.type) {
    case "text":
      return { kind: "text", text: block.text };
    case "tool_use":
      return { kind: "tool", text: callInWords(block.name, block.input) };
    case "tool_result": {
      const { content = "" } = block;
      const output = typeof content === "string" ? content : content.map((part) => part?.text ?? "").join("\n");
      return { kind: "result", text: resultInWords(output, block.is_error) };
    }
  }
}

const notice = (text: string): Activity[] => [{ kind: "notice", text }];

export function activitiesOf(event: StreamEvent): Activity[] {
  switch (event.type) {
    case "assistant":
      return event.message.content.map(activityOfBlock);
    case "user":
      return event.message.content.filter((block) => block.type === "tool_result").map(activityOfBlock);
    case "system":
      if (event.subtype === "init") return notice(`Claude Code started with ${event.model ?? "its default model"}`);
      return event.subtype === "api_retry" ? notice(`asking the model again after ${event.error ?? "an error"}`) : [];
    case "rate_limit_event":
      return event.rate_limit_info.status === "rejected" ? notice("the usage limit is reached") : [];
    case "result":
      return notice(event.is_error ? `Claude Code failed: ${failureOf(event)}` : "Claude Code finished");
  }
}

export function failureOf({ result, errors, subtype }: Result): string {
  return clip(result ?? errors?.join("; ") ?? subtype ?? "it gave no reason", 600);
}
