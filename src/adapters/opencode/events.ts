// The parts of `opencode run --format json` that gantry uses, as OpenCode 1.19.5 prints them.
import * as z from "zod";
import { type AgentEvent, callInWords, resultInWords } from "../agents/events.ts";
import { amount, lenient, sum, toolInput, words } from "../agents/fields.ts";

const tokens = z.object({
  input: amount,
  output: amount,
  reasoning: amount,
  cache: lenient(z.object({ read: amount, write: amount })),
});

export const events = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({
      tool: z.string(),
      callID: z.string(),
      state: z.object({ input: toolInput, output: words, error: words }),
    }),
  }),
  z.object({
    type: z.literal("step_finish"),
    sessionID: z.string(),
    part: z.object({ reason: words, cost: amount, tokens: lenient(tokens) }),
  }),
  z.object({
    type: z.literal("error"),
    error: z.object({ name: words, data: lenient(z.object({ message: words, statusCode: amount })) }),
  }),
]);

/** A tool call is printed only once it has ended, so the whole step counts as work. */
const STEP = "step";

export function translate(event: z.output<typeof events>): AgentEvent[] {
  switch (event.type) {
    case "step_start":
      return [{ kind: "call", id: STEP }];
    case "text":
      return [{ kind: "text", text: event.part.text }];
    case "tool_use": {
      const { tool, callID: id, state } = event.part;
      return [
        { kind: "call", id, text: callInWords(tool, state.input) },
        { kind: "result", id, text: resultInWords(state.error ?? state.output ?? "", state.error !== undefined) },
      ];
    }
    case "step_finish": {
      const { reason, cost: usd, tokens: used } = event.part;
      const inputTokens = sum(used?.input, used?.cache?.read, used?.cache?.write);
      return [
        { kind: "session", id: event.sessionID },
        { kind: "result", id: STEP },
        { kind: "usage", usage: { usd, inputTokens, outputTokens: sum(used?.output, used?.reasoning) } },
        ...(reason === "stop" || reason === "length" ? [{ kind: "finished" } as const] : []),
      ];
    }
    case "error": {
      const { name = "Error", data } = event.error;
      const status = name === "ProviderAuthError" ? 401 : data?.statusCode;
      return [{ kind: "failure", message: `${name}: ${data?.message ?? ""}`, status }];
    }
  }
}
