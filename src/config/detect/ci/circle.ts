import { type CiSystem, type Job, list, shape, table, text, variables } from "./job.ts";

const runSchema = shape({ command: text, working_directory: text, environment: variables, when: text });
const jobSchema = shape({ steps: list, docker: list, environment: variables, macos: list });
const useSchema = shape({ context: list, filters: shape({ branches: shape({ only: list, ignore: text }) }) });

/** The jobs that a workflow starts for any branch, and gives no secrets. */
function namesIn(workflow: unknown): string[] {
  const { jobs, triggers } = table.parse(workflow);
  return list.parse(triggers ? [] : jobs).flatMap((use) => {
    if (typeof use === "string") return use;
    return Object.entries(table.parse(use)).flatMap(([name, settings]) => {
      const { context, filters } = useSchema.parse(settings);
      return context.length + filters.branches.only.length === 0 && filters.branches.ignore !== "/.*/" ? name : [];
    });
  });
}

export const circle: CiSystem = {
  files: /^\.circleci\/config\.ya?ml$/,
  jobs(document) {
    const { jobs, workflows } = shape({ jobs: table, workflows: table }).parse(document);
    const names = Object.keys(workflows).length > 0 ? Object.values(workflows).flatMap(namesIn) : ["build"];
    return names.flatMap((name): Job[] => {
      const job = jobSchema.parse(jobs[name]);
      const steps = job.steps
        .map((step) => table.parse(step).run)
        .map((run) => runSchema.parse(typeof run === "string" ? { command: run } : run))
        .filter(({ when }) => when !== "on_fail")
        .map((run) => ({
          script: run.command,
          cwd: run.working_directory,
          env: { ...job.environment, ...run.environment },
        }));
      // The images after the first are services.
      return job.macos.length > 0 ? [] : [{ steps, services: job.docker.slice(1) }];
    });
  },
};
