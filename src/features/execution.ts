import { posix } from "node:path";
import type { Config } from "../config/schema.ts";
import { type Delivery, type FeatureState, isHandedOff } from "../engine/feature/feature.ts";
import type { State } from "../engine/state.ts";
import { isAncestor, resolveCommit } from "../git/repo.ts";
import { compare } from "../git/trees.ts";
import { digestOf, documentPaths, FEATURE_PREFIX, HOMES, statusIn } from "../planning/documents.ts";
import { parsePlan } from "../planning/plan.ts";
import { checkoutStore, commitStore, specBeside, specIn, textIn } from "../planning/store.ts";
import type { Services } from "../run/context.ts";
import type { RunRequest } from "../run/create.ts";
import { pushRemoteOf } from "../run/hosting.ts";
import { hasRecord, runFiles } from "../run/layout.ts";
import { fetchPublished } from "../run/publishing/retrieve.ts";
import { readRecord } from "../run/record.ts";
import { faultsIn, placedFault } from "../steps/feature/documents.ts";
import { commitFiles } from "../steps/feature/files.ts";
import { UserError } from "../system/errors.ts";
import { shellWord } from "../system/text.ts";
import { Page } from "../tickets/page.ts";
import { questionsOf } from "../tickets/questions.ts";
import { findPlan } from "./find-plan.ts";

// How the execution of a plan begins.

/** The feature's branch, here or on the remote, whichever is further. */
async function branchHead(services: Services, config: Config, branch: string): Promise<string | undefined> {
  const { git } = services.repo;
  const here = await resolveCommit(git, `refs/heads/${branch}`);
  const there = await pushRemoteOf(services, config)?.fetch(`refs/heads/${branch}`);
  if (here === undefined || there === undefined || (await isAncestor(git, there, here))) return here ?? there;
  if (await isAncestor(git, here, there)) return there;
  throw new UserError(`your ${branch} and the remote's have gone apart`, { fix: "merge the two, or delete yours" });
}

/** The run of this name that an execution would replace. */
export async function earlierRun(services: Services, config: Config, name: string): Promise<State | undefined> {
  const files = runFiles(services.repo, name);
  if (hasRecord(files)) return readRecord(files.record).state;
  const remote = pushRemoteOf(services, config);
  return remote && (await fetchPublished(services.repo, remote, name))?.state;
}

export function refuseIfAtWork(name: string, state: State | undefined): void {
  if (!state || state.cancelled || (state.feature && isHandedOff(state.pipeline, state.feature))) return;
  if (!state.feature)
    throw new UserError(`run ${name} exists, and is a ticket's`, {
      fix: "give this feature another name, with --name",
    });
  throw new UserError(`run ${name} exists, and has not handed its plan off`, {
    fix: `go on with gantry resume ${name}, or start over with --fresh, which keeps the increments that are built`,
  });
}

interface Execution {
  name: string;
  reference: string;
  deliver?: Delivery;
  mirror?: boolean;
  seen?: string;
  /** The feature as the run that this one replaces had it. What was chosen there holds, unless it is chosen anew. */
  earlier?: FeatureState | null;
}

