// K6: no implementer's commit changes a test, a check, CI or the settings of one.
import type { Profile } from "../../config/profile.ts";
import { BOTH_ROLES, ROLES } from "../../engine/pipeline.ts";
import type { Diff } from "../../git/diff.ts";
import type { Commit } from "../../git/history.ts";
import { type FileChange, readChanges } from "../../git/trees.ts";
import { PathRules, type Rules } from "../../scope/rules.ts";
import { hasParts, isProtected, outOfScope, type Violation } from "../../scope/violations.ts";
import { oneLine } from "../../system/text.ts";
import { type Check, onDiff, type Problem, type Subject } from "../check.ts";
import { commitsInWords } from "../range.ts";
import { allowedPathsIn, waiverIn } from "../text/sections.ts";
import { isBot } from "../whose.ts";

/** Any other role is the implementer's, so that a misspelt one opens nothing. */
const OTHER_ROLES = [...ROLES.filter((role) => role !== "developer"), "investigator", "generator", "human", "gantry"];

function isImplementers({ roles, actors }: Commit, { config }: Subject): boolean {
  if (roles.length > 0) return roles.some((role) => !OTHER_ROLES.includes(role));
  return !(config.rules.adoption === "opt-in" && actors.includes("human"));
}

interface Trial {
  diff: Diff;
  commit: Commit;
  texts: readonly FileChange[];
  profile: Pick<Profile, "scopes" | "globs">;
}

/** The same judge as for a turn of a run. */
async function violationsOf({ diff, commit, texts, profile }: Trial, rules: Rules): Promise<Violation[]> {
  const { git, base } = diff;
  const against = (from: string, paths: string[], known: readonly FileChange[]): Promise<Violation[]> =>
    outOfScope({
      paths,
      rules,
      scopes: profile.scopes,
      globs: profile.globs,
      async read(wanted) {
        const byPath = new Map(known.map((text) => [text.path, text]));
        const unread = wanted.filter((path) => !byPath.has(path));
        return [
          ...wanted.flatMap((path) => byPath.get(path) ?? []),
          ...(await readChanges(git, from, commit.id, unread)),
        ];
      },
      onBase: (wanted) => diff.onBase(wanted),
      foldersOnBase: (wanted) => diff.onBase(wanted),
      sinceBase: (wanted) => readChanges(git, base, commit.id, wanted),
    });

  const paths = commit.changes.map(({ path }) => path).filter((path) => !commit.conflicts.includes(path));
  const found = await against(commit.parents[0] ?? base, paths, texts);
  if (commit.conflicts.length === 0) return found;
  // A run gives a conflict in a test to the tester, and the merge then bears the role of the last turn.
  const resolved = commit.conflicts.filter((path) => commit.roles.length === 0 || !PathRules.of(rules).isTest(path));
  const [ours = [], theirs = []] = await Promise.all(commit.parents.map((side) => against(side, resolved, [])));
  return [...found, ...ours.filter((one) => theirs.some((other) => other.path === one.path))];
}

function describe(commit: Commit, violation: Violation, isCommitted: boolean): Problem {
  const { path, why } = violation;
  const who = commit.roles.length === 0 ? "has no Role trailer" : `has Role: ${oneLine(commit.roles.join(", "), 40)}`;
  const changed = commit.changes.map((change) => change.path);
  const file = changed.includes(path) ? path : (changed.find((each) => path.startsWith(`${each}#`)) ?? path);
  const what = why.replace(/^this step/, "an implementer");
  return {
    file,
    message: `${isCommitted ? `Commit ${commit.id.slice(0, 10)}` : "The uncommitted work"} ${who}, and changes ${file === path ? "this file" : path}: ${what}.`,
    fix: isProtected(violation)
      ? "Take the change out of that commit. A person makes it in a commit of its own, with a trailer such as `Role: reviewer`."
      : "Move the change into a commit of its own, whose message ends with the trailer `Role: tester`.",
  };
}

export const protectedPaths: Check = {
  id: "K6",
  title: "Protected paths",
  stage: "check",
  profiles: "code",
  strict: true,
  judge: onDiff(async (subject, diff) => {
    const { pr, paths: rules } = subject;
    const compiled = PathRules.of(rules);
    const isGuarded = (path: string): boolean => compiled.isTest(path) || compiled.protection(path) !== undefined;
    const all = await diff.commits();
    const suspects = all
      .filter((commit) => isImplementers(commit, subject))
      .map((commit) => ({
        ...commit,
        changes: commit.changes.filter(({ path }) => isGuarded(path) || hasParts(compiled, path)),
      }))
      .filter(({ changes, conflicts }) => changes.length + conflicts.length > 0);
    const toRead = suspects.map(({ changes }) => changes.filter(({ path }) => hasParts(compiled, path)));
    const texts = await diff.texts(toRead.flat());

    const profile = subject.profile ?? (subject.selected.length === 1 ? subject.selected[0] : undefined);
    const allowed = pr.body ? allowedPathsIn(pr.body) : [];
    const opened = { ...rules, allowed: [...rules.allowed, ...allowed] };
    const byBot = pr.byBot === true || isBot(subject, [pr.author ?? ""]);
    const waiver = byBot ? waiverIn(pr.body, "K6") : undefined;
    const problems: Problem[] = [];
    const notices: Problem[] = [];
    for (const [index, commit] of suspects.entries()) {
      const own = texts.splice(0, toRead[index]?.length ?? 0);
      const { scopes, globs } = profile ?? { scopes: ["code" as const], globs: [] };
      // One agent may have had both jobs. Protected paths are closed to it all the same.
      const tests = commit.roles.join() === BOTH_ROLES ? ["tests" as const] : [];
      const trial: Trial = { diff, commit, texts: own, profile: { scopes: [...scopes, ...tests], globs } };
      const found = await violationsOf(trial, rules);
      // The list is a run's, so it covers only commits that a run may have made.
      const left = allowed.length > 0 && commit.roles.length > 0 ? await violationsOf(trial, opened) : found;
      const standing = new Set(left.map(({ path }) => path));
      const isBots = byBot && isBot(subject, commit.author);
      for (const violation of found) {
        const { file, message, fix } = describe(commit, violation, !subject.uncommitted || commit.id !== diff.head);
        if (!standing.has(violation.path))
          notices.push({ file, message: `${message} The PR says that a person allowed it.` });
        else if (isBots && waiver !== undefined)
          notices.push({ file, message: `${message} Waived for a bot: ${oneLine(waiver, 200)}` });
        else
          problems.push({
            file,
            message,
            fix: isBots ? "Add a `Waiver (K6)` heading to the PR, with the reason under it." : fix,
          });
      }
    }
    // Turns that wrote out of scope were refused by their trees, which tell more than trailers do.
    const excused = subject.guarded ? "no agent of this run made these commits" : undefined;
    return { summary: commitsInWords(all.length, subject.uncommitted), problems, notices, excused };
  }),
};
