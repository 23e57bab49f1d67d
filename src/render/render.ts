// From the inputs to a plan for every file, and from the plan to the disk.
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import picomatch from "picomatch";
import { ALWAYS_BLOCKING, toolIdOf } from "../config/check-ids.ts";
import { UserError } from "../system/errors.ts";
import { writeWhole } from "../system/files.ts";
import { layoutsOf } from "./agents/all.ts";
import { ciOutputs } from "./components/ci.ts";
import { hookOutputs, stopOutputs } from "./components/hook.ts";
import { instructionOutputs } from "./components/instructions.ts";
import { Local } from "./components/local.ts";
import { roleOutputs } from "./components/roles.ts";
import { skillOutputs } from "./components/skills.ts";
import { triggerOutputs } from "./components/triggers.ts";
import { daysAfter, type Inputs } from "./inputs.ts";
import { type Manifest, MANIFEST_FILE, manifestText } from "./manifest.ts";
import { lineEndOf, type Output } from "./output.ts";
import { placeOf, readExactly } from "./places.ts";
import { type FilePlan, planFiles } from "./plan.ts";

/** A check that joins a repository which is already rendered warns first. */
function checkDates({ config, previous, today }: Inputs): Manifest["checks"] {
  const days = config.render.warnDays;
  const dates = Object.entries(config.checks).map(([name, setting]) => {
    if (!previous || ALWAYS_BLOCKING.includes(toolIdOf(name, setting) ?? name)) return [name, null] as const;
    if (Object.hasOwn(previous.checks, name)) return [name, previous.checks[name] ?? null] as const;
    return [name, days === 0 ? null : daysAfter(today, days)] as const;
  });
  return Object.fromEntries(dates);
}

export function outputsOf(inputs: Inputs): Output[] {
  const layouts = layoutsOf(inputs.config);
  if (layouts.length === 0)
    inputs.note("no agent's files are written; list the programs that your team uses under render.harnesses");
  const local = new Local(inputs.root);
  const all = [
    ...instructionOutputs(inputs, layouts, local),
    ...roleOutputs(inputs, layouts, local),
    ...skillOutputs(inputs, layouts, local),
    ...hookOutputs(inputs, layouts),
    ...stopOutputs(inputs, layouts),
    ...ciOutputs(inputs, checkDates(inputs), local),
    ...triggerOutputs(inputs, local),
    ...local.files(),
  ];
  for (const file of local.unused()) inputs.note(`${file} belongs to no component that is rendered, so it is not used`);
  const skips = inputs.config.render.skip.map((glob) => {
    const matches = picomatch(glob, { bash: true, dot: true });
    if (!all.some(({ component }) => matches(component))) inputs.note(`render.skip: no component is called ${glob}`);
    return matches;
  });
  return all.filter(({ component }) => !skips.some((matches) => matches(component)));
}

export const planRender = (
  inputs: Inputs,
  outputs = outputsOf(inputs),
  known = inputs.previous?.outputs ?? [],
): FilePlan[] => planFiles(inputs.root, outputs, known);

/** The manifest once these plans are carried out, with drift either overwritten or left. */
export function planManifest(inputs: Inputs, plans: readonly FilePlan[], force: boolean): FilePlan {
  const { root, config, previous, today, version, source } = inputs;
  const outputs = plans.flatMap((plan) => (isHeld(plan, force) ? plan.known : plan.owned));
  const ids = [...new Set(outputs.map(({ component }) => component))].sort();
  const { owner = null, reviewDays } = config.render;
  const fresh = { added: today, owner, reviewBy: daysAfter(today, reviewDays) };
  const components = Object.fromEntries(ids.map((id) => [id, previous?.components[id] ?? fresh]));
  const manifest = { gantry: version, source, components, checks: checkDates(inputs), outputs };
  const path = placeOf(root, MANIFEST_FILE);
  const before = readExactly(root, path);
  // One that says the same keeps its comments and its layout.
  const isSame = isDeepStrictEqual(previous, JSON.parse(JSON.stringify({ format: previous?.format, ...manifest })));
  const after = isSame ? before : manifestText(manifest).replaceAll("\n", lineEndOf(before));
  return { path, before, after, owned: [], known: [] };
}

export const isHeld = ({ drift, damaged = false }: FilePlan, force: boolean): boolean =>
  drift !== undefined && (!force || damaged);

export function carryOut(root: string, { path: file, before, after, executable }: FilePlan): void {
  const full = path.join(root, file);
  if (readExactly(root, file) !== before)
    throw new UserError(`${file} changed while gantry was at work`, { fix: "run gantry render again" });
  if (after !== undefined) {
    const mode = fs.statSync(full, { throwIfNoEntry: false })?.mode ?? (executable ? 0o755 : undefined);
    writeWhole(full, after);
    if (mode !== undefined) fs.chmodSync(full, mode);
    return;
  }
  fs.rmSync(full);
  for (let folder = path.dirname(full); folder !== root; folder = path.dirname(folder)) {
    if (fs.readdirSync(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}
