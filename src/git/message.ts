import type { Config } from "../config/schema.ts";
import { oneLine } from "../system/text.ts";
import type { Git } from "./git.ts";

// Commit messages in the project's own style.

export const CONVENTIONAL = /^(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^()\n]+\))?!?: \S/;
const WIDTH = 72;
const LONGEST_SUBJECT = 100;

/** `type` is that of a conventional commit, for a subject that has none. */
export function styled(subject: string, type: string, { style }: Config["commit"]): string {
  const line = oneLine(subject, 1000).replace(/(?<!\.)\.$/, "");
  if (style === "plain" || CONVENTIONAL.test(line)) return oneLine(line, LONGEST_SUBJECT - 1);
  // A name such as `URL` or `parseInt` keeps its case.
  return oneLine(
    `${type}: ${line.replace(/^\p{Lu}(?=\p{Ll}*\b)/u, (first) => first.toLowerCase())}`,
    LONGEST_SUBJECT - 1,
  );
}

/** No line may pass for a trailer. */
const wrapped = (text: string): string =>
  (oneLine(text, 2000).match(new RegExp(`\\S.{0,${WIDTH - 1}}(?= |$)|\\S+`, "g")) ?? [])
    .join("\n")
    .replace(/^(?=[\w-]+:)/gm, "  ");

export async function commitMessage(
  git: Git,
  { signoff }: Config["commit"],
  { subject, body = "", role }: { subject: string; body?: string; role: string },
): Promise<string> {
  const who = signoff ? (await git(["var", "GIT_AUTHOR_IDENT"])).replace(/ \d+ [+-]\d+$/, "") : undefined;
  const trailers = `Role: ${role}\n${who === undefined ? "" : `Signed-off-by: ${who}\n`}`;
  return [subject, wrapped(body), trailers].filter(Boolean).join("\n\n");
}

/** What the last commits show of the project's habits. Sign-off is the user's own statement, so it is only proposed. */
export async function habitsIn(git: Git): Promise<{ isConventional: boolean; signsOff: boolean }> {
  const { stdout } = await git.attempt(["log", "-z", "-50", "--no-merges", "--no-show-signature", "--format=%an%n%B"]);
  const messages = stdout
    .toString()
    .split("\0")
    .flatMap((entry) => (entry === "" || /^.*\[bot\]\n/.test(entry) ? [] : entry.replace(/^.*\n/, "")));
  const mostly = (pattern: RegExp): boolean =>
    messages.length >= 5 && messages.filter((each) => pattern.test(each)).length > 0.6 * messages.length;
  return { isConventional: mostly(CONVENTIONAL), signsOff: mostly(/^Signed-off-by: /m) };
}
