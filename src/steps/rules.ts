import path from "node:path";
import type { Rules } from "../checks/scope/rules.ts";
import { DEFAULT_TEST_PATHS } from "../config/detect/test-paths.ts";
import type { Run } from "../run/context.ts";
import { isInside } from "../system/files.ts";

/** Who may write where, in this run. */
export function rulesOf({ state, repo }: Pick<Run, "state" | "repo">): Rules {
  const { source, issue } = state.ticket;
  const ticket = source === null || issue ? undefined : path.resolve(repo.root, source);
  return {
    tests: state.config.paths.tests ?? DEFAULT_TEST_PATHS,
    protected: state.config.paths.protected,
    allowed: [...state.allowedPaths],
    ticket: ticket !== undefined && isInside(repo.root, ticket) ? path.relative(repo.root, ticket) : null,
  };
}
