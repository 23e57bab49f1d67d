import type { Agent } from "../../config/schema.ts";
import { findSandbox } from "../../workspace/sandbox/choose.ts";
import { repeatSelfTest } from "../../workspace/sandbox/self-test/self-test.ts";
import { withTemporaryTrees } from "../temporary-trees.ts";
import type { Patient } from "./probe.ts";

/** Runs the sandbox's self-test for one agent, or with none for the basics. False if there is nothing to test. */
export async function selfTest({ world, repo, config }: Patient, agent?: Agent): Promise<boolean> {
  if (!repo || !config || config.sandbox === "off" || !("confine" in (await findSandbox(world)))) return false;
  const settings = { config, base: "HEAD", baseBranch: config.baseBranch ?? "main" };
  await withTemporaryTrees(world, repo, "doctor", settings, ({ workspace, signal }) =>
    repeatSelfTest(workspace, agent, signal),
  );
  return true;
}
