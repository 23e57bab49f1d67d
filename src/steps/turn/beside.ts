import type { Event, TurnStarted } from "../../engine/events.ts";
import { hasHandoff, isWriter, stepOf } from "../../engine/pipeline.ts";
import { earlierSurvey, writtenOnBase } from "../../judge/commands/base.ts";
import { judge } from "../../judge/judge.ts";
import { untouchedBase } from "../../judge/variants.ts";
import type { Run } from "../../run/context.ts";
import { matcher } from "../../system/globs.ts";
import { copyOf } from "../../workspace/copies/provide.ts";
import { setupFacts } from "../../workspace/copies/setup.ts";
import type { Trees } from "../../workspace/trees.ts";
import { judging, subjectOf } from "../subject.ts";
import type { TurnAtWork } from "./at-work.ts";

interface Plan {
  written: TurnAtWork["writtenOnBase"];
  done: () => Promise<unknown>;
}

const NOTHING_WRITTEN: Plan["written"] = () => Promise.resolve([]);

type Beside = <T>(job: (trees: Trees) => Promise<T>) => Promise<T | undefined>;

function baselines(run: Run, earlier: string[] | undefined, beside: Beside): Plan {
  const { config, base } = run.state;
  const subject = subjectOf(run);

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
  return { written, done: () => Promise.all([surveyed, prepared]) };
}

/** The check after the validator's turn finds their results in memory. */
function remainingChecks(run: Run, beside: Beside): Plan {
  const running =
    run.state.verdict?.isPartial &&
    beside((trees) => judge(subjectOf(run), trees, { stage: "check", wants: ({ phase }) => phase === "commands" }));
  return { written: NOTHING_WRITTEN, done: () => Promise.resolve(running) };
}

/**
 * Does `work`, and beside it what a later step will need. For a writer, that is the checks on the base when a
 * configuration is first used, and the head's copy. For the validator, it is the checks that the verdict still lacks.
 */
export async function withWorkBeside(
  run: Run,
  turn: TurnStarted,
  signal: AbortSignal,
  work: (written: Plan["written"]) => Promise<Event>,
): Promise<Event> {
  const step = stepOf(run.state.pipeline, turn.step);
  const writes = isWriter(step);
  if (run.state.pipeline.delivers || turn.takes || !(writes || hasHandoff(step, "validation")))
    return work(NOTHING_WRITTEN);

  const unwanted = new AbortController();
  const beside: Beside = (job) =>
    // The step that judges meets the same error, and reports it.
    judging(run, writes ? "base" : "checks", AbortSignal.any([signal, unwanted.signal]), job).catch(() => undefined);
  const plan = writes
    ? baselines(run, await earlierSurvey(subjectOf(run), run.workspace), beside)
    : remainingChecks(run, beside);
  let isNeeded = false;
  try {
    const event = await work(plan.written);
    const result = event.type === "turn-ended" ? event.result : undefined;
    isNeeded = result?.kind === "answered" && (writes || (result.account.outcome === "approved" && !result.written));
    return event;
  } finally {
    // What the next step would only begin again is seen to its end.
    if (!isNeeded) unwanted.abort();
    await plan.done();
  }
}
