import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Sdk from "@temporalio/client";
import type { RemoteConfig } from "../../config/sections/runner.ts";
import type { Attendance, Ending, RemoteJob, RemoteRunner, RunnerSetting } from "../../ports/remote-runner.ts";
import { errorText, UserError } from "../../system/errors.ts";
import { parseJson } from "../../system/fenced.ts";
import { patiently, Unreachable } from "../../system/patience.ts";
import { load, serverOf, START_SERVER } from "./sdk.ts";
import { type Beat, type Input, NUDGE, paceAt, supervisorsOf, WORKFLOW } from "./terms.ts";

const WITHDRAWN = "cancelled before any worker had it";

/** All the runs of a process share it. */
let shared: Sdk.Client | undefined;

const rootCause = (error: unknown): unknown => (error instanceof Error && error.cause ? rootCause(error.cause) : error);

export function temporalRunner(
  config: Extract<RemoteConfig, { type: "temporal" }>,
  setting: RunnerSetting,
  self: string,
): RemoteRunner {
  const sdk = load("client", self) as typeof Sdk;
  const { namespace, options } = serverOf(setting.env);
  const client = (shared ??= new sdk.Client({
    namespace,
    connection: sdk.Connection.lazy({
      ...options,
      connectTimeout: 5000,
      // The retries are ours, so that they end with the run's patience and can be interrupted.
      interceptors: [],
      channelArgs: { "grpc.max_reconnect_backoff_ms": 2000 },
    }),
  }));

  function queueOf(purpose: string): string {
    const queues: Partial<Record<string, string>> = config.queues ?? {};
    const queue = queues[purpose] ?? config.queue;
    return purpose === "supervisor" ? supervisorsOf(queue) : queue;
  }

  /** Undefined if there is no such workflow, or it has ended. */
  async function call<T>(request: () => Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
    signal?.throwIfAborted();
    // The SDK never takes its listener off a signal, so each request gets one of its own.
    const own = new AbortController();
    setMaxListeners(0, own.signal);
    const abort = (): void => own.abort();
    signal?.addEventListener("abort", abort);
    try {
      return await client.withAbortSignal(own.signal, request);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof sdk.WorkflowNotFoundError) return undefined;
      const details = { why: errorText(rootCause(error)).replace(/ Resolution note: $/, ""), cause: error };
      if (error instanceof sdk.WorkflowFailedError)
        throw new UserError("a job's workflow has failed", { ...details, fix: "see its history in Temporal" });
      throw new Unreachable(`Temporal cannot be used at ${options.address}`, { ...details, fix: START_SERVER });
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  const handleOf = ({ id }: RemoteJob): Sdk.WorkflowHandle<(input: Input) => Promise<Ending>> =>
    client.workflow.getHandle(`gantry/${id}`);

  async function beatOf(job: RemoteJob, signal?: AbortSignal): Promise<Beat | undefined> {
    const pending = (await call(() => handleOf(job).describe(), signal))?.raw.pendingActivities ?? [];
    const [data] = pending.flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads?.[0]?.data ?? []);
    return data && (parseJson(Buffer.from(data).toString()) as Beat | undefined);
  }

  /** Each time that the server has answered, the patience starts anew. */
  async function follow(job: RemoteJob, { signal, progress }: Attendance): Promise<Ending> {
    const done = new AbortController();
    const either = AbortSignal.any([signal, done.signal]);
    const watch = async (): Promise<never> => {
      const began = Date.now();
      for (let pause = job.purpose === "supervisor" ? 0 : paceAt(0); ; pause = paceAt(Date.now() - began)) {
        await sleep(pause, undefined, { signal: either });
        progress((await patiently(() => beatOf(job, either), { ...setting, signal: either })) ?? { isQueued: true });
      }
    };
    const result = patiently(() => call(() => handleOf(job).result(), either), { patience: Infinity, signal: either });
    try {
      return (await Promise.race([result, watch()])) ?? {};
    } catch (error) {
      // Cancelled before any worker had it, or while its worker was away.
      const failure = error instanceof UserError ? error.cause : undefined;
      const cause = failure instanceof sdk.WorkflowFailedError ? failure.cause : undefined;
      if (cause instanceof sdk.CancelledFailure || cause?.message === WITHDRAWN) return {};
      throw error;
    } finally {
      done.abort();
    }
  }

  /** It asks about workflow tasks, for which a worker polls also while its slots are full. */
  async function isServed(name: string): Promise<boolean> {
    const request = { namespace, taskQueue: { name } };
    const ask = (): ReturnType<typeof client.workflowService.describeTaskQueue> =>
      client.withDeadline(Date.now() + 10_000, () => client.workflowService.describeTaskQueue(request));
    return Boolean((await call(ask))?.pollers.length);
  }

  return {
    async probe(purposes) {
      const queues = [...new Set(purposes.map(queueOf))];
      const served = await Promise.all(queues.map(isServed));
      const idle = queues.filter((_, index) => !served[index]);
      const start = (queue: string): string =>
        `gantry worker --queue ${queue.replace(/\.supervisors$/, " --supervisors 20")}`;
      const warning = idle.length > 0 && {
        what: `no worker has lately asked for work on ${idle.join(", ")}`,
        fix: `start one: ${idle.map(start).join("; ")}`,
      };
      return { detail: `Temporal answers at ${options.address}`, warning: warning || undefined };
    },
    exchange: () => Promise.resolve({ url: config.exchange, env: setting.env }),
    async attend(job, attendance) {
      const { signal } = attendance;
      const { patience } = setting;
      const queue = queueOf(job.purpose);
      const input: Input = {
        id: job.id,
        exchange: config.exchange,
        patience,
        queue,
        repeats: job.purpose === "supervisor",
      };
      const start = (): Promise<unknown> =>
        client.workflow.start(WORKFLOW, {
          workflowId: handleOf(job).workflowId,
          workflowIdConflictPolicy: "USE_EXISTING",
          taskQueue: queue,
          args: [input],
        });
      await patiently(() => call(start, signal), { ...setting, signal });
      return follow(job, attendance);
    },
    async cancel(job, signal) {
      const waiting = { ...setting, signal };
      const handle = handleOf(job);
      const found = await patiently(() => call(() => handle.describe(), signal), waiting);
      if (found?.status.name !== "RUNNING") return;
      // Only a worker can act on a cancellation, and this job has never had one.
      const isUnseen = found.historyLength <= 2;
      await patiently(
        () => call<unknown>(() => (isUnseen ? handle.terminate(WITHDRAWN) : handle.cancel()), signal),
        waiting,
      );
      if (!isUnseen) await follow(job, { signal, progress: () => undefined });
    },
    async nudge(job) {
      await patiently(async () => {
        const home = (await beatOf(job))?.home;
        if (home !== undefined) await call(() => handleOf(job).signal(NUDGE, home));
      }, setting);
    },
    // Workers find out from the exchange that a run has ended.
    rest: () => Promise.resolve(),
  };
}
