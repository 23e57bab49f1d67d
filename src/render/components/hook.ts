import { LAYOUTS } from "../agents/all.ts";
import { HOOK, HOOK_SCRIPT, hookCommand, type Layout } from "../agents/layout.ts";
import { ownFileText, STOP_HOOK, STOP_SCRIPT, stopItems, stopScript } from "../hook/stop.ts";
import type { Inputs } from "../inputs.ts";
import { file, type Output } from "../output.ts";
import { fill } from "../template.ts";

export function hookOutputs(inputs: Inputs, layouts: readonly Layout[]): Output[] {
  if (layouts.length === 0) return [];
  const script = fill(inputs, "guard.sh.txt", { strict: inputs.config.rules.adoption === "all" });
  return [file(HOOK, HOOK_SCRIPT, script), ...layouts.map((layout) => layout.hook(inputs))];
}

export function stopOutputs(inputs: Inputs, layouts: readonly Layout[]): Output[] {
  const script = `.${STOP_SCRIPT}`;
  const outputs = Object.entries(LAYOUTS).flatMap(([agent, layout]): Output[] => {
    const { stop } = layout;
    if (!inputs.config.render.stopHook || !stop || !layouts.includes(layout)) return [];
    const items = stopItems(stop, (moment) => `${hookCommand(agent, script)} ${moment}`);
    if (stop.ownFile) return [file(STOP_HOOK, stop.path, ownFileText(stop, items))];
    return items.map(([event, value]) => ({
      kind: "entry",
      component: STOP_HOOK,
      path: stop.path,
      at: ["hooks", event],
      value,
    }));
  });
  return outputs.length === 0 ? [] : [file(STOP_HOOK, script, stopScript(inputs)), ...outputs];
}
