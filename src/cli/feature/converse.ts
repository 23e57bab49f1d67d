// A feature's run in the foreground. At a terminal its questions and gates are put to the person there.
import type { Message } from "../../engine/events.ts";
import { gateChoices, shownAtGate } from "../../engine/messages.ts";
import type { DocumentKind } from "../../engine/pipeline.ts";
import { openQuestions, type State } from "../../engine/state.ts";
import { createExecution, createFeature, type FeatureOptions } from "../../operations/features.ts";
import { untilAtRest } from "../../operations/status.ts";
import { commitStore, textIn } from "../../planning/store.ts";
import type { Services } from "../../run/context.ts";
import { post } from "../../run/inbox.ts";
import type { RunFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { tryLock } from "../../system/lock.ts";
import { inBackground } from "../background.ts";
import { Progress } from "../progress.ts";
import { superviseAll } from "../supervise.ts";
import { conclude } from "../wait.ts";
import { EXIT, type World } from "../world.ts";

/** Undefined for silence, and for a reply that is none of the words offered. */
async function ask({ terminal }: World, { repo }: Services, state: State): Promise<Message | undefined> {
  const [question] = openQuestions(state);
  if (question) {
    terminal.note("\n", ["bold", question.question]);
    const answer = await terminal.ask("Your answer (none to stop here):");
    return answer === "" ? undefined : { type: "answered", question: question.id, answer };
  }
  const shown = shownAtGate(state);
  if (!shown) return undefined;
  terminal.note(["dim", `\n${shown.path}\n\n`], (await textIn(commitStore(repo.git, state.head), shown.path)) ?? "");
  terminal.note(["bold", state.stop?.reason ?? ""]);
  const choices = gateChoices(state);
  const words = choices.map((choice) => (choice === "approved" ? "yes" : choice));
  const reply = (await terminal.ask(`Type ${words.join(", ")} or no (nothing to stop here):`)).toLowerCase();
  const choice = choices[words.indexOf(reply === "y" ? "yes" : reply)];
  if (choice !== undefined) return { type: "approved", choice, gate: state.gates, seen: shown.digest };
  const text = /^no?$/.test(reply) ? await terminal.ask("What should change?") : "";
  if (text === "") terminal.note("That is no decision, so the run waits.");
  return text === "" ? undefined : { type: "rejected", text, gate: state.gates };
}

/** This process owns the run. */
async function converse(
  world: World,
  services: Services,
  progress: Progress,
  runs: RunFiles[],
  { detach, json }: { detach?: boolean; json?: boolean },
): Promise<number> {
  const { terminal } = world;
  const { repo } = services;
  if (detach) {
    progress.close();
    return inBackground(world, { services, runs }, json);
  }

  const interrupt = new AbortController();
  world.onInterrupt((signal) => interrupt.abort(signal));
  let wentWell = await superviseAll(world, services, runs, interrupt.signal);
  for (const files of runs) {
    while (wentWell && terminal.canAsk && !json && !interrupt.signal.aborted) {
      const message = await ask(world, services, readRecord(files.record).state);
      if (!message) break;
      post(files, services.secrets.maskProse(message));
      if (tryLock(files.owner)) wentWell = await superviseAll(world, services, runs, interrupt.signal);
      else await untilAtRest(files);
    }
  }
  progress.close();
  terminal.note("");
  const code = await conclude(world, repo, runs, { json, list: false });
  return wentWell ? code : EXIT.failed;
}

export async function build(
  world: World,
  words: string[],
  options: FeatureOptions & Partial<Record<DocumentKind, string>>,
): Promise<number> {
  const progress = new Progress(world.terminal);
  const { services, runs } = await createFeature(world, progress, words.join(" "), options);
  return converse(world, services, progress, runs, options);
}

export async function execute(world: World, reference: string, options: FeatureOptions): Promise<number> {
  const progress = new Progress(world.terminal);
  const { services, runs } = await createExecution(world, progress, reference, options);
  return converse(world, services, progress, runs, options);
}
