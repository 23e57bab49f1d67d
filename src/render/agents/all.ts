import { CONFIG_FILE } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { AGENT_PROGRAMS } from "../../config/sections/agents.ts";
import { UserError } from "../../system/errors.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import type { Layout } from "./layout.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

export type Program = (typeof AGENT_PROGRAMS)[number];
export const LAYOUTS: Record<Program, Layout> = { claude, codex, copilot, gemini, opencode, pi };

/** `Claude Code`, `claude-code` and `claude` are one program. */
export const programCalled = (name: string): Program | undefined =>
  AGENT_PROGRAMS.find((each) => each === name.toLowerCase().replace(/^github[ -]|[ -](?:code|cli)$/g, ""));

export function layoutsOf({ render, agents }: Config): Layout[] {
  const listed = render.harnesses;
  const unknown = listed.find((name) => !programCalled(name));
  if (unknown !== undefined) {
    throw new UserError(`${CONFIG_FILE} is not valid`, {
      why: `render.harnesses: gantry writes no files for "${unknown}"`,
      fix: `choose from ${AGENT_PROGRAMS.join(", ")}`,
    });
  }
  const names = (listed.length > 0 ? listed : Object.values(agents).map(({ harness }) => harness)).map(programCalled);
  return AGENT_PROGRAMS.filter((name) => names.includes(name)).map((name) => LAYOUTS[name]);
}
