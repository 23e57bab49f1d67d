import type { Config } from "../config/schema.ts";
import type { Work } from "../engine/decide.ts";
import type { Event, Stop } from "../engine/events.ts";
import type { Program } from "../engine/pipeline.ts";
import { isHosted } from "../run/cached-pr-status.ts";
import type { Run } from "../run/context.ts";
import { sleepUntil } from "../system/time.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import type { TopJudge } from "./feature/finish.ts";
import type { Ending } from "./program.ts";
import { sync } from "./sync.ts";
import { abortTurn, performTurn } from "./turn/turn.ts";

const PERFORMERS: Record<
  Exclude<Program, "execute">,
  (run: Run, step: string, signal: AbortSignal) => Promise<Ending>
> = {
  "try-proofs": async (...args) => (await import("./check.ts")).tryProofs(...args),
  check: async (...args) => (await import("./check.ts")).check(...args),
  publish: async (...args) => (await import("./deliver.ts")).publish(...args),
  deliver: async (...args) => (await import("./deliver.ts")).deliver(...args),
  "check-document": async (run, step) => (await import("./feature/documents.ts")).checkDocument(run, step),
  propose: async (...args) => (await import("./feature/propose.ts")).propose(...args),
};

/** Does one piece of work, and returns the event that says how it went. All of it is safe to repeat. */
export async function perform(run: Run, work: Work, signal: AbortSignal, topJudge?: TopJudge): Promise<Event> {
  const { config } = run.state;
  switch (work.type) {
    case "sync":
      return sync(run, signal);
    case "turn":
      return performTurn(run, work.turn, signal);
    case "abort-turn":
      return abortTurn(run, work.turn);
    case "wait":
      await sleepUntil(work.until, signal);
      return { type: "waited", focus: work.focus };
    case "program": {
      if (work.program === "execute")
        return (await import("./feature/execute.ts")).execute(run, work.step, signal, topJudge);
      const ending = await PERFORMERS[work.program](run, work.step, signal);
      // The configuration may have been reloaded between two of its commands.
      const confines = async (each: Config): Promise<boolean> => (await chooseSandbox(run, each)) !== undefined;
      const sandboxed =
        (ending.trial ?? ending.verdict) && (await confines(config)) && (await confines(run.state.config));
      return { type: "program-ended", step: work.step, ...ending, sandboxed };
    }
  }
}

export async function show(run: Run, signal: AbortSignal, stop?: Stop): Promise<void> {
  if (isHosted(run.state)) await (await import("./forge/exchange.ts")).show(run, signal, stop);
}
