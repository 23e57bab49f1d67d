import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { listFolder } from "../../system/files.ts";
import { describeIssues, readYaml } from "../document.ts";
import { configSchema } from "../schema.ts";
import { AGENT_PROGRAMS } from "../sections/agents.ts";
import { type Fields, type Imported, isMap, leftOut, merged, settingsOf } from "./imported.ts";

const FILE = ".cornerstone/config.yaml";

const COMMANDS: Record<string, string> = {
  lint: "lint",
  typecheck: "types",
  test_unit: "unit",
  test_integration: "integration",
  test_acceptance: "acceptance",
  architecture: "architecture",
  property: "property",
  differential: "differential",
};
const PROFILES: Record<string, string> = {
  "bug-triage": "triage",
  debugging: "bug-fix",
  "dependency-upgrade": "dependency-update",
  "refactor-migration": "refactor",
  "code-audit": "audit",
};
/** Its Definition of Ready, for the profiles that build a ticket. */
const READY = ["Problem or goal", "Acceptance criteria", "Non-goals", "Test oracle"];
const BUILDING = ["single-ticket", "bug-fix", "dependency-update", "refactor"];

const EFFECTS = {
  framework_version: "pinned Cornerstone; render.version pins gantry",
  framework_commit: "pinned Cornerstone; render.version pins gantry",
  harness: "named an agent that gantry does not have; see the acp and command harnesses",
  model_profile: "chose the models; set `model` under agents",
  spec_tool: "chose the format of specs; gantry tells that from the file",
  delivery: "kept workflows from being rendered; render.ci: none does that",
  protect_instruction_files: "protected AGENTS.md and its like; gantry always does",
  instruction_text: "told K22 which hosts and packages an instruction file may name; gantry has no K22",
  "commands.all_checks": "ran in CI and calls stone; add what else it runs under checks",
  commands: "is no command that Cornerstone ran; add it under checks if it should pass",
  commits:
    "said who commits, and where trailers go; gantry commits for agents, and K6 reads trailers only from the message",
  "limits.mutation_score_changed_code": "was the least score for a mutation command, and there is none",
  "paths.source": "told the developer where to write; here that is everywhere but tests and protected paths",
  "paths.plans": "is still read from that file by K18, K19 and gantry spec, so keep it if it is not docs/plans",
  "paths.reports": "said where reports go; gantry pr prints them",
  "ci.branches": "kept K6, K7, K14 and K20 off PRs into other branches; gantry's workflow holds every PR to them",
  ci: "gave the CI job its variables, secrets and setup; see worktree.env and worktree.setup",
  tickets: "said where tickets are; gantry takes a file or an issue by its name",
  owners: "named who reviews components; render.owner does that",
  modes: "chose a profile's mode; see profiles.<name>.mode",
  writing: "set K17's rules; see rules.writing",
  checks: "set what stone check reads for dead links; gantry does not check links",
  waivers: "removed gates or checks, which apply here; see profiles.<name>.waivers",
};

