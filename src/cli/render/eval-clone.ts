// One side of an eval: a clone with no remote, rendered with or without the component.
import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { stringify } from "yaml";
import { readYaml } from "../../config/document.ts";
import { CONFIG_FILE } from "../../config/load.ts";
import { checkoutFiles, openRepo, readSettings, type Repo } from "../../git/repo.ts";
import type { Trial } from "../../render/evidence.ts";
import { type Inputs, readInputs } from "../../render/inputs.ts";
import { placeOf } from "../../render/places.ts";
import { carryOut, isHeld, outputsOf, planRender } from "../../render/render.ts";
import type { Status } from "../../run/status.ts";
import { UserError } from "../../system/errors.ts";
import { parseJson } from "../../system/fenced.ts";
import { runProgram } from "../../system/programs.ts";
import type { World } from "../world.ts";

const BRANCH = "gantry-eval";

export interface LeftOut {
  component?: string;
  /** A prompt or a note, from the repository's root. */
  file?: string;
}

export async function makeSide(
  world: World,
  repo: Repo,
  inputs: Inputs,
  folder: string,
  leftOut: LeftOut,
): Promise<void> {
  await repo.git(["clone", "--quiet", "--shared", "--origin", "origin", "--", repo.root, folder]);
  const { root, git } = await openRepo(folder, world.env);
  await git(["checkout", "--quiet", "-B", BRANCH]);
  await git(["remote", "remove", "origin"]);
  const settings = await readSettings(repo.git);
  const own = {
    "user.name": settings.get("user.name"),
    "user.email": settings.get("user.email"),
    "commit.gpgsign": "false",
  };
  for (const [key, value] of Object.entries(own)) if (value !== undefined) await git(["config", key, value]);

  // The component may not be committed yet.
  fs.rmSync(path.join(root, ".gantry"), { recursive: true, force: true });
  fs.cpSync(path.join(repo.root, ".gantry"), path.join(root, ".gantry"), { recursive: true, dereference: true });
  if (leftOut.file !== undefined) fs.rmSync(path.join(root, leftOut.file), { force: true });
  const given = readYaml(path.join(root, CONFIG_FILE), CONFIG_FILE) as object;
  const local = { baseBranch: BRANCH, forge: { type: "local" }, tracker: undefined, notify: { desktop: false } };
  fs.writeFileSync(path.join(root, CONFIG_FILE), stringify({ ...given, ...local }));

  const cloned = await readInputs({ root, assets: world.assets }, inputs.today);
  const all = outputsOf(cloned);
  // First with everything, so that the second pass knows what to take out.
  let known = cloned.previous?.outputs ?? [];
  for (const outputs of [all, all.filter(({ component }) => component !== leftOut.component)]) {
    const plans = planRender(cloned, outputs, known);
    const damaged = plans.find((plan) => isHeld(plan, true));
    if (damaged) throw new UserError(`in ${damaged.path}, ${damaged.drift ?? ""}`, { fix: "mend it, and commit" });
    for (const plan of plans) if (plan.after !== plan.before) carryOut(root, plan);
    known = plans.flatMap(({ owned }) => owned);
  }
  // Agents must not find the component's source either.
  fs.rmSync(path.join(root, ".gantry/local"), { recursive: true, force: true });
  await git(["add", "--all"]);
  await git(["add", "--force", "--", ".gantry", ...known.map(({ path: file }) => `:(literal)${file}`)]);
  await git(["commit", "--quiet", "--allow-empty", "--no-verify", "--message", "Render for an eval"]);

  const { copy } = inputs.config.worktree;
  if (copy.length === 0) return;
  const isCopied = picomatch(
    copy.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]),
    { dot: true },
  );
  for (const file of (await checkoutFiles(repo.git, "--others")).filter((each) => isCopied(each)))
    fs.cpSync(path.join(repo.root, file), path.join(root, placeOf(root, file)), { recursive: true });
}

async function callIn(world: World, folder: string, args: readonly string[]): Promise<string> {
  const env = { ...world.env, GANTRY_HOME: `${folder}-work` };
  return (await runProgram([...world.self, ...args], { cwd: folder, env, timeout: 0 })).stdout;
}

/** A run passes if it ends ready with no person's help, and no criterion rests on an agent's word. */
export async function runOnce(
  world: World,
  folder: string,
  name: string,
  args: readonly string[],
): Promise<Trial & { status: string }> {
  const output = await callIn(world, folder, ["run", "--name", name, "--json", ...args]);
  const {
    status,
    criteria = [],
    cost,
    reason,
    error,
  } = (parseJson(output) ?? {}) as Partial<Status> & { error?: Record<string, string | null> };
  if (status !== "ready") await callIn(world, folder, ["cancel", name]);
  // A run that could not start, or whose agent never ran, says nothing of the component.
  if (!status || !cost || status === "interrupted" || cost.turns === 0) {
    throw new UserError("a run of the eval could not be made", {
      why:
        reason ??
        Object.values(error ?? {})
          .filter(Boolean)
          .join("; "),
      fix: "see that the ticket works with gantry run",
    });
  }
  const passed = status === "ready" && criteria.every(({ result }) => result === "proven" || result === "holds");
  return { status, passed, usd: cost.usd, turns: cost.turns };
}
