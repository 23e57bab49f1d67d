// K1 to K5 and K8 to K12, and any other command under `checks`: what to run.
import { posix } from "node:path";
import picomatch from "picomatch";
import { catalogEntry, toolIdOf } from "../../config/check-ids.ts";
import type { Config } from "../../config/schema.ts";
import { PathRules } from "../../scope/rules.ts";
import { GLOB } from "../../system/globs.ts";
import type { Call } from "../../workspace/trees.ts";
import type { Check, Subject } from "../check.ts";
import { generatedBy } from "../generated.ts";

export type Tool = Omit<Exclude<Config["checks"][string], string>, "id"> & { id: string; name: string };

export function toolsOf({ checks }: Pick<Config, "checks">): Tool[] {
  return Object.entries(checks).map(([name, setting]) => ({
    ...(typeof setting === "string" ? { run: setting } : setting),
    name,
    id: toolIdOf(name, setting) ?? name,
  }));
}

export const titleOf = ({ id }: Tool): string => catalogEntry(id)?.title ?? "Command";

async function filesFor({ files = [], cwd = "." }: Tool, { diff, paths, config }: Subject): Promise<string[]> {
  const matches = picomatch(files, GLOB);
  const isGenerated = generatedBy(config);
  return ((await diff?.files()) ?? [])
    .filter(
      ({ path, after }) => after?.mode.startsWith("100") && !PathRules.of(paths).isTest(path) && !isGenerated(path),
    )
    .map(({ path }) => posix.relative(posix.join("/", cwd), `/${path}`))
    .filter((file) => !file.startsWith("../") && matches(file))
    .map((file) => (file.startsWith("-") ? `./${file}` : file));
}

/** The command for this change, or why there is none. */
export async function callOf(tool: Tool, subject: Subject): Promise<Call | { skipped: string }> {
  const { run, cwd, paths, files } = tool;
  const isTouched = paths && picomatch(paths, GLOB);
  if (isTouched && subject.diff && !(await subject.diff.paths()).some((file) => isTouched(file)))
    return { skipped: "the change touches none of its paths" };
  const limits = Object.entries(subject.config.rules.complexity);
  const env = Object.fromEntries(limits.map(([name, limit]) => [`GANTRY_MAX_${name.toUpperCase()}`, String(limit)]));
  if (tool.id === "K10" && subject.diff) env.GANTRY_BASE = subject.diff.base;
  if (!files) return { line: run, cwd, env };
  const args = await filesFor(tool, subject);
  if (args.length === 0) return { skipped: "the change has none of its files" };
  return { line: /\$[@*]/.test(run) ? run : `${run} "$@"`, cwd, args, env };
}

/** A PR's author names its profile. So that can add checks, and never take one away. */
export function applies(check: Pick<Check, "id" | "profiles">, { profile, selected }: Subject): boolean {
  return [...selected, ...(profile ? [profile] : [])].some(
    ({ checks = [], baseline = true }) =>
      check.profiles === "all" || (check.profiles === "code" && baseline) || checks.includes(check.id),
  );
}

function toolApplies({ id, profiles }: Tool, subject: Subject): boolean {
  const isNamed = [subject.profile, ...subject.selected].some((profile) => profile && profiles?.includes(profile.name));
  return isNamed || applies({ id, profiles: profiles ? "listed" : "code" }, subject);
}

export const toolsFor = (subject: Subject): Tool[] =>
  toolsOf(subject.config).filter((tool) => toolApplies(tool, subject));
