import { expect, test } from "vitest";
import { Copy } from "../../../src/workspace/copies/copy.ts";
import { agentEnv } from "../../../src/workspace/copies/environment.ts";

test("mise trusts an agent's copy, unless that holds a stranger's work", () => {
  const copy = new Copy({}, "/copies/work");
  const trusted = (withheld) => {
    const settings = { withheld, config: { worktree: { env: [] } } };
    return agentEnv({ env: {}, known: { searchPath: [] }, settings }, copy, []).MISE_TRUSTED_CONFIG_PATHS;
  };
  expect([trusted(undefined), trusted({ copy: [], env: [] })]).toEqual([copy.folder, undefined]);
});
