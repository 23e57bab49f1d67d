// Which check of the catalog a configured command stands for.

/** The checks that run a tool of the repository. A command is one of them by the first word of its name. */
export const TOOL_CHECKS = {
  K1: { title: "Format and lint", names: ["lint", "format"], isStatic: true },
  K2: { title: "Type check", names: ["types", "typecheck"], isStatic: true },
  K3: { title: "Unit tests", names: ["unit", "test", "tests"] },
  K4: { title: "Integration tests", names: ["integration"] },
  K5: { title: "Acceptance tests", names: ["acceptance", "e2e"] },
  K8: { title: "Architecture", names: ["architecture"], isStatic: true },
  K9: { title: "Complexity", names: ["complexity"], isStatic: true },
  K10: { title: "Mutation score", names: ["mutation"] },
  K11: { title: "Property and fuzz tests", names: ["property", "fuzz"] },
  K12: { title: "Differential tests", names: ["differential"] },
} as const;
export type ToolId = keyof typeof TOOL_CHECKS;
export const TOOL_IDS = Object.keys(TOOL_CHECKS) as ToolId[];

export const CHECK_ID = /^(?:K(?:[1-9]|1\d|2[01])|proof|weakened|strength|exports|config)$/;
/** Other guarantees rest on these, so no warning period applies to them. */
export const ALWAYS_BLOCKING: readonly string[] = ["proof", "K3", "K13", "K16"];

export function toolIdOf(name: string, setting: string | { id?: ToolId }): ToolId | undefined {
  if (typeof setting !== "string" && setting.id !== undefined) return setting.id;
  const [word] = name.toLowerCase().split(/[:._-]/);
  return TOOL_IDS.find((id) => id.toLowerCase() === word || TOOL_CHECKS[id].names.some((each) => each === word));
}

/** What the catalog knows of a command with this id. A static one reads code, and runs none of it. */
export const catalogEntry = (id: string): { title: string; isStatic?: boolean } | undefined =>
  Object.hasOwn(TOOL_CHECKS, id) ? TOOL_CHECKS[id as ToolId] : undefined;
