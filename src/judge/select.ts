// Which checks one call runs.
import { TOOL_CHECKS, TOOL_IDS, type ToolId } from "../config/check-ids.ts";
import { UserError } from "../system/errors.ts";
import { BUILT_IN } from "./catalog.ts";
import type { Check, Subject } from "./check.ts";
import { commandCheck } from "./commands/check.ts";
import { applies, toolsFor, toolsOf } from "./commands/tool.ts";

const rank = ({ id }: Check): number => (/^K\d+$/.test(id) ? Number(id.slice(1)) : 100);

/** A check that is asked for and cannot run has not passed. */
function withoutCommand(id: ToolId): Check {
  const { title, names } = TOOL_CHECKS[id];
  const problem = {
    message: "It has no command.",
    fix: `Add one as checks.${names[0]} in .gantry/config.yaml, on the base branch.`,
  };
  return { id, title, stage: "check", profiles: "listed", takesPerson: true, judge: () => ({ problems: [problem] }) };
}

export const isBuiltIn = (name: string): boolean => BUILT_IN.some(({ id }) => id.toLowerCase() === name.toLowerCase());

export function chooseChecks(
  subject: Subject,
  { only, stage }: { only?: readonly string[]; stage?: Check["stage"] },
): Check[] {
  const tools = toolsOf(subject.config);
  const missing = TOOL_IDS.filter((id) => !tools.some((tool) => tool.id === id)).map(withoutCommand);
  const inOrder = (checks: Check[]): Check[] => checks.sort((one, other) => rank(one) - rank(other));
  if (!only) {
    const own = toolsFor(subject).map(commandCheck);
    // Proofs that were given are judged in any profile, and so are the tests that they rest on.
    const isDue = (check: Check): boolean => applies(check, subject) || (!!subject.proofs && !!check.phase);
    const all = inOrder([...own, ...[...missing, ...BUILT_IN].filter(isDue)]);
    return all.filter((check) => stage === undefined || check.stage === stage);
  }

  const all = inOrder([...tools.map(commandCheck), ...missing, ...BUILT_IN]);
  const isNamed = ({ id, name }: Check, word: string): boolean =>
    [id, name].some((each) => each?.toLowerCase() === word.toLowerCase());
  const unknown = only.length === 0 ? "" : only.find((word) => !all.some((check) => isNamed(check, word)));
  if (unknown !== undefined) {
    const known = new Set([...all.map(({ id }) => id), ...tools.map(({ name }) => name)]);
    throw new UserError(`there is no check "${unknown}"`, { fix: `give --only some of ${[...known].join(", ")}` });
  }
  return all.filter((check) => only.some((word) => isNamed(check, word)));
}
