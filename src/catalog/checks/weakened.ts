// weakened: the branch's tests and checks are worth no less than the base's, unless somebody says why.
import { matcher, pathKind } from "../../checks/scope/rules.ts";
import { sentenceFor } from "../../checks/weakened/asked-for.ts";
import { findWeakenings, mayWeaken, type Weakening } from "../../checks/weakened/find.ts";
import { oneLine } from "../../system/text.ts";
import { onBranch, type Check, type Note, type Problem, type Subject } from "../check.ts";
import { saysNothing } from "../../tickets/page.ts";
import { allowedPathsIn, isCalled, textUnder } from "../text/sections.ts";

/** Rigging the runner, or narrowing it to one test, is for no agent or ticket to excuse. */
export const takesPerson = ({ kind }: Weakening): boolean => kind === "tampering" || kind === "focused";

function explainer({ pr: { body }, tickets = [] }: Subject): (weakening: Weakening) => string | undefined {
  const isAllowed = matcher(body ? allowedPathsIn(body) : []);
  const lines = body?.sections(isCalled("changes to tests and checks")).flatMap((each) => textUnder(body, each)) ?? [];
  return (weakening) => {
    const { path } = weakening;
    if (isAllowed(path)) return "The PR says that a person allowed this path.";
    if (takesPerson(weakening)) return undefined;
    const names = (line: string): boolean => line.startsWith(path) && /^[:\s]/.test(line.slice(path.length));
    const given = lines.find((line) => names(line) && !saysNothing(line.slice(path.length)));
    if (given !== undefined) return `The PR says: ${oneLine(given, 300)}`;
    const asked = sentenceFor(
      tickets.map((ticket) => ticket.body),
      weakening,
    );
    return asked === undefined ? undefined : `The ticket says: ${oneLine(asked, 300)}`;
  };
}

export const weakened: Check = {
  id: "weakened",
  title: "Weakened tests",
  stage: "never",
  profiles: "code",
  judge: onBranch(async (subject, branch) => {
    const kindOf = pathKind(subject.paths);
    const texts = await branch.texts((await branch.differences()).filter(({ path }) => mayWeaken(path)));
    const explain = explainer(subject);
    const [problems, notices]: [Problem[], Note[]] = [[], []];
    for (const weakening of await findWeakenings(texts, (path) => kindOf(path) === "test")) {
      const { path: file, line } = weakening;
      const [message, explained] = [weakening.summary.replace(/\.?$/, "."), explain(weakening)];
      const fix = takesPerson(weakening)
        ? "Undo it."
        : `Undo it, or add \`- ${file}: <why>\` to the PR's text, under the heading \`Changes to tests and checks\`.`;
      if (explained === undefined) problems.push({ file, line, message, fix });
      else notices.push({ file, line, message: `${message} ${explained}` });
    }
    return { problems, notices };
  }),
};
