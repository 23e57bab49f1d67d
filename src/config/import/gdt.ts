import fs from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import type { Env } from "../../system/env.ts";
import { errorText, UserError } from "../../system/errors.ts";
import { isFile, isInside, readUserText } from "../../system/files.ts";
import { describeIssues } from "../document.ts";
import { configHome, userConfigFile } from "../load.ts";
import type { ConfigInput } from "../schema.ts";
import { AGENT_PROGRAMS } from "../sections/agents.ts";
import { CONTRACT_LANGUAGES, readinessRules } from "./gdt-contract.ts";
import { type Imported, leftOut, settingsOf } from "./imported.ts";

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
  language: z.string().toLowerCase().pipe(z.enum(CONTRACT_LANGUAGES)).default("en"),
  roles: z.looseObject({ developer: role, tester: role, reviewer: role }).prefault({}),
  workflow: z
    .looseObject({
      required_checks: z.array(z.string().min(1)).default([]),
      allow_no_required_checks: z.boolean().default(false),
      max_correction_rounds: z.int().min(0).default(2),
      poll_seconds: z.number().positive().optional(),
    })
    .prefault({}),
  contract: z
    .looseObject({ extra_rules: z.string().optional(), max_acceptance_criteria: z.int().min(1).default(8) })
    .prefault({}),
});
const TAKEN =
  /^(language|roles\.(developer|tester|reviewer)\.(agent|model)|workflow\.(\w*required_checks|max_correction_rounds|poll_seconds)|contract\.(extra_rules|max_acceptance_criteria))$/;
const EFFECTS = {
  "workflow.terminal": "chose where the roles' panes open; use gantry logs --follow, or gantry view",
  "workflow.herdr_layout": "arranged the roles' panes; use gantry view",
  "workflow.supervisor_pane": "gave the supervisor a pane; use gantry view",
  "workflow.turn_timeout_minutes": "ended a turn that took too long; limits.stepTime does that",
  "workflow.handoff_checks": "waited for a role's record to appear; agents here answer in a file",
};

function read(root: string, file: string): string | undefined {
  const full = path.resolve(root, file);
  const isOurs = isFile(full) && isInside(root, fs.realpathSync(full));
  return isOurs ? readUserText(full, file, MAX_BYTES).trim() : undefined;
}

function settingsIn(text: string, file: string): z.output<typeof schema> {
  const fix = "correct it, or move it away to start without it";
  let value: unknown;
  try {
    value = parse(text.replaceAll("\u00a0", " "));
  } catch (cause) {
    throw new UserError(`${file} is not valid TOML`, { why: errorText(cause), fix, cause });
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError(`${file} cannot be imported`, { why: describeIssues(parsed.error.issues).join("\n"), fix });
}

export function importGdt(root: string, env: Env): Imported | undefined {
  const text = read(root, FILE);
  if (text === undefined) return undefined;
  const settings = settingsIn(text, FILE);
  const userFile = path.join(configHome(env), "gdt/config.toml");
  const user = fs.existsSync(userFile) ? settingsIn(readUserText(userFile, userFile, MAX_BYTES), userFile) : undefined;
  const roles = { ...user?.roles, ...settings.roles };
  const left = settingsOf(settings).flatMap(([key]) => (TAKEN.test(key) ? [] : [key]));
  const {
    required_checks: required,
    allow_no_required_checks,
    max_correction_rounds: rounds,
    poll_seconds,
  } = settings.workflow;
  const { extra_rules } = settings.contract;
  const shared = extra_rules === undefined ? "" : read(root, extra_rules);
  const notes = [
    ...leftOut(FILE, left, EFFECTS),
    Object.keys(roles).length === 0
      ? `gdt keeps its agents in ${userFile}, which names none, so every role has the default agent`
      : `the agents are the team's default; a teammate with others names them in ${userConfigFile(env)}`,
    ...(shared === undefined
      ? [`contract.extra_rules names ${extra_rules ?? ""}, which is no file of this repository`]
      : []),
    ...(read(root, ".gdt/config.local.toml") === undefined
      ? []
      : [
          `not imported: .gdt/config.local.toml, which changed settings for you alone; ${userConfigFile(env)} takes your agents`,
        ]),
  ];

  const agents: NonNullable<Imported["config"]["agents"]> = {};
  const files: Imported["files"] = {};
  for (const name of ["developer", "tester", "reviewer"] as const) {
    const { agent, model } = roles[name] ?? {};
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

  const ci: ConfigInput["ci"] = required.length > 0 ? { required } : allow_no_required_checks ? "none" : undefined;
  const watch = poll_seconds === undefined ? undefined : { interval: `${poll_seconds}s` };
  const rules = readinessRules(settings.language, settings.contract.max_acceptance_criteria);
  const config = { forge: { records: "gdt" as const }, agents, ci, watch, limits: { rounds }, rules };
  return { from: user ? [FILE, userFile] : [FILE], config, files, notes };
}
