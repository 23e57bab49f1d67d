import { CONFIG_FILE, loadConfig } from "../../config/load.ts";
import { loadPipeline } from "../../config/pipelines.ts";
import { openRepo } from "../../git/repo.ts";
import { checkGit } from "../../run/preflight.ts";
import { repoHome } from "../../workspace/workspace.ts";
import type { Probe } from "./probe.ts";

export const probeGit: Probe = async ({ world: { cwd, env } }) => {
  const repo = await openRepo(cwd, env);
  const version = await checkGit(repo.git);
  return [{ name: "git", status: "ok", detail: `${version}; work trees go to ${repoHome({ repo, env })}` }];
};

export const probeConfiguration: Probe = async ({ world: { assets }, repo }) => {
  if (!repo) return [];
  const { name } = await loadPipeline({ root: repo.root, assets }, loadConfig(repo.root).profile);
  return [{ name: "configuration", status: "ok", detail: `${CONFIG_FILE} is valid, with the profile ${name}` }];
};
