// K14: the PR's text has its four sections, each with something in it.
import { isPlaceholder } from "../../tickets/page.ts";
import { type Check, NO_BODY, type Problem } from "../check.ts";
import { isCalled, REQUIRED, textUnder, withBoldHeadings } from "../text/sections.ts";

const CONTENT: Record<string, string> = {
  Evidence: "what you ran, and what it showed",
  "Decision log": "what you chose, and why",
  "Review findings": "what the review found, and what became of it",
  Confidence: "how sure you are, and what is not tested",
} satisfies Record<keyof typeof REQUIRED, string>;

export const evidence: Check = {
  id: "K14",
  title: "PR evidence",
  stage: "deliver",
  profiles: "code",
  strict: true,
  judge({ pr }) {
    if (!pr.body) return NO_BODY;
    // Within a section of its name, a bold line is only a label.
    const pages = [pr.body, withBoldHeadings(pr.body)];
    const problems = Object.entries(REQUIRED).flatMap(([name, titles]): Problem[] => {
      const sections = pages.flatMap((page) => page.sections(isCalled(...titles)).map((each) => ({ ...each, page })));
      const [first] = sections;
      const content = CONTENT[name] ?? "";
      if (!first)
        return [
          {
            message: `The PR's text has no ${name} section.`,
            fix: `Add the heading \`## ${name}\`, and say ${content}.`,
          },
        ];
      if (sections.some((section) => !textUnder(section.page, section).every(isPlaceholder))) return [];
      return [
        { message: `The ${name} section, at line ${first.line} of the PR's text, is empty.`, fix: `Say ${content}.` },
      ];
    });
    return { problems };
  },
};
