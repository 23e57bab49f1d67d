// One agent's turn outside any run, in a throw-away copy of the base.
import * as z from "zod";
import { describeIssues } from "../config/document.ts";
import type { Agent } from "../config/schema.ts";
import type { Harness, Report } from "../ports/harness.ts";
import { UserError } from "../system/errors.ts";
import { fence } from "../system/fenced.ts";
import { oneLine } from "../system/text.ts";
import { limitsOf, newJobFolder } from "../workspace/commands.ts";
import { copyOf, provide } from "../workspace/copies/provide.ts";
import { ensureSelfTest } from "../workspace/sandbox/self-test/self-test.ts";
import type { Trees } from "../workspace/trees.ts";
import { fillTemplate } from "./template.ts";
import { type AgentCall, startAgentProgram } from "./turn/agent-program.ts";
import { newTurnFiles, removeLinksLeft } from "./turn/files.ts";

const blockedSchema = z.object({ reason: z.string() });

export interface Task<Handoff> {
  /** Also the name of its template. */
  step: string;
  view: object;
  handoff: z.ZodType<Handoff>;
  attempt: number;
  /** Whether its copy is set up. */
  setup: boolean;
  /** What it means that the agent answers `blocked`. */
  blocked: string;
}

/** `unusable` says why its answer is none, for the next attempt. */
export type Reply<Handoff> = { handoff: Handoff } | { unusable: string };

function replyOf<Handoff>(report: Report, task: Task<Handoff>): Reply<Handoff> {
  if (report.kind === "unusable") throw new UserError(report.reason, { fix: report.fix });
  if (report.kind === "rate-limit")
    throw new UserError("the agent has met a rate limit", { why: report.said, fix: "run it again later" });
  if (report.kind === "crash") return { unusable: report.reason };
  const { outcome, handoff } =
    z.object({ outcome: z.string(), handoff: z.unknown() }).safeParse(report.value).data ?? {};
  if (outcome === "blocked")
    throw new UserError(task.blocked, {
      why: oneLine(blockedSchema.safeParse(handoff).data?.reason ?? "", 2000),
      fix: "see to that, and run it again",
    });
  const parsed = task.handoff.safeParse(handoff);
  return parsed.success
    ? { handoff: parsed.data }
    : { unusable: describeIssues(parsed.error.issues, undefined, ["handoff"]).slice(0, 10).join("; ") };
}

export async function askAgent<Handoff>(
  { workspace, signal }: Trees,
  assets: string,
  agent: Agent,
  task: Task<Handoff>,
): Promise<Reply<Handoff>> {
  const { step, attempt, setup } = task;
  const { config, base, baseBranch } = workspace.settings;
  const harness: Harness = await workspace.ports.harness(agent.harness);
  await ensureSelfTest(workspace, [agent], signal);
  const copy = copyOf(workspace, step);
  await provide(workspace, copy, { commit: base }, { wipe: true, setup, exact: false }, signal);
  const answer = z.object({ outcome: z.enum(["done", "blocked"]), handoff: z.union([task.handoff, blockedSchema]) });
  const schema = { ...z.toJSONSchema(answer, { io: "input", target: "draft-7" }), $schema: undefined };
  const prompt = fillTemplate(assets, `${step}.md`, {
    ...task.view,
    baseBranch,
    schema: fence(JSON.stringify(schema)),
  });
  const files = newTurnFiles(newJobFolder(workspace));
  const seat = { step, role: "developer", focus: null };
  const request = { run: workspace.name, ...seat, attempt, baseBranch, base, answerSchema: schema };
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
  return replyOf(follower.finish(end.kind === "exited" ? end.code : null), task);
}
