import { isAgentStep, isWriter, type Pipeline, type Role, ROLES, type Scope } from "../engine/pipeline.ts";

interface RoleScope {
  scopes: Scope[];
  globs: string[];
  runs: boolean;
  writes: boolean;
}

/** What each role may do: what its steps may, in the first of these profiles that has the role. */
export function scopesOf(pipelines: readonly Pipeline[]): Map<Role, RoleScope> {
  const scopes = new Map<Role, RoleScope>();
  for (const role of ROLES) {
    const steps = pipelines
      .map((pipeline) =>
        Object.values(pipeline.steps)
          .filter(isAgentStep)
          .filter((step) => step.role === role),
      )
      .find((own) => own.length > 0);
    if (!steps) continue;
    scopes.set(role, {
      scopes: [...new Set(steps.flatMap(({ writes }) => writes))],
      globs: [...new Set(steps.flatMap(({ paths }) => paths))],
      runs: steps.some(({ runs }) => runs),
      writes: steps.some(isWriter),
    });
  }
  return scopes;
}
