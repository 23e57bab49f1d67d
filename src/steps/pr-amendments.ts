// What the PR says of changes to its criteria and checks.
import type { Amendment } from "../engine/amendments.ts";
import type { State } from "../engine/state.ts";
import { clip } from "../system/text.ts";
import { code, plain } from "./markdown.ts";

function inWords({ kind, name, before, after }: Amendment): string {
  const show = (text: string): string => (kind === "criterion" ? `“${plain(text, 600)}”` : code(clip(text, 600)));
  const subject = kind === "criterion" ? plain(name) : `The ${kind} ${code(name)}`;
  if (before === undefined) return `${subject} was added: ${show(after ?? "")}`;
  return after === undefined
    ? `${subject} was removed. It was: ${show(before)}`
    : `${subject} was changed from ${show(before)} to ${show(after)}`;
}

export function amendmentLines({ amendments, consents, ticket }: State): string[] {
  return [
    ...amendments.map(inWords),
    ...ticket.criteria
      .filter(({ text }) => [...consents.rewritten].some((subject) => subject.endsWith(` ${text}`)))
      .map(
        ({ id }) =>
          `The test of ${plain(id)} was rewritten, and its earlier version fails. A person confirmed that the criterion's words still hold.`,
      ),
  ];
}
