import * as z from "zod";
import type { Harness } from "../../ports/harness.ts";
import { amount } from "../agents/fields.ts";
import { UNKNOWN_HOME } from "../agents/homes.ts";
import { streamed } from "../agents/stream.ts";
import { commandOf, INSTALL } from "../command/command-line.ts";
import { type BridgeSettings, SETTINGS_VARIABLE } from "./settings.ts";

const text = z.string();

/** The bridge prints happenings as they are. */
const events = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("session"), id: text }),
  z.object({ kind: z.literal("text"), text, partial: z.boolean().optional() }),
  z.object({ kind: z.literal(["call", "result"]), id: text, text: text.optional() }),
  z.object({ kind: z.literal("notice"), text }),
  z.object({ kind: z.literal("usage"), usage: z.object({ usd: amount, inputTokens: amount, outputTokens: amount }) }),
  z.object({ kind: z.literal("failure"), message: text, status: amount }),
  z.object({ kind: z.literal("finished") }),
]);

const LOG_IN = "log in with the agent's own program, or name its key's variable in the agent's `env`";

/** The protocol needs a live peer, and a turn must outlive its supervisor, so the turn's process is a bridge. */
export const acpHarness = (bridge: readonly string[]): Harness => ({
  ...streamed({ title: "the ACP agent", logIn: LOG_IN, events, translate: (event) => [event] }),
  ...UNKNOWN_HOME,
  env: [],
  install: INSTALL,
  sessionTotals: ["usd"],
  program: (agent, checkout) => commandOf(agent, checkout)[0] ?? "",
  readsOnly: true,
  launch({ agent, access, checkout, session }) {
    const order: BridgeSettings = { access, model: agent.model, effort: agent.effort, session };
    return {
      argv: [...bridge, ...commandOf(agent, checkout), ...(agent.args ?? [])],
      env: { [SETTINGS_VARIABLE]: JSON.stringify(order) },
      // An agent need not ask before it uses a tool.
    };
  },
});
