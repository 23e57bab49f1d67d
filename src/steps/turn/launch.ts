import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { agentsAt } from "../../engine/agents.ts";
import { isRejection } from "../../engine/findings.ts";
import { type AgentStep, focusesOf, hasHandoff, isAgentStep, isWriter } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import type { Harness } from "../../ports/harness.ts";
import { rulesFor } from "../../ports/sandbox.ts";
import { provide, rescue } from "../../workspace/copies/provide.ts";
import { checkOwnSandbox } from "../../workspace/sandbox/choose.ts";
import { release } from "../../workspace/sandbox/confine.ts";
import { ensureSelfTest } from "../../workspace/sandbox/self-test/self-test.ts";
import { remembered } from "../../workspace/workspace.ts";
import { type AgentCall, findProgram, startAgentProgram } from "./agent-program.ts";
import { answerSchema } from "./answer.ts";
import type { TurnAtWork } from "./at-work.ts";
import { attachmentsOf } from "./attachments.ts";
import { evidenceIn, newTurnFiles } from "./files.ts";
import { promptFor } from "./prompt.ts";
import { noteLogins } from "./renewal.ts";
import { requestFor } from "./request.ts";

export const isReadOnly = (step: AgentStep, { readsOnly }: Harness): boolean =>
  readsOnly === true && !isWriter(step) && !step.runs;

/** The copy of all reviewers whom the sandbox keeps from writing. */
export const SHARED = "read";

/** Those that the run cannot do without. Where a role has fallbacks, one that fails its self-test gives way to the next. */
const soleAgents = (state: State): Agent[] =>
  Object.entries(state.pipeline.steps)
    .flatMap(([name, step]) =>
      isAgentStep(step) ? focusesOf(step).map((focus) => agentsAt(state, step.role, name, focus)) : [],
    )
    .filter((agents) => agents.length === 1)
    .flat();

/** Puts the turn's copy at its starting tree, writes its prompt, and starts the agent. */
export async function launch(at: TurnAtWork, harness: Harness, signal: AbortSignal): Promise<void> {
  const { run, step, turn, copy } = at;
  // Before setup, which may take minutes.
  findProgram(run, harness, turn.agent, turn.role);
  await checkOwnSandbox(run, run.state.config, harness);
  await ensureSelfTest(run.workspace, [turn.agent, ...soleAgents(run.state)], signal);
  const writes = isWriter(step);
  if (writes) await rescue(run.workspace, copy, run.state.head);
  // Build output stays from one good turn to the next. After a bad one, nothing of it may.
  const tree = run.state.visit?.startsOver ? await (await import("./start-over.ts")).withoutCode(at) : undefined;
  const wipe = !writes || turn.attempt > 1 || tree !== undefined || run.state.unsettled.some(isRejection);
  const target = { commit: turn.head, tree, branch: run.state.branch };
  const prepare = (): Promise<void> =>
    provide(run.workspace, copy, target, { wipe, setup: step.runs, exact: !writes }, signal);
  const key = `${SHARED} ${turn.head} ${run.state.resumes}`;
  await (path.basename(copy.folder) === SHARED ? remembered(run.workspace, key, prepare) : prepare());

  const prompt = await promptFor(
    run,
    step,
    turn,
    harness.takesSchema?.(answerSchema(step)) ? undefined : answerSchema(step),
    copy.folder,
  );
  await startAgent(at, harness, { folder: run.files.turn(turn.turn), prompt }, signal);
}

export interface Call {
  folder: string;
  prompt: string;
  /** The conversation that it continues. */
  session?: string;
}

/** Starts the agent in the turn's copy, as that is now. */
export async function startAgent(
  at: TurnAtWork,
  harness: Harness,
  { folder, prompt, session }: Call,
  signal: AbortSignal,
): Promise<void> {
  const { run, step, turn, copy } = at;
  if (!copy.memo.hasHadAgent) copy.remember({ hasHadAgent: true });
  release(folder);
  const files = newTurnFiles(folder);
  const schema = answerSchema(step);
  const attachments = await attachmentsOf(run);
  const evidence = hasHandoff(step, "validation") ? { GANTRY_EVIDENCE: evidenceIn(folder) } : undefined;
  if (evidence) fs.mkdirSync(evidence.GANTRY_EVIDENCE);
  await noteLogins(at, folder);
  const call: AgentCall = {
    agent: turn.agent,
    seat: turn,
    access: isWriter(step) ? "write" : step.runs ? "run" : "read",
    copy,
    files,
    prompt,
    request: { ...requestFor(run, turn, schema), attachments },
    schema,
    session,
    env: evidence,
    rules: [
      ...rulesFor(
        "read",
        attachments.map((each) => each.path),
      ),
      { path: copy.folder, access: isReadOnly(step, harness) ? "read" : "write" },
    ],
    servers: step.runs ? "optional" : undefined,
  };
  await startAgentProgram(run.workspace, run.assets, harness, call, signal);
}
