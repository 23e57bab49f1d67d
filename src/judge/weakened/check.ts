import { withAttribute } from "../../git/attributes.ts";
import { Diff } from "../../git/diff.ts";
import { pathKind } from "../../scope/rules.ts";
import { matcher } from "../../system/globs.ts";
import { oneLine } from "../../system/text.ts";
import { saysNothing } from "../../tickets/page.ts";
import { type Check, onDiff, type Problem, type Subject } from "../check.ts";
import { hintsOf, newPackageFiles } from "../hints/hints.ts";
import { allowedPathsIn, isCalled, textUnder } from "../text/sections.ts";
import { sentenceFor } from "./asked-for.ts";
import { findWeakenings, mayBeCode, notAnalysed } from "./find.ts";
import { hiddenFailures } from "./hidden.ts";
import { setupChanges } from "./test-setup.ts";

// weakened: the branch's tests and checks are worth no less than the base's, unless somebody says why.

/** Rigging the runner, or narrowing it to one test, is for no agent or ticket to excuse. */
export const takesPerson = ({ kind }: Problem): boolean => kind === "tampering" || kind === "focused";

function explainer({
  pr: { body },
  tickets = [],
  paths,
  explain,
}: Subject): (weakening: Problem) => string | undefined {
  const isAllowed = matcher(paths.allowed);
  const isSaidAllowed = matcher(body ? allowedPathsIn(body) : []);
  const lines = body?.sections(isCalled("changes to tests and checks")).flatMap((each) => textUnder(body, each)) ?? [];
  const texts = tickets.flatMap((ticket) => [ticket.body, ...ticket.criteria.map(({ text }) => text)]);
  return (weakening) => {
    const { file = "" } = weakening;
    if (isAllowed(file)) return "A person allowed this path.";
    if (isSaidAllowed(file)) return "The PR says that a person allowed this path.";
    if (takesPerson(weakening)) return undefined;
    const names = (line: string): boolean => line.startsWith(file) && /^[:\s]/.test(line.slice(file.length));
    const given = lines.find((line) => names(line) && !saysNothing(line.slice(file.length)));
    if (given !== undefined) return `The PR says: ${oneLine(given, 300)}`;
    const asked = sentenceFor(texts, weakening);
    return asked === undefined ? explain?.(weakening) : `The ticket says: ${oneLine(asked, 300)}`;
  };
}

const asSentence = (problem: Problem): Problem => ({ ...problem, message: problem.message.replace(/\.?$/, ".") });

const fixFor = (weakening: Problem): string =>
  takesPerson(weakening)
    ? "Undo it."
    : `Undo it, or add \`- ${weakening.file ?? ""}: <why>\` to the PR's text, under the heading \`Changes to tests and checks\`.`;

/** A generator turns linters off in what it writes. Only the base can say which files are a generator's. */
async function withoutGeneratedHeaders({ config }: Subject, diff: Diff, found: Problem[]): Promise<Problem[]> {
  const files = found.flatMap(({ kind, file }) => (kind === "suppression" && file !== undefined ? file : []));
  if (files.length === 0) return found;
  const marked = await withAttribute(diff.git, diff.base, "linguist-generated", files);
  const isListed = matcher(config.rules.generated);
  return found.filter(({ kind, file = "" }) => kind !== "suppression" || !(marked.has(file) || isListed(file)));
}

export const weakened: Check = {
  id: "weakened",
  title: "Weakened tests",
  stage: "check",
  phase: "last",
  profiles: "code",
  judge: onDiff(async (subject, diff, { trees, earlier }) => {
    const { paths: rules } = subject;
    const kindOf = pathKind(rules);
    const isTest = (path: string): boolean => kindOf(path) === "test";
    const paths = await diff.paths();
    const texts = await diff.read(paths.filter((path) => mayBeCode(path) || isTest(path)));
    const setup = await setupChanges({ paths, rules, read: (wanted) => diff.read(wanted) });
    // The settings of a package that the change adds reach none of the base's tests.
    const fresh = await newPackageFiles(
      diff,
      setup.map(({ path }) => path),
    );
    const shared = setup.filter(({ path }) => !fresh.has(path));

    const explain = explainer(subject);
    const hidden = trees ? await hiddenFailures(trees, diff, rules, shared, earlier) : [];
    const weakenings = await withoutGeneratedHeaders(subject, diff, await findWeakenings(texts, isTest));
    const known = [...weakenings, ...hidden].map((each) => ({
      ...asSentence(each),
      explained: explain(each),
    }));
    const unread = (await notAnalysed(texts, isTest)).map((each) => ({
      ...each,
      explained: "A reviewer has to read it.",
    }));
    const hints = [...(await hintsOf(subject, diff, { setup, known, earlier })), ...unread];
    const isTried = shared.length === 0 || earlier.some(({ name }) => name !== undefined);
    return {
      summary: isTried ? undefined : "no command ran, so the changed test setup was not tried",
      problems: known.filter(({ explained }) => !explained).map((each) => ({ ...each, fix: fixFor(each) })),
      notices: [...known.filter(({ explained }) => explained), ...hints.map(asSentence)],
    };
  }),
};
