import type { Agent } from "../config/schema.ts";
import type { ServeJobs } from "./fleet.ts";
import type { Harness } from "./harness.ts";
import type { Hosting } from "./hosting.ts";
import type { OpenRemoteRunner } from "./remote-runner.ts";
import type { Runner } from "./runner.ts";
import type { FindSandbox } from "./sandbox.ts";
import type { Telemetry } from "./telemetry.ts";
import type { TicketFiles } from "./ticket-files.ts";

/** Adapters load on first use, so that a command pays only for what it needs. */
export interface Ports {
  /** gantry's own, which a runner's machine must have too. */
  version: string;
  tracker: TicketFiles;
  /** The Node that runs gantry, and the folder of the scripts that it starts beside a confined process. */
  programs: { node: string; folder: string };
  harness(name: Agent["harness"]): Promise<Harness>;
  runner(): Promise<Runner>;
  remoteRunner: OpenRemoteRunner;
  serveJobs: ServeJobs;
  sandbox: FindSandbox;
  hosting(): Promise<Hosting>;
  telemetry(): Promise<Telemetry>;
  /** Opens an address in a browser, where there is one. */
  browse(url: string): Promise<void>;
  /** Shows a desktop notification, where there is a desktop. */
  notify(title: string, text: string): Promise<void>;
}
