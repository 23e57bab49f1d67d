// The parts of `pi --mode json` that gantry uses, as Pi 1.11.0 prints them.
import * as z from "zod";
import { type AgentEvent, callInWords, resultInWords } from "../agents/events.ts";
import { amount, lenient, sum, toolInput, words } from "../agents/fields.ts";

/** The tool that assets/harnesses/pi-answer.js adds. */
export const ANSWER_TOOL = "final_answer";

const content = z
  .array(z.object({ text: words }))
  .catch([])
  .transform((blocks) => blocks.map(({ text }) => text ?? "").join(""));

const message = z.object({
  role: z.literal("assistant"),
  content,
  stopReason: words,
  errorMessage: words,
  usage: lenient(
    z.object({
      input: amount,
      output: amount,
      cacheRead: amount,
      cacheWrite: amount,
      cost: lenient(z.object({ total: amount })),
    }),
  ),
});

export const events = z.discriminatedUnion("type", [
  z.object({ type: z.literal("session"), id: z.string() }),
  z.object({ type: z.literal("message_end"), message }),
  z.object({ type: z.literal("tool_execution_start"), toolCallId: z.string(), toolName: z.string(), args: toolInput }),
  z.object({
    type: z.literal("tool_execution_end"),
    toolCallId: z.string(),
    toolName: z.string(),
    result: lenient(z.object({ content, details: z.unknown().optional() })),
    isError: lenient(z.boolean()),
  }),
]);

// `agent_end` is no help: it repeats the whole conversation on one line, and also follows an error.
function ofMessage({ content: text, stopReason, errorMessage, usage }: z.output<typeof message>): AgentEvent[] {
  const inputTokens = sum(usage?.input, usage?.cacheRead, usage?.cacheWrite);
  const spent: AgentEvent = {
    kind: "usage",
    usage: { usd: usage?.cost?.total, inputTokens, outputTokens: usage?.output },
  };
  // Pi exits with 0 after these too.
  if (stopReason === "error" || stopReason === "aborted")
    return [spent, { kind: "failure", message: errorMessage ?? stopReason }];
  return [spent, { kind: "text", text }, ...(stopReason === "toolUse" ? [] : [{ kind: "finished" } as const])];
}

export function translate(event: z.output<typeof events>): AgentEvent[] {
  switch (event.type) {
    case "session":
      return [{ kind: "session", id: event.id }];
    case "message_end":
      return ofMessage(event.message);
    case "tool_execution_start":
      return [{ kind: "call", id: event.toolCallId, text: callInWords(event.toolName, event.args) }];
    case "tool_execution_end": {
      const { toolCallId: id, toolName, result, isError } = event;
      const shown: AgentEvent = { kind: "result", id, text: resultInWords(result?.content ?? "", isError) };
      return toolName === ANSWER_TOOL && !isError
        ? [shown, { kind: "answer", value: result?.details }, { kind: "finished" }]
        : [shown];
    }
  }
}
