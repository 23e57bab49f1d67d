// The checks that a branch's protection and its rulesets require. Whoever can read the repository can read both.
import * as z from "zod";
import { inPath } from "../hosting/address.ts";
import { unless } from "../http/api.ts";
import { listOf, text } from "../http/shapes.ts";
import type { GitHub } from "./client.ts";

const protection = z.object({
  protection: z
    .object({
      required_status_checks: z.object({ enforcement_level: text, contexts: listOf(z.string()) }).optional(),
    })
    .optional(),
});
const rule = z.object({
  parameters: z.object({ required_status_checks: listOf(z.object({ context: z.string() })) }).optional(),
});

export async function requiredOn({ api, place }: GitHub, branch: string): Promise<string[]> {
  const repo = `/repos/${place.repo}`;
  const name = inPath(branch);
  // Older servers have no rulesets, and a private repository on the free plan is refused them.
  const rules = await api.list(`${repo}/rules/branches/${name}`, listOf(rule)).catch(unless(403, 404));
  const found = await api.get(`${repo}/branches/${name}`, protection).catch(unless(403, 404));
  const classic = found?.protection?.required_status_checks;
  return [
    ...(classic?.enforcement_level === "off" ? [] : (classic?.contexts ?? [])),
    ...(rules ?? [])
      .flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
      .map(({ context }) => context),
  ];
}
