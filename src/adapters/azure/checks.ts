import * as z from "zod";
import type { Check, Pull } from "../../ports/forge.ts";
import { newestBy, stateFrom } from "../hosting/checks.ts";
import { unless } from "../http/api.ts";
import { listOf, text, under } from "../http/shapes.ts";
import { type Azure, preview, repositoryPath, skipping } from "./client.ts";

// The other policies, such as a number of reviewers, are the team's review.
const BUILD_POLICY = "0609b952-1397-4640-95ec-e00a01b2c241";
const STATUS_POLICY = "cbdc66da-9728-4af8-aada-9a5a32e4a226";

const STATES: Record<string, Check["state"]> = {
  succeeded: "passed",
  approved: "passed",
  notApplicable: "skipped",
  partiallySucceeded: "skipped",
  failed: "failed",
  error: "failed",
  rejected: "failed",
  broken: "failed",
  canceled: "cancelled",
};

export const repository = z.object({ id: z.string(), project: z.object({ id: z.string() }) });
const status = z.object({
  id: z.number(),
  state: text,
  description: text,
  targetUrl: text,
  iterationId: z.number().optional(),
  context: z.object({ name: z.string(), genre: text }),
});
const evaluation = z.object({
  evaluationId: z.string(),
  status: z.string(),
  configuration: z.object({
    isBlocking: z.boolean(),
    type: z.object({ id: z.string(), displayName: text }),
    settings: z.object({
      displayName: text,
      statusName: text,
      statusGenre: text,
      manualQueueOnly: z.boolean().optional(),
    }),
  }),
  context: z
    .object({
      buildId: z.number().optional(),
      buildDefinitionName: text,
      isExpired: z.boolean().optional(),
      lastMergeSourceCommitId: text,
    })
    .nullish(),
});
type Evaluation = z.output<typeof evaluation>;

const nameOf = (genre: string, name: string): string => [genre, name].filter(Boolean).join("/");

export async function policiesOf({ api, project, projectName, name }: Azure, pull: Pull): Promise<Evaluation[]> {
  const found = await api.remember("repository", () => api.get(repositoryPath(projectName, name), repository));
  const artifactId = `vstfs:///CodeReview/CodeReviewId/${found.project.id}/${pull.number}`;
  const all = await skipping(api, `${project}/_apis/policy/evaluations`, evaluation, {
    artifactId,
    includeNotApplicable: true,
    ...preview(1),
  });
  return all.filter(({ configuration }) => [BUILD_POLICY, STATUS_POLICY].includes(configuration.type.id));
}

async function logOf({ api, project }: Azure, build: number): Promise<string> {
  const path = `${project}/_apis/build/builds/${build}`;
  const record = z.object({ type: text, result: text, log: z.object({ id: z.number() }).nullish() });
  const { records } = await api.get(`${path}/timeline`, z.object({ records: listOf(record) }));
  const failed = records.find(({ type, result, log }) => type === "Task" && result === "failed" && log);
  return failed?.log ? api.log(`${path}/logs/${failed.log.id}`) : "";
}

function fromPolicy(
  azure: Azure,
  { evaluationId, status, configuration, context }: Evaluation,
  commit: string,
  isDraft: boolean,
): Check {
  const { settings, isBlocking, type } = configuration;
  const build = context?.buildId || undefined;
  // After a push, a policy shows the last head's result until its new build is queued.
  const isStale = context?.isExpired === true || ![commit, ""].includes(context?.lastMergeSourceCommitId ?? "");
  const state = isStale ? "pending" : stateFrom(STATES, status);
  const awaitsPerson = state === "pending" && status !== "running" && settings.manualQueueOnly === true;
  const neverStarts = awaitsPerson || (state === "pending" && type.id === STATUS_POLICY);
  const optional = !isBlocking && (neverStarts || state === "failed");
  return {
    id: `policy ${evaluationId} ${build ?? ""}`,
    name:
      nameOf(settings.statusGenre, settings.statusName) ||
      settings.displayName ||
      context?.buildDefinitionName ||
      type.displayName,
    state: optional ? "skipped" : awaitsPerson ? "approval" : state,
    // A draft's policies are not run by themselves. Publishing it queues them.
    awaitsReady: isDraft && state === "pending" && status !== "running" && !awaitsPerson,
    ...(build !== undefined && {
      url: `${azure.url}${azure.project}/_build/results?buildId=${build}`,
      log: () => logOf(azure, build),
      rerun: () =>
        azure.api.write("PATCH", `${azure.project}/_apis/policy/evaluations/${evaluationId}`, undefined, {
          query: preview(1),
          repeatable: false,
        }),
    }),
  };
}

async function pullStatuses(
  { api, projectName, name }: Azure,
  pull: Pull,
  commit: string,
): Promise<z.output<typeof status>[]> {
  const path = `${repositoryPath(projectName, name)}/pullRequests/${pull.number}`;
  const statuses = await api.get(`${path}/statuses`, under("value", status));
  if (statuses.length === 0) return [];
  const iteration = z.object({ id: z.number(), sourceRefCommit: z.object({ commitId: z.string() }) });
  const current = (await api.get(`${path}/iterations`, under("value", iteration))).findLast(
    (each) => each.sourceRefCommit.commitId === commit,
  );
  return statuses.filter(({ iterationId }) => iterationId === undefined || iterationId === current?.id);
}

export async function checksOf(azure: Azure, commit: string, pull?: Pull): Promise<Check[]> {
  const { api, projectName, name } = azure;
  const path = `${repositoryPath(projectName, name)}/commits/${commit}/statuses`;
  const onCommit =
    (await api.get(path, under("value", status), { latestOnly: true, top: 1000 }).catch(unless(404))) ?? [];
  const onPull = pull ? await pullStatuses(azure, pull, commit) : [];
  const statuses = [onCommit, onPull]
    .flatMap((list) => newestBy(list, ({ context }) => nameOf(context.genre, context.name)))
    .map(({ id, state, context, description, targetUrl }): Check => ({
      id: `status ${id}`,
      name: nameOf(context.genre, context.name),
      url: targetUrl,
      summary: description,
      state: stateFrom(STATES, state),
    }));
  const policies = (pull ? await policiesOf(azure, pull) : []).filter((each) => each.status !== "notApplicable");
  return [...statuses, ...policies.map((each) => fromPolicy(azure, each, commit, pull?.draft ?? false))];
}
