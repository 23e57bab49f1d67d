import { SCOPES, type Pipeline, type ProfileRules, type Scope } from "../engine/pipeline.ts";

/** What the checks need to know of a pipeline. It takes no prompts, so it can be read from any commit. */
export interface Profile extends ProfileRules {
  name: string;
  requireProven: boolean;
  /** What its developer may write: scopes, and further globs. */
  scopes: Scope[];
  globs: string[];
}

export const isScope = (word: string): word is Scope => (SCOPES as readonly string[]).includes(word);

interface Shape extends ProfileRules, Pick<Pipeline, "name" | "requireProven" | "delivers"> {
  steps: Record<string, { kind: string; role?: string; writes?: string[]; paths?: string[] }>;
}

export function profileOf({ delivers, steps, ...shape }: Shape): Profile {
  const { name, requireProven, checks, baseline, size, ticketFields, waivers } = shape;
  // A spike may write tests, and a PR must not gain that right by naming its profile.
  const written = Object.values(steps).flatMap(({ role, writes = [], paths = [] }) =>
    role === "developer" && delivers !== "report" ? [...writes, ...paths] : [],
  );
  return {
    name,
    requireProven,
    checks,
    baseline,
    size,
    ticketFields,
    waivers,
    scopes: ["code", ...written.filter(isScope)],
    globs: written.filter((word) => !isScope(word)),
  };
}
