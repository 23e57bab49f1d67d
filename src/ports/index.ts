import type { Agent } from "../config/schema.ts";
import type { Forge } from "./forge.ts";
import type { Harness } from "./harness.ts";
import type { Runner } from "./runner.ts";
import type { FindSandbox } from "./sandbox.ts";
import type { Tracker } from "./tracker.ts";

/** Adapters load on first use, so that a command pays only for what it needs. */
export interface Ports {
  tracker: Tracker;
  harness(name: Agent["harness"]): Promise<Harness>;
  runner(): Promise<Runner>;
  sandbox: FindSandbox;
  /** `folder` is where gantry keeps its runs. */
  forge(folder: string): Promise<Forge>;
  /** Shows a desktop notification, where there is a desktop. */
  notify(title: string, text: string): Promise<void>;
}
