import type { Strength } from "../engine/strength.ts";
import { isNoteFile } from "../engine/teaching.ts";
import type { Verdict } from "../engine/verdict.ts";
import type { Diff } from "../git/diff.ts";
import { type FileChange, patch } from "../git/trees.ts";
import { PathRules } from "../scope/rules.ts";
import { surplus } from "../system/surplus.ts";
import { plural } from "../system/text.ts";
import { languageOf, withTrees } from "../toolchains/all.ts";
import type { Subject } from "./check.ts";
import { changesDependencies, newDependencies } from "./dependencies.ts";
import { generatedBy } from "./generated.ts";
import { isInert } from "./inert.ts";
import { addedLines, removedLines } from "./lines.ts";
import { faultsIn, hunksOf } from "./strength/faults.ts";

// What about a change calls for a further agent's turn. A wrong guess here costs a turn, and never passes a failing check.

/** Added and removed lines, besides tests and generated files. */
const FEW_LINES = 10;
/** One line that is replaced counts as two, and a guard in braces as three. */
const ONE_LINE = 4;
const LARGE = { lines: 150, files: 10 };

const MIGRATION_PATH = /(?:^|\/)(?:migrat\w*|alembic|liquibase|flyway)\/|(?:^|\/)schema\.(?:rb|prisma)$|\.sql$/i;
const PROSE = /\.(?:md|txt|rst)$/i;
const CHANGES_SCHEMA = /\b(?:create|alter|drop|truncate) (?:unique )?(?:table|index|column|schema|database)\b/i;
/** Matched against names split into words, so `isAdmin` counts and `author` does not. */
const SENSITIVE_WORD = new RegExp(
  String.raw`\b(?:o?auth[nz]?|authenticat\w+|authori[sz]\w+|log ?in|sign ?in|pass(?:word|wd|phrase)s?|secrets?|credentials?|` +
    String.raw`(?:access|refresh|api|auth|private) (?:token|key)s?|bearer|jwt|sessions?|cookies?|csrf|xsrf|cors|csp|xss|` +
    String.raw`permissions?|privileges?|acl|rbac|admin|sudo|chmod|security|sandbox|saniti[sz]\w+|crypto\w*|bcrypt|cipher|` +
    String.raw`(?:en|de)crypt\w*|hmac|tls|ssl|certificates?|eval|exec (?:sync|file)|child process|subprocess|spawn|popen|` +
    String.raw`shell|pickle|unserialize|inner html|html safe|sql|proto|payments?)\b`,
);

const asWords = (text: string): string =>
  text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();

/** The changed lines of both sides, and the heading that git gives each hunk, which names the function around it. */
async function changedText({ git, base, head }: Diff, file: string): Promise<string> {
  const lines = (await patch(git, base, head, [file])).split("\n").slice(4);
  return lines.filter((line) => /^[-+@]/.test(line)).join("\n");
}

/** Whether a test file of the base has changed by more than whole new tests and imports. */
async function editsTests(change: FileChange, isTest: boolean): Promise<boolean> {
  const { path, before, after } = change;
  const language = languageOf(path);
  if (before === null || (!isTest && !language?.inlineTests?.mayHold(before))) return false;
  if (after === null || !language) return true;
  return withTrees(path, [before, after], (roots) => {
    const [old = [], now = []] = roots.map((root) =>
      language.tests.tests(root).map(({ text, node }) => text ?? node.text),
    );
    if (surplus(old, now, String).length > 0) return true;
    const rest = surplus(now, old, String).reduce((text, added) => text.replace(added, ""), after);
    const lines = [...addedLines({ path, before, after: rest }), ...removedLines(change)];
    return isTest && lines.some(({ text }) => /\w/.test(text));
  });
}

/** Why the faults do not show that the tests hold every hunk. */
async function uncaughtFault(
  subject: Subject & { diff: Diff },
  code: readonly FileChange[],
  strength: Strength | undefined,
): Promise<string | undefined> {
  if (!strength) return "no fault was tried";
  const faults = await faultsIn(subject, subject.diff, { mayUndo: true });
  const uncaught = faults.find(({ id }) => strength.fates[id] !== "caught");
  if (uncaught) return `no test caught the fault at ${uncaught.file}:${uncaught.line}`;
  for (const change of code) {
    const own = faults.filter(({ file }) => file === change.path);
    const hunks = hunksOf(change);
    // A hunk that only removes has its fault on the line before or after.
    const bare = hunks.find(({ first, added }) =>
      own.every(({ line }) => line < first - Number(added.length === 0) || line >= first + Math.max(1, added.length)),
    );
    if (bare || hunks.length === 0) return `no fault could be tried at ${change.path}:${bare?.first ?? 1}`;
  }
  return undefined;
}

