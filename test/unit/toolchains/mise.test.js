import { expect, test } from "vitest";
import { agentEnv } from "../../../src/workspace/copies/environment.ts";

test("mise trusts an agent's copy, unless that holds a stranger's work", () => {
  const copy = { folder: "/copies/work", meta: "/copies/work.meta", memo: { made: [] } };
  const trusted = (withheld) => {
    const settings = { withheld, config: { worktree: { env: [] } } };
    return agentEnv({ env: {}, known: { searchPath: [] }, settings }, copy, []).MISE_TRUSTED_CONFIG_PATHS;
  };
  expect([trusted(undefined), trusted({ copy: [], env: [] })]).toEqual([copy.folder, undefined]);
});
