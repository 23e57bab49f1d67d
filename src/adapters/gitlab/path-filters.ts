// Whether the `changes` in .gitlab-ci.yml leave a change out. What cannot be told from that file alone does not.
import picomatch from "picomatch";
import * as z from "zod";
import type { Touched } from "../../ports/forge.ts";
import { yamlValue } from "../../tickets/yaml.ts";

const globs = z.array(z.string());
const changes = z.union([globs, z.object({ paths: globs }).transform(({ paths }) => paths)]).optional();
const gated = z.object({
  rules: z.array(z.object({ changes, when: z.string().optional() })).optional(),
  only: z.object({ changes }).optional(),
});

const NO_JOB = /^(\.|(default|include|stages|variables|workflow|image|services|cache|before_script|after_script)$)/;

function leavesOut(entry: unknown, paths: readonly string[]): boolean {
  const { rules, only } = gated.safeParse(entry).data ?? {};
  const filters = rules?.filter(({ when }) => when !== "never") ?? (only ? [only] : []);
  const misses = (glob: string): boolean =>
    !glob.includes("$") && !paths.some((path) => picomatch.isMatch(path, glob, { dot: true }));
  return filters.length > 0 && filters.every((filter) => filter.changes?.every(misses));
}

export async function pipelineLeavesOut(change: Touched): Promise<boolean> {
  const [text = ""] = (await change.read(".gitlab-ci.yml")).values();
  const file = z.record(z.string(), z.unknown()).safeParse(yamlValue(text)).data;
  if (!file) return false;
  const jobs = Object.entries(file).filter(([name]) => !NO_JOB.test(name));
  const everyJob = jobs.length > 0 && !("include" in file) && jobs.every(([, job]) => leavesOut(job, change.paths));
  return everyJob || leavesOut(file.workflow, change.paths);
}
