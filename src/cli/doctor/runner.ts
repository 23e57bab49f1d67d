import { remoteOfConfig } from "../../config/sections/runner.ts";
import { readSettings } from "../../git/repo.ts";
import type { Probe } from "./probe.ts";

const name = "runner";

export const probeRemoteRunner: Probe = async ({ world, repo, config }) => {
  const runner = config && remoteOfConfig(config);
  if (!repo || !runner) return [];
  const { probeRunner } = await import("../../remote/probe.ts");
  const { detail, warning } = await probeRunner({ ...world, repo, gitSettings: await readSettings(repo.git) }, runner);
  return [
    warning
      ? { name, status: "warning", detail: `${detail}; ${warning.what}`, fix: warning.fix }
      : { name, status: "ok", detail },
  ];
};
