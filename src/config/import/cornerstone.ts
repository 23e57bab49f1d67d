import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { describeIssues, readYaml } from "../document.ts";
import { TOOL_CHECKS, TOOL_IDS, toolIdOf } from "../check-ids.ts";
import { configSchema } from "../schema.ts";
import { AGENT_PROGRAMS } from "../sections/agents.ts";
import type { Imported } from "./imported.ts";

const FILE = ".cornerstone/config.yaml";

type Fields = Record<string, unknown>;
const isMap = (value: unknown): value is Fields => typeof value === "object" && value !== null && !Array.isArray(value);
const namesIn = (value: unknown): string[] =>
  isMap(value) ? Object.keys(value) : [value].flat().filter((each) => typeof each === "string");
/** What `stone init` leaves for a person to fill in. */
const isOpen = (value: unknown): boolean => value === null || (typeof value === "string" && /^TODO\b/.test(value));

function merged(one: Fields, other: Fields): Fields {
  const entries = Object.entries(other).map(([key, value]) => {
    const old = one[key];
    return [key, isMap(old) && isMap(value) ? merged(old, value) : value] as const;
  });
  return { ...one, ...Object.fromEntries(entries) };
}

function specialist(name: string, { paths, labels, blocks }: Fields): Fields {
  return { specialists: { [name]: JSON.parse(JSON.stringify({ paths, labels, blocks })) as unknown } };
}

/** What one setting comes to here. Undefined for a section to look into, or for a key with no counterpart. */
function translate(keys: readonly string[], value: unknown, profiles: readonly string[]): Fields | undefined {
  const [first, last = ""] = [keys[0], keys.at(-1)];
  const key = keys.join(".");
  if (key === "branches.main") return { baseBranch: value, rules: { branches: { main: value } } };
  if (key === "branches.integration") return { rules: { branches: { integration: value } } };
  if (key === "adoption") return { rules: { adoption: value } };
  if (last === "instruction_file_max_lines") return { rules: { instructions: { lines: value } } };
  if (key === "protected_paths") return { paths: { protected: value } };
  if (first === "specialists" && keys.length === 2 && isMap(value))
    return specialist(typeof value.id === "string" ? value.id : last, value);
  if (key === "harness" || key === "adapters.harness") {
    const harness = AGENT_PROGRAMS.find(
      (each) =>
        namesIn(value)[0]
          ?.toLowerCase()
          .replace(/-(?:code|cli)$/, "") === each,
    );
    return harness && { agents: { default: { harness } }, render: { harnesses: [harness] } };
  }
  if (key === "profiles") {
    const known = namesIn(value).filter((name) => profiles.includes(name));
    return known.length === 0 ? undefined : { profiles: Object.fromEntries(known.map((name) => [name, {}])) };
  }
  if ((first === "commands" || first === "checks") && keys.length === 2 && typeof value === "string") {
    const id = toolIdOf(last, value);
    return (
      id && {
        checks: { [TOOL_IDS.some((each) => each === last.toUpperCase()) ? TOOL_CHECKS[id].names[0] : last]: value },
      }
    );
  }
  return undefined;
}

export function importCornerstone(root: string, profiles: readonly string[]): Imported | undefined {
  if (!fs.existsSync(path.join(root, FILE))) return undefined;
  const settings = readYaml(path.join(root, FILE), FILE) ?? {};
  if (!isMap(settings))
    throw new UserError(`${FILE} holds no settings`, { fix: "correct it, or move it away to start without it" });
  let config: Fields = {};
  const [left, open, notes]: [string[], string[], string[]] = [[], [], []];

  function take(keys: string[], value: unknown): void {
    const key = keys.join(".");
    if (isOpen(value)) return void open.push(key);
    const found = translate(keys, value, profiles);
    if (found) {
      const parsed = configSchema.safeParse({ version: 1, ...found });
      if (parsed.success) config = merged(config, found);
      else notes.push(`${key} was not imported: ${describeIssues(parsed.error.issues).join("; ")}`);
    } else if ((isMap(value) || key === "specialists") && keys.length < 4) {
      for (const [name, item] of Object.entries(value as Fields)) take([...keys, name], item);
    } else left.push(key);
  }
  for (const [key, value] of Object.entries(settings)) take([key], value);

  const lost = namesIn(settings.profiles).filter((name) => !profiles.includes(name));
  if (lost.length > 0) notes.push(`gantry has no profile ${lost.join(", ")}`);
  if (isMap(settings.profiles)) notes.push("the profiles' overrides were not imported");
  if (open.length > 0) notes.push(`${FILE} has no value yet for ${open.join(", ")}`);
  if (left.length > 0) notes.push(`these keys of ${FILE} were not imported: ${left.join(", ")}`);
  notes.push("Cornerstone's generated files stay as they are; remove them once gantry render has written its own");
  // Each part has passed the schema.
  return { from: FILE, config, files: {}, notes };
}