interface Parts {
  all: FileChange[];
  /** Less the tests. */
  code: FileChange[];
  /** Less the generated files too. */
  written: FileChange[];
  lines: number;
}

async function partsOf({ diff, config, paths }: Subject & { diff: Diff }): Promise<Parts> {
  const { isTest } = PathRules.of(paths);
  const isGenerated = generatedBy(config);
  // gantry commits a turn's notes itself, and the PR shows them.
  const all = await diff.texts((await diff.differences()).filter(({ path }) => !isNoteFile(path)));
  const code = all.filter(({ path }) => !isTest(path));
  // An agent can give a new file any name.
  const written = code.filter(({ path, before }) => before === null || !isGenerated(path));
  const lines = written.flatMap(hunksOf).reduce((sum, { added, removed }) => sum + added.length + removed.length, 0);
  return { all, code, written, lines };
}

function migrationsIn({ code, written }: Parts): string[] {
  const changesSchema = (change: FileChange): boolean =>
    written.includes(change) &&
    !PROSE.test(change.path) &&
    CHANGES_SCHEMA.test(
      hunksOf(change)
        .flatMap(({ added, removed }) => [...added, ...removed])
        .join("\n"),
    );
  return code.filter((change) => MIGRATION_PATH.test(change.path) || changesSchema(change)).map(({ path }) => path);
}

/** What whoever merges the change should know before all else. */
export async function toPointOut(
  subject: Subject & { diff: Diff },
): Promise<Pick<Verdict, "migrations" | "dependencies">> {
  const parts = await partsOf(subject);
  const dependencies: Verdict["dependencies"] = [];
  for (const change of parts.code) {
    const lines = await newDependencies(change);
    if (lines.length > 0) dependencies.push({ file: change.path, lines });
  }
  return { migrations: migrationsIn(parts), dependencies };
}

/** Whether the change is about one line of code, with no risk but that no fault was tried in it. */
export async function isPlainLine(subject: Subject & { diff: Diff }): Promise<boolean> {
  const { code, lines } = await partsOf(subject);
  const risks = Object.entries(await risksOf(subject, undefined));
  // A binary file or a mode changes with no line.
  const isAllText = code.every((change) => hunksOf(change).length > 0);
  return (
    isAllText &&
    (lines <= ONE_LINE || (await isInert(subject.diff, subject.paths))) &&
    risks.every(([risk]) => risk === "uncaught-faults")
  );
}

export async function risksOf(
  subject: Subject & { diff: Diff },
  strength: Strength | undefined,
): Promise<NonNullable<Verdict["risks"]>> {
  const { diff } = subject;
  const rules = PathRules.of(subject.paths);
  const { isTest } = rules;
  const parts = await partsOf(subject);
  const { all, code, written, lines } = parts;
  const size = `${plural(lines, "line")} in ${plural(written.length, "file")}`;

  const risks: Verdict["risks"] = {};
  if (lines > LARGE.lines || written.length > LARGE.files) risks.large = size;
  if (lines > FEW_LINES) risks["several-lines"] = size;
  else risks["uncaught-faults"] = await uncaughtFault(subject, code, strength);

  for (const change of all) {
    if (await changesDependencies(change)) risks.dependency ??= change.path;
    if (await editsTests(change, isTest(change.path))) risks["edited-tests"] ??= change.path;
  }
  const [migration] = migrationsIn(parts);
  if (migration !== undefined) risks.migration = migration;
  for (const { path } of code) if (rules.protection(path)) risks.security ??= `${path} is protected`;
  for (const { path } of written.filter((each) => !PROSE.test(each.path))) {
    if (risks.security !== undefined) break;
    const word = SENSITIVE_WORD.exec(asWords(`${path}\n${await changedText(diff, path)}`))?.[0];
    if (word !== undefined) risks.security ??= `"${word}" in ${path}`;
  }
  return risks;
}
