// One prompt to an agent that speaks the Agent Client Protocol.
import * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Access } from "../../ports/harness.ts";
import { errorText } from "../../system/errors.ts";
import type { AgentEvent, Failure } from "../agents/events.ts";
import { amount, lenient } from "../agents/fields.ts";
import type { BridgeSettings } from "./settings.ts";
import { Updates } from "./updates.ts";

const AUTH_REQUIRED = -32000;
const READ: acp.ToolKind[] = ["read", "search", "think"];
const KINDS: Record<Access, acp.ToolKind[]> = {
  read: READ,
  run: [...READ, "execute"],
  write: [...READ, "execute", "edit", "delete", "move"],
};

/** Not yet a stable part of the protocol. */
const withUsage = z.object({ usage: lenient(z.object({ inputTokens: amount, outputTokens: amount })) });

interface AcpConversation extends BridgeSettings {
  cwd: string;
  prompt: string;
}

function permit(access: Access, kind: acp.ToolKind, options: acp.PermissionOption[]): acp.RequestPermissionResponse {
  // Never "always", which the agent may store for the user's own sessions.
  const chosen = options.find(
    (option) => option.kind === (KINDS[access].includes(kind) ? "allow_once" : "reject_once"),
  );
  return { outcome: chosen ? { outcome: "selected", optionId: chosen.optionId } : { outcome: "cancelled" } };
}

async function openSession(
  agent: acp.ClientContext,
  talk: AcpConversation,
  tell: (happening: AgentEvent) => void,
): Promise<string> {
  const { agentCapabilities: can } = await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
  const place = { cwd: talk.cwd, mcpServers: [] };
  const again = can?.sessionCapabilities?.resume ? "session/resume" : "session/load";
  const opened: Partial<acp.NewSessionResponse> | null =
    talk.session === undefined
      ? await agent.request<acp.NewSessionResponse>("session/new", place)
      : await agent.request<acp.LoadSessionResponse | null>(again, { ...place, sessionId: talk.session });
  const sessionId = talk.session ?? opened?.sessionId ?? "";
  if (again === "session/resume" || can?.loadSession) tell({ kind: "session", id: sessionId });

  const choices = [
    ["model", "model", talk.model],
    ["effort", "thought_level", talk.effort],
  ] as const;
  for (const [key, category, value] of choices) {
    if (value === undefined) continue;
    const configId = opened?.configOptions?.find((option) => option.category === category)?.id;
    if (configId === undefined) throw new Error(`unknown option: it offers no choice of ${key}; give that in \`args\``);
    await agent.request("session/set_config_option", { sessionId, configId, value });
  }
  return sessionId;
}

function failureOf(error: unknown): Failure {
  if (!(error instanceof acp.RequestError)) return { message: errorText(error) };
  const message = error.data === undefined ? error.message : `${error.message} ${JSON.stringify(error.data)}`;
  // Some agents give the API's status as the error's code.
  return { message, status: error.code === AUTH_REQUIRED ? 401 : error.code >= 400 ? error.code : undefined };
}

export async function converse(
  stream: acp.Stream,
  talk: AcpConversation,
  tell: (happening: AgentEvent) => void,
): Promise<void> {
  const updates = new Updates(tell);
  const kinds = new Map<string, acp.ToolKind>();
  // Loading a session replays it, and its old answer must not pass for the new one.
  let isAsked = false;
  const client = acp
    .client({ name: "gantry" })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate === "tool_call" && update.kind) kinds.set(update.toolCallId, update.kind);
      if (isAsked) updates.take(update);
    })
    .onRequest("session/request_permission", ({ params: { toolCall, options } }) =>
      permit(talk.access, toolCall.kind ?? kinds.get(toolCall.toolCallId) ?? "other", options),
    );
  try {
    const response = await client.connectWith(stream, async (agent) => {
      const sessionId = await openSession(agent, talk, tell);
      isAsked = true;
      return agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: talk.prompt }] });
    });
    updates.flush();
    tell({ kind: "usage", usage: { usd: updates.usd, ...withUsage.safeParse(response).data?.usage } });
    tell(updates.error === undefined ? { kind: "finished" } : { kind: "failure", message: updates.error });
  } catch (error) {
    updates.flush();
    // An agent that has died has said why on standard error, which is a better reason than a closed pipe.
    if (error instanceof acp.RequestError || !/closed|EPIPE|abort/i.test(errorText(error)))
      tell({ kind: "failure", ...failureOf(error) });
  }
}
