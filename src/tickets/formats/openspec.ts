import type { Draft } from "../draft.ts";
import type { Line } from "../lines.ts";
import { type Part, partsOf, titled } from "../outline.ts";
import { choiceOf, folderOf, type Format, type FormatReading, mainHeading, titleFrom } from "./format.ts";

// OpenSpec's openspec/changes/<change>/: a proposal, and under specs/ the requirements that it adds, changes and removes.

const isDelta = titled(/^(?:added|modified|removed|renamed) requirements\b/i);
const isNotToBuild = titled(/^(?:removed|renamed) requirements\b/i);
const isRequirement = titled(/^requirement\s*:/i);
const isScenario = titled(/^scenario\s*:/i);

const nameIn = ({ text }: Line): string => text.replace(/^[^:]*:\s*/, "");

/** A scenario's name often makes sense only under its requirement's. */
function draftsOf({ heading, lines }: Part): Draft[] {
  const draft = (lead: string, first: Line, more: Line[]): Draft => ({
    form: "heading",
    id: undefined,
    lead,
    first,
    more,
  });
  const scenarios = partsOf(lines, isScenario);
  if (scenarios.length === 0) return [draft(nameIn(heading), heading, lines)];
  return scenarios.map((each) => draft(`${nameIn(heading)}: ${nameIn(each.heading)}`, each.heading, each.lines));
}

function namesOf(path: string[], lines: Line[]): FormatReading {
  const change = folderOf(path, /^proposal\.md$/i);
  if (change !== undefined)
    return {
      id: change,
      title: mainHeading(lines)?.replace(/^(?:change )?(?:proposal|change)\s*(?::\s*|$)/i, "") || titleFrom(change),
    };
  const capability = folderOf(path, /^spec\.md$/i);
  const owner = path[path.lastIndexOf("specs") - 1];
  if (capability === undefined || owner === undefined || !lines.some(isDelta)) return { id: capability };
  return { id: `${owner}-${capability}`, title: `${titleFrom(owner) ?? ""}: ${capability}` };
}

export const openSpec: Format = ({ lines, path }) => {
  const hasSpecs = lines.some(isDelta) || (lines.some(isRequirement) && lines.some(isScenario));
  const isInPlace = path.includes("openspec") && /^spec\.md$/i.test(path.at(-1) ?? "");
  const isProposal =
    /^proposal\.md$/i.test(path.at(-1) ?? "") && (path.includes("openspec") || lines.some(titled(/^what changes$/i)));
  if (!hasSpecs) return isProposal || isInPlace ? namesOf(path, lines) : undefined;

  const dropped = new Set(partsOf(lines, isNotToBuild).flatMap((part) => part.lines));
  const kept = lines.filter((line) => !dropped.has(line));
  const { drafts, considered } = choiceOf(partsOf(kept, isRequirement).flatMap(draftsOf), lines);
  const headings = [...lines.filter(isScenario), ...[...dropped].filter(isRequirement)];
  return { ...namesOf(path, lines), choice: { drafts, considered: [...considered, ...headings] } };
};
