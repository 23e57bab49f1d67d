// Which checks one call runs.
import { BUILT_IN } from "../../catalog/catalog.ts";
import type { Check, Judgement, Subject } from "../../catalog/check.ts";
import { applies } from "../../catalog/judge.ts";
import { toolApplies, type Tool } from "../../catalog/tools/tool.ts";
import { TOOL_CHECKS, TOOL_IDS, type ToolId } from "../../config/check-ids.ts";
import { UserError } from "../../system/errors.ts";

export type RunTool = (tool: Tool) => Promise<Judgement>;

const isToolId = (id: string): id is ToolId => Object.hasOwn(TOOL_CHECKS, id);
const rank = ({ id }: Check): number => (/^K\d+$/.test(id) ? Number(id.slice(1)) : 100);

function asCheck(tool: Tool, run: RunTool): Check {
  const { id, name } = tool;
  const title = isToolId(id) ? TOOL_CHECKS[id].title : "Command";
  return { id, name, title, stage: "check", profiles: "code", judge: () => run(tool) };
}

/** A check that is asked for and cannot run has not passed. */
function withoutCommand(id: ToolId): Check {
  const { title, names } = TOOL_CHECKS[id];
  const problem = {
    message: "It has no command.",
    fix: `Add one as checks.${names[0]} in .gantry/config.yaml, on the base branch.`,
  };
  return { id, title, stage: "check", profiles: "listed", judge: () => ({ problems: [problem] }) };
}

export const namesIn = (only: readonly string[]): string[] =>
  only.flatMap((list) => list.split(/[,\s]+/)).filter(Boolean);

export const isBuiltIn = (name: string): boolean => BUILT_IN.some(({ id }) => id.toLowerCase() === name.toLowerCase());

export function chooseChecks(
  subject: Subject,
  tools: readonly Tool[],
  run: RunTool,
  only?: readonly string[],
): Check[] {
  const missing = TOOL_IDS.filter((id) => !tools.some((tool) => tool.id === id)).map(withoutCommand);
  const inOrder = (checks: Check[]): Check[] => checks.sort((one, other) => rank(one) - rank(other));
  if (!only) {
    const own = tools.filter((tool) => toolApplies(tool, subject)).map((tool) => asCheck(tool, run));
    return inOrder([...own, ...[...missing, ...BUILT_IN].filter((check) => applies(check, subject))]);
  }

  const all = inOrder([...tools.map((tool) => asCheck(tool, run)), ...missing, ...BUILT_IN]);
  const isNamed = ({ id, name }: Check, word: string): boolean =>
    [id, name].some((each) => each?.toLowerCase() === word.toLowerCase());
  const unknown = only.length === 0 ? "" : only.find((word) => !all.some((check) => isNamed(check, word)));
  if (unknown !== undefined) {
    const known = new Set([...all.map(({ id }) => id), ...tools.map(({ name }) => name)]);
    throw new UserError(`there is no check "${unknown}"`, { fix: `give --only some of ${[...known].join(", ")}` });
  }
  return all.filter((check) => only.some((word) => isNamed(check, word)));
}
