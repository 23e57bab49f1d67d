import type { Event, TurnStarted } from "../../engine/events.ts";
import { isWriter, stepOf } from "../../engine/pipeline.ts";
import { earlierSurvey, writtenOnBase } from "../../judge/commands/base.ts";
import { untouchedBase } from "../../judge/variants.ts";
import type { Run } from "../../run/context.ts";
import { matcher } from "../../system/globs.ts";
import { copyOf } from "../../workspace/copies/provide.ts";
import { setupFacts } from "../../workspace/copies/setup.ts";
import { Trees } from "../../workspace/trees.ts";
import { judging, subjectOf } from "../subject.ts";
import type { TurnAtWork } from "./at-work.ts";

/**
 * Does `work`, and beside it what a later step will need: the checks on the base when a configuration is first used, and
 * the head's copy. Whoever needs to know the files that the checks write calls `written`.
 */
export async function withBaselines(
  run: Run,
  turn: TurnStarted,
  signal: AbortSignal,
  work: (written: TurnAtWork["writtenOnBase"]) => Promise<Event>,
): Promise<Event> {
  const { pipeline, config, base } = run.state;
  if (!isWriter(stepOf(pipeline, turn.step)) || pipeline.delivers || turn.takes) return work(() => Promise.resolve([]));

  const unwanted = new AbortController();
  const beside = <T>(job: (trees: Trees) => Promise<T>): Promise<T | undefined> =>
    // The step that judges meets the same error, and reports it.
    judging(run, "base", AbortSignal.any([signal, unwanted.signal]), job).catch(() => undefined);

  const subject = subjectOf(run);
  const earlier = await earlierSurvey(subject, run.workspace);
  let surveyed: Promise<string[] | undefined> | undefined;
  const survey = async (): Promise<string[]> =>
    (await (surveyed ??= beside((trees) => writtenOnBase(subject, base, trees)))) ?? [];
  // What the checks wrote on an older base only raises a doubt.
  const written: TurnAtWork["writtenOnBase"] = (files, areRefused) =>
    !earlier || areRefused || files.some(matcher(earlier)) ? survey() : Promise.resolve([]);

  const prepare = async (): Promise<void> => {
    if (!earlier) await survey();
    // A shared install is most of the head's copy, whatever the head will be.
    if (setupFacts(run.workspace).isShared && !copyOf(run.workspace, "judge-head").exists)
      await beside((trees) => trees.prepare({ ...untouchedBase(base), place: "head" }));
  };
  // With a fixed port, the checks would be in the way of the agent's own runs of the tests.
  const prepared = config.judge.oneAtATime ? undefined : prepare();
  let event: Event | undefined;
  try {
    return (event = await work(written));
  } finally {
    // After an answer, the next step would only begin the same work again.
    if (event?.type !== "turn-ended" || event.result.kind !== "answered") unwanted.abort();
    await Promise.all([surveyed, prepared]);
  }
}
