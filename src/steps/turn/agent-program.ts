// Starts an agent's program in a copy, for a run's turn or for `doctor --fix`.
import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { type Access, type Harness, type Launch, type TurnFiles, variablesFor } from "../../ports/harness.ts";
import type { Rule } from "../../ports/sandbox.ts";
import type { Services } from "../../run/context.ts";
import { UserError } from "../../system/errors.ts";
import { findOnPath } from "../../system/on-path.ts";
import { startJob } from "../../workspace/commands.ts";
import { agentEnv } from "../../workspace/copies/environment.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import type { Policy } from "../../workspace/sandbox/policy.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { markSandboxed } from "./files.ts";

/** The absolute path of an agent's program, found on the user's own PATH. */
export function findProgram(
  { repo, env }: { repo: Pick<Services["repo"], "root">; env: Services["env"] },
  harness: Harness,
  agent: Agent,
  role: string,
): string {
  const program = harness.program(agent, repo.root);
  const found = findOnPath(env, program);
  if (found !== null) return path.resolve(found);
  throw new UserError(`the ${role === "default" ? "" : `${role}'s `}agent program, ${program}, was not found`, {
    why: program.includes("/") ? "there is no executable file at that path" : "it is not on your PATH",
    fix: harness.install,
  });
}

export interface AgentCall extends Pick<Policy, "copy" | "rules" | "servers"> {
  agent: Agent;
  seat: { step: string; role: string; focus: string | null };
  access: Access;
  files: TurnFiles;
  prompt: string;
  /** What the prompt says, as data. */
  request: object;
  schema: Launch["answerSchema"];
  /** The conversation that it continues. */
  session?: string;
  env?: Record<string, string>;
}

export async function startAgentProgram(
  workspace: Workspace,
  assets: string,
  harness: Harness,
  call: AgentCall,
  signal: AbortSignal,
): Promise<void> {
  const { agent, seat, copy, files, servers } = call;
  const { folder } = files;
  const { repo, settings } = workspace;
  const sandbox = await chooseSandbox(workspace, settings.config);
  const inherited = agentEnv(workspace, copy, variablesFor(harness, agent, workspace.env));
  const invocation = harness.launch({
    agent,
    files,
    session: call.session,
    answerSchema: call.schema,
    env: inherited,
    checkout: repo.root,
    assets,
    access: call.access,
    cwd: copy.folder,
    sandboxed: sandbox !== undefined,
    sandboxIsOff: settings.config.sandbox === "off",
  });
  const input = path.join(folder, "prompt.md");
  const request = JSON.stringify(call.request, null, 2);
  for (const [file, text] of Object.entries({ ...invocation.inputs, [input]: call.prompt, [files.request]: request }))
    fs.writeFileSync(file, text);

  const named = invocation.argv.indexOf(harness.program(agent, repo.root));
  const argv = invocation.argv.with(named, findProgram(workspace, harness, agent, seat.role));
  const env = {
    ...inherited,
    GANTRY_STEP: seat.step,
    GANTRY_ROLE: seat.role,
    GANTRY_FOCUS: seat.focus ?? "",
    ...call.env,
    GANTRY_ANSWER: files.answer,
    ...invocation.env,
  };
  const rules: Rule[] = [{ path: folder, access: "read" }, { path: files.out, access: "write" }, ...(call.rules ?? [])];
  if (sandbox) markSandboxed(folder);
  signal.throwIfAborted();
  await startJob(workspace, { argv, env, folder, input, cwd: copy.folder }, { copy, agent, rules, servers }, signal);
}
