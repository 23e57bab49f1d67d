import { remoteOfConfig } from "../../remote/placement.ts";
import { findSandbox } from "../../workspace/sandbox/choose.ts";
import type { Probe } from "./probe.ts";

const name = "sandbox";
const UNCONFINED = "agents, checks and proofs run with your rights";

export const probeSandbox: Probe = async ({ world, config }) => {
  if (config?.sandbox === "off")
    return [
      {
        name,
        status: "warning",
        detail: `it is off, so ${UNCONFINED}`,
        fix: "set `sandbox: auto` in .gantry/config.yaml",
      },
    ];
  if (config && remoteOfConfig(config)) return [{ name, status: "skipped", detail: "runs use the runner's" }];
  const sandbox = await findSandbox(world);
  if ("confine" in sandbox)
    return [{ name, status: "ok", detail: `${sandbox.name} confines turns, checks and proofs` }];
  const { why, fix } = sandbox;
  return config?.sandbox === "required"
    ? [{ name, status: "problem", detail: `it is required, and ${why}`, fix }]
    : [{ name, status: "warning", detail: `${why}, so ${UNCONFINED}`, fix }];
};
