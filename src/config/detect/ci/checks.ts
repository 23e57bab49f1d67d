import { type CheckKind, type Checkout, Folder } from "../../../toolchains/detection.ts";
import { stepsOf } from "../../../toolchains/syntax/shell.ts";
import { whyUnfit } from "../../../toolchains/unfit.ts";
import type { Candidate, LeftOut } from "../candidates.ts";
import { type Found, isWithin } from "../projects.ts";
import { canRunInCopy, serviceOf } from "../services.ts";
import { callsScript, kindOf, workOf } from "../work.ts";
import { callsOf, type CiCall } from "./calls.ts";
import type { Job } from "./job.ts";

// Which of a job's commands can be checks. Only what is known to check something is taken.

const RUNS_CODE: readonly CheckKind[] = ["unit", "integration", "acceptance"];
const SYSTEM_INSTALL = /^(?:sudo )?(?:apt(?:-get)?|apk|dnf|yum|brew) /;

export interface Surroundings {
  checkout: Checkout;
  projects: Found[];
  isInstalled: (program: string) => boolean;
}

interface Known extends CiCall {
  kind: ReturnType<typeof kindOf>;
  work: string[];
  /** The projects whose tools it calls. */
  owners: Found[];
  isScript: boolean;
}

function understand(call: CiCall, { checkout, projects }: Surroundings): Known {
  const folder = new Folder(checkout, call.cwd);
  const here = projects.filter(({ cwd, coversSubfolders }) =>
    coversSubfolders ? isWithin(cwd, call.cwd) : cwd === call.cwd,
  );
  // One whose output goes elsewhere is never taken, but it is still named.
  const [start = ""] = call.obstacle ? call.line.split(/ \d?[|>]/) : [call.line];
  const line = here.reduce((each, { stack }) => stack.locally?.(each) ?? each, start);
  const work = workOf(line, folder);
  // Without the variables that a script sets for them.
  const called = [line, ...work.flatMap((each) => stepsOf(each).map((step) => step.call))];
  const owners = here.filter(({ stack }) => called.some((each) => stack.programs?.test(each)));
  const isScript = callsScript(line, folder);
  const checksNothing = SYSTEM_INSTALL.test(line) || (call.line.includes(" --if-present") && !isScript);
  const kind = checksNothing ? "install" : kindOf(line, folder);
  return { ...call, line, work, owners, kind, isScript };
}

/** Nothing installs what a folder with no project needs, such as an example or the site. */
function isOurs({ line, cwd, owners, isScript }: Known, { checkout, projects }: Surroundings): boolean {
  if (new Folder(checkout, cwd).files().length === 0) return false;
  const isHome =
    projects.length === 0
      ? cwd === "."
      : projects.some((project) => isWithin(cwd, project.folder) && (cwd === project.cwd || cwd === checkout.start));
  return owners.length > 0 || (isScript && isHome && /^(?:make|(?:ba)?sh)\b|^\S*\//.test(line));
}

function missingProgram({ line, work, owners }: Known, { isInstalled }: Surroundings): string | undefined {
  const [first = ""] = line.split(" ");
  const needed = [first, ...owners.flatMap(({ stack }) => work.flatMap((each) => stack.alsoNeeds?.(each) ?? []))];
  const isBrought = (program: string): boolean => owners.some(({ brings = [] }) => brings.includes(program));
  return needed.find((program) => !program.includes("/") && !isBrought(program) && !isInstalled(program));
}

function obstacleTo(call: Known, step: Known[], needsMore: boolean, surroundings: Surroundings): string | undefined {
  const own = call.obstacle ?? call.work.map(whyUnfit).find(Boolean);
  if (own !== undefined) return own;
  if (step.some(({ kind }) => kind === undefined)) return "it is part of a longer script";
  if (needsMore) return "CI prepares more for it than an install";
  const missing = missingProgram(call, surroundings);
  return missing && `${missing} is not on your PATH`;
}

/** What a job does before its tests, that a copy can do too. */
export interface Preparation {
  /** CI's own way to install a project's packages, where it gives options. */
  installs: Pick<Known, "line" | "cwd" | "owners">[];
  steps: Pick<CiCall, "line" | "cwd" | "env">[];
}

export interface JobChecks {
  found: Candidate[];
  leftOut: LeftOut[];
  preparation?: Preparation;
}

const PLAIN_INSTALL = /^\w+(?: (?:ci|i|install|sync))?(?: --[\w-]+(?:=[\w,.-]+)?)+$/;
/** With no path that leads out of the copy. */
const MAKES_FILES = /^(?:cp|mkdir|touch)(?: -[a-zA-Z]+)*(?: (?![/~])(?:(?!\.\.)[\w./-])+)+$/;

/** A project's script may migrate a database, so it is taken only where the copy has its own. */
function prepares(call: Known, hasOwnServers: boolean, surroundings: Surroundings): boolean {
  if (obstacleTo(call, [], false, surroundings) !== undefined) return false;
  return MAKES_FILES.test(call.line) || (hasOwnServers && isOurs(call, surroundings));
}

export function checksIn(job: Job, surroundings: Surroundings): JobChecks {
  const result: JobChecks = { found: [], leftOut: [] };
  const { found, leftOut } = result;
  if (job.elsewhere !== undefined)
    leftOut.push({ run: job.elsewhere, cwd: ".", owners: [], why: "it is a workflow of another repository" });
  const lacksService = job.services.some((each) => !canRunInCopy(serviceOf(each), surroundings.isInstalled));
  const hasOwnServers = job.services.length > 0 && !lacksService;
  const before: Known[] = [];
  let isPrepared = false;
  for (const calls of callsOf(job)) {
    const step = calls.map((call) => understand(call, surroundings));
    for (const call of step) {
      const { kind, line, cwd, env, owners } = call;
      isPrepared ||= kind === undefined || SYSTEM_INSTALL.test(line);
      if (kind === undefined || kind === "install") before.push(call);
      if (kind === "install" && !SYSTEM_INSTALL.test(line)) continue;
      if (kind === undefined || kind === "install" || !isOurs(call, surroundings)) {
        const why = call.obstacle ?? call.work.map(whyUnfit).find(Boolean) ?? "gantry does not know what it is for";
        leftOut.push({ run: call.line, cwd, owners, why });
        continue;
      }
      const needsMore = RUNS_CODE.includes(kind) && (lacksService || (isPrepared && kind !== "unit"));
      const why = obstacleTo(call, step, needsMore, surroundings);
      if (why !== undefined) {
        leftOut.push({ kind, run: line, cwd, owners, why });
        continue;
      }
      if (kind === "unit")
        result.preparation ??= {
          installs: before.filter(
            (each) =>
              each.kind && !each.obstacle && PLAIN_INSTALL.test(each.line) && !/--global|--prod|--omit/.test(each.line),
          ),
          steps: before.filter((each) => !each.kind && prepares(each, hasOwnServers, surroundings)),
        };
      // Each check has a clean copy, so it has only what it builds itself. A compiler's own tests do that.
      const mayUseBuild = RUNS_CODE.includes(kind) || kind === "types";
      const builds = found.filter((each) => mayUseBuild && each.kind === "build" && each.cwd === cwd && each.isScript);
      const calls = [...builds.flatMap((each) => each.calls), line];
      found.push({ kind, calls, cwd, env, owners, isScript: call.isScript });
    }
  }
  return result;
}
