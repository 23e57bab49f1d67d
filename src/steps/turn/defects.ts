// One defect is one finding, though the validator may tell it as a finding, as a failed criterion and as a test.
import type { NewFinding } from "../../engine/events.ts";
import { placeOf, sendsBack } from "../../engine/findings.ts";
import type { AddedTest } from "../../engine/strength.ts";
import type { CommandResult } from "../../engine/verdict.ts";

export interface FailingTest {
  test: AddedTest;
  result: CommandResult;
}

/**
 * `said` are the validator's own findings. Those that a test shows become a part of that test's. With one test, they need
 * not name it, unless it is a regression and they say that the ticket is not met: a sibling, or a criterion among `proven`.
 */
export function withDefects(
  said: readonly NewFinding[],
  failing: readonly FailingTest[],
  proven: readonly string[],
): NewFinding[] {
  const objections = said.filter((each) => sendsBack(each) && each.area === "code");
  const unlinked = objections.filter(({ ac, test }) => ac === undefined && test === undefined);
  const told = new Set<NewFinding>();
  const defects = failing.map(({ test: { files, command, ac, isRegression }, result }): NewFinding => {
    const isUnmet = (finding: NewFinding): boolean => finding.kind === "unmet" || proven.includes(finding.ac ?? "");
    const isImplied = (finding: NewFinding): boolean =>
      failing.length === 1 &&
      !(isRegression && isUnmet(finding)) &&
      (finding.ac === undefined ? unlinked.length === 1 && finding === unlinked[0] : ac === undefined);
    const isSame = (finding: NewFinding): boolean =>
      files.includes(finding.test ?? "") ||
      (!finding.saidOnce && ((ac !== undefined && finding.ac === ac) || isImplied(finding)));
    const own = objections.filter((finding) => !told.has(finding) && isSame(finding));
    for (const finding of own) told.add(finding);
    const words = own.filter((each) => each.ac === undefined);
    const what = isRegression ? "passes without the change and fails with it" : "fails";
    const shown = `The validator's test ${files.join(", ")} ${what} (${command})`;
    return {
      severity: "blocking",
      area: "code",
      kind: isRegression ? "regression" : "unmet",
      ac: ac ?? own.find((each) => each.ac)?.ac,
      file: files[0],
      summary: [
        ...words.map(({ summary, ...place }) => (place.file ? `${placeOf(place)}: ${summary}` : summary)),
        `${shown}, which shows a defect${ac === undefined ? "" : ` in ${ac}`}: ${result.why}`,
      ].join(" "),
      detail: [...own.flatMap((each) => (words.includes(each) ? [] : each.summary)), result.output].join("\n\n"),
    };
  });
  return [...said.filter((finding) => !told.has(finding)), ...defects];
}
