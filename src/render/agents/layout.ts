import { stringify } from "yaml";
import type { StopFormat } from "../hook/stop.ts";
import type { Inputs } from "../inputs.ts";
import type { Output } from "../output.ts";

export const HOOK = "hook.protected-paths";
export const HOOK_SCRIPT = ".gantry/hooks/guard.sh";
export const ROLE_PREFIX = "gantry-";

export interface RoleText {
  name: string;
  description: string;
  body: string;
  runs: boolean;
  writes: boolean;
}

/** Where one agent program looks for a project's files, and in which format. */
export interface Layout {
  /** Its package on npm. */
  package: string;
  /** The variable that holds its key. */
  secret: string;
  instructions: string;
  skills: string;
  role(role: RoleText): { path: string; text: string };
  hook(inputs: Inputs): Output;
  /** For a program whose hook can send the agent back to work. */
  stop?: StopFormat;
}

export function withFrontMatter(fields: Record<string, unknown>, body: string): string {
  return `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${body.trim()}\n`;
}

export const toolsFor = ({ runs, writes }: RoleText, read: string[], run: string[], write: string[]): string[] => [
  ...read,
  ...(runs ? run : []),
  ...(writes ? write : []),
];

/** An agent may be started in any folder of the repository. The script is fed through `tr` for a CRLF checkout. */
export const hookCommand = (agent: string, script = HOOK_SCRIPT): string =>
  `sh -c 'f="$(git rev-parse --show-toplevel 2>/dev/null)/${script}"; [ ! -f "$f" ] || eval "$(tr -d "\\r" <"$f")"' guard ${agent}`;

export function hookEntry(path: string, event: string, matcher: string, agent: string): Output {
  const value = { matcher, hooks: [{ type: "command", command: hookCommand(agent) }] };
  return { kind: "entry", component: HOOK, path, at: ["hooks", event], value };
}
