// Whether a role may make a write, by the rules that judge a turn.
import fs from "node:fs";
import path from "node:path";
import { loadConfig } from "../../config/load.ts";
import { loadPipeline } from "../../config/pipelines.ts";
import type { Sources } from "../../config/prompts.ts";
import { ROLES } from "../../engine/pipeline.ts";
import type { Git } from "../../git/git.ts";
import { resolveCommit, symbolicTarget } from "../../git/repo.ts";
import { readFiles } from "../../git/trees.ts";
import { testLayout } from "../../scope/layout.ts";
import { configuredRules, PathRules } from "../../scope/rules.ts";
import { outOfScope } from "../../scope/violations.ts";
import { UserError } from "../../system/errors.ts";
import { isInside, readIfThere } from "../../system/files.ts";
import { selectedProfiles } from "../inputs.ts";
import { realPlace } from "../places.ts";
import { scopesOf } from "../scopes.ts";
import type { Write } from "./call.ts";

export interface Attempt extends Sources {
  git: Git;
  cwd: string;
  role: string | undefined;
  writes: readonly Write[];
}

/** Why the writes are refused; nothing, if they are not. */
export async function refusals({ git, cwd, writes, role: named, ...sources }: Attempt): Promise<string[]> {
  const root = fs.realpathSync.native(sources.root);
  const config = loadConfig(root);
  const name = named ?? (config.rules.adoption === "all" ? "developer" : undefined);
  if (name === undefined) return [];
  const role = ROLES.find((each) => each === name.toLowerCase());
  if (!role)
    throw new UserError(`there is no role "${name}"`, { fix: `set GANTRY_ROLE to one of ${ROLES.join(", ")}` });

  const branch = (await symbolicTarget(git, "HEAD")) ?? "";
  const profiles = [
    ...(/^refs\/heads\/spike\//i.test(branch) ? ["spike"] : []),
    ...selectedProfiles(config),
    "single-ticket",
  ];
  const scope = scopesOf(await Promise.all(profiles.map((each) => loadPipeline(sources, each, config)))).get(role);

  const inside = new Map(
    writes.flatMap((write) => {
      const real = realPlace(path.resolve(cwd, write.file));
      return isInside(root, real) ? [[path.relative(root, real), write] as const] : [];
    }),
  );
  const paths = [...inside.keys()];
  if (!scope?.writes) return paths.map((file) => `the ${role} may not write ${file}: this role only reads`);
  const usual = configuredRules(config);
  const asksBase =
    paths.some(PathRules.of(usual).isTest) !== scope.scopes.includes("tests") && (await resolveCommit(git, "HEAD"));
  const rules = asksBase ? configuredRules(config, await testLayout(git, asksBase, usual.tests)) : usual;
  const violations = await outOfScope({
    paths,
    scopes: scope.scopes,
    globs: scope.globs,
    rules,
    read: (files) =>
      Promise.resolve(
        files.map((file) => {
          const before = readIfThere(path.join(root, file)) ?? null;
          return { path: file, before, after: inside.get(file)?.result?.(before) ?? before };
        }),
      ),
    async onBase(files) {
      const texts = await readFiles(git, "HEAD", files);
      return new Set(files.filter((_, index) => texts[index] !== null));
    },
  });
  return [
    ...paths
      .filter((file) => /^\.git(?:\/|$)/i.test(file))
      .map((file) => `the ${role} may not write ${file}: it is git's`),
    ...violations.map(({ path: file, why }) => `the ${role} may not write ${file}: ${why}`),
  ];
}
