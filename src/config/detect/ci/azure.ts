import { type CiSystem, isOtherSystem, type Job, list, shape, table, text, variables } from "./job.ts";

const optional = { condition: text, continueOnError: text };
const stepSchema = shape({ ...optional, script: text, bash: text, workingDirectory: text, env: variables });
/** The pipeline, a stage or a job. */
const partSchema = shape({ ...optional, pool: list, services: table, stages: list, jobs: list, steps: list });

const NOT_ON_PULL_REQUESTS =
  /\bne\([^)]*Build\.Reason[^)]*PullRequest|\b(?:eq|startsWith)\([^)]*SourceBranch|\bfailed\(\)|\beq\([^)]*(?:Windows|Darwin)/i;
const counts = (part: { condition: string; continueOnError: string }): boolean =>
  !NOT_ON_PULL_REQUESTS.test(part.condition) && part.continueOnError !== "true";

function jobsOf(value: unknown, outerPool: unknown[]): Job[] {
  const part = partSchema.parse(value);
  const pool = part.pool.length > 0 ? part.pool : outerPool;
  if (!counts(part)) return [];
  const steps = (isOtherSystem(pool) ? [] : part.steps)
    .map((each) => stepSchema.parse(each))
    .filter(counts)
    .map(({ script, bash, workingDirectory, env }) => ({ script: script || bash, cwd: workingDirectory, env }));
  const inner = [...part.stages, ...part.jobs].flatMap((each) => jobsOf(each, pool));
  return [{ steps, services: Object.values(part.services) }, ...inner];
}

export const azure: CiSystem = {
  files: /^\.?azure-pipelines\.ya?ml$/,
  jobs: (document) => (table.parse(document).pr === "none" ? [] : jobsOf(document, [])),
};
