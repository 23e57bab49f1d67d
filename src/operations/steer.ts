// The operations that hand a run one message.
import { CONFIG_FILE, hasConfig, loadConfig, localConfig, withUserAgents } from "../config/load.ts";
import { type Agent, HARNESSES, needsCommand } from "../config/sections/agents.ts";
import { outsideTracker } from "../config/sections/forge.ts";
import { agentFor, agentsUnder } from "../engine/agents.ts";
import type { Feedback, Message } from "../engine/events.ts";
import { gateChoices, wakes } from "../engine/messages.ts";
import { type Role, ROLES } from "../engine/pipeline.ts";
import { revision } from "../engine/requests.ts";
import type { State } from "../engine/state.ts";
import { openRepo, type Repo } from "../git/repo.ts";
import { reconnect } from "../run/away.ts";
import { checkCostLimit } from "../run/cost-limit.ts";
import { findRun } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { send } from "../run/send.ts";
import { Secrets } from "../secrets/secrets.ts";
import { findProgram } from "../steps/turn/agent-program.ts";
import { UserError } from "../system/errors.ts";
import { oneLine } from "../system/text.ts";
import type { Caller } from "./caller.ts";
import { repoPath } from "./paths.ts";
import { untilAtRest } from "./status.ts";

type Compose = (state: State, repo: Repo) => Message | Promise<Message>;

/** What became of a message. */
export interface Sent {
  /** False if the supervisor is busy. The message is stored, and will be applied. */
  isApplied: boolean;
  /** For the person who sent it. */
  text: string;
}

export async function tell(caller: Caller, name: string, done: string, compose: Compose): Promise<Sent> {
  const repo = await openRepo(caller.cwd, caller.env);
  const files = findRun(repo, name);
  await reconnect(caller, repo, [files]);
  const message = new Secrets(caller.env).maskProse(await compose(readRecord(files.record).state, repo));
  if (!(await send(caller, repo, files, message)))
    return {
      isApplied: false,
      text: `The supervisor of ${files.name} is busy. Your message is stored, and it will be applied.`,
    };
  if (message.type === "cancelled") await untilAtRest(files);

  const { state } = readRecord(files.record);
  const goesOn = wakes(message) && !state.cancelled;
  const next = state.paused
    ? ` It is paused; go on with: gantry resume ${files.name}`
    : ` Follow it with: gantry wait ${files.name}`;
  return { isApplied: true, text: `${done}${goesOn ? next : ""}` };
}

function textOf(words: string, what: string): string {
  const text = words.trim();
  if (text === "") throw new UserError(`${what} is empty`, { fix: "add it in quotes at the end of the command" });
  return text;
}

export function answer(caller: Caller, name: string, question: string, words: string): Promise<Sent> {
  const id = question.toUpperCase();
  return tell(caller, name, `Answered ${id}.`, () => ({
    type: "answered",
    question: id,
    answer: textOf(words, "the answer"),
  }));
}

export function approve(
  caller: Caller,
  name: string,
  choice: string | undefined,
  seen: string | undefined,
): Promise<Sent> {
  return tell(caller, name, "Approved.", (state) => {
    const choices = gateChoices(state);
    return {
      type: "approved",
      choice: choice ?? (choices.length === 1 ? choices[0] : undefined) ?? "approved",
      gate: state.gates,
      seen,
    };
  });
}

export function reject(caller: Caller, name: string, words: string): Promise<Sent> {
  return tell(caller, name, "Rejected.", (state) => ({
    type: "rejected",
    text: textOf(words, "the reason"),
    gate: state.gates,
  }));
}

export function steer(caller: Caller, name: string, words: string, role: Role): Promise<Sent> {
  return tell(caller, name, `The ${role} gets this from its next turn on.`, () => ({
    type: "steered",
    role,
    text: textOf(words, "the directive"),
  }));
}

export function allowRound(caller: Caller, name: string): Promise<Sent> {
  return tell(caller, name, "Allowed one more round.", () => ({ type: "round-allowed" }));
}

export function allowPath(caller: Caller, name: string, path: string): Promise<Sent> {
  return tell(caller, name, `Allowed ${path} for this run.`, (_, repo) => ({
    type: "path-allowed",
    path: repoPath(repo.root, caller.cwd, path),
  }));
}

export function allowHost(caller: Caller, name: string, host: string): Promise<Sent> {
  if (!/^(?:\*\.)?[\w.-]+(?::\d{1,5})?$/.test(host))
    throw new UserError(`"${host}" is no host`, {
      fix: "give a name such as api.example.com, or one with a port, such as localhost:5432",
    });
  return tell(caller, name, `Allowed ${host} for this run.`, () => ({
    type: "host-allowed",
    host: host.toLowerCase(),
  }));
}

