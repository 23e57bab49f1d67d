import { remoteOfConfig } from "../../config/sections/runner.ts";
import { hasLoneTeardown, LONE_TEARDOWN, refuseMisplacedServices } from "../../workspace/copies/misplaced.ts";
import { findSandbox } from "../../workspace/sandbox/choose.ts";
import type { Probe } from "./probe.ts";
import { selfTest } from "./self-test.ts";

const name = "sandbox";
const UNCONFINED = "agents, setup, checks and proofs run with your rights";

export const probeSandbox: Probe = async (patient) => {
  const { world, config } = patient;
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
  if ("confine" in sandbox) {
    if (config) await refuseMisplacedServices(config);
    const tested = (await selfTest(patient)) ? "; it passed its self-test" : "";
    const network = config?.network === "open" ? "the network is open" : "the network is closed but for a list";
    return [
      { name, status: "ok", detail: `${sandbox.name} confines turns, setup, checks and proofs; ${network}${tested}` },
      ...(config && hasLoneTeardown(config)
        ? [{ name: "services", status: "warning", ...LONE_TEARDOWN } as const]
        : []),
    ];
  }
  const { why, fix } = sandbox;
  return config?.sandbox === "required"
    ? [{ name, status: "problem", detail: `it is required, and ${why}`, fix }]
    : [{ name, status: "warning", detail: `${why}, so ${UNCONFINED}`, fix }];
};
