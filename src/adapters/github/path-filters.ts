// Which changes and events a repository's workflows run for. Gitea and Forgejo read the same files.
import picomatch from "picomatch";
import * as z from "zod";
import type { Pull, Touched } from "../../ports/forge.ts";
import { yamlValue } from "../../tickets/yaml.ts";

const patterns = z.union([z.string().transform((one) => [one]), z.array(z.string())]).optional();
const filter = z.object({
  paths: patterns,
  "paths-ignore": patterns,
  branches: patterns,
  "branches-ignore": patterns,
  tags: patterns,
  types: patterns,
});
type Filter = z.output<typeof filter>;
const unfiltered = (events: string[]): Record<string, null> => Object.fromEntries(events.map((event) => [event, null]));
const workflow = z.object({
  on: z.union([
    z.string().transform((event) => unfiltered([event])),
    z.array(z.string()).transform(unfiltered),
    z.object({ push: filter.nullish(), pull_request: filter.nullish(), pull_request_target: filter.nullish() }),
  ]),
});

/** Unlike in a glob, `**` crosses folders wherever it stands. */
const asGlob = (pattern: string): string =>
  pattern
    .replace(/^!/, "")
    .replace(/\*\*(?=[^/])/g, "**/*")
    .replace(/([^/])\*\*$/, "{$1*,$1*/**}");

/** On GitHub, `?` and `+` count the character before them, as in `*.jsx?`. */
const withCounts = (glob: string): string => glob.replace(/(\[[^\]]*\]|\w)([?+])/g, "$2($1)");

/** The last pattern that matches decides. */
function matches(list: readonly string[], name: string): boolean {
  const fits = (pattern: string): boolean =>
    picomatch.isMatch(name, [asGlob(pattern), withCounts(asGlob(pattern))], { dot: true });
  return list.findLast(fits)?.startsWith("!") === false;
}

const lets = (only: string[] | undefined, never: string[] | undefined, name: string): boolean =>
  (!only || matches(only, name)) && !matches(never ?? [], name);

function appliesTo(pull: Pull, event: string, { branches, tags, types, ...rest }: Filter): boolean {
  const never = rest["branches-ignore"];
  if (event === "push") return (!tags || Boolean(branches ?? never)) && lets(branches, never, pull.branch);
  const onChange = types?.some((type) => ["opened", "synchronize", "ready_for_review"].includes(type)) ?? true;
  return event.startsWith("pull_request") && onChange && lets(branches, never, pull.baseBranch);
}

export async function workflowsLeaveOut(glob: string, pull: Pull, change: Touched): Promise<boolean> {
  const filters: Filter[] = [];
  for (const text of (await change.read(glob)).values()) {
    const parsed = workflow.safeParse(yamlValue(text));
    // A workflow that cannot be read may be the one that should have run.
    if (!parsed.success) return false;
    for (const [event, each] of Object.entries<Filter | null | undefined>(parsed.data.on))
      if (appliesTo(pull, event, each ?? {})) filters.push(each ?? {});
  }
  const takesIn = (each: Filter): boolean => change.paths.some((path) => lets(each.paths, each["paths-ignore"], path));
  return filters.length > 0 && !filters.some(takesIn);
}

export async function workflowsRunOnEdit(glob: string, pull: Pull, change: Touched): Promise<boolean> {
  return [...(await change.read(glob)).values()]
    .flatMap((text) => Object.values<Filter | null | undefined>(workflow.safeParse(yamlValue(text)).data?.on ?? {}))
    .some((each) => each?.types?.includes("edited") && lets(each.branches, each["branches-ignore"], pull.baseBranch));
}
