// What the page offers for a run that has stopped, and which of it is most likely to help.
import type { Observation } from "../../run/observe.ts";
import type { Remedy } from "../../system/remedy.ts";
import type { Help, RunDetail } from "./api.ts";

/** The next step names only the first few paths. Allowing those alone would stop the run again for the others. */
function lifts({ state, status: { remedies } }: Observation): Help[] {
  const pathsIn = (all: (Remedy | undefined)[]): string[] =>
    all.flatMap((remedy) => (remedy?.type === "allow-path" ? remedy.path : []));
  const open = state.unsettled.flatMap(({ status, remedy }) => (status === "open" ? remedy : undefined));
  const paths = [...new Set([...pathsIn([...remedies, ...open]), ...(state.visit?.rejected?.protectedPaths ?? [])])];
  const hosts = remedies.flatMap((remedy) => (remedy.type === "allow-host" ? remedy.host : []));
  return [
    ...(pathsIn(remedies).length > 0 ? [{ type: "paths-allowed", paths } as const] : []),
    ...(hosts.length > 0 ? [{ type: "hosts-allowed", hosts } as const] : []),
    ...remedies.flatMap((remedy) =>
      remedy.type === "skip-check" ? ({ type: "check-skipped", name: remedy.name } as const) : [],
    ),
  ];
}

/** The most promising first. A gate and a question have buttons of their own. */
export function helpsFor(seen: Observation): Help[] {
  const { status, remedies } = seen.status;
  if (status === "awaiting_human") return [];
  const { cause } = seen.state.stop ?? {};
  const offers = (type: Remedy["type"]): boolean => remedies.some((remedy) => remedy.type === type);
  // Whatever a person has mended, the run may go on with it. That does not hold for rounds, or for a feature's increment.
  const isStuck = status === "blocked" && !offers("allow-round") && (cause !== "children" || offers("resume"));
  const when = (is: boolean, type: "reloaded" | "resumed" | "retried" | "round-allowed"): Help[] =>
    is ? [{ type }] : [];
  return [
    ...lifts(seen),
    ...when(offers("reload"), "reloaded"),
    ...when(offers("retry"), "retried"),
    ...when(offers("allow-round"), "round-allowed"),
    ...when(offers("resume") || (isStuck && cause !== "cost"), "resumed"),
    ...when(!offers("reload") && (isStuck || status === "failed") && cause !== "done", "reloaded"),
  ];
}

export function bestOf({ state, status }: Observation, helps: Help[], isConfigEdited: boolean): RunDetail["best"] {
  // Whoever has edited the configuration since the stop has most likely mended it there.
  if (isConfigEdited && helps.some(({ type }) => type === "reloaded")) return "reloaded";
  // A path that no turn was refused for excuses a weakened test, which one more round may still restore.
  if (status.status === "blocked" && state.stop?.cause === "rounds" && !state.visit?.rejected?.protectedPaths.length)
    return "round-allowed";
  // Without a hint, one more round would end as the last two did.
  const wantsHint =
    status.remedies.some(({ type }) => type === "steer") && state.directives.every((each) => each.isHeard);
  const best = helps[0]?.type ?? null;
  return best === "round-allowed" && wantsHint ? "steered" : best;
}
