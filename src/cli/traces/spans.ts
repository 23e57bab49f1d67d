// A record's finished work as spans. The same record always gives the same ids. No prose goes into them.
import type { State } from "../../engine/state.ts";
import type { Span } from "../../ports/telemetry.ts";
import type { History, Moment, Turn } from "../../run/history.ts";
import { sha256 } from "../../system/digest.ts";

/** Only of programs that serve one vendor's models, or where the model's name says. */
const PROVIDERS: Record<string, string> = { claude: "anthropic", codex: "openai", gemini: "gcp.gemini" };
const FAILURES = ["crashed", "unusable", "rejected", "rate-limited", "lost"];

function turnAttributes({
  turn,
  role,
  focus,
  attempt,
  harness,
  model,
  outcome,
  result,
  usage,
}: Turn): Span["attributes"] {
  return {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": role,
    "gen_ai.provider.name": PROVIDERS[harness] ?? /^([\w.-]+)\//.exec(model ?? "")?.[1] ?? harness,
    "gen_ai.request.model": model ?? undefined,
    "gen_ai.usage.input_tokens": usage?.inputTokens,
    "gen_ai.usage.output_tokens": usage?.outputTokens,
    "error.type": FAILURES.find((kind) => kind === result?.kind),
    "gantry.turn": turn,
    "gantry.focus": focus ?? undefined,
    "gantry.attempt": attempt,
    "gantry.harness": harness,
    "gantry.outcome": outcome,
    "gantry.cost.usd": usage?.usd,
  };
}

/** Each with the number of the event that ended it, in that order. */
export function spansOf(state: State, history: History): { seq: number; span: Span }[] {
  const hash = (text: string, length: number): string => sha256(`${state.id} ${state.run} ${text}`, length);
  const traceId = hash("trace", 32);
  const spans: { seq: number; span: Span }[] = [];
  const add = (
    kind: string,
    { start, end }: { start: Moment; end?: Moment },
    { name, parentId, attributes }: Pick<Span, "name" | "parentId" | "attributes">,
  ): string => {
    const spanId = hash(`${kind} ${start.seq}`, 16);
    if (!end) return spanId;
    const times = { start: Date.parse(start.at), end: Date.parse(end.at) };
    const failed = attributes["error.type"] !== undefined;
    const all = { "gantry.run": state.run, ...attributes };
    spans.push({ seq: end.seq, span: { traceId, spanId, parentId, name, ...times, attributes: all, failed } });
    return spanId;
  };

  for (const leg of history.legs) {
    const run = add("run", leg, {
      name: `run ${state.run}`,
      attributes: {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": state.pipeline.name,
        "gantry.status": leg.ending,
        "gantry.round": leg.stays.at(-1)?.round,
        "error.type": leg.ending === "failed" ? "failed" : undefined,
      },
    });
    for (const stay of leg.stays) {
      const place = { "gantry.step": stay.step, "gantry.round": stay.round };
      const step = add("step", stay, {
        name: `step ${stay.step}`,
        parentId: run,
        attributes: { ...place, "gantry.outcome": stay.outcome },
      });
      for (const turn of stay.turns)
        add("turn", turn, {
          name: `invoke_agent ${turn.role}`,
          parentId: step,
          attributes: { ...place, ...turnAttributes(turn) },
        });
    }
  }
  return spans.sort((one, other) => one.seq - other.seq);
}
