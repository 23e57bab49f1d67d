import type { Access } from "../../ports/harness.ts";

/** What the harness tells the bridge. */
export interface Order {
  access: Access;
  model?: string;
  effort?: string;
  session?: string;
}

export const ORDER_VARIABLE = "GANTRY_ACP";
