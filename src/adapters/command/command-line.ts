import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { UserError } from "../../system/errors.ts";

const SCRIPT = /^[^-\s]\S*\.([cm]?[jt]s|py|sh|bash|rb|pl)$/;
export const INSTALL = "correct `command` under `agents` in .gantry/config.yaml";

/**
 * The program and its script are taken from the user's checkout. In the work tree they may be missing,
 * or an earlier turn may have rewritten the agent that is to review it.
 */
export function commandOf(agent: Agent, checkout: string): string[] {
  return (agent.command ?? []).map((word, index) => {
    const file = path.resolve(checkout, word);
    if (index === 0) return word.includes("/") ? file : word;
    if (index > 1 || !SCRIPT.test(word)) return word;
    if (fs.existsSync(file)) return file;
    throw new UserError(`the agent's script ${word} was not found`, { why: `${file} does not exist`, fix: INSTALL });
  });
}