export function skipCheck(caller: Caller, name: string, check: string): Promise<Sent> {
  return tell(caller, name, `This run goes on even if ${check} fails.`, () => ({ type: "check-skipped", name: check }));
}

export function retry(caller: Caller, name: string): Promise<Sent> {
  return tell(caller, name, "Trying again.", () => ({ type: "retried" }));
}

async function feedbackFor(caller: Caller, repo: Repo, state: State): Promise<Feedback[]> {
  const number = state.pr?.number;
  if (typeof number !== "number" || state.stop?.status !== "ready") return [];
  const session = await (await import("./hosted.ts")).deskFor(caller, repo, { files: findRun(repo, state.run), state });
  const { forge } = session;
  if (!forge) return [];
  // Whoever is told below to admit somebody should not also have to reload the run's configuration.
  const { config } = state;
  const maintainers = [...(config.forge.maintainers ?? []), ...(localConfig(repo).forge.maintainers ?? [])];
  const admitting = { ...state, config: { ...config, forge: { ...config.forge, maintainers } } };
  const { openFeedback } = await import("../steps/forge/feedback.ts");
  const { feedback, passedOver } = await openFeedback({ ...session, forge, state: admitting }, number);
  for (const { id, name } of passedOver) {
    const entry = JSON.stringify(oneLine(outsideTracker(config) ? id : name, 100));
    caller.user.advise(
      `passed over what ${oneLine(name, 100)} says, who has no write access. To admit them, add ${entry} to forge.maintainers in ${CONFIG_FILE}`,
    );
  }
  return feedback;
}

export function revise(caller: Caller, name: string, ...requests: string[]): Promise<Sent> {
  return tell(caller, name, "Reopened, on fresh rounds.", async (state, repo) => {
    const feedback = await feedbackFor(caller, repo, state);
    for (const { author, text } of feedback) caller.user.advise(`${author} asks: ${oneLine(text, 200)}`);
    if (feedback.length > 0)
      return revision(
        requests.map((words) => words.trim()),
        feedback,
      );
    const none = state.pr?.url ? "the PR has no open comment by a maintainer" : "a local PR has no comments";
    return revision(requests.map((words) => textOf(words, `the request (${none} to take one from)`)));
  });
}

export function pause(caller: Caller, name: string): Promise<Sent> {
  return tell(
    caller,
    name,
    `Paused. A turn at work finishes, and no other starts. Go on with: gantry resume ${name}`,
    () => ({ type: "paused" }),
  );
}

export async function cancel(caller: Caller, name: string): Promise<Sent> {
  const { state } = readRecord(findRun(await openRepo(caller.cwd, caller.env), name).record);
  if (!state.cancelled && state.stop?.status !== "ready") {
    return tell(caller, name, `Cancelled. Its commits stay on ${state.branch}.`, () => ({ type: "cancelled" }));
  }
  return { isApplied: true, text: `Run ${state.run} has already ended.` };
}

export function setAgent(caller: Caller, name: string, givenRole: string, spec: string): Promise<Sent> {
  const role = ROLES.find((each) => each === givenRole);
  if (!role) throw new UserError(`there is no role "${givenRole}"`, { fix: `name one of ${ROLES.join(", ")}` });
  // A model's name may hold slashes of its own.
  const [given = "", ...model] = spec.split("/");
  const harness = HARNESSES.find((each) => each === given);
  if (!harness) {
    throw new UserError(`there is no harness "${given}"`, {
      fix: `give <harness>/<model>, such as claude/opus, with one of ${HARNESSES.join(", ")}`,
    });
  }

  return tell(caller, name, `The ${role} is ${spec} from its next turn on.`, async (state, repo) => {
    const configured = [agentFor(state, role), ...Object.values(state.config.agents)];
    const findLike = (agents: Agent[]): Agent | undefined =>
      [...agents, ...agents.flatMap(agentsUnder)].find((each) => each.harness === harness);
    const like =
      findLike(configured) ??
      (hasConfig(repo.root)
        ? findLike(Object.values(withUserAgents(loadConfig(repo.root), caller.env).agents))
        : undefined);
    if (needsCommand(harness) && !like) {
      throw new UserError("no agent in the configuration has a command", {
        fix: `add one with \`harness: ${harness}\` under agents in .gantry/config.yaml`,
      });
    }
    const agent: Agent = {
      ...like,
      harness,
      model: model.join("/") || undefined,
      steps: undefined,
      stronger: undefined,
    };
    await checkCostLimit(caller.ports, state.config, role, agent);
    findProgram({ repo, env: caller.env }, await caller.ports.harness(harness), agent, role);
    return { type: "agent-set", role, agent };
  });
}
