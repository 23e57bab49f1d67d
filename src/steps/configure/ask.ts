// Asks an agent for a better configuration.
import * as z from "zod";
import { describeIssues } from "../../config/document.ts";
import { type Proposal, proposalSchema } from "../../config/proposal.ts";
import type { Agent } from "../../config/schema.ts";
import type { Harness, Report } from "../../ports/harness.ts";
import { UserError } from "../../system/errors.ts";
import { fence } from "../../system/fenced.ts";
import { oneLine } from "../../system/text.ts";
import { limitsOf, newJobFolder } from "../../workspace/commands.ts";
import { copyOf, provide } from "../../workspace/copies/provide.ts";
import { ensureSelfTest } from "../../workspace/sandbox/self-test/self-test.ts";
import type { Trees } from "../../workspace/trees.ts";
import { fillTemplate } from "../template.ts";
import { type AgentCall, startAgentProgram } from "../turn/agent-program.ts";
import { newTurnFiles, removeLinksLeft } from "../turn/files.ts";

const handoffSchema = z.object({ summary: z.string().optional(), config: proposalSchema });
const blockedSchema = z.object({ reason: z.string() });
const answerSchema = z.object({
  outcome: z.enum(["done", "blocked"]),
  handoff: z.union([handoffSchema, blockedSchema]),
});

export interface Briefing {
  /** The text of the configuration file. */
  config: string;
  results: string;
  leftOut: string[];
  attempts: { proposal?: Proposal; why: string }[];
}

/** `unusable` says why its answer is none, for the next attempt. */
export type Reply = { proposal: Proposal } | { unusable: string };

function replyOf(report: Report): Reply {
  if (report.kind === "unusable") throw new UserError(report.reason, { fix: report.fix });
  if (report.kind === "rate-limit")
    throw new UserError("the agent has met a rate limit", { why: report.said, fix: "run it again later" });
  if (report.kind === "crash") return { unusable: report.reason };
  const { outcome, handoff } =
    z.object({ outcome: z.string(), handoff: z.unknown() }).safeParse(report.value).data ?? {};
  if (outcome === "blocked")
    throw new UserError("the agent found no configuration that works here", {
      why: oneLine(blockedSchema.safeParse(handoff).data?.reason ?? "", 2000),
      fix: "see to that, and run it again",
    });
  const parsed = handoffSchema.safeParse(handoff);
  return parsed.success
    ? { proposal: parsed.data.config }
    : { unusable: describeIssues(parsed.error.issues, undefined, ["handoff"]).slice(0, 10).join("; ") };
}

/** The agent gets a copy of the base in which setup has not run, since setup may be what is wrong. */
export async function askForConfiguration(
  { workspace, signal }: Trees,
  assets: string,
  agent: Agent,
  briefing: Briefing,
): Promise<Reply> {
  const { config, base, baseBranch } = workspace.settings;
  const harness: Harness = await workspace.ports.harness(agent.harness);
  await ensureSelfTest(workspace, [agent], signal);
  const copy = copyOf(workspace, "configure");
  await provide(workspace, copy, { commit: base }, { wipe: true, setup: false, exact: false }, signal);
  const schema = { ...z.toJSONSchema(answerSchema, { io: "input", target: "draft-7" }), $schema: undefined };
  const prompt = fillTemplate(assets, "configure.md", {
    baseBranch,
    config: fence(briefing.config, "yaml"),
    results: fence(briefing.results),
    leftOut: briefing.leftOut,
    attempts: briefing.attempts.map(({ proposal, why }) => ({
      proposal: proposal ? fence(JSON.stringify(proposal), "json") : "",
      why: fence(why),
    })),
    schema: fence(JSON.stringify(schema)),
  });
  const files = newTurnFiles(newJobFolder(workspace));
  const seat = { step: "configure", role: "developer", focus: null };
  const request = {
    run: workspace.name,
    ...seat,
    attempt: briefing.attempts.length + 1,
    baseBranch,
    base,
    answerSchema: schema,
  };
  const call: AgentCall = {
    agent,
    seat,
    access: "write",
    copy,
    files,
    prompt: workspace.secrets.mask(prompt),
    request,
    schema,
  };
  await startAgentProgram(workspace, assets, harness, call, signal);
  const follower = harness.follow(files);
  const end = await workspace.runner.follow(files.folder, {
    ...limitsOf(config),
    signal,
    pulse: () => follower.poll(),
  });
  removeLinksLeft(files.folder);
  return replyOf(follower.finish(end.kind === "exited" ? end.code : null));
}
