// The parts of `gemini --output-format stream-json` that gantry uses, as Gemini CLI 0.72.0 prints them.
import * as z from "zod";
import { type AgentEvent, callInWords, resultInWords } from "../agents/events.ts";
import { amount, lenient, toolInput, words } from "../agents/fields.ts";

const error = lenient(z.object({ message: words }));

export const events = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_id: z.string(), tool_name: z.string(), parameters: toolInput }),
  z.object({ type: z.literal("tool_result"), tool_id: z.string(), output: words, error }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error,
    stats: lenient(z.object({ input_tokens: amount, output_tokens: amount })),
  }),
]);

export function translate(event: z.output<typeof events>): AgentEvent[] {
  switch (event.type) {
    case "init":
      return [{ kind: "session", id: event.session_id }];
    case "message":
      return [{ kind: "text", text: event.content, partial: true }];
    case "tool_use":
      return [{ kind: "call", id: event.tool_id, text: callInWords(event.tool_name, event.parameters) }];
    case "tool_result": {
      const text = resultInWords(event.error?.message ?? event.output ?? "", event.error !== undefined);
      return [{ kind: "result", id: event.tool_id, text }];
    }
    case "error":
      return [{ kind: "notice", text: event.message }];
    case "result":
      return [
        { kind: "usage", usage: { inputTokens: event.stats?.input_tokens, outputTokens: event.stats?.output_tokens } },
        event.status === "success"
          ? { kind: "finished" }
          : { kind: "failure", message: event.error?.message ?? "it gave no reason" },
      ];
  }
}

const NO_LOGIN = 41;

/** After an error of the API, the exit code is its status modulo 256. */
export const statusOf = (code: number): number | undefined =>
  code === NO_LOGIN ? 401 : [401, 403, 404, 429].find((status) => status % 256 === code);
