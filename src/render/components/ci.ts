// The check workflow and the PR template.
import path from "node:path";
import type { Config } from "../../config/schema.ts";
import { CI_SYSTEMS, type CiSystem } from "../../config/sections/render.ts";
import { listFolder } from "../../system/files.ts";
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

export function ciSystemOf({ render, forge, ci }: Config): CiSystem | undefined {
  const named = render.ci ?? (ci === "none" ? "none" : forge.type);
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

export function ciOutputs(inputs: Inputs, checks: Manifest["checks"], local: Local): Output[] {
  const { config, previous, version } = inputs;
  const system = ciSystemOf(config);
  if (!system) return [];
  const { workflow, template, then } = PLACES[system];
  const install = config.render.install;
  if (!previous?.outputs.some((each) => each.path === workflow)) {
    if (then !== undefined) inputs.note(then);
    if (install === undefined)
      inputs.note(
        "CI fails unless its runner has gantry: say how to install it in render.install, or set `render.ci: none`",
      );
  }
  const warnings = Object.entries(checks).flatMap(([name, day]) => (day ? [` --warn-until=${name}=${day}`] : []));
  // The user's commands go into scripts, where no CI system reads its own syntax into them.
  const check = fill(inputs, "ci/check.sh.txt", { setup: config.worktree.setup, warnings: warnings.join("") });
  const view = { runner: runnerOf(config), github: system === "github" };
  const text = fill(inputs, `ci/${system === "gitea" ? "github" : system}.yml.txt`, view);
  const form = local.overlaid("template.pr", fill(inputs, "pull-request.md.txt", { profile: config.profile }));
  return [
    file("ci.install", ".gantry/ci/install.sh", fill(inputs, "ci/install.sh.txt", { version, install })),
    file("ci.check", ".gantry/ci/check.sh", check),
    file("ci.check", workflow, text),
    file("template.pr", inOwnCase(inputs.root, template), form),
  ];
}
