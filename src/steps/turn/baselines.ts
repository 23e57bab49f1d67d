import type { TurnStarted } from "../../engine/events.ts";
import { isWriter, stepOf } from "../../engine/pipeline.ts";
import { writtenOnBase } from "../../judge/commands/base.ts";
import { untouchedBase } from "../../judge/variants.ts";
import type { Run } from "../../run/context.ts";
import { copyOf } from "../../workspace/copies/provide.ts";
import { setupFacts } from "../../workspace/copies/setup.ts";
import { judging, subjectOf } from "../subject.ts";

/**
 * Does `work` while the project's checks run on the base, so that they cost the run no time of their own. Whoever
 * needs to know the files that they write calls `written`. What has not finished by the end is left to the step that judges.
 */
export async function withBaselines<T>(
  run: Run,
  turn: TurnStarted,
  signal: AbortSignal,
  work: (written: () => Promise<string[]>) => Promise<T>,
): Promise<T> {
  const { pipeline, config, base } = run.state;
  const isNeeded = isWriter(stepOf(pipeline, turn.step)) && !pipeline.delivers && !turn.takes;
  const ended = new AbortController();
  let surveyed: Promise<string[]> | undefined;
  const written = (): Promise<string[]> =>
    (surveyed ??= judging(run, "base", AbortSignal.any([signal, ended.signal]), (trees) =>
      writtenOnBase(subjectOf(run), base, trees),
    ).catch(
      // The step that judges meets the same error, and reports it.
      () => [],
    ));
  // With a fixed port, they would be in the way of the agent's own runs of the tests.
  const isEarly = isNeeded && !config.judge.oneAtATime;
  // A shared install is most of the head's copy, whatever the head will be.
  const prepared =
    isEarly &&
    written().then(() =>
      setupFacts(run.workspace).isShared && !copyOf(run.workspace, "judge-head").exists && !ended.signal.aborted
        ? judging(run, "base", signal, (trees) => trees.prepare({ ...untouchedBase(base), place: "head" })).catch(
            () => undefined,
          )
        : undefined,
    );
  try {
    return await work(isNeeded ? written : () => Promise.resolve([]));
  } finally {
    ended.abort();
    await Promise.all([surveyed, prepared]);
  }
}
