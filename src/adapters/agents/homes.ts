// What the agent programs' own folders have in common.
import path from "node:path";
import type { Harness } from "../../ports/harness.ts";
import type { Rule } from "../../ports/sandbox.ts";
import { parseJson } from "../../system/fenced.ts";
import { readIfThere } from "../../system/files.ts";

export type Home = Pick<Harness, "places" | "payer" | "skills">;

/**
 * A folder for logins and sessions. `settings` are the entries that say what the program runs or obeys: a turn
 * that could change them would act in the user's next session, outside the sandbox.
 */
export const stateFolder = (folder: string, settings: readonly string[] = []): Rule[] => [
  { path: `${folder}/`, access: "write" },
  ...settings.map((name): Rule => ({ path: path.join(folder, name), access: "read" })),
];

/** The fields of a JSON file. None if it is missing or holds no object. */
export function fieldsOf(...file: string[]): Record<string, unknown> {
  const value = parseJson(readIfThere(path.join(...file)) ?? "");
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** For a file that holds one login for each provider. */
export function storedLogin(file: string, provider: string | undefined): string | undefined {
  const name = Object.keys(fieldsOf(file)).find((each) => provider === undefined || each === provider);
  return name && `its stored login for ${name}`;
}

/** For a program that gantry knows nothing of. */
export const UNKNOWN_HOME: Home = { places: () => [], payer: () => "whichever login the program uses" };
