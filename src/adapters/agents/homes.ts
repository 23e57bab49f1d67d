// What the agent programs' own folders have in common.
import path from "node:path";
import type { Harness } from "../../ports/harness.ts";
import { type Place, placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome } from "../../system/env.ts";
import { listFolder, readIfThere, readJson } from "../../system/files.ts";
import { hostsIn } from "../../system/hosts.ts";
import { providerHosts } from "./providers.ts";

export type Home = Pick<Harness, "places" | "hosts" | "payer" | "skills">;

/** A plain key needs no renewal, and in Pi's file a turn could replace it with a command. An encrypted file may need one. */
function isRenewed(file: string): boolean {
  const text = readIfThere(file) ?? "";
  return /refresh/i.test(text) || !text.trimStart().startsWith("{");
}

/**
 * A program's folder, of which a turn gets `logins`, which it may renew, and `settings`, which say what the program runs
 * or obeys: a turn that could change them would act in the user's next session, outside the sandbox.
 */
export function stateFolder(folder: string, settings: readonly string[] = [], logins: readonly string[] = []): Place[] {
  const inside = (names: readonly string[]): string[] => names.map((name) => path.join(folder, name));
  // Such as a script that prints a key.
  const scripts = listFolder(folder).filter((name) => /\.(?:sh|py|[cm]?js)$/.test(name));
  return [
    { path: folder, use: "state" },
    ...placesFor("read", inside([...settings, ...scripts])),
    ...inside(logins).map((file): Place => ({ path: file, use: isRenewed(file) ? "write" : "read" })),
  ];
}

/** On macOS, a login is kept and renewed there. All of it is then open to the turn. */
export const keychain = (env: Env): Place => ({ path: inHome(env, "Library/Keychains"), use: "write" });

/** The hosts that settings give as a model's address. */
export const configuredHosts = (text: string): string[] =>
  hostsIn(text.match(/(?:base_?url|endpoint)\w*["']?\s*[=:]\s*["']?http[^\s"']+/gi)?.join("\n") ?? "");

/** The fields of a JSON file. None if it is missing or holds no object. */
export function fieldsOf(...file: string[]): Record<string, unknown> {
  const value = readJson(path.join(...file));
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** For a file that holds one login for each provider. */
export function storedLogin(file: string, provider: string | undefined): string | undefined {
  const name = Object.keys(fieldsOf(file)).find((each) => provider === undefined || each === provider);
  return name && `its stored login for ${name}`;
}

/** For a program that gantry knows nothing of. */
export const UNKNOWN_HOME: Home = {
  places: () => [],
  hosts: (_, env) => providerHosts(env, undefined),
  payer: () => "whichever login the program uses",
};
