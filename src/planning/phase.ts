// A feature's phase, from what exists. The status in its spec counts only for what nothing else can show.

export type Phase =
  | "designing"
  | "draft"
  | "hardened"
  | "approved"
  | "planning"
  | "planned"
  | "executing"
  | "in-review"
  | "done"
  | "abandoned";
export type Progress = "waiting" | "executing" | "in-review" | "merged" | "cancelled";

export interface Evidence {
  /** What the spec's front matter says. */
  status: string | undefined;
  /** What a woostack plan says of itself, since its work may have left no trace here. */
  planStatus?: string;
  hasSpec: boolean;
  hasPlan: boolean;
  /** A run is still writing the plan. */
  isPlanning: boolean;
  cancelled: boolean;
  increments: readonly Progress[];
}

export function phaseOf({ status, planStatus, hasSpec, hasPlan, isPlanning, cancelled, increments }: Evidence): Phase {
  if (increments.length > 0 && increments.every((each) => each === "merged")) return "done";
  if (cancelled || status === "abandoned" || planStatus === "abandoned") return "abandoned";
  const isAtWork = increments.includes("executing");
  if ((planStatus === "done" || planStatus === "in-review") && !isAtWork) return planStatus;
  if (increments.length > 0 && increments.every((each) => each === "merged" || each === "in-review"))
    return "in-review";
  if (planStatus === "executing" || increments.some((each) => each !== "waiting")) return "executing";
  if (hasPlan) return isPlanning ? "planning" : "planned";
  if (!hasSpec) return "designing";
  return status === undefined || status === "draft" ? "draft" : status === "hardened" ? "hardened" : "approved";
}
