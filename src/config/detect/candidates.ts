import path from "node:path";
import { CHECK_KINDS, type CheckKind, type Checkout, type CheckSetting, Folder } from "../../toolchains/detection.ts";
import { whyUnfit } from "../../toolchains/unfit.ts";
import type { Found } from "./projects.ts";
import { callsScript, gistOf, purposeOf, workOf } from "./work.ts";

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

/** CI says best how a kind of check is run. The projects' scripts fill in what it leaves open. */
export function choose(fromCi: Candidate[], leftOut: LeftOut[], projects: Found[], checkout: Checkout): Candidate[] {
  const isSettled = ({ kind, owners: [project], cwd }: Candidate): boolean => {
    const isSame = (other: Candidate | LeftOut): boolean =>
      other.kind === kind && other.cwd === cwd && other.owners.some((owner) => owner === project);
    // What was taken may be only a part of the tests, such as those in the documents.
    return fromCi.some(isSame) && !(kind === "unit" && leftOut.some(isSame));
  };
  const needsCi = ({ kind, cwd }: Candidate): boolean =>
    ["integration", "acceptance"].includes(kind) && leftOut.some((other) => other.kind === kind && other.cwd === cwd);
  // A wrapper such as `kit test` may do what `kit lint` does, and where CI calls only the one, the other may be stale.
  const wrappersOf = ({ calls, cwd }: Candidate): string[] =>
    workOf(calls.join(" && "), new Folder(checkout, cwd)).map((call) =>
      purposeOf(call) ? "" : (/^(?!node |npx |npm |pnpm |yarn |bunx? )([\w-]+) [a-z]+$/.exec(call)?.[1] ?? ""),
    );
  const isWrapped = (script: Candidate): boolean =>
    ["lint", "format", "types"].includes(script.kind) &&
    !leftOut.some(({ kind }) => kind === script.kind) &&
    wrappersOf(script).every(
      (wrapper) =>
        wrapper !== "" && fromCi.some((each) => each.cwd === script.cwd && wrappersOf(each).includes(wrapper)),
    );
  const all = [
    ...fromCi,
    ...projects.flatMap(fromScripts).filter((each) => !isSettled(each) && !needsCi(each) && !isWrapped(each)),
  ];
  if (!all.some(({ kind }) => kind === "unit")) all.push(...fromMakefile(new Folder(checkout, checkout.start)));
  return withoutRepeats(all, checkout).toSorted((a, b) => CHECK_KINDS.indexOf(a.kind) - CHECK_KINDS.indexOf(b.kind));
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
