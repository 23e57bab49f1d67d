import { posix } from "node:path";
import picomatch from "picomatch";
import type { AgentStep } from "../../engine/pipeline.ts";
import { standingTests } from "../../engine/state.ts";
import { Diff } from "../../git/diff.ts";
import { type Difference, filesNaming, LINK_MODE, readChanges, readTexts, SUBMODULE_MODE } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { secretsAdded } from "../../run/publishing/scan.ts";
import { PathRules } from "../../scope/rules.ts";
import { outOfScope, type Violation } from "../../scope/violations.ts";
import { rulesOf } from "../subject.ts";

export const hasConflictMarkers = (text: string | null | undefined): boolean => /^(<{7}|>{7}) /m.test(text ?? "");

function violationsIn(run: Run, step: AgentStep, from: string, tree: string, paths: string[]): Promise<Violation[]> {
  const { git } = run.repo;
  const document = step.document && run.state.feature?.paths[step.document];
  if (document !== undefined) {
    const others = paths.filter((path) => path !== document && !picomatch.isMatch(path, step.paths, { dot: true }));
    return Promise.resolve(
      others.map((path) => ({ path, why: `this step writes only ${document}`, kind: "out-of-scope" as const })),
    );
  }
  const sinceBase = new Diff(run.repo, run.state.base, tree);
  return outOfScope({
    paths,
    scopes: step.writes,
    globs: step.paths,
    rules: rulesOf(run),
    read: (wanted) => readChanges(git, from, tree, wanted),
    sinceBase: (wanted) => readChanges(git, run.state.base, tree, wanted),
    foldersOnBase: (folders) => sinceBase.onBase(folders),
    onBase: (wanted) => sinceBase.onBase(wanted),
  });
}

/** A file with conflict markers has no parts to compare, so a resolution is held against the two sides instead. */
async function judgeResolved(run: Run, step: AgentStep, tree: string, paths: string[]): Promise<Violation[]> {
  const { conflict } = run.state;
  if (!conflict || paths.length === 0) return [];
  const [ours = [], theirs = []] = await Promise.all(
    conflict.parents.map((side) => violationsIn(run, step, side, tree, paths)),
  );
  return ours.filter((one) => theirs.some((other) => other.path === one.path));
}

/** Through such a link, the judge would test files that no commit holds. */
async function escapingLinks(run: Run, tree: string, changes: Difference[]): Promise<Violation[]> {
  const links = changes.filter(({ after }) => after?.mode === LINK_MODE);
  const targets = await readTexts(
    run.repo.git,
    links.map(({ path }) => `${tree}:${path}`),
  );
  return links.flatMap(({ path }, index) => {
    const target = targets[index] ?? "";
    const escapes = posix.isAbsolute(target) || posix.join(posix.dirname(path), target).split("/")[0] === "..";
    return escapes ? [{ path, why: "it is a link that leads out of the repository", kind: "forbidden" as const }] : [];
  });
}

/** What a writing turn changed and may not, judged by comparing the trees before and after it. */
export async function violationsOf(
  run: Run,
  step: AgentStep,
  tree: string,
  changes: Difference[],
): Promise<Violation[]> {
  const { head, conflict } = run.state;
  const paths = changes.map(({ path }) => path);
  const resolved = paths.filter((path) => conflict?.paths.includes(path));
  const unallowed = changes.filter(({ path }) => !PathRules.of(rulesOf(run)).isAllowed(path));
  const unconflicted = paths.filter((path) => !resolved.includes(path));
  const [secrets, namingHome, outside] = await Promise.all([
    secretsAdded(run, head, tree, paths),
    filesNaming(run.repo.git, head, tree, run.workspace.home),
    violationsIn(run, step, head, tree, unconflicted),
  ]);
  return [
    ...outside,
    ...unallowed
      .filter(
        ({ path }) => step.role !== "tester" && standingTests(run.state).some(({ files }) => files.includes(path)),
      )
      .map(({ path }) => ({
        path,
        why: "it is the validator's test, which only a tester may change",
        kind: "forbidden" as const,
      })),
    ...(await judgeResolved(run, step, tree, resolved)),
    ...(await escapingLinks(run, tree, unallowed)),
    ...namingHome.map((path) => ({
      path,
      why: "it names the work tree by its absolute path, which exists on no other machine",
      kind: "out-of-scope" as const,
    })),
    ...unallowed
      .filter(({ before, after }) => [before?.mode, after?.mode].includes(SUBMODULE_MODE))
      .map(({ path }) => ({ path, why: "it is a submodule", kind: "forbidden" as const })),
    // Refused here, it never enters a commit, so no history has to be rewritten.
    ...secrets.map(({ path, line, rule }) => ({
      path,
      why: `line ${line} holds a secret (${rule})`,
      kind: "forbidden" as const,
    })),
  ];
}
