import type { Usage } from "../../engine/events.ts";
import type { Ending } from "../../ports/harness.ts";
import { findLastJsonBlock } from "../../system/fenced.ts";
import { oneLine } from "../../system/text.ts";
import { accountFix } from "../agents/failures.ts";
import { sum } from "../agents/fields.ts";
import { failureOf } from "./activity.ts";
import type { Result } from "./events.ts";

/** What the stream has said so far that bears on how the turn ended. */
export interface StreamState {
  answer?: unknown;
  result?: Result;
  /** The API's last refusal, unless the model has spoken since. */
  refusal?: { error: string | undefined; status: number | undefined };
  /** When the usage limit that was reached resets, in milliseconds since 1970. */
  resetsAt?: number;
}

export const LOG_IN = "run `claude` and log in, or set ANTHROPIC_API_KEY to a valid key";
const FIXES = new Map([
  ["authentication_failed", LOG_IN],
  ["billing_error", "add credit to the account that Claude Code uses"],
  ["model_not_found", "correct `model` under `agents` in .gantry/config.yaml"],
]);
const TOO_MANY_REQUESTS = 429;
const OVERLOADED = 529;

export function answerOf(result: Result): unknown {
  // An API error also has the subtype `success`, and its message in `result`.
  if (result.is_error) return undefined;
  const block = findLastJsonBlock(result.result ?? "");
  return result.structured_output ?? (block?.after.trim() === "" ? block.value : undefined);
}

export function usageOf({ total_cost_usd: usd, usage }: Result): Usage {
  if (!usage) return { usd };
  const inputTokens = sum(usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens);
  return { usd, inputTokens, outputTokens: usage.output_tokens };
}

export function endingOf(
  { answer, result, refusal, resetsAt }: StreamState,
  code: number | null,
  stderr: string,
): Ending {
  if (answer !== undefined) return { kind: "answer", value: answer };
  if (result && !result.is_error) return { kind: "crash", reason: "Claude Code finished with no structured answer" };

  const status = result?.api_error_status ?? refusal?.status;
  const said = oneLine(result ? failureOf(result) : stderr || (refusal?.error ?? ""));
  // Where the plan's own limit resets, the lack of extra usage is only a wait.
  const unpaid = resetsAt === undefined ? accountFix("Claude Code", said) : undefined;
  const fix = unpaid ?? FIXES.get(refusal?.error ?? "") ?? (status === 401 || status === 403 ? LOG_IN : undefined);
  if (fix) return { kind: "unusable", reason: `Claude Code cannot use the model: ${said}`, fix };
  if (refusal?.error === "rate_limit" || status === TOO_MANY_REQUESTS || status === OVERLOADED) {
    return { kind: "rate-limit", until: resetsAt, said };
  }
  if (result) return { kind: "crash", reason: `Claude Code failed: ${said}` };
  if (/^error: unknown option/m.test(stderr)) {
    return { kind: "unusable", reason: `Claude Code refused its options: ${said}`, fix: "run: claude update" };
  }
  const how = code === null ? "stopped" : `exited with ${code}`;
  return { kind: "crash", reason: `Claude Code ${how} before it answered${said && `: ${said}`}` };
}
