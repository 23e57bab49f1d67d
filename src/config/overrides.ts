// What the configuration changes in a profile: its limits, its mode, and what it waives.
import { UserError } from "../system/errors.ts";
import type { PipelineText, StepFile } from "./pipeline-schema.ts";
import type { Config } from "./schema.ts";
import type { Mode } from "./sections/profiles.ts";

const WAIVABLE = ["K7", "K14", "K15", "K17", "K21"];
const CHECKS_GATE = "the checks gate cannot be waived";
const MERGE_GATE = "the human merge gate cannot be waived: gantry never merges";

function refusalOf(text: PipelineText, name: string): string | undefined {
  const step = Object.hasOwn(text.steps, name) ? text.steps[name] : undefined;
  if (!step) {
    if (WAIVABLE.includes(name)) return undefined;
    if (/^(?:G5|merge)$/i.test(name)) return MERGE_GATE;
    if (/^(?:G3|checks?|proof|weakened|config|K\d+)$/i.test(name)) return CHECKS_GATE;
    return "the profile has no such step";
  }
  if (text.delivers === "feature") return "a feature's steps and gates cannot be waived";
  if (step.kind === "program") return step.program === "try-proofs" ? undefined : CHECKS_GATE;
  const judges = step.kind === "gate" || step.handoff === "review" || step.handoff === "validation";
  return judges && step.next.approved !== undefined ? undefined : "the work cannot go on without this step";
}

/** Whatever led to the step leads to where its approval did. */
function without(text: PipelineText, name: string): PipelineText {
  const onward = text.steps[name]?.next.approved ?? text.steps[name]?.next.useful;
  if (onward === undefined) return text;
  const moved = (to: string): string => (to === name ? onward : to);
  const rerouted = (edges: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(edges).map(([outcome, to]) => [outcome, moved(to)]));
  const waived = text.steps[name];
  const steps = Object.entries(text.steps)
    .filter(([each]) => each !== name)
    .map(([each, step]) => {
      const kept: StepFile = { ...step, next: rerouted(step.next), back: rerouted(step.back) };
      if (kept.kind === "turn" && kept.alsoReviews === name) kept.alsoReviews = null;
      // The review could be skipped only because the waived step did it too.
      if (waived?.kind === "turn" && waived.alsoReviews === each) kept.when = null;
      return [each, kept] as const;
    });
  return { ...text, start: moved(text.start), steps: Object.fromEntries(steps) };
}

export function overridden(
  given: PipelineText,
  name: string,
  config: Config | undefined,
): PipelineText & { waivers?: Record<string, string> } {
  const override = config?.profiles && Object.hasOwn(config.profiles, name) ? config.profiles[name] : undefined;
  if (!override) return given;
  const { checks, waivers, ...replaced } = override;
  let text: PipelineText = { ...given, ...replaced };
  if (checks) text.checks = [...new Set([...(given.checks ?? []), ...checks])];
  for (const waived of Object.keys(waivers ?? {})) {
    const why = refusalOf(text, waived);
    if (why !== undefined) {
      throw new UserError(".gantry/config.yaml is not valid", {
        why: `profiles.${name}.waivers.${waived}: ${why}`,
        fix: `remove it; a waiver may name a review, a validation, a gate, try-proofs, or one of ${WAIVABLE.join(", ")}`,
      });
    }
    text = without(text, waived);
  }
  return { ...text, waivers };
}

/** The mode that was asked for, if any. A feature's gates are always a person's, whatever the mode. */
export function modeOf(text: PipelineText, name: string, config: Config | undefined): Mode | undefined {
  if (text.delivers === "feature") return undefined;
  const asked =
    config?.mode ?? text.mode ?? (config?.modesAllowed?.includes("unattended") === false ? "attended" : undefined);
  const mode = asked ?? "attended";
  if (config?.modesAllowed?.includes(mode) !== false) return asked;
  throw new UserError(`the profile ${name} would run ${mode}, and modesAllowed leaves that out`, {
    fix: "choose a mode that it lists, with `mode` in .gantry/config.yaml or with --mode",
  });
}
