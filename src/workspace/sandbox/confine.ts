import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { AGENT_PROGRAMS, needsCommand } from "../../config/sections/agents.ts";
import type { Job } from "../../ports/runner.ts";
import type { Rule, Sandbox } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import { isInside, readIfThere, resolved, writeWhole } from "../../system/files.ts";
import type { Copy } from "../copies/copy.ts";
import type { Workspace } from "../workspace.ts";
import { homeEntries, machineRules, REGISTRY_LOGIN } from "./home.ts";
import { borrowedPlaces, closedPlaces, packageCaches } from "./repository.ts";
import { RuleSet } from "./rule-set.ts";

type Process = Pick<Job, "argv" | "env">;

/** What a confined process may touch. */
export interface Policy {
  /** The one place of the repository's that it can change. */
  copy: Copy;
  /** For a turn: the agent whose login is opened. */
  agent?: Agent;
  /** Further paths to open or close. */
  rules?: Rule[];
}

function configured({ env, repo }: Workspace, access: Rule["access"], places: readonly string[] = []): Rule[] {
  return places.map((place) => {
    const full = path.resolve(
      repo.root,
      place.replace(/^~(?=\/|$)/, () => inHome(env)),
    );
    return { path: place.endsWith("/") ? `${full}/` : full, access };
  });
}

/** Every agent's login is hidden, and then the turn's own is opened. */
async function loginRules(workspace: Workspace, agent: Agent | undefined): Promise<Rule[]> {
  const placesOf = async (each: Agent): Promise<Rule[]> =>
    (await workspace.ports.harness(each.harness)).places(each, workspace.env);
  const known = (await Promise.all(AGENT_PROGRAMS.map((harness) => placesOf({ harness })))).flat();
  const others = workspace.settings.agents.flatMap(({ folders = [] }) => folders);
  const hidden = [...known, ...configured(workspace, "none", others)].map((rule): Rule => ({
    ...rule,
    access: "none",
  }));
  if (!agent) return hidden;
  // A command that is not one of the programs may start any. Their folders are not made for it, as it may start none.
  const named = AGENT_PROGRAMS.find((name) => name === path.basename(agent.command?.[0] ?? ""));
  const harness = needsCommand(agent.harness) ? named : agent.harness;
  const own = harness ? await placesOf({ ...agent, harness }) : known.filter((rule) => fs.existsSync(rule.path));
  return [...hidden, ...own, ...configured(workspace, "write", agent.folders)];
}

/** Without the user's registries, npm would ask the public one, where a private package's name may be anybody's. */
function npmSettings(workspace: Workspace, copy: Copy): Record<string, string> {
  const lines = (readIfThere(inHome(workspace.env, ".npmrc")) ?? "").split("\n");
  if (!lines.some((line) => REGISTRY_LOGIN.test(line))) return {};
  const file = path.join(copy.meta, "npmrc");
  const kept = lines.map((line) => line.replace(/:\/\/[^/\s]*@/, "://")).filter((line) => !REGISTRY_LOGIN.test(line));
  writeWhole(file, kept.join("\n"));
  return { NPM_CONFIG_USERCONFIG: file };
}

/** The same process, held to `policy`. */
export async function confine(workspace: Workspace, sandbox: Sandbox, policy: Policy, job: Process): Promise<Process> {
  const { repo, settings } = workspace;
  const { copy, agent } = policy;
  const { read, write, hide } = settings.config.sandboxPaths ?? {};
  const home = resolved(inHome(workspace.env));
  const rules = new RuleSet();

  rules.add({ path: home, access: "scratch" }, ...homeEntries(inHome(workspace.env)), ...machineRules(workspace.env));
  rules.add(...(await loginRules(workspace, agent)), ...closedPlaces(workspace, home));
  rules.add({ path: copy.folder, access: "write" }, { path: `${copy.meta}/caches/`, access: "write" });
  for (const place of [...borrowedPlaces(copy), ...(copy.memo.links ?? [])]) rules.reveal(place);
  rules.add(...(copy.memo.links ?? []).flatMap(packageCaches), ...(policy.rules ?? []));

  const opensNpmrc = configured(workspace, "read", read).some((rule) => rule.path === inHome(workspace.env, ".npmrc"));
  const env = { ...(opensNpmrc ? {} : npmSettings(workspace, copy)), ...job.env };
  // A file that the process is told of by a variable or by its command line is one that it is meant to read.
  const wholeFolders = [
    home,
    ...(["CONFIG", "DATA", "CACHE"] as const).map((kind) => resolved(inXdg(workspace.env, kind))),
  ];
  const words = agent ? job.argv : [];
  for (const word of [...Object.values(env), ...words]) {
    const file = word.replace(/^(unix:\/\/|--[\w-]+=)/, "");
    if (path.isAbsolute(file) && !wholeFolders.includes(resolved(file))) rules.reveal(file);
  }
  // An agent that lives in the checkout needs the files around it. The git directory stays hidden.
  const isInCheckout = (word: string): boolean =>
    path.isAbsolute(word) && isInside(repo.root, resolved(word)) && !isInside(repo.gitDir, resolved(word));
  if (words.some(isInCheckout) && !isInside(repo.root, home)) rules.reveal(repo.root);

  for (const rule of configured(workspace, "read", read)) rules.reveal(rule.path);
  rules.add(...configured(workspace, "write", write), ...configured(workspace, "none", hide));
  return { argv: sandbox.confine(job.argv, rules.list()), env };
}
