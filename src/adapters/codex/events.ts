// The parts of `codex exec --json` that gantry uses, as Codex 0.177.3 prints them.
import * as z from "zod";
import { type AgentEvent, callInWords, resultInWords } from "../agents/events.ts";
import { amount, lenient, words } from "../agents/fields.ts";

const item = z.object({
  id: z.string(),
  type: z.string(),
  text: words,
  message: words,
  command: words,
  tool: words,
  aggregated_output: words,
  status: words,
  changes: lenient(z.array(z.object({ path: z.string() }))),
});

export const events = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item }),
  z.object({
    type: z.literal("turn.completed"),
    usage: lenient(z.object({ input_tokens: amount, output_tokens: amount })),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

function ofItem({ id, type, ...fields }: z.output<typeof item>, isDone: boolean): AgentEvent[] {
  const failed = fields.status === "failed";
  switch (type) {
    case "agent_message":
      return isDone ? [{ kind: "text", text: fields.text ?? "" }] : [];
    // Only a warning, such as that of a model whose name Codex does not know.
    case "error":
      return [{ kind: "notice", text: fields.message ?? "" }];
    case "command_execution":
    case "mcp_tool_call":
      return isDone
        ? [{ kind: "result", id, text: resultInWords(fields.aggregated_output ?? "", failed) }]
        : [{ kind: "call", id, text: callInWords(fields.tool ?? "shell", { command: fields.command ?? "" }) }];
    case "file_change": {
      const text = callInWords("edit", { path: fields.changes?.map(({ path }) => path).join(" ") });
      return isDone
        ? [
            { kind: "call", id, text },
            { kind: "result", id },
          ]
        : [];
    }
    default:
      return [];
  }
}

export function translate(event: z.output<typeof events>): AgentEvent[] {
  switch (event.type) {
    case "thread.started":
      return [{ kind: "session", id: event.thread_id }];
    case "item.started":
    case "item.completed":
      return ofItem(event.item, event.type === "item.completed");
    case "turn.completed": {
      const usage = { inputTokens: event.usage?.input_tokens, outputTokens: event.usage?.output_tokens };
      return [{ kind: "usage", usage }, { kind: "finished" }];
    }
    case "turn.failed":
      return [{ kind: "failure", message: event.error.message }];
    case "error":
      return [{ kind: "failure", message: event.message }];
  }
}