/** Commits the plan as it is at this moment to the feature's branch, and refuses one that cannot be executed. */
export function beginExecution(
  services: Services,
  { config, pipeline }: Pick<RunRequest, "config" | "pipeline">,
  { name, reference, earlier, ...wanted }: Execution,
  advise: (text: string) => void,
): RunRequest["begin"] {
  const { git, root, cwd } = services.repo;
  return async ({ commit: trunk }, ticket) => {
    const tip = await branchHead(services, config, FEATURE_PREFIX + name);
    const mine = checkoutStore(root);
    const onTrunk = commitStore(git, trunk);
    const plan = await findPlan(cwd, root, reference, [
      mine,
      ...(tip === undefined ? [] : [commitStore(git, tip)]),
      onTrunk,
    ]);
    // A branch whose plan has been merged is left over.
    const start = tip === undefined || (await textIn(onTrunk, plan)) !== undefined ? trunk : tip;
    const there = commitStore(git, start);
    const committed = commitStore(git, "HEAD");

    /** What the user has written and the branch lacks. A checkout that is only behind has written nothing. */
    const written = async (file: string): Promise<[string, string][]> => {
      const text = await textIn(mine, file);
      const theirs = await textIn(there, file);
      const last = await textIn(committed, file);
      const isNew =
        text !== undefined &&
        (theirs === undefined ||
          [theirs, last].every((other) => other === undefined || digestOf(other) !== digestOf(text)));
      return isNew ? [[file, text]] : [];
    };
    const own = await written(plan);
    const text = own[0]?.[1] ?? (await textIn(there, plan)) ?? "";
    if (wanted.seen !== undefined && wanted.seen !== digestOf(text))
      throw new UserError(`${plan} is not the text that you saw`, {
        why: "it has changed since, or your checkout has edits to it",
        fix: `read it, then: gantry execute ${shellWord(plan)}`,
      });
    const { source: named, title, preamble, strayBoxes } = parsePlan(text, plan);
    if (statusIn(text) === "abandoned")
      throw new UserError(`${plan} says that it is abandoned`, { fix: "to build it all the same, change its status" });
    const beside = (await specBeside(mine, plan)) ?? (await specBeside(there, plan));
    const source = named ?? beside;
    const usual = documentPaths(
      posix.basename(plan, ".md"),
      HOMES.find((home) => plan.startsWith(`${home}/`)),
    );
    const paths = {
      ...usual,
      plan,
      spec: source !== undefined && !/^\/|(^|\/)\.\.\//.test(source) ? source : usual.spec,
    };
    // A spec's folder also has the design and the contracts that its tasks refer to.
    const inFolder = beside === undefined || posix.dirname(plan) === "." ? [] : await mine.list(posix.dirname(plan));
    const documents = await Promise.all([paths.spec, ...inFolder.filter((file) => file.endsWith(".md"))].map(written));
    const head = await commitFiles(
      { ...services, state: { config } },
      start,
      new Map([...own, ...documents.flat()]),
      "Add the plan",
      "planner",
    );

    const faults = await faultsIn({ ...services, config, pipeline, paths, store: commitStore(git, head) }, "plan");
    if (faults.length > 0)
      throw new UserError(`${plan} cannot be executed`, {
        why: faults.map(placedFault).join("\n"),
        fix: "correct it; gantry docs features shows its form",
      });
    if (strayBoxes.length > 0)
      advise(`the open boxes on lines ${strayBoxes.join(", ")} of ${plan} are in no increment, and will not be built`);
    const spec = await specIn(commitStore(git, head), paths.spec);
    // Whoever approved a spec has seen its questions.
    const isUnsettled = spec !== undefined && ["draft", undefined].includes(statusIn(spec));
    const questions = [isUnsettled ? spec : "", preamble]
      .flatMap((each) => questionsOf(new Page(each, paths.spec)))
      .map((each) => services.secrets.maskDistinct(each));
    const base = await git(["merge-base", head, trunk]);
    const isDocument = (file: string): boolean =>
      Object.values(paths).includes(file) || (file.endsWith(".md") && posix.dirname(file) === posix.dirname(plan));
    const holdsCode = (await compare(git, base, head)).some(({ path }) => !isDocument(path));
    // Increments that are on the branch cannot become a stack because the plan's line was edited.
    const remembered = holdsCode ? earlier?.delivery : earlier?.chosenDelivery;
    const feature = {
      paths,
      delivery: wanted.deliver ?? remembered,
      mirror: wanted.mirror ?? earlier?.mirror,
      go: digestOf(text),
      holdsCode,
    };
    return { head, feature, base, ticket: { ...ticket, title, questions } };
  };
}
