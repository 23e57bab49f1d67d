import path from "node:path";
import { CHECK_KINDS, type CheckKind, type Checkout, type CheckSetting, Folder } from "../../toolchains/detection.ts";
import { whyUnfit } from "../../toolchains/unfit.ts";
import type { Found } from "./projects.ts";
import { callsScript, gistOf, workOf } from "./work.ts";

// From all that CI and the projects' scripts run, to checks that do each piece of work once.

export interface Candidate {
  kind: CheckKind;
  /** They run one after another. */
  calls: string[];
  cwd: string;
  env?: string[];
  owners: Found[];
  /** It calls one of the project's scripts, and not a tool. */
  isScript?: boolean;
}

/** A command that the project runs, and that is not written as a check. */
export interface LeftOut {
  /** Undefined if it is not known to be a check. */
  kind?: CheckKind;
  run: string;
  cwd: string;
  owners: Found[];
  why: string;
}

function fromScripts(project: Found): Candidate[] {
  const { checks, cwd, testsNeedBuild } = project;
  return CHECK_KINDS.flatMap((kind) => {
    const run = checks[kind];
    const usesBuild = testsNeedBuild && ["unit", "integration", "acceptance"].includes(kind);
    const first = usesBuild && checks.build !== undefined ? [checks.build] : [];
    return run === undefined ? [] : { kind, calls: [...first, run], cwd, owners: [project] };
  });
}

/** For a repository whose tests no stack knows. */
function fromMakefile(folder: Folder): Candidate[] {
  const isFit = (call: string): boolean => callsScript(call, folder) && !workOf(call, folder).some(whyUnfit);
  const run = ["make test", "make check"].find(isFit);
  return run === undefined ? [] : [{ kind: "unit", calls: [run], cwd: folder.path, owners: [] }];
}

function withoutRepeats(candidates: Candidate[], checkout: Checkout): Candidate[] {
  const gists = (call: string, cwd: string): string[] => workOf(call, new Folder(checkout, cwd)).map(gistOf);
  const measured = candidates.map((candidate) => {
    const { cwd, env = [] } = candidate;
    // A script such as `pretest` may already build.
    const calls = candidate.calls.filter((call, index, all) => {
      const later = all.slice(index + 1).flatMap((each) => gists(each, cwd));
      return later.length === 0 || !gists(call, cwd).every((gist) => later.includes(gist));
    });
    const work = calls.flatMap((call) => gists(call, cwd)).map((gist) => [cwd, gist].join("\n"));
    return { candidate: { ...candidate, calls }, work, env };
  });
  // Those that run the tests are kept first, since every profile and a proof's comparison rely on their name.
  const rank = ({ candidate, work }: (typeof measured)[number]): number =>
    (candidate.kind === "unit" ? 1e6 : 0) + work.length;
  const done = new Set<string>();
  const kept = measured
    .toSorted((a, b) => rank(b) - rank(a))
    .filter(({ work, env }) => {
      // Other variables can make other work of the same command.
      const isNew = work.length === 0 || work.some((each) => !done.has([each, ...env].join("\n")));
      for (const each of work) done.add(each).add([each, ...env].join("\n"));
      return isNew;
    });
  return measured.filter((each) => kept.includes(each)).map(({ candidate }) => candidate);
}

/** Each check has a copy of its own, so builds that stood apart would each compile what they share. */
function withBuildsJoined(candidates: Candidate[]): Candidate[] {
  const joined = new Map<unknown, Candidate>();
  for (const each of candidates) {
    const key = each.kind === "build" ? JSON.stringify([each.cwd, each.env, each.owners[0]?.tool]) : each;
    const first = joined.get(key);
    joined.set(key, first ? { ...first, calls: [...new Set([...first.calls, ...each.calls])] } : each);
  }
  return [...joined.values()];
}

/** What gantry has made of CI. */
export interface FromCi {
  found: Candidate[];
  leftOut: LeftOut[];
  /** It runs tests that gantry knows, and none of its jobs is in another repository. */
  isKnown: boolean;
}

/**
 * CI says best which checks there are, and how they run. The projects' scripts give the tests and the checks that could
 * not be taken from it, and all others only where it is not known: a script that CI never calls often fails.
 */
export function choose({ found, leftOut, isKnown }: FromCi, projects: Found[], checkout: Checkout): Candidate[] {
  const isWanted = ({ kind, owners: [project], cwd }: Candidate): boolean => {
    const isSame = (other: Candidate | LeftOut): boolean =>
      other.kind === kind && other.cwd === cwd && other.owners.some((owner) => owner === project);
    // What was taken may be only a part of the tests, such as those in the documents.
    if (kind === "unit") return !found.some(isSame) || leftOut.some(isSame);
    if (found.some(isSame)) return false;
    return leftOut.some(isSame) ? !["integration", "acceptance"].includes(kind) : !isKnown;
  };
  const all = [...found, ...projects.flatMap(fromScripts).filter(isWanted)];
  if (!all.some(({ kind }) => kind === "unit")) all.push(...fromMakefile(new Folder(checkout, checkout.start)));
  return withBuildsJoined(withoutRepeats(all, checkout)).toSorted(
    (a, b) => CHECK_KINDS.indexOf(a.kind) - CHECK_KINDS.indexOf(b.kind),
  );
}

export function settingOf({ calls, cwd, env = [] }: Candidate): CheckSetting {
  const run = [...(env.length > 0 ? [`export ${env.join(" ")}`] : []), ...calls].join(" && ");
  return cwd === "." ? run : { run, cwd };
}

/** A kind that one project has keeps its plain name. Otherwise the name also says whose check it is. */
export function named<T extends { kind: string; owners: Found[] }>(all: T[]): [string, T][] {
  const whose = ({ owners: [project] }: T): string => {
    if (!project) return "all";
    return project.folder === "." ? project.stack.name : path.posix.basename(project.folder).replace(/[^\w.-]+/g, "-");
  };
  const names = new Set<string>();
  return all.map((each) => {
    const isShared = all.some((other) => other.kind === each.kind && other.owners[0] !== each.owners[0]);
    const wanted = isShared ? `${each.kind}:${whose(each)}` : each.kind;
    let name = wanted;
    for (let number = 2; names.has(name); number += 1) name = `${wanted}-${number}`;
    names.add(name);
    return [name, each];
  });
}
