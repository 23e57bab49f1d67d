import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type * as ActivitySdk from "@temporalio/activity";
import type * as Sdk from "@temporalio/worker";
import type { JobHost, WorkerSetting } from "../../ports/fleet.ts";
import { errorText, UserError } from "../../system/errors.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { activitiesOf } from "./activities.ts";
import { load, locate, serverOf, START_SERVER } from "./sdk.ts";
import { supervisorsOf } from "./terms.ts";

/** The workflow must be bundled with the SDK that is installed. That takes seconds, so the bundle is kept. */
async function bundleOf(sdk: typeof Sdk, self: string, folder: string): Promise<{ code: string }> {
  const source = fs.readFileSync(path.join(path.dirname(self), "temporal-workflow.js"));
  const library = path.join(locate("workflow", self), "../..");
  const hash = createHash("sha256").update(library).update(source);
  hash.update(fs.readFileSync(path.join(library, "package.json")));
  const kept = path.join(folder, `workflow-${hash.digest("hex").slice(0, 12)}.js`);
  const known = readIfThere(kept);
  if (known !== undefined) return { code: known };
  // The bundler writes beside its input, and gantry's own folder may be read-only.
  const workflowsPath = path.join(folder, "workflow", "index.js");
  writeWhole(workflowsPath, source);
  const { code } = await sdk.bundleWorkflowCode({
    workflowsPath,
    logger: sdk.Runtime.instance().logger,
    webpackConfigHook: ({ resolve = {}, ...config }) => ({
      ...config,
      // Last, so that each of the SDK's packages keeps its own version of a dependency.
      resolve: { ...resolve, modules: [...(resolve.modules ?? ["node_modules"]), path.join(library, "../..")] },
    }),
  });
  writeWhole(kept, code);
  return { code };
}

export async function serveJobs(setting: WorkerSetting, host: JobHost, self: string): Promise<void> {
  const { name, queue, slots, supervisors, drain } = setting;
  const sdk = load("worker", self) as typeof Sdk;
  const logger = new sdk.DefaultLogger("ERROR", ({ message }) => setting.log(`Temporal: ${message}`));
  const logging = { filter: sdk.makeTelemetryFilterString({ core: "ERROR", other: "ERROR" }), forward: {} };
  sdk.Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });

  const { namespace, options } = serverOf(setting.env);
  const refuse = (cause: unknown): never => {
    // The SDK's core gives a dump of its error.
    const why = /message: "([^"]+)"/.exec(errorText(cause))?.[1] ?? errorText(cause);
    const details = { why, fix: START_SERVER, cause };
    throw new UserError(`Temporal cannot be used at ${options.address}`, details);
  };
  const workflowBundle = await bundleOf(sdk, self, setting.folder);
  const connection = await sdk.NativeConnection.connect(options).catch(refuse);
  const home = `gantry-worker.${name}`;
  const activities = activitiesOf(load("activity", self) as typeof ActivitySdk, host, home, drain);
  const create = (taskQueue: string, most: number): Promise<Sdk.Worker> =>
    sdk.Worker.create({
      connection,
      namespace,
      taskQueue,
      activities,
      identity: name,
      ...(taskQueue === home ? {} : { workflowBundle }),
      maxConcurrentActivityTaskExecutions: most,
      // A history is a few events long, and a cached one would wait for a worker that has died.
      maxCachedWorkflows: 0,
      // A cancellation arrives with the reply to a heartbeat.
      maxHeartbeatThrottleInterval: "1s",
      shutdownGraceTime: "20 days",
    }).catch(refuse);

  const own = await create(home, 1000);
  const open = await Promise.all([
    ...(slots > 0 ? [create(queue, slots)] : []),
    ...(supervisors > 0 ? [create(supervisorsOf(queue), supervisors)] : []),
  ]);
  const stop = (worker: Sdk.Worker): void => {
    if (worker.getState() === "RUNNING") worker.shutdown();
  };
  const running = [own.run(), Promise.all(open.map((worker) => worker.run())).finally(() => stop(own))];
  const leave = (): void => open.forEach(stop);
  if (drain.aborted) leave();
  drain.addEventListener("abort", leave);
  setting.onReady(options.address);
  await Promise.all(running).catch(refuse);
  await connection.close();
}
