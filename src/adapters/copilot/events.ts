// The parts of `copilot --output-format json` that gantry uses, as GitHub Copilot CLI 1.0.102 prints them.
import path from "node:path";
import * as z from "zod";
import type { Usage } from "../../engine/events.ts";
import type { TurnFiles } from "../../ports/harness.ts";
import { parseJson } from "../../system/fenced.ts";
import { readEnd } from "../../system/files.ts";
import { type AgentEvent, callInWords, resultInWords } from "../agents/events.ts";
import { amount, lenient, sum, toolInput, words } from "../agents/fields.ts";

export const events = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant.message"), data: z.object({ content: words }) }),
  z.object({
    type: z.literal("tool.execution_start"),
    data: z.object({ toolCallId: z.string(), toolName: z.string(), arguments: toolInput }),
  }),
  z.object({
    type: z.literal("tool.execution_complete"),
    data: z.object({
      toolCallId: z.string(),
      result: lenient(z.object({ content: words })),
      error: lenient(z.object({ message: words })),
    }),
  }),
  z.object({
    type: z.literal("session.error"),
    data: z.object({ errorType: words, message: words, statusCode: amount }),
  }),
  z.object({
    type: z.literal("result"),
    sessionId: z.string(),
    exitCode: amount,
    usage: lenient(z.object({ premiumRequests: amount })),
  }),
]);

const STATUSES: Partial<Record<string, number>> = { authentication: 401, quota: 402, rate_limit: 429 };

export function translate(event: z.output<typeof events>): AgentEvent[] {
  switch (event.type) {
    case "assistant.message":
      return event.data.content ? [{ kind: "text", text: event.data.content }] : [];
    case "tool.execution_start":
      return [
        { kind: "call", id: event.data.toolCallId, text: callInWords(event.data.toolName, event.data.arguments) },
      ];
    case "tool.execution_complete": {
      const { toolCallId: id, result, error } = event.data;
      return [
        { kind: "result", id, text: resultInWords(error?.message ?? result?.content ?? "", error !== undefined) },
      ];
    }
    case "session.error": {
      const { errorType = "error", message = errorType, statusCode } = event.data;
      return [{ kind: "failure", message, status: STATUSES[errorType] ?? statusCode }];
    }
    case "result":
      return [
        { kind: "session", id: event.sessionId },
        { kind: "usage", usage: { premiumRequests: event.usage?.premiumRequests } },
        ...(event.exitCode ? [] : [{ kind: "finished" } as const]),
      ];
  }
}

/** Tokens are not in the stream. */
export const usageFile = ({ out }: TurnFiles): string => path.join(out, "usage.json");

const metrics = z.object({
  modelMetrics: z.record(z.string(), z.object({ usage: z.object({ inputTokens: amount, outputTokens: amount }) })),
});

export function usageIn(files: TurnFiles): Usage | undefined {
  const parsed = metrics.safeParse(parseJson(readEnd(usageFile(files), 1024 * 1024))).data;
  const models = Object.values(parsed?.modelMetrics ?? {});
  const total = (figure: "inputTokens" | "outputTokens"): number => sum(...models.map(({ usage }) => usage[figure]));
  return parsed && { inputTokens: total("inputTokens"), outputTokens: total("outputTokens") };
}
