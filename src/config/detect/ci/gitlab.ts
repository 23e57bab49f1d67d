import { type CiSystem, isOtherSystem, type Job, lines, list, shape, table, text, variables } from "./job.ts";

const ruleSchema = shape({ if: text, when: text, allow_failure: text });
const jobSchema = shape({
  script: lines,
  before_script: lines,
  variables,
  services: list,
  tags: lines,
  when: text,
  allow_failure: text,
  environment: list,
  secrets: list,
  only: list,
  except: list,
  rules: list,
});
const FOR_MERGE_REQUESTS = /merge_request|CI_MERGE_REQUEST_|^\$CI_COMMIT_BRANCH$|BRANCH *!=/;
const isAutomatic = ({ when, allow_failure }: { when: string; allow_failure: string }): boolean =>
  ["", "always", "on_success"].includes(when) && allow_failure !== "true";

function runsOnMergeRequests(job: ReturnType<typeof jobSchema.parse>): boolean {
  const refs = (filter: unknown[]): string[] => filter.flatMap((each) => lines.parse(table.parse(each).refs ?? each));
  const only = refs(job.only);
  const except = refs(job.except);
  const isListed = only.length === 0 || only.includes("merge_requests") || only.includes("branches");
  // The first rule that matches decides.
  const rule = job.rules
    .map((each) => ruleSchema.parse(each))
    .find((each) => !each.if || FOR_MERGE_REQUESTS.test(each.if));
  const isAllowed = job.rules.length === 0 || (rule !== undefined && isAutomatic(rule));
  return isAutomatic(job) && isListed && !except.includes("merge_requests") && isAllowed;
}

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** As `extends` and `include` do it: mappings are merged at every depth, and any other value replaces the earlier one. */
function merged(earlier: Record<string, unknown>, later: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(later).map(([key, value]): [string, unknown] => {
    const old = earlier[key];
    return [key, isMapping(old) && isMapping(value) ? merged(old, value) : value];
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

function extended(name: string, all: Record<string, unknown>, depth = 0): Record<string, unknown> {
  const own = table.parse(all[name]);
  const parents = depth < 10 ? lines.parse(own.extends).map((parent) => extended(parent, all, depth + 1)) : [];
  return [...parents, own].reduce(merged);
}

/** A service gets the job's variables too. */
function withVariables(service: unknown, env: Record<string, string>): unknown {
  return typeof service === "string" ? { name: service, env } : { ...table.parse(service), env };
}

export const gitlab: CiSystem = {
  files: /^\.gitlab-ci\.yml$/,
  jobs(document, load) {
    const own = table.parse(document);
    const included = list
      .parse(own.include)
      .map((each) => table.parse(load(text.parse(table.parse(each).local ?? each))));
    const all = [...included, own].reduce(merged);
    const usual = { before_script: all.before_script, services: all.services, ...table.parse(all.default) };
    return Object.keys(all).flatMap((name): Job[] => {
      const job = jobSchema.parse({ ...usual, ...extended(name, all) });
      const isTemplate = name.startsWith(".") || job.script.length === 0;
      const deploys = name === "pages" || job.environment.length + job.secrets.length > 0;
      if (isTemplate || deploys || isOtherSystem(job.tags) || !runsOnMergeRequests(job)) return [];
      const env = { ...variables.parse(all.variables), ...job.variables };
      const steps = [...job.before_script, ...job.script].map((script) => ({ script, env }));
      return [{ steps, sharesShell: true, services: job.services.map((each) => withVariables(each, env)) }];
    });
  },
};
