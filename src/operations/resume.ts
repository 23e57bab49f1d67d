import { isDeepStrictEqual } from "node:util";
import { CONFIG_FILE, loadConfig, localConfig, withUserAgents } from "../config/load.ts";
import { loadPipeline } from "../config/pipelines.ts";
import { isSame, withPromptsOf } from "../config/reload.ts";
import { MODES } from "../config/sections/profiles.ts";
import { remoteOfConfig } from "../config/sections/runner.ts";
import { agentFor } from "../engine/agents.ts";
import type { Message } from "../engine/events.ts";
import { isAgentStep, type Pipeline } from "../engine/pipeline.ts";
import { isHeld, type State } from "../engine/state.ts";
import { openRepo, readSettings, type Repo, resolveCommit } from "../git/repo.ts";
import { readAway, reconnect } from "../run/away.ts";
import { cachedPrStatus } from "../run/cached-pr-status.ts";
import { checkCostLimit } from "../run/cost-limit.ts";
import { withForge } from "../run/hosting.ts";
import { hasRecord, lookUpRun, runFiles, type RunFiles } from "../run/layout.ts";
import { isStacked } from "../run/observe-stack.ts";
import { type Observation, observe } from "../run/observe.ts";
import { foreignCommands } from "../run/publishing/foreign.ts";
import { recordRef } from "../run/publishing/published.ts";
import { install } from "../run/publishing/retrieve.ts";
import { readRecord } from "../run/record.ts";
import { send } from "../run/send.ts";
import { type Status, statusInWords } from "../run/status.ts";
import { Secrets } from "../secrets/secrets.ts";
import { hasNewerBase } from "../steps/base.ts";
import { inFull, UserError } from "../system/errors.ts";
import { holderOf, tryLock, unlock } from "../system/lock.ts";
import { safeName, shellWord } from "../system/text.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { type Caller, noticesTo } from "./caller.ts";
import { confirmCommands, newerOnRemote, notFound } from "./from-remote.ts";
import { observeNow } from "./status.ts";

export interface ResumeOptions {
  reloadConfig?: boolean;
  takeOver?: boolean;
  yes?: boolean;
}

/** As a record would hold it, with no key whose value is undefined. */
const asRecorded = (value: object): Record<string, unknown> =>
  JSON.parse(JSON.stringify(value)) as Record<string, unknown>;

/** A prompt is a command too, to an agent that has a shell. */
async function foreignPipeline({ assets }: Caller, { root }: Repo, { pipeline }: State): Promise<string[]> {
  const own = await loadPipeline({ root, assets }, pipeline.name).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  return own && isSame(own, pipeline) ? [] : [`the pipeline ${pipeline.name}, with other steps or prompts than yours`];
}

/** Brings the run here if another clone has carried it further. */
async function catchUp(caller: Caller, repo: Repo, name: string, options: ResumeOptions): Promise<RunFiles> {
  const known = lookUpRun(repo, name);
  const files = known ?? runFiles(repo, safeName(name));
  await reconnect(caller, repo, [files]);
  if (readAway(repo, files)) return files;
  const pinned = known && readRecord(known.record).state.config;
  const wasPublished = (await resolveCommit(repo.git, recordRef(files.name))) !== undefined;
  if (holderOf(files.owner) || (pinned?.remote.record === false && !wasPublished)) return files;

  const retrieved = await newerOnRemote(repo, pinned ?? localConfig(repo), files.name).catch((error: unknown) => {
    if (!known || !(error instanceof UserError)) throw error;
    caller.user.advise(`going on from the record here, since ${inFull(error)}`);
    return undefined;
  });
  if (!retrieved) {
    if (known) return known;
    throw await notFound(repo, localConfig(repo), name);
  }

  const commands = [
    ...foreignCommands(retrieved.state, withUserAgents(localConfig(repo), caller.env)),
    ...(await foreignPipeline(caller, repo, retrieved.state)),
  ];
  const again = `gantry resume ${files.name}${retrieved.claimed ? " --take-over" : ""}${commands.length > 0 ? " --yes" : ""}`;
  if (retrieved.claimed && !options.takeOver) {
    throw new UserError(`another clone was at work on run ${files.name} when it last published`, {
      why:
        commands.length > 0
          ? `its record also holds commands that your configuration does not:\n${commands.join("\n")}`
          : undefined,
      fix: `if that clone is gone, or should stop before its next step: ${again}`,
    });
  }
  if (!options.yes) await confirmCommands(caller.user, commands, again);
  if (!tryLock(files.owner)) return files;
  try {
    await install(repo, files, retrieved, new Secrets(caller.env));
  } finally {
    unlock(files.owner);
  }
  if (!retrieved.state.config.remote.record && !options.reloadConfig) {
    caller.user.advise(
      `its record is no longer pushed, so the other clone will not learn that it goes on here. To change that, set \`remote: { record: true }\` and run: gantry resume ${files.name} --reload-config`,
    );
  }
  return files;
}

