import type { Role } from "./pipeline.ts";

/** What a person has decided, besides answers and directives. `cause` is that of the stop which asked for it. */
export type Decision =
  | { kind: "approved"; cause: string; step: string; choice: string }
  | { kind: "rejected"; cause: string; step: string; text: string }
  | { kind: "revised"; text: string }
  | { kind: "check-skipped" | "host-allowed" | "path-allowed"; name: string }
  | { kind: "agent-set"; role: Role }
  | { kind: "round-allowed" | "config-reloaded" | "retried" };
