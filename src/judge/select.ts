// Which checks one call runs.
import { TOOL_CHECKS, TOOL_IDS, type ToolId } from "../config/check-ids.ts";
import { UserError } from "../system/errors.ts";
import { sameWord } from "../system/text.ts";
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

/** A check's title as one word for `--only`, such as `change-size`. */
export const wordFor = ({ title }: Check): string => title.toLowerCase().replaceAll(" ", "-");

const isNamed = (check: Check, word: string): boolean =>
  [check.id, check.name ?? wordFor(check)].some((each) => sameWord(each, word));

export const builtInNamed = (word: string): Check | undefined => BUILT_IN.find((check) => isNamed(check, word));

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

  const unknown = only.length === 0 ? "" : only.find((word) => !all.some((check) => isNamed(check, word)));
  if (unknown !== undefined) {
    const known = new Set([...tools.map(({ name }) => name), ...BUILT_IN.map(wordFor)]);
    throw new UserError(`there is no check "${unknown}"`, { fix: `give --only some of ${[...known].join(", ")}` });
  }
  // A command of the user's may be called as a built-in check is, and that name goes on meaning the command.
  const isMeant = (check: Check, word: string): boolean =>
    isNamed(check, word) &&
    (check.name !== undefined || sameWord(check.id, word) || !tools.some(({ name }) => sameWord(name, word)));
  return all.filter((check) => only.some((word) => isMeant(check, word)));
}
