import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Job } from "../../ports/runner.ts";
import { type Rule, rulesFor, type Sandbox } from "../../ports/sandbox.ts";
import { isLink, readJson, writeWhole } from "../../system/files.ts";
import { listeningSockets } from "../../system/listening.ts";
import { removeTree } from "../../system/remove.ts";
import { closeNetwork, withOwnProxy } from "../network/close.ts";
import type { ProxyPlan } from "../network/proxy.ts";
import type { Workspace } from "../workspace.ts";
import { agentNeeds } from "./agent.ts";
import { fileRules } from "./files.ts";
import { temporaryEnv } from "./home.ts";
import type { Policy } from "./policy.ts";
import { configuredProxy, loginEnv, registryHosts, toolchainsIn, withoutLoginEnv } from "./registries.ts";
import { clearMountPoints } from "./stand-ins.ts";

/** What a job was held to. It is on file, for the supervisor that adopts the job. */
export interface Confinement {
  rules: Rule[];
  /** Missing where the network is open. */
  allow?: string[];
}

const PRIVATE = ["private", "scratch", "system-temporary", "system-cache"] as const;
/** A socket's whole path must fit in about a hundred bytes. */
const LONGEST_TMPDIR = 40;
/** They would load the project's code into the sandbox's own program, before that has confined anything. */
const LOADER = /^(?:LD_|DYLD_|GCONV_PATH$|BASH_ENV$)/;

export const refusalsFile = (folder: string): string => path.join(folder, "refused");

/** What an offline job asked for. No setting would open that, so it is no refusal to tell a person of. */
export const withheldFile = (folder: string): string => path.join(folder, "withheld");

export const confinementOf = (folder: string): Confinement | undefined =>
  readJson(path.join(folder, "confinement")) as Confinement | undefined;

/** A temporary folder of the job in `folder`. A link there names it, so that `release` finds it even after a crash. */
export function makePrivateFolder({ env }: Workspace, folder: string, name: (typeof PRIVATE)[number]): string {
  const usual = env.TMPDIR ?? os.tmpdir();
  const own = fs.mkdtempSync(path.join(fs.realpathSync(usual.length > LONGEST_TMPDIR ? "/tmp" : usual), "gantry-"));
  fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(own, path.join(folder, name));
  return own;
}

/** The job's own part of each folder that the system hands out. The rest holds other programs' files, and stays hidden. */
function makeSystemFolders(
  { systemFolders }: Sandbox,
  folder: string,
  name: string,
): { rules: Rule[]; env: Record<string, string> } {
  if (!systemFolders) return { rules: [], env: {} };
  const made = (["temporary", "cache"] as const).map((kind) => {
    const own = path.join(systemFolders[kind], name);
    fs.mkdirSync(own, { mode: 0o700 });
    fs.symlinkSync(own, path.join(folder, `system-${kind}`));
    return own;
  });
  return { rules: rulesFor("write", made), env: { [systemFolders.variable]: name } };
}

/** Removes the temporary files of a job that has ended. */
export function release(folder: string): void {
  for (const link of PRIVATE.map((name) => path.join(folder, name))) {
    if (!isLink(link)) continue;
    removeTree(fs.readlinkSync(link));
    fs.unlinkSync(link);
  }
}

/** The same job, held to `policy`. If there is a `proxy`, the caller serves it for as long as the job runs. */
export async function confine(
  workspace: Workspace,
  sandbox: Sandbox,
  policy: Policy,
  job: Job,
): Promise<{ job: Job; proxy?: ProxyPlan }> {
  const { copy, agent } = policy;
  const { config } = workspace.settings;
  const own = makePrivateFolder(workspace, job.folder, "private");
  const given = path.join(own, "given");
  const temporary = path.join(own, "tmp");
  for (const folder of [given, temporary]) fs.mkdirSync(folder);

  const { places = [], hosts = [] } = agent ? await agentNeeds(workspace, agent) : {};
  const system = makeSystemFolders(sandbox, job.folder, `${path.basename(own)}-system`);
  const ownTemporary = policy.rules?.find((rule) => rule.path === job.env.TMPDIR)?.path;
  const passed = {
    ...(policy.hasLogins ? { ...job.env, ...loginEnv(workspace.env) } : withoutLoginEnv(job.env)),
    // Before the rules are made, which would open a folder of the user's that one of these had named.
    ...temporaryEnv(ownTemporary ?? temporary),
    ...system.env,
  };
  const used = await toolchainsIn(workspace, copy);
  const files = await fileRules(workspace, sandbox, { policy, argv: job.argv, env: passed, places, given, used });
  files.rules.add({ path: given, access: "read" }, { path: temporary, access: "write" }, ...system.rules);
  // A socket takes connections even where it can only be read.
  if (policy.sealed)
    files.rules.add(
      ...rulesFor(
        "none",
        listeningSockets().filter((each) => !files.rules.hides(each)),
      ),
    );
  const env = { ...passed, ...files.env };
  for (const needs of used) Object.assign(env, needs.variables?.(env, config.worktree.setup ?? ""));

  const closed =
    config.network === "open"
      ? undefined
      : await closeNetwork(workspace, sandbox, {
          copy,
          env,
          given,
          refusals: refusalsFile(job.folder),
          proxy: configuredProxy(workspace.env),
          hosts: [...hosts, ...(await registryHosts(workspace, used))],
        });
  if (closed && policy.isOffline) closed.proxy = { ...closed.proxy, allow: [], refusals: withheldFile(job.folder) };
  files.rules.add(...(closed?.rules ?? []));
  const rules = files.rules.list();
  clearMountPoints(rules);
  const confinement: Confinement = { rules, allow: closed?.proxy.allow };
  writeWhole(path.join(job.folder, "confinement"), JSON.stringify(confinement));

  const variables = Object.entries<string>({ ...env, ...closed?.env });
  const late = variables.filter(([name]) => LOADER.test(name)).map((entry) => entry.join("="));
  const inside = [...(closed?.prefix ?? []), ...(late.length > 0 ? ["/usr/bin/env", ...late] : []), ...job.argv];
  const confined = {
    ...job,
    argv: sandbox.confine(inside, { rules, network: closed?.network }),
    env: Object.fromEntries(variables.filter(([name]) => !LOADER.test(name))),
    leavesServices: false,
  };
  // Any other job ends with its supervisor, which saves it the start of a process.
  return closed && agent
    ? { job: withOwnProxy(workspace, sandbox, closed.proxy, confined) }
    : { job: confined, proxy: closed?.proxy };
}
