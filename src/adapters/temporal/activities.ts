import type * as ActivitySdk from "@temporalio/activity";
import pRetry from "p-retry";
import type { Assignment, JobHost } from "../../ports/fleet.ts";
import type { Ending } from "../../ports/remote-runner.ts";
import { type Activities, type Beat, LEAVING, paceAt } from "./terms.ts";

const TICK = 100;

/** Awaited, unlike other heartbeats: the workflow must know where a job is before the job exists. */
async function announce({ client, info }: ActivitySdk.Context, beat: Beat): Promise<void> {
  const is = (error: unknown, name: string): boolean => error instanceof Error && error.name === name;
  const send = (): Promise<void> =>
    client.activity.heartbeat(info.taskToken, beat).catch((error: unknown) => {
      if (!is(error, "ActivityCancelledError")) throw error;
    });
  await pRetry(send, {
    retries: Infinity,
    maxTimeout: 2000,
    shouldRetry: ({ error }) => !is(error, "ActivityNotFoundError"),
  });
}

/** `home` is the worker's own queue. `drain` aborts when the worker is asked to leave. */
export function activitiesOf(sdk: typeof ActivitySdk, host: JobHost, home: string, drain: AbortSignal): Activities {
  async function attend(job: Assignment): Promise<Ending> {
    const context = sdk.Context.current();
    let beat: Beat = { home };
    await announce(context, beat);

    const isSupervisor = job.id.includes("/supervisor-");
    const letGo = new AbortController();
    let isCancelling = false;
    const began = Date.now();
    let due = began;
    const timer = setInterval(() => {
      const now = Date.now();
      if (now >= due) {
        context.heartbeat(beat);
        due = now + Math.min(paceAt(now - began), job.patience / 8);
      }
      const { cancelRequested, timedOut, notFound } = context.cancellationDetails ?? {};
      // The job goes on, and the workflow offers it to this worker again.
      if (timedOut || notFound) letGo.abort();
      // A supervisor could last for hours, and any other worker can take it over.
      if (isCancelling || !(cancelRequested || (isSupervisor && drain.aborted))) return;
      isCancelling = true;
      host.cancel(job).catch(() => (isCancelling = false));
    }, TICK);
    try {
      const ending = await host.attend(job, {
        signal: letGo.signal,
        progress({ activity, bundle }) {
          if (bundle !== beat.bundle) due = 0;
          beat = { home, activity, bundle };
        },
      });
      if (ending.isUnfinished && !context.cancellationDetails?.cancelRequested)
        throw sdk.ApplicationFailure.create({ type: LEAVING, message: "the worker has given the supervisor up" });
      return ending;
    } finally {
      clearInterval(timer);
    }
  }
  return { attend, nudge: (job) => host.nudge(job) };
}
