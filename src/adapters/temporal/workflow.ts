// Runs in Temporal's workflow sandbox. Workers of two releases may replay one history, so keep its steps as they are.
import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  TimeoutFailure,
} from "@temporalio/workflow";
import type { Ending } from "../../ports/remote-runner.ts";
import { LEAVING, NUDGE, type Activities, type Beat, type Input } from "./terms.ts";

const ONCE = { maximumAttempts: 1 };

/**
 * Any free worker takes the job. If it falls silent, it may only be restarting, or the server may have been away, and
 * the job may well be at work. So the job is offered to that worker alone before it counts as lost.
 */
export async function gantryJob({ queue, repeats, ...job }: Input): Promise<Ending> {
  setHandler(defineSignal<[string]>(NUDGE), (taskQueue) => {
    const { nudge } = proxyActivities<Activities>({ taskQueue, scheduleToCloseTimeout: "1 minute", retry: ONCE });
    nudge(job).catch(() => undefined);
  });
  for (let home: string | undefined; ;) {
    const { attend } = proxyActivities<Activities>({
      taskQueue: home ?? queue,
      scheduleToStartTimeout: home === undefined ? undefined : job.patience,
      startToCloseTimeout: "365 days",
      heartbeatTimeout: Math.min(30_000, job.patience / 2),
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      retry: ONCE,
    });
    try {
      return await attend(job);
    } catch (error) {
      if (isCancellation(error)) return {};
      const cause = error instanceof ActivityFailure ? error.cause : error;
      if (cause instanceof ApplicationFailure && cause.type === LEAVING) home = undefined;
      else if (!(cause instanceof TimeoutFailure)) throw error;
      // A worker starts nothing before its first heartbeat is stored.
      else if (cause.timeoutType !== "SCHEDULE_TO_START")
        home = (cause.lastHeartbeatDetails as Beat | undefined)?.home ?? home;
      else if (repeats) home = undefined;
      else return {};
    }
  }
}
