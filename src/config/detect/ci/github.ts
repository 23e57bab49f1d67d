import * as z from "zod";
import {
  type CiSystem,
  isOtherSystem,
  type Job,
  lines,
  list,
  shape,
  type Step,
  table,
  text,
  variables,
} from "./job.ts";

// GitHub Actions, and its likenesses in Gitea and Forgejo.

const defaults = shape({ run: shape({ "working-directory": text }) });
const optional = { if: text, "continue-on-error": text };
const stepSchema = shape({
  ...optional,
  run: text,
  uses: text,
  shell: text,
  "working-directory": text,
  with: variables,
  env: variables,
});
const jobSchema = shape({
  ...optional,
  uses: text,
  steps: list,
  env: variables,
  defaults,
  services: table,
  "runs-on": list,
  environment: list,
  strategy: table,
});
const workflowSchema = shape({ on: z.unknown().optional(), env: variables, defaults, jobs: table });

/** Actions that only call a tool, as that call. */
const ACTIONS: Record<string, (inputs: Record<string, string>) => string> = {
  "golangci/golangci-lint-action": ({ args = "" }) => `golangci-lint run ${args}`,
  "actions-rs/cargo": ({ command = "", args = "" }) => `cargo ${command} ${args}`,
  "astral-sh/ruff-action": ({ args = "check", src = "." }) => `ruff ${args} ${src}`,
};

const NOT_ON_PULL_REQUESTS =
  /^(?:\$\{\{ *)?false\b|event_name *(?:== *'(?!pull_request')|!= *'pull_request')|(?<!!)startsWith\( *github\.ref *, *'refs\/tags|github\.ref(?:_name|_type)? *==|(?<!!)\b(?:failure|cancelled)\(\)|\.labels\b|== *'(?:windows|macos)|!= *'(?:linux|ubuntu)/i;

function counts(part: { if: string; "continue-on-error": string }): boolean {
  const isLeftOut = part.if.split("||").every((condition) => NOT_ON_PULL_REQUESTS.test(condition.trim()));
  return !isLeftOut && part["continue-on-error"] !== "true";
}

function runsOnPullRequests(on: unknown): boolean {
  const events = table.parse(on);
  const names = [...lines.parse(on), ...Object.keys(events)];
  const { branches, tags } = table.parse(events.push);
  const isEveryPush =
    branches === undefined ? tags === undefined : lines.parse(branches).some((each) => /^\*+$/.test(each));
  return names.includes("pull_request") || (names.includes("push") && isEveryPush);
}

function jobsOf(document: unknown, load: (file: string) => unknown, depth: number): Job[] {
  const workflow = workflowSchema.parse(document);
  return Object.values(workflow.jobs).flatMap((value): Job[] => {
    const job = jobSchema.parse(value);
    // A job with an environment deploys.
    if (
      !counts(job) ||
      job.environment.length > 0 ||
      isOtherSystem([job["runs-on"], job["runs-on"].join().includes("matrix") && job.strategy])
    )
      return [];
    if (job.uses.startsWith("./")) return depth < 4 ? jobsOf(load(job.uses), load, depth + 1) : [];
    if (job.uses !== "") return [{ steps: [], services: [], elsewhere: job.uses }];

    const all = job.steps.map((each) => stepSchema.parse(each));
    const isOtherCode = all.some(
      (step) => step.uses.startsWith("actions/checkout") && (step.with.repository ?? step.with.path),
    );
    const isOtherCompiler = all.some((step) =>
      /@(?:nightly|beta)\b/.test(`${step.uses} @${step.with.toolchain ?? ""}`),
    );
    if (isOtherCode || isOtherCompiler) return [];

    const home = job.defaults.run["working-directory"] || workflow.defaults.run["working-directory"];
    const steps = all.filter(counts).flatMap((step): Step[] => {
      const [action = ""] = step.uses.split("@");
      const env = { ...workflow.env, ...job.env, ...step.env };
      if (Object.hasOwn(ACTIONS, action))
        return [{ script: ACTIONS[action]?.(step.with) ?? "", cwd: step.with["working-directory"], env }];
      const isShell = step.run !== "" && /^(?:$|(?:ba)?sh\b)/.test(step.shell);
      return isShell ? [{ script: step.run, cwd: step["working-directory"] || home, env }] : [];
    });
    return [{ steps, services: Object.values(job.services) }];
  });
}

export const github: CiSystem = {
  files: /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/,
  jobs: (document, load) => (runsOnPullRequests(workflowSchema.parse(document).on) ? jobsOf(document, load, 0) : []),
};
