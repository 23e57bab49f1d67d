import pMap from "p-map";
import type { Config } from "../../config/schema.ts";
import type { Repo } from "../../git/repo.ts";
import { leniency } from "../../judge/check.ts";
import { callWithoutChange, diagnoseBase, subjectWithoutChange } from "../../judge/commands/base.ts";
import { type Tool, toolsOf } from "../../judge/commands/tool.ts";
import { findBase } from "../../run/base.ts";
import { openServices, remoteOf } from "../../run/context.ts";
import { checkSigning } from "../../run/preflight.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import { Trees } from "../../workspace/trees.ts";
import { Progress } from "../progress.ts";
import { withTemporaryTrees } from "../temporary-trees.ts";
import type { World } from "../world.ts";
import { diagnose, type Diagnosis, type Probe } from "./probe.ts";

async function runCheck(world: World, trees: Trees, tool: Tool): Promise<Diagnosis> {
  const { settings, secrets } = trees.workspace;
  const { config, baseBranch } = settings;
  const name = `check ${tool.name}`;
  const subject = subjectWithoutChange(config);
  const call = await callWithoutChange(tool, subject);
  if (!call) return { name, status: "skipped", detail: "it needs a change to judge" };

  const { state, summary, output, fix } = await diagnoseBase(trees, call);
  if (state === "passes") return { name, status: "ok", detail: `${tool.run} passes on ${baseBranch}` };
  if (state === "old") {
    return {
      name,
      status: "warning",
      detail: secrets.mask(`on ${baseBranch}, ${tool.run} has ${summary}`),
      fix: "nothing has to be done: a run is held only to the failures that it adds",
    };
  }
  const hint = (await chooseSandbox(world, config))
    ? "; if the sandbox is in its way, open the path under sandboxPaths"
    : "";
  return {
    name,
    status: leniency(tool, subject) === undefined ? "problem" : "warning",
    detail: secrets.mask(`on ${baseBranch}, ${tool.run} ${summary}\n${output?.slice(0, 1500) ?? ""}`).trim(),
    fix:
      fix ??
      `make it pass in a fresh checkout of ${baseBranch}, with what worktree.setup and worktree.copy add${hint}; gantry doctor --fix has an agent try`,
  };
}

/** Finds the base as a run would. */
export async function baseOf(
  world: World,
  repo: Repo,
  config: Config,
  warn: (detail: string) => void,
): Promise<{ branch: string; commit: string }> {
  const progress = new Progress(world.terminal);
  try {
    const services = await openServices(world, repo, progress);
    const search = { config, remote: remoteOf(services, config), refs: [], isWork: () => false, warn };
    const base = await findBase(services, search);
    await checkSigning(services, base.commit);
    return base;
  } finally {
    progress.close();
  }
}

/** Runs each check on the base, in a judge copy. */
export const probeBase: Probe = async ({ world, repo, config, options }) => {
  if (!repo || !config) return [];
  const found: Diagnosis[] = [];
  const fix = "see that `git fetch` works, and push what runs should start from";
  const { branch, commit } = await baseOf(world, repo, config, (detail) =>
    found.push({ name: "base", status: "warning", detail, fix }),
  );
  if (found.length === 0) found.push({ name: "base", status: "ok", detail: `${branch} at ${commit.slice(0, 10)}` });

  if (Object.keys(config.checks).length === 0) {
    const fix = "add your test command under `checks` in .gantry/config.yaml, such as `unit: make test`";
    return [
      ...found,
      { name: "checks", status: "warning", detail: "there are none, so only proofs judge a change", fix },
    ];
  }
  if (!options.checks) return [...found, { name: "checks", status: "skipped", detail: "--no-checks was given" }];

  if (!world.terminal.isLive && !options.json)
    world.terminal.note(["dim", `Running setup and the checks on ${branch}, in a fresh copy.`]);
  const checked = await diagnose("checks", () =>
    withTemporaryTrees(world, repo, "doctor", { config, base: commit, baseBranch: branch }, (trees) =>
      pMap(toolsOf(config), (tool) => runCheck(world, trees, tool), { concurrency: 1 }),
    ),
  );
  return [...found, ...checked];
};
