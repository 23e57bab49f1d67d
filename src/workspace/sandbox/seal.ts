// Code that gantry has made wrong on purpose runs sealed: it reaches nothing that outlives its copy.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../config/schema.ts";
import type { Job } from "../../ports/runner.ts";
import { inHome, pickEnv } from "../../system/env.ts";
import { isFile, isInside, resolved } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import { Copy } from "../copies/copy.ts";
import { counterpart } from "../copies/places.ts";
import { chosenHosts } from "../network/allowed.ts";
import type { Workspace } from "../workspace.ts";
import { chooseSandbox, findSandbox } from "./choose.ts";
import { commonPlaces } from "./home.ts";
import { NEEDS, settingsFiles } from "./registries.ts";

/** What the configuration opens to the project's code, and the seal closes. For people to read. */
function openings({ settings, env }: Workspace): string[] {
  const { worktree, network, sandboxPaths } = settings.config;
  const isSet = {
    "worktree.services": worktree.services !== undefined && worktree.reset === undefined,
    "worktree.env": Object.keys(pickEnv(env, worktree.env)).length > 0,
    "worktree.copy": worktree.copy.length > 0,
    network: network === "open" || chosenHosts({ settings }).length > 0,
    sandboxPaths: [...(sandboxPaths?.read ?? []), ...(sandboxPaths?.write ?? [])].length > 0,
  };
  return Object.entries(isSet).flatMap(([key, isOpen]) => (isOpen ? key : []));
}

export interface Seal {
  /** Why no wrong code can run here, and what would allow it. */
  impossible?: string;
  /** Why faults and wrong patches do not run. Unlike the hollow head, they can do anything that the code could. */
  noFaults?: string;
  /** Where a sealed command lacks something that others have: what to say of tests that fail for that reason. */
  cutsOff?: string;
}

export async function sealOf(workspace: Workspace): Promise<Seal> {
  const { config } = workspace.settings;
  const isConfined = (await chooseSandbox(workspace, config)) !== undefined;
  const keys = openings(workspace).join(", ");
  const lacks = [...(keys ? [`what ${keys} opens`] : []), ...(isConfined ? [] : ["your home folder"])].join(" or ");
  const cutsOff = lacks
    ? `the tests need ${lacks}, which wrong code must not reach. To allow it, use worktree.servers or worktree.reset, or have setup make the files`
    : undefined;
  if (isConfined) return { cutsOff };

  if ((config.worktree.services ?? config.worktree.teardown) !== undefined) {
    const impossible =
      "with no sandbox, nothing would keep wrong code from your services. To allow it, use the sandbox";
    return { impossible, noFaults: impossible };
  }
  if (config.sandbox === "off") return { cutsOff };
  const found = await findSandbox(workspace);
  const fix = "fix" in found ? `${found.fix}, or ` : "";
  return {
    cutsOff,
    noFaults: `there is no sandbox, and wrong code could harm your files. To allow it, ${fix}set \`sandbox: off\``,
  };
}

/** The workspace as the sandbox sees it for a sealed job: no host, port or writable path of the user's. */
export function withNothingOpened(workspace: Workspace): Workspace {
  const { settings } = workspace;
  const { worktree, sandboxPaths } = settings.config;
  const config: Config = {
    ...settings.config,
    network: { allow: [] },
    worktree: { ...worktree, services: worktree.reset && worktree.services, env: [], copy: [] },
    sandboxPaths: { read: [...(sandboxPaths?.read ?? []), ...(sandboxPaths?.write ?? [])], hide: sandboxPaths?.hide },
  };
  return { ...workspace, settings: { ...settings, config, allowedHosts: [] } };
}

/** Holds links to the installed toolchains and their downloads, and copies of their settings. */
function throwAwayHome({ env }: Workspace, copy: Copy): string {
  const real = inHome(env);
  const home = path.join(copy.meta, "throw-away-home");
  removeTree(home);
  fs.mkdirSync(home, { recursive: true });
  const bring = (file: string, how: (from: string, to: string) => void): void => {
    const own = counterpart(file, real, home);
    if (!isInside(real, file) || !fs.existsSync(file) || fs.existsSync(own)) return;
    fs.mkdirSync(path.dirname(own), { recursive: true });
    how(file, own);
  };
  const places = [...commonPlaces(env), ...NEEDS.flatMap((each) => each.places(env))];
  const tools = places.filter(({ use }) => use === "read" || use === "layer" || use === "seed");
  for (const { path: place } of tools) bring(place, isFile(place) ? fs.copyFileSync : fs.symlinkSync);
  for (const file of [inHome(env, ".gitconfig"), ...settingsFiles(env).map((each) => each.path)])
    bring(file, fs.copyFileSync);
  return home;
}

/** With no sandbox, the job is told of nothing of the user's: their home folder, variables and copied files. */
export function withNothingGiven(workspace: Workspace, copy: Copy, job: Job): Job {
  for (const file of copy.memo.copied ?? []) {
    const full = path.join(copy.folder, file);
    if (resolved(path.dirname(full)) === path.dirname(full)) removeTree(full);
  }
  const withheld = pickEnv(workspace.env, [...workspace.settings.config.worktree.env, "XDG_*"]);
  const env = Object.entries(job.env).filter(([name, value]) => name === "PATH" || withheld[name] !== value);
  return { ...job, env: { ...Object.fromEntries(env), HOME: throwAwayHome(workspace, copy) } };
}