const listOf = (value: unknown): unknown[] => [value ?? []].flat();
/** What `stone init` leaves for a person to fill in. */
const isOpen = (value: unknown): boolean => value === null || (typeof value === "string" && /^TODO\b/.test(value));
/** There, a glob that ends with a slash stands for all that is under the folders that it matches. */
const globsOf = (value: unknown): unknown[] =>
  listOf(value).map((each) => (typeof each === "string" && /[*?[].*\/$/.test(each) ? `${each}**` : each));

function harnessOf(value: unknown): Fields | undefined {
  const harness = AGENT_PROGRAMS.find(
    (each) =>
      each ===
      String(value)
        .toLowerCase()
        .replace(/-(?:code|cli)$/, ""),
  );
  return harness && { agents: { default: { harness } }, render: { harnesses: [harness] } };
}

/** What each setting comes to here. Undefined for a value that has no counterpart. */
const TRANSLATIONS: Record<string, (value: unknown, all: ReadonlyMap<string, unknown>) => Fields | undefined> = {
  ...Object.fromEntries(
    Object.entries(COMMANDS).map(([key, name]) => [
      `commands.${key}`,
      (value: unknown) => ({ checks: { [name]: value } }),
    ]),
  ),
  harness: harnessOf,
  adoption: (adoption) => ({ rules: { adoption } }),
  "branches.integration": (integration) => ({ baseBranch: integration, rules: { branches: { integration } } }),
  "branches.main": (main, all) => ({
    ...(!all.has("branches.integration") && { baseBranch: main }),
    rules: { branches: { main } },
  }),
  "commands.install": (setup) => ({ worktree: { setup } }),
  "commands.all_checks": (line) => (/\bstone /.test(String(line)) ? undefined : { checks: { all: line } }),
  "commands.mutation": (line, all) => {
    const least = Number(all.get("limits.mutation_score_changed_code") ?? 0);
    return { checks: { mutation: `export BASE_REF="$GANTRY_BASE" MUTATION_SCORE_MIN=${least}; ${String(line)}` } };
  },
  "limits.mutation_score_changed_code": (_, all) => (all.has("commands.mutation") ? {} : undefined),
  "limits.pr_changed_lines": (size) => ({ limits: { size } }),
  "limits.function_lines": (length) => ({ rules: { complexity: { length } } }),
  "limits.cyclomatic": (cyclomatic) => ({ rules: { complexity: { cyclomatic } } }),
  "paths.tests": (value) => ({ paths: { tests: globsOf(value) } }),
  "paths.checks": (value) => ({ paths: { protected: globsOf(value) } }),
  "paths.specs": (value) => ({ paths: { protected: globsOf(value) } }),
  modes_allowed: (value) => {
    const modes = [...new Set(listOf(value).map((mode) => (mode === "agent-centric" ? "unattended" : "attended")))];
    return { modesAllowed: modes, ...(!modes.includes("attended") && { mode: "unattended" }) };
  },
};

function specialistOf({ id, when, blocks, run }: Fields): { found: Fields; notes: string[] } {
  const { paths, labels, personas_with: byPersona } = isMap(when) ? when : {};
  // Rather than never, one that only a persona calls is always called.
  const matches =
    (paths ?? labels) === undefined
      ? { paths: ["**"] }
      : { paths: paths && globsOf(paths), labels: labels && listOf(labels) };
  const name = String(id);
  return {
    found: { specialists: { [name]: { ...matches, blocks } } },
    notes: [
      ...(typeof run === "string"
        ? [
            `the specialist ${name} is a reviewer's turn, and does not start ${run}; say what it looks for in specialists.${name}.prompt`,
          ]
        : []),
      ...(byPersona === undefined
        ? []
        : [
            `when.personas_with called the specialist ${name} for some personas' tickets; here only paths and labels do`,
          ]),
    ],
  };
}

export function importCornerstone(root: string, profiles: readonly string[]): Imported | undefined {
  if (!fs.existsSync(path.join(root, FILE))) return undefined;
  const read = readYaml(path.join(root, FILE), FILE) ?? {};
  if (!isMap(read))
    throw new UserError(`${FILE} holds no settings`, { fix: "correct it, or move it away to start without it" });
  const { profiles: named, specialists, ...rest } = read;
  const given = settingsOf(rest).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  const open = given.filter(([, value]) => [value].flat().some(isOpen)).map(([key]) => key);
  const settings = new Map(
    given.flatMap(([key, value]) => {
      const known = Array.isArray(value) ? value.filter((each) => !isOpen(each)) : value;
      return [value].flat().every(isOpen) ? [] : [[key, known] as const];
    }),
  );

  // Unless it says otherwise, Cornerstone holds every PR to its rules.
  let config: Fields = { rules: { adoption: "all" } };
  const left: string[] = [];
  const notes: string[] = [];
  function take(key: string, found: Fields): void {
    const parsed = configSchema.safeParse({ version: 1, ...found });
    // A run without a protection that the team relies on is worse than no import.
    if (!parsed.success)
      throw new UserError(`${key} in ${FILE} cannot be imported`, {
        why: describeIssues(parsed.error.issues).join("\n"),
        fix: "correct it, or remove it to start without it",
      });
    config = merged(config, found);
  }
  for (const [key, value] of settings) {
    const found = Object.hasOwn(TRANSLATIONS, key) ? TRANSLATIONS[key]?.(value, settings) : undefined;
    if (found) take(key, found);
    else left.push(key);
  }
  for (const each of listOf(specialists).filter((one) => !isOpen(one))) {
    if (!isMap(each) || each.id === undefined)
      throw new UserError(`a specialist in ${FILE} has no id`, { fix: "write each as a list item with `id:`" });
    const specialist = specialistOf(each);
    take("specialists", specialist.found);
    notes.push(...specialist.notes);
  }
  for (const name of new Set([
    "single-ticket",
    ...listOf(named)
      .filter((each) => !isOpen(each))
      .map(String),
  ])) {
    const own = PROFILES[name] ?? name;
    if (profiles.includes(own))
      take("profiles", { profiles: { [own]: BUILDING.includes(own) ? { ticketFields: [...READY] } : {} } });
    else notes.push(`gantry has no profile ${name}; write its steps as a pipeline in .gantry/pipelines/`);
  }

  if (listFolder(path.join(root, ".cornerstone/profiles")).length > 0)
    notes.push(
      "not imported: .cornerstone/profiles/, which gave profiles further checks and other limits; see profiles.<name>",
    );
  if (open.length > 0) notes.push(`${FILE} has no value yet for ${open.join(", ")}`);
  notes.push(...leftOut(FILE, left, EFFECTS));
  notes.push("Cornerstone's generated files stay as they are; remove them once gantry render has written its own");
  // Each part has passed the schema.
  return { from: [FILE], config, files: {}, notes };
}
