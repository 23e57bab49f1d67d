import os from "node:os";
import path from "node:path";

export type Env = Readonly<Record<string, string | undefined>>;

export const inHome = (env: Env, ...parts: string[]): string => path.join(env.HOME || os.homedir(), ...parts);

const XDG = { CONFIG: ".config", CACHE: ".cache", DATA: ".local/share", STATE: ".local/state" };

export const inXdg = (env: Env, kind: keyof typeof XDG, ...parts: string[]): string =>
  path.join(env[`XDG_${kind}_HOME`] || inHome(env, XDG[kind]), ...parts);

/** The variables of `env` that `names` lists. A name may end in `*`. */
export function pickEnv(env: Env, names: readonly string[]): Record<string, string> {
  const listed = (name: string): boolean =>
    names.some((each) => (each.endsWith("*") ? name.startsWith(each.slice(0, -1)) : name === each));
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined && listed(entry[0])),
  );
}
