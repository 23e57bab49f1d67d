import type { Agent } from "../config/schema.ts";
import type { Harness } from "./harness.ts";
import type { Hosting } from "./hosting.ts";
import type { Runner } from "./runner.ts";
import type { FindSandbox } from "./sandbox.ts";
import type { Telemetry } from "./telemetry.ts";
import type { TicketFiles } from "./ticket-files.ts";

/** Adapters load on first use, so that a command pays only for what it needs. */
export interface Ports {
  tracker: TicketFiles;
  harness(name: Agent["harness"]): Promise<Harness>;
  runner(): Promise<Runner>;
  sandbox: FindSandbox;
  hosting(): Promise<Hosting>;
  telemetry(): Promise<Telemetry>;
  /** Opens an address in a browser, where there is one. */
  browse(url: string): Promise<void>;
  /** Shows a desktop notification, where there is a desktop. */
  notify(title: string, text: string): Promise<void>;
}
