import { HOOK, HOOK_SCRIPT, type Layout } from "../agents/layout.ts";
import type { Inputs } from "../inputs.ts";
import { file, type Output } from "../output.ts";
import { fill } from "../template.ts";

export function hookOutputs(inputs: Inputs, layouts: readonly Layout[]): Output[] {
  if (layouts.length === 0) return [];
  const script = fill(inputs, "guard.sh.txt", { strict: inputs.config.rules.adoption === "all" });
  return [file(HOOK, HOOK_SCRIPT, script), ...layouts.map((layout) => layout.hook(inputs))];
}
