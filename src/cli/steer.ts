// The commands that hand a run one message.
import type { Feedback, Message } from "../engine/events.ts";
import { gateChoices, wakes } from "../engine/messages.ts";
import type { Role } from "../engine/pipeline.ts";
import type { State } from "../engine/state.ts";
import { openRepo, type Repo } from "../git/repo.ts";
import { reconnect } from "../run/away.ts";
import { findRun } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { send } from "../run/send.ts";
import { Secrets } from "../secrets/secrets.ts";
import { UserError } from "../system/errors.ts";
import { oneLine } from "../system/text.ts";
import { repoPath } from "./paths.ts";
import { untilAtRest } from "./wait.ts";
import { EXIT, type World } from "./world.ts";

type Compose = (state: State, repo: Repo) => Message | Promise<Message>;

export async function tell(world: World, name: string, done: string, compose: Compose): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const files = findRun(repo, name);
  await reconnect(world, repo, [files]);
  const message = new Secrets(world.env).maskProse(await compose(readRecord(files.record).state, repo));
  if (!(await send(world, repo, files, message))) {
    world.terminal.note(`The supervisor of ${files.name} is busy. Your message is stored, and it will be applied.`);
    return EXIT.done;
  }
  if (message.type === "cancelled") await untilAtRest(files);

  const { state } = readRecord(files.record);
  const goesOn = wakes(message) && !state.cancelled;
  const next = state.paused
    ? ` It is paused; go on with: gantry resume ${files.name}`
    : ` Follow it with: gantry wait ${files.name}`;
  world.terminal.out(`${done}${goesOn ? next : ""}`);
  return EXIT.done;
}

function textOf(words: readonly string[], what: string): string {
  const text = words.join(" ").trim();
  if (text === "") throw new UserError(`${what} is empty`, { fix: "add it in quotes at the end of the command" });
  return text;
}

export function answer(world: World, name: string, question: string, words: string[]): Promise<number> {
  const id = question.toUpperCase();
  return tell(world, name, `Answered ${id}.`, () => ({
    type: "answered",
    question: id,
    answer: textOf(words, "the answer"),
  }));
}

export function approve(
  world: World,
  name: string,
  choice: string | undefined,
  { seen }: { seen?: string },
): Promise<number> {
  return tell(world, name, "Approved.", (state) => {
    const choices = gateChoices(state);
    return {
      type: "approved",
      choice: choice ?? (choices.length === 1 ? choices[0] : undefined) ?? "approved",
      gate: state.gates,
      seen,
    };
  });
}

export function reject(world: World, name: string, words: string[]): Promise<number> {
  return tell(world, name, "Rejected.", (state) => ({
    type: "rejected",
    text: textOf(words, "the reason"),
    gate: state.gates,
  }));
}

export function steer(world: World, name: string, words: string[], { role }: { role: Role }): Promise<number> {
  return tell(world, name, `The ${role} gets this from its next turn on.`, () => ({
    type: "steered",
    role,
    text: textOf(words, "the directive"),
  }));
}

export function allowRound(world: World, name: string): Promise<number> {
  return tell(world, name, "Allowed one more round.", () => ({ type: "round-allowed" }));
}

export function allowPath(world: World, name: string, path: string): Promise<number> {
  return tell(world, name, `Allowed ${path} for this run.`, (_, repo) => ({
    type: "path-allowed",
    path: repoPath(repo.root, world.cwd, path),
  }));
}

export function allowHost(world: World, name: string, host: string): Promise<number> {
  if (!/^(?:\*\.)?[\w.-]+(?::\d{1,5})?$/.test(host))
    throw new UserError(`"${host}" is no host`, {
      fix: "give a name such as api.example.com, or one with a port, such as localhost:5432",
    });
  return tell(world, name, `Allowed ${host} for this run.`, () => ({ type: "host-allowed", host: host.toLowerCase() }));
}

export function skipCheck(world: World, name: string, check: string): Promise<number> {
  return tell(world, name, `This run goes on even if ${check} fails.`, () => ({ type: "check-skipped", name: check }));
}

export function retry(world: World, name: string): Promise<number> {
  return tell(world, name, "Trying again.", () => ({ type: "retried" }));
}

async function feedbackFor(world: World, repo: Repo, state: State): Promise<Feedback[]> {
  const number = state.pr?.number;
  if (typeof number !== "number" || state.stop?.status !== "ready") return [];
  const session = await (await import("./hosted.ts")).deskFor(world, repo, { files: findRun(repo, state.run), state });
  const { forge } = session;
  return forge
    ? (await (await import("../steps/forge/feedback.ts")).openFeedback({ ...session, forge }, number)).feedback
    : [];
}

export function revise(world: World, name: string, words: string[]): Promise<number> {
  return tell(world, name, "Reopened, on fresh rounds.", async (state, repo) => {
    const feedback = await feedbackFor(world, repo, state);
    for (const { author, text } of feedback) world.terminal.note(`  ${author}: ${oneLine(text, 200)}`);
    if (feedback.length > 0) return { type: "revised", text: words.join(" ").trim(), feedback };
    const none = state.pr?.url ? "the PR has no open comment by a maintainer" : "a local PR has no comments";
    return { type: "revised", text: textOf(words, `the request (${none} to take one from)`) };
  });
}

export function pause(world: World, name: string): Promise<number> {
  return tell(
    world,
    name,
    `Paused. A turn at work finishes, and no other starts. Go on with: gantry resume ${name}`,
    () => ({ type: "paused" }),
  );
}

export async function cancel(world: World, name: string): Promise<number> {
  const { state } = readRecord(findRun(await openRepo(world.cwd, world.env), name).record);
  if (!state.cancelled && state.stop?.status !== "ready") {
    return tell(world, name, `Cancelled. Its commits stay on ${state.branch}.`, () => ({ type: "cancelled" }));
  }
  world.terminal.out(`Run ${state.run} has already ended.`);
  return EXIT.done;
}
