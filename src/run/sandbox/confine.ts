import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { AGENT_PROGRAMS, needsCommand } from "../../config/sections/agents.ts";
import { agentsFor } from "../../engine/state.ts";
import { ROLES } from "../../engine/pipeline.ts";
import type { Job } from "../../ports/runner.ts";
import type { Rule, Sandbox } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import { isInside, readIfThere, writeWhole } from "../../system/files.ts";
import type { Run } from "../context.ts";
import type { Copy } from "../copies/copy.ts";
import { resolved } from "../copies/places.ts";
import { homeEntries, machineRules, REGISTRY_LOGIN } from "./home.ts";
import { borrowedPlaces, closedPlaces, packageCaches } from "./repository.ts";
import { RuleSet } from "./rule-set.ts";

type Process = Pick<Job, "argv" | "env">;

/** What a turn needs beyond what a check does. */
export interface TurnNeeds {
  agent: Agent;
  rules: Rule[];
}

function configured({ env, repo }: Run, access: Rule["access"], places: readonly string[] = []): Rule[] {
  return places.map((place) => {
    const full = path.resolve(
      repo.root,
      place.replace(/^~(?=\/|$)/, () => inHome(env)),
    );
    return { path: place.endsWith("/") ? `${full}/` : full, access };
  });
}

/** Every agent's login is hidden, and then the turn's own is opened. */
async function loginRules(run: Run, agent: Agent | undefined): Promise<Rule[]> {
  const placesOf = async (each: Agent): Promise<Rule[]> =>
    (await run.ports.harness(each.harness)).places(each, run.env);
  const known = (await Promise.all(AGENT_PROGRAMS.map((harness) => placesOf({ harness })))).flat();
  const others = ROLES.flatMap((role) => agentsFor(run.state, role)).flatMap(({ folders = [] }) => folders);
  const hidden = [...known, ...configured(run, "none", others)].map((rule): Rule => ({ ...rule, access: "none" }));
  if (!agent) return hidden;
  // A command that is not one of the programs may start any. Their folders are not made for it, as it may start none.
  const named = AGENT_PROGRAMS.find((name) => name === path.basename(agent.command?.[0] ?? ""));
  const harness = needsCommand(agent.harness) ? named : agent.harness;
  const own = harness ? await placesOf({ ...agent, harness }) : known.filter((rule) => fs.existsSync(rule.path));
  return [...hidden, ...own, ...configured(run, "write", agent.folders)];
}

/** Without the user's registries, npm would ask the public one, where a private package's name may be anybody's. */
function npmSettings(run: Run, copy: Copy): Record<string, string> {
  const lines = (readIfThere(inHome(run.env, ".npmrc")) ?? "").split("\n");
  if (!lines.some((line) => REGISTRY_LOGIN.test(line))) return {};
  const file = path.join(copy.meta, "npmrc");
  const kept = lines.map((line) => line.replace(/:\/\/[^/\s]*@/, "://")).filter((line) => !REGISTRY_LOGIN.test(line));
  writeWhole(file, kept.join("\n"));
  return { NPM_CONFIG_USERCONFIG: file };
}

/** The same process, with `copy` as the one place of the repository's that it can change. */
export async function confine(
  run: Run,
  sandbox: Sandbox,
  copy: Copy,
  job: Process,
  turn?: TurnNeeds,
): Promise<Process> {
  const { repo, state } = run;
  const { read, write, hide } = state.config.sandboxPaths ?? {};
  const home = resolved(inHome(run.env));
  const rules = new RuleSet();

  rules.add({ path: home, access: "scratch" }, ...homeEntries(inHome(run.env)), ...machineRules(run.env));
  rules.add(...(await loginRules(run, turn?.agent)), ...closedPlaces(run, home));
  rules.add({ path: copy.folder, access: "write" }, { path: `${copy.meta}/caches/`, access: "write" });
  for (const place of [...borrowedPlaces(copy), ...(copy.memo.links ?? [])]) rules.reveal(place);
  rules.add(...(copy.memo.links ?? []).flatMap(packageCaches), ...(turn?.rules ?? []));

  const opensNpmrc = configured(run, "read", read).some((rule) => rule.path === inHome(run.env, ".npmrc"));
  const env = { ...(opensNpmrc ? {} : npmSettings(run, copy)), ...job.env };
  // A file that the process is told of by a variable or by its command line is one that it is meant to read.
  const wholeFolders = [home, ...(["CONFIG", "DATA", "CACHE"] as const).map((kind) => resolved(inXdg(run.env, kind)))];
  const words = turn ? job.argv : [];
  for (const word of [...Object.values(env), ...words]) {
    const file = word.replace(/^(unix:\/\/|--[\w-]+=)/, "");
    if (path.isAbsolute(file) && !wholeFolders.includes(resolved(file))) rules.reveal(file);
  }
  // An agent that lives in the checkout needs the files around it. The git directory stays hidden.
  const isInCheckout = (word: string): boolean =>
    path.isAbsolute(word) && isInside(repo.root, resolved(word)) && !isInside(repo.gitDir, resolved(word));
  if (words.some(isInCheckout) && !isInside(repo.root, home)) rules.reveal(repo.root);

  for (const rule of configured(run, "read", read)) rules.reveal(rule.path);
  rules.add(...configured(run, "write", write), ...configured(run, "none", hide));
  return { argv: sandbox.confine(job.argv, rules.list()), env };
}