/** An increment that proposes its siblings' criteria too has a shaper's step that gantry itself has rewritten. */
const ownSteps = ({ steps, shape }: Pipeline, { parent }: State): Pipeline["steps"] =>
  Object.fromEntries(Object.entries(steps).filter(([name]) => !parent?.siblings || name !== shape));

async function reloaded(caller: Caller, repo: Repo, state: State): Promise<Message> {
  const loaded = withUserAgents(loadConfig(repo.root), caller.env);
  // A forge that was found from the remote is not in the file.
  const config = withForge(loaded, loaded.forge.type ?? state.config.forge.type);
  if (!remoteOfConfig(config)) await chooseSandbox(caller, config, (text) => caller.user.advise(text));
  // A run keeps the mode that it was started in.
  const mode = MODES.find((each) => state.pipeline[each]);
  const sources = { root: repo.root, assets: caller.assets };
  const edited = await loadPipeline(sources, state.pipeline.name, { ...config, mode, modesAllowed: undefined });
  const pipeline = withPromptsOf(state.pipeline, edited);
  if (!isSame(ownSteps(pipeline, state), ownSteps(edited, state)))
    caller.user.advise("the pipeline's steps have changed; this run keeps its own, with their new prompts");
  else if (!isSame({ ...pipeline, steps: {} }, { ...edited, steps: {} }))
    caller.user.advise("the profile's settings have changed; this run keeps those that it started with");
  for (const step of Object.values(pipeline.steps).filter(isAgentStep))
    await checkCostLimit(caller.ports, config, step.role, agentFor({ agents: state.agents, config }, step.role));
  return { type: "config-reloaded", config, pipeline };
}

/** A flag or the remote may have decided these, and `profile` only picks the pipeline of a new run. */
const SET_AT_START = ["forge", "baseBranch", "mode", "profile"];

/** Whoever mends a blocked run's configuration expects `resume` to use it. */
function adviseOfEdits({ user, env }: Caller, { root }: Repo, { run, config }: State): void {
  let now: Record<string, unknown>;
  try {
    now = asRecorded(withUserAgents(loadConfig(root), env));
  } catch (error) {
    // The run needs only what it has pinned.
    if (error instanceof UserError) return;
    throw error;
  }
  const pinned = asRecorded(config);
  const edited = Object.keys({ ...pinned, ...now }).filter(
    (key) => !SET_AT_START.includes(key) && !isDeepStrictEqual(now[key], pinned[key]),
  );
  if (edited.length === 0) return;
  const fix = `gantry resume ${shellWord(run)} --reload-config`;
  user.advise(`${CONFIG_FILE} now differs in ${edited.join(", ")}, and the run keeps what it had. To use it: ${fix}`);
}

/** Resuming a feature does nothing for an increment that has stopped for a reason of its own. */
async function heldIncrements({ ports }: Caller, repo: Repo, { feature }: State): Promise<string[]> {
  const lines = [];
  for (const { id, run, outcome } of feature?.children ?? []) {
    if (run === null || outcome === "merged" || !hasRecord(runFiles(repo, run))) continue;
    const { state, status } = await observe(repo, ports.tracker, runFiles(repo, run));
    if (isHeld(state))
      lines.push(`Increment ${id} (${run}) is still ${statusInWords(status.status)}. Next: ${status.next_step}`);
  }
  return lines;
}

/** The message that moves the run on, if it has anything to do. */
async function toGoOn(
  caller: Caller,
  repo: Repo,
  files: RunFiles,
  { state, status }: Observation,
): Promise<Message | undefined> {
  if (status.status === "running" || status.status === "merged") return undefined;
  if (status.status !== "ready" || isStacked(state) || cachedPrStatus(files, state)?.behind) return { type: "resumed" };
  const needs = { state, repo, gitSettings: await readSettings(repo.git), observer: noticesTo(caller) };
  return (await hasNewerBase(needs)) ? { type: "base-moved" } : undefined;
}

export async function resume(
  caller: Caller,
  name: string,
  options: ResumeOptions,
): Promise<{ status: Status; lines: string[] }> {
  const repo = await openRepo(caller.cwd, caller.env);
  const files = await catchUp(caller, repo, name, options);
  const seen = await observeNow(caller, repo, files);
  const { state, status } = seen;

  const message = options.reloadConfig ? await reloaded(caller, repo, state) : await toGoOn(caller, repo, files, seen);
  const needless = message === undefined;
  if (!options.reloadConfig && status.status !== "merged") adviseOfEdits(caller, repo, state);
  if (message) await send(caller, repo, files, message);
  const held = state.stop?.cause === "children" ? await heldIncrements(caller, repo, state) : [];
  const said = needless
    ? `Run ${files.name} is already ${status.status}. Next: ${status.next_step}`
    : `Resumed ${files.name}. Follow it with: gantry wait ${files.name}`;
  return {
    status: (await observe(repo, caller.ports.tracker, files)).status,
    lines: held.length > 0 && !needless ? held : [said],
  };
}
