import * as z from "zod";
import { parseJson } from "../../system/fenced.ts";
import { amount, lenient, words } from "../agents/fields.ts";

// The parts of `--output-format stream-json` that gantry uses, as Claude Code 2.1.358 prints them.

const text = z.object({ type: z.literal("text"), text: z.string() });

const block = z.discriminatedUnion("type", [
  text,
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: lenient(z.union([z.string(), z.array(lenient(text))])),
    is_error: lenient(z.boolean()),
  }),
]);

const message = z.object({
  id: words,
  content: z
    .array(lenient(block))
    .catch([])
    .transform((blocks) => blocks.filter((each) => each !== undefined)),
});

const result = z.object({
  type: z.literal("result"),
  subtype: words,
  session_id: words,
  is_error: lenient(z.boolean()),
  api_error_status: amount,
  result: words,
  errors: lenient(z.array(z.string())),
  structured_output: z.unknown().optional(),
  total_cost_usd: amount,
  usage: lenient(
    z.object({
      input_tokens: amount,
      cache_creation_input_tokens: amount,
      cache_read_input_tokens: amount,
      output_tokens: amount,
    }),
  ),
});

const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant"), message, error: words }),
  z.object({ type: z.literal("user"), message }),
  z.object({ type: z.literal("system"), subtype: z.string(), model: words, error: words, error_status: amount }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: amount }),
  }),
  result,
]);

export type Block = z.output<typeof block>;
export type Result = z.output<typeof result>;
export type StreamEvent = z.output<typeof event>;

/** Undefined for a line that is cut short, is no JSON, or tells of something that gantry has no use for. */
export function parseEvent(line: string): StreamEvent | undefined {
  return line.startsWith("{") ? event.safeParse(parseJson(line)).data : undefined;
}
