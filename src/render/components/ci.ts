// The check workflow and the PR template.
import path from "node:path";
import { parseAllDocuments } from "yaml";
import * as z from "zod";
import { toolIdOf } from "../../config/check-ids.ts";
import type { Config } from "../../config/schema.ts";
import { ciOf } from "../../config/sections/forge.ts";
import { CI_SYSTEMS, type CiSystem } from "../../config/sections/render.ts";
import { listFolder, readIfThere } from "../../system/files.ts";
import { shellWord } from "../../system/text.ts";
import type { Inputs } from "../inputs.ts";
import type { Manifest } from "../manifest.ts";
import { file, type Output } from "../output.ts";
import { fill } from "../template.ts";
import type { Local } from "./local.ts";

const PLACES: Record<CiSystem, { workflow: string; template: string; then?: string }> = {
  github: { workflow: ".github/workflows/gantry-check.yml", template: ".github/pull_request_template.md" },
  gitea: { workflow: ".gitea/workflows/gantry-check.yml", template: ".gitea/pull_request_template.md" },
  gitlab: {
    workflow: ".gitlab/ci/gantry-check.yml",
    template: ".gitlab/merge_request_templates/Default.md",
    then: "add `include: .gitlab/ci/gantry-check.yml` to .gitlab-ci.yml, and let your own jobs run for merge requests too",
  },
  azure: {
    workflow: ".azure-pipelines/gantry-check.yml",
    template: ".azuredevops/pull_request_template.md",
    then: "make a pipeline of .azure-pipelines/gantry-check.yml, and add it to the branch's build validation",
  },
};

export function ciSystemOf(config: Config): CiSystem | undefined {
  const named = config.render.ci ?? (ciOf(config).none ? "none" : config.forge.type);
  return named === "none" ? undefined : (CI_SYSTEMS.find((each) => each === named) ?? "github");
}

export const runnerOf = (config: Config): string =>
  JSON.stringify(config.render.runner ?? (ciSystemOf(config) === "gitlab" ? "node:22" : "ubuntu-latest"));

/** Forges take the template's name in any case, and a second one would compete with the user's. */
function inOwnCase(root: string, file: string): string {
  const { dir, base } = path.posix.parse(file);
  const found = listFolder(path.join(root, dir)).find((name) => name.toLowerCase() === base.toLowerCase());
  return `${dir}/${found ?? base}`;
}

/** A job in a stage that the project does not have makes its whole pipeline invalid. */
function stageOf({ config, root }: Inputs): string {
  // It may have several documents, and tags of GitLab's own.
  const documents = parseAllDocuments(readIfThere(path.join(root, ".gitlab-ci.yml")) ?? "");
  const project: unknown = documents.findLast(({ errors }) => errors.length === 0)?.toJS({ maxAliasCount: -1 });
  const listed =
    z
      .object({ stages: z.array(z.unknown()) })
      .safeParse(project)
      .data?.stages.flat() ?? [];
  // A pipeline with jobs in only `.pre` and `.post` does not run.
  const stages = listed.filter((stage) => typeof stage === "string").filter((stage) => !/^\.(pre|post)$/.test(stage));
  return config.render.stage ?? (stages.includes("test") ? "test" : (stages[0] ?? "test"));
}

/** A merge queue has no PR's text or labels, and the PR has passed. What can still break is the commands. */
function queueChecks({ checks }: Config): string[] {
  const always = Object.entries(checks).filter(
    ([name, setting]) => toolIdOf(name, setting) !== "K10" && (typeof setting === "string" || !setting.profiles),
  );
  return ["config", ...always.map(([name]) => name)];
}

/** A runner of the team's own may have gantry already. On any other, a job that cannot install it is sure to fail. */
export const canInstall = ({ config: { render }, source }: Inputs): boolean =>
  (render.install ?? source ?? render.runner) !== undefined;

function workflowOutputs(inputs: Inputs, system: CiSystem, checks: Manifest["checks"]): Output[] {
  const { config, previous, version, source } = inputs;
  if (!canInstall(inputs)) {
    inputs.note(
      "no workflow is written, since CI could not install gantry: say how in render.install, or set `render.ci: none`",
    );
    return [];
  }
  const { workflow, then } = PLACES[system];
  if (then !== undefined && !previous?.outputs.some((each) => each.path === workflow)) inputs.note(then);
  if (source !== undefined && source !== previous?.source)
    inputs.note(`CI installs gantry from ${source}; if it cannot reach that, set render.install`);
  const install = config.render.install ?? (source && `npm install --global ${shellWord(source)}`);
  const warnings = Object.entries(checks).flatMap(([name, day]) => (day ? [` --warn-until=${name}=${day}`] : []));
  // The user's commands go into scripts, where no CI system reads its own syntax into them.
  const check = fill(inputs, "ci/check.sh.txt", { setup: config.worktree.setup, warnings: warnings.join("") });
  const view = {
    runner: runnerOf(config),
    github: system === "github",
    stage: system === "gitlab" && JSON.stringify(stageOf(inputs)),
    commands: queueChecks(config).join(","),
  };
  return [
    file("ci.install", ".gantry/ci/install.sh", fill(inputs, "ci/install.sh.txt", { version, install })),
    file("ci.check", ".gantry/ci/check.sh", check),
    file("ci.check", workflow, fill(inputs, `ci/${system === "gitea" ? "github" : system}.yml.txt`, view)),
  ];
}

export function ciOutputs(inputs: Inputs, checks: Manifest["checks"], local: Local): Output[] {
  const system = ciSystemOf(inputs.config);
  if (!system) return [];
  const form = local.overlaid("template.pr", fill(inputs, "pull-request.md.txt", { profile: inputs.config.profile }));
  return [
    ...workflowOutputs(inputs, system, checks),
    file("template.pr", inOwnCase(inputs.root, PLACES[system].template), form),
  ];
}
