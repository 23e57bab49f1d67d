import fs from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import { errorText, UserError } from "../../system/errors.ts";
import { isInside, readUserText } from "../../system/files.ts";
import { describeIssues } from "../document.ts";
import { AGENT_PROGRAMS } from "../sections/agents.ts";
import type { Imported } from "./imported.ts";

const FILE = ".gdt/config.toml";
const MAX_BYTES = 256 * 1024;

/** Each of gdt's roles, with the prompts that do its work here. */
const PROMPTS = {
  developer: ["implement", "implement-and-prove"],
  tester: ["write-tests", "validate"],
  reviewer: ["review"],
};

const role = z.looseObject({ agent: z.string().optional(), model: z.string().min(1).optional() }).optional();
const schema = z.looseObject({
  roles: z.looseObject({ developer: role, tester: role, reviewer: role }).prefault({}),
  workflow: z
    .looseObject({
      required_checks: z.array(z.string().min(1)).default([]),
      allow_no_required_checks: z.boolean().default(false),
      max_correction_rounds: z.int().min(0).default(2),
      poll_seconds: z.number().positive().optional(),
    })
    .prefault({}),
  contract: z.looseObject({ extra_rules: z.string().optional() }).prefault({}),
});
const TAKEN =
  /^(roles\.(developer|tester|reviewer)\.(agent|model)|workflow\.(\w*required_checks|max_correction_rounds|poll_seconds)|contract\.extra_rules)$/;

function keysOf(value: unknown, prefix = ""): string[] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [prefix.slice(1)];
  return Object.entries(value).flatMap(([key, item]) => keysOf(item, `${prefix}.${key}`));
}

function read(root: string, file: string): string | undefined {
  const full = path.resolve(root, file);
  const isOurs = fs.statSync(full, { throwIfNoEntry: false })?.isFile() && isInside(root, fs.realpathSync(full));
  return isOurs ? readUserText(full, file, MAX_BYTES).trim() : undefined;
}

function settingsIn(text: string): z.output<typeof schema> {
  const fix = "correct it, or move it away to start without it";
  let value: unknown;
  try {
    value = parse(text.replaceAll("\u00a0", " "));
  } catch (cause) {
    throw new UserError(`${FILE} is not valid TOML`, { why: errorText(cause), fix, cause });
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError(`${FILE} cannot be imported`, { why: describeIssues(parsed.error.issues).join("\n"), fix });
}

export function importGdt(root: string): Imported | undefined {
  const text = read(root, FILE);
  if (text === undefined) return undefined;
  const settings = settingsIn(text);
  const {
    required_checks: required,
    allow_no_required_checks,
    max_correction_rounds: rounds,
    poll_seconds,
  } = settings.workflow;
  const { extra_rules } = settings.contract;
  const shared = extra_rules === undefined ? "" : read(root, extra_rules);
  const left = keysOf(settings).filter((key) => !TAKEN.test(key));
  const notes = [
    ...(left.length > 0 ? [`gantry has no use for ${left.join(", ")}`] : []),
    ...(shared === undefined
      ? [`contract.extra_rules names ${extra_rules ?? ""}, which is no file of this repository`]
      : []),
    ...(read(root, ".gdt/config.local.toml") === undefined
      ? []
      : [".gdt/config.local.toml is yours alone, so it was not imported"]),
  ];

  const agents: NonNullable<Imported["config"]["agents"]> = {};
  const files: Imported["files"] = {};
  for (const name of ["developer", "tester", "reviewer"] as const) {
    const { agent, model } = settings.roles[name] ?? {};
    const harness = AGENT_PROGRAMS.find((each) => each === agent?.toLowerCase());
    if (harness) agents[name] = { harness, model };
    else if (agent !== undefined)
      notes.push(
        `gantry has no harness ${agent}, so the ${name} is the default agent; see the acp and command harnesses`,
      );
    const rules = [shared, read(root, `.gdt/roles/${name}.md`)].filter(Boolean).join("\n\n");
    for (const prompt of rules === "" ? [] : PROMPTS[name]) files[`.gantry/prompts/${prompt}.extra.md`] = `${rules}\n`;
  }
  if (agents.developer) agents.default = { ...agents.developer };

  const ci = required.length > 0 ? { required } : allow_no_required_checks ? "none" : undefined;
  const watch = poll_seconds === undefined ? undefined : { interval: `${poll_seconds}s` };
  return { from: FILE, config: { forge: { records: "gdt" }, agents, ci, watch, limits: { rounds } }, files, notes };
}
