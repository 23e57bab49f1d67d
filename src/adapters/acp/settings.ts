import type { Access } from "../../ports/harness.ts";

/** What the harness tells the bridge. */
export interface BridgeSettings {
  access: Access;
  model?: string;
  effort?: string;
  session?: string;
}

export const SETTINGS_VARIABLE = "GANTRY_ACP";
