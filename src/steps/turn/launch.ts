import fs from "node:fs";
import path from "node:path";
import which from "which";
import type { Agent } from "../../config/schema.ts";
import { isRejection } from "../../engine/findings.ts";
import { type AgentStep, hasHandoff, isWriter } from "../../engine/pipeline.ts";
import { type Harness, variablesFor } from "../../ports/harness.ts";
import { type Rule, rulesFor } from "../../ports/sandbox.ts";
import type { Services } from "../../run/context.ts";
import { UserError } from "../../system/errors.ts";
import { startJob } from "../../workspace/commands.ts";
import { agentEnv } from "../../workspace/copies/environment.ts";
import { provide, rescue } from "../../workspace/copies/provide.ts";
import { checkOwnSandbox, chooseSandbox } from "../../workspace/sandbox/choose.ts";
import { release } from "../../workspace/sandbox/confine.ts";
import { remembered } from "../../workspace/workspace.ts";
import { answerSchema } from "./answer.ts";
import type { TurnAtWork } from "./at-work.ts";
import { attachmentsOf } from "./attachments.ts";
import { evidenceIn, markSandboxed, newTurnFiles } from "./files.ts";
import { promptFor } from "./prompt.ts";
import { noteLogins } from "./renewal.ts";
import { requestFor } from "./request.ts";

/** The absolute path of an agent's program, found on the user's own PATH. */
export function findProgram(
  { repo, env }: { repo: Pick<Services["repo"], "root">; env: Services["env"] },
  harness: Harness,
  agent: Agent,
  role: string,
): string {
  const program = harness.program(agent, repo.root);
  const found = which.sync(program, { path: env.PATH ?? "", nothrow: true });
  if (found !== null) return path.resolve(found);
  throw new UserError(`the ${role === "default" ? "" : `${role}'s `}agent program, ${program}, was not found`, {
    why: program.includes("/") ? "there is no executable file at that path" : "it is not on your PATH",
    fix: harness.install,
  });
}

export const isReadOnly = (step: AgentStep, { readsOnly }: Harness): boolean =>
  readsOnly === true && !isWriter(step) && !step.runs;

/** The copy of all reviewers whom the sandbox keeps from writing. */
export const SHARED = "read";

/** Puts the turn's copy at its starting tree, writes its prompt, and starts the agent. */
export async function launch(at: TurnAtWork, harness: Harness, signal: AbortSignal): Promise<void> {
  const { run, step, turn, copy } = at;
  // Before setup, which may take minutes.
  findProgram(run, harness, turn.agent, turn.role);
  await checkOwnSandbox(run, run.state.config, harness);
  const writes = isWriter(step);
  if (writes) await rescue(run.workspace, copy, run.state.head);
  // Build output stays from one good turn to the next. After a bad one, nothing of it may.
  const wipe = !writes || turn.attempt > 1 || run.state.unsettled.some(isRejection);
  const target = { commit: turn.head, branch: run.state.branch };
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
  const { agent } = turn;
  const { config } = run.workspace.settings;
  const sandbox = await chooseSandbox(run, config);
  release(folder);
  const files = newTurnFiles(folder);
  const schema = answerSchema(step);
  const inherited = agentEnv(run.workspace, copy, variablesFor(harness, agent, run.env));
  const invocation = harness.launch({
    agent,
    files,
    session,
    answerSchema: schema,
    env: inherited,
    checkout: run.repo.root,
    assets: run.assets,
    access: isWriter(step) ? "write" : step.runs ? "run" : "read",
    cwd: copy.folder,
    sandboxed: sandbox !== undefined,
    sandboxIsOff: config.sandbox === "off",
  });

  const input = path.join(folder, "prompt.md");
  const attachments = await attachmentsOf(run);
  const request = JSON.stringify({ ...requestFor(run, turn, schema), attachments }, null, 2);
  const evidence = hasHandoff(step, "validation") ? { GANTRY_EVIDENCE: evidenceIn(folder) } : undefined;
  if (evidence) fs.mkdirSync(evidence.GANTRY_EVIDENCE);
  for (const [file, text] of Object.entries({ ...invocation.inputs, [input]: prompt, [files.request]: request }))
    fs.writeFileSync(file, text);

  const named = invocation.argv.indexOf(harness.program(agent, run.repo.root));
  const seat = { GANTRY_STEP: turn.step, GANTRY_ROLE: turn.role, GANTRY_FOCUS: turn.focus ?? "" };
  const plain = {
    argv: invocation.argv.with(named, findProgram(run, harness, agent, turn.role)),
    env: { ...inherited, ...seat, ...evidence, GANTRY_ANSWER: files.answer, ...invocation.env },
  };
  const rules: Rule[] = [
    { path: folder, access: "read" },
    ...rulesFor(
      "read",
      attachments.map((each) => each.path),
    ),
    { path: files.out, access: "write" },
    { path: copy.folder, access: isReadOnly(step, harness) ? "read" : "write" },
  ];
  if (sandbox) markSandboxed(folder);
  await noteLogins(at, folder);
  signal.throwIfAborted();
  await startJob(run.workspace, { ...plain, folder, input, cwd: copy.folder }, { copy, agent, rules });
}
