// The programs that read and check a feature's documents.
import { isDeepStrictEqual } from "node:util";
import { loadPipeline, profileNames } from "../../config/pipelines.ts";
import type { Config } from "../../config/schema.ts";
import type { Event } from "../../engine/events.ts";
import { type DocumentKind, DOCUMENTS, type FeatureState } from "../../engine/feature/feature.ts";
import { placeOf } from "../../engine/findings.ts";
import { isAgentStep, type Pipeline, stepOf, writesCode } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { checkPlan, type Fault, specTicket } from "../../planning/check-plan.ts";
import { editsIn, type FileFault } from "../../planning/deltas.ts";
import { digestOf, frontMatter, statusIn, withStatus } from "../../planning/documents.ts";
import { checkReferences, parsePersonas, personasIn } from "../../planning/personas.ts";
import { parsePlan, type Plan } from "../../planning/plan.ts";
import { commitStore, specIn, type Store, textIn } from "../../planning/store.ts";
import type { Run, Services } from "../../run/context.ts";
import { inFull, UserError } from "../../system/errors.ts";
import type { Ending } from "../program.ts";
import { commitFiles } from "./files.ts";

export function featureOf({ feature, run }: State): FeatureState {
  if (feature) return feature;
  throw new UserError(`run ${run} is a ticket's, and has no design, spec or plan`, {
    fix: "name a run that gantry build has started",
  });
}

export const headStore = ({ repo, state }: Pick<Run, "repo" | "state">): Store => commitStore(repo.git, state.head);

export async function changedDocuments(run: Run): Promise<Event | undefined> {
  const { paths, documents: known } = featureOf(run.state);
  const texts = await headStore(run).read(Object.values(paths));
  const documents = Object.fromEntries(
    DOCUMENTS.flatMap((kind) => [texts.get(paths[kind]) ?? []].flat().map((text) => [kind, digestOf(text)])),
  );
  return isDeepStrictEqual(documents, known) ? undefined : { type: "documents-read", documents };
}

interface DocumentContext extends Pick<Services, "repo" | "assets"> {
  config: Config;
  pipeline: Pipeline;
  paths: FeatureState["paths"];
  store: Store;
}

async function sizeLimits({ repo, assets, config }: DocumentContext, plan: Plan): Promise<Map<string, number>> {
  const sources = { root: repo.root, assets };
  const sizes = new Map<string, number>();
  for (const name of new Set(plan.increments.map(({ profile }) => profile ?? ""))) {
    if (!profileNames(sources).includes(name || config.profile)) continue;
    const { size = config.limits.size, steps, delivers } = await loadPipeline(sources, name || config.profile, config);
    if (!delivers && Object.values(steps).some(writesCode)) sizes.set(name, size);
  }
  return sizes;
}

async function planFaults(context: DocumentContext, text: string): Promise<(Fault | FileFault)[]> {
  const { paths, store, pipeline } = context;
  const plan = parsePlan(text, paths.plan);
  const spec = await specIn(store, paths.spec);
  const isOwn = Object.values(pipeline.steps).some(isAgentStep);
  const standard = {
    criteria: spec === undefined || plan.isForeign ? undefined : specTicket(spec, paths.spec).criteria,
    sizes: await sizeLimits(context, plan),
    wantsSizes: isOwn,
  };
  const faults: (Fault | FileFault)[] = [...checkPlan(plan, standard), ...editsIn(plan.page).faults];
  if ((isOwn || (plan.source !== undefined && !plan.isForeign)) && (plan.source !== paths.spec || spec === undefined))
    faults.push({
      line: 1,
      message: isOwn
        ? `It must name its spec in a line \`Source: ${paths.spec}\`.`
        : `Its source, ${plan.source ?? ""}, is not there.`,
    });

  const wantsPersonas = pipeline.checks?.includes("K18") === true;
  if (!wantsPersonas) return faults;
  const known = (await personasIn(store)) ?? parsePersonas("");
  const unnamed = plan.increments.filter(({ personas, stories }) => personas.length === 0 || stories.length === 0);
  return [
    ...faults,
    ...known.faults.map((fault) => ({ ...fault, file: known.file })),
    ...checkReferences(plan.page, known).faults,
    ...unnamed.map(({ id, line }) => ({
      line,
      message: `Increment ${id} needs a \`Personas:\` line and a \`Job stories:\` line.`,
    })),
  ];
}

export async function faultsIn(context: DocumentContext, kind: DocumentKind): Promise<FileFault[]> {
  const file = context.paths[kind];
  const text = await textIn(context.store, file);
  const find = async (): Promise<Fault[]> => {
    if (text === undefined || frontMatter(text).body.trim() === "")
      return [{ message: `The ${kind} is missing or empty.` }];
    if (kind === "plan") return planFaults(context, text);
    return kind === "spec" && specTicket(text, file).criteria.length === 0
      ? [{ message: "It has no list under an `Acceptance criteria` heading." }]
      : [];
  };
  const faults = await find().catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return [{ message: `${inFull(error)}. To mend it, ${error.fix}.` }];
  });
  return faults.map((fault) => ({ file, ...fault }));
}

export const placedFault = (fault: FileFault): string => `${placeOf(fault)}: ${fault.message}`;

export async function checkDocument(run: Run, name: string): Promise<Ending> {
  const { state } = run;
  const step = stepOf(state.pipeline, name);
  const { paths } = featureOf(state);
  const store = headStore(run);
  const faults = await faultsIn(
    { ...run, config: state.config, pipeline: state.pipeline, paths, store },
    step.document ?? "plan",
  );
  if (faults.length > 0)
    return {
      outcome: "failed",
      findings: faults.slice(0, 50).map((fault) => ({
        severity: "blocking",
        area: "code",
        file: fault.file,
        line: fault.line,
        summary: placedFault(fault),
      })),
    };

  const status = step.kind === "program" ? step.marks : undefined;
  const spec = await textIn(store, paths.spec);
  if (status === undefined || spec === undefined || statusIn(spec) === status) return { outcome: "passed" };
  return {
    outcome: "passed",
    commit: await commitFiles(
      run,
      state.head,
      new Map([[paths.spec, withStatus(spec, status)]]),
      `Mark the spec as ${status}`,
    ),
  };
}
