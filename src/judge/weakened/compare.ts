import { surplus } from "../../system/surplus.ts";
import { plural } from "../../system/text.ts";
import type { Problem } from "../check.ts";
import { onlyGains } from "./growth.ts";
import { type Assertion, inventory, type Test } from "./inventory.ts";
import type { Source } from "./source.ts";

const codeOf = ({ code, weak }: Assertion): string => (weak ? `weak ${code}` : code);

/** The assertions of a long list that are like some of `wanted`. */
type Lookup = (wanted: Assertion[]) => Assertion[];

function indexed(all: Assertion[]): Lookup {
  const byCode = new Map(all.map((each): [string, Assertion[]] => [codeOf(each), []]));
  for (const each of all) byCode.get(codeOf(each))?.push(each);
  return (wanted) => [...new Set(wanted.map(codeOf))].flatMap((code) => byCode.get(code) ?? []);
}

/** What became of the base's tests, and which new ones are skipped or focused. */
export async function weakenedTests(all: readonly Source[]): Promise<Problem[]> {
  const testsIn = ({ isTest, language }: Source, text: string | null): string =>
    text !== null && (isTest || language.inlineTests?.mayHold(text)) ? text : "";
  const before: Test[] = [];
  const after: Test[] = [];
  const read = async (source: Source): Promise<void> => {
    const [old, now] = await inventory(source, testsIn(source, source.before), testsIn(source, source.after));
    before.push(...old);
    after.push(...now);
  };

  // A file that only gains tests matters only as the place that an old test may have moved to.
  const fresh: Source[] = [];
  for (const source of all) {
    const now = testsIn(source, source.after);
    if (!onlyGains(source.language.tests, testsIn(source, source.before), now)) await read(source);
    else if (now !== "") fresh.push(source);
  }
  const found = losses(before, after);
  if (found.length === 0 || before.length === 0 || fresh.length === 0) return found;
  for (const source of fresh) await read(source);
  return losses(before, after);
}

function losses(before: Test[], after: Test[]): Problem[] {
  const successors = pair(before, after);
  const predecessors = new Map([...successors].map(([old, now]) => [now, old]));
  const gainedBy = (tests: Test[]): Assertion[] =>
    tests
      .filter(({ skip }) => !skip)
      .flatMap((now) => surplus(now.assertions, predecessors.get(now)?.assertions ?? [], codeOf))
      .filter(({ hindrance }) => !hindrance);
  const gained = indexed(gainedBy(after));
  // Assertions may move into a shared helper, but a whole test that ends up in one no longer runs.
  const gainedByTests = indexed(gainedBy(after.filter(({ name }) => name !== "")));
  return [
    ...deletions(
      before.filter((old) => !successors.has(old)),
      gainedByTests,
    ),
    ...after.flatMap((now) => switchedOff(predecessors.get(now), now)),
    ...[...successors].flatMap(([old, now]) => weakerAssertions(old, now, gained)),
  ];
}

/** Each old test with the test that it has become. The surest likenesses are used up first. */
function pair(before: Test[], after: Test[]): Map<Test, Test> {
  const likenesses: ((test: Test) => string)[] = [
    ({ source, name, body }) => `${source.path}\n${name}\n${body}`,
    ({ source, name }) => `${source.path}\n${name}`,
    ({ body }) => (body.length > 8 ? body : ""),
    ({ name }) => name,
    ({ title }) => title,
  ];
  const successors = new Map<Test, Test>();
  const free = new Set(after);
  for (const likeness of likenesses) {
    const candidates = new Map<string, Test[]>();
    for (const now of free) {
      const key = likeness(now);
      if (!candidates.has(key)) candidates.set(key, []);
      candidates.get(key)?.push(now);
    }
    for (const old of before.filter((each) => !successors.has(each) && likeness(each) !== "")) {
      const now = candidates.get(likeness(old))?.find((each) => free.has(each) && staysInSight(old, each));
      if (!now) continue;
      successors.set(old, now);
      free.delete(now);
    }
  }
  return successors;
}

function staysInSight({ source: from }: Test, { source: to }: Test): boolean {
  const syntax = from.language.tests;
  return syntax.isCollected(to.path) || !syntax.isCollected(from.path);
}

function about(test: Test, kind: string, message: string): Problem {
  const subject = test.name === "" ? "the file" : `"${test.name}"`;
  return {
    kind,
    file: test.source.path,
    line: test.line,
    ...(test.name && { test: test.name }),
    message: `${subject} ${message}`,
    area: "tests",
  };
}

function deletions(lost: Test[], gained: Lookup): Problem[] {
  // A test that was split up, or retitled and extended, lives on in its assertions.
  const gone = lost.filter(
    ({ source, assertions }) =>
      source.after === null || assertions.length === 0 || assertions.some((each) => gained([each]).length === 0),
  );
  const files = new Set(gone.map(({ source }) => source).filter(({ after }) => after === null));
  return [
    ...[...files].map((source): Problem => {
      const count = plural(gone.filter((test) => test.source === source).length, "test");
      return {
        kind: "deleted",
        file: source.path,
        message: `the file is gone, and its ${count} can no longer run`,
        area: "tests",
      };
    }),
    ...gone
      .filter(({ source }) => !files.has(source))
      .map((test) => ({ ...about(test, "deleted", "is gone, or no longer a test"), line: undefined })),
  ];
}

function switchedOff(old: Test | undefined, now: Test): Problem[] {
  // A new test may honestly be for one platform only.
  const skipped = old
    ? now.skip !== undefined && now.skip !== old.skip && old.skip !== "always"
    : now.skip === "always";
  return [
    ...(skipped ? [about(now, "skipped", now.skip === "always" ? "is skipped" : "is now skipped on a condition")] : []),
    ...(now.focused && !old?.focused ? [about(now, "focused", "is focused, which leaves the other tests out")] : []),
  ];
}

function weakerAssertions(old: Test, now: Test, gained: Lookup): Problem[] {
  const added = surplus(now.assertions, old.assertions, codeOf);
  // One that the test made twice and now makes once still checks the same.
  const kept = new Set(now.assertions.map(codeOf));
  const missing = [...new Map(old.assertions.map((each) => [codeOf(each), each])).values()].filter(
    (each) => !kept.has(codeOf(each)),
  );
  const lost = surplus(missing, surplus(gained(missing), added, codeOf), codeOf);
  if (lost.length > added.length) {
    return [
      about(
        now,
        "fewer-assertions",
        `has ${plural(now.assertions.length, "assertion")}, down from ${old.assertions.length}`,
      ),
    ];
  }
  const exact = (list: Assertion[]): number => list.filter(({ weak }) => !weak).length;
  if (exact(lost) > exact(added)) return [about(now, "loosened", "has an exact assertion replaced by a looser one")];

  const sure = ({ assertions }: Test): Assertion[] => assertions.filter(({ hindrance }) => !hindrance);
  const unsure = ({ assertions }: Test): Assertion[] => assertions.filter(({ hindrance }) => hindrance);
  const hindered = surplus(unsure(now), unsure(old), codeOf);
  const found =
    sure(now).length < sure(old).length
      ? hindered[0]
      : hindered.find(({ code }) => surplus(sure(old), sure(now), codeOf).some((each) => each.code === code));
  return found ? [about(now, "loosened", `has an assertion that may not fail it: ${found.hindrance ?? ""}`)] : [];
}
