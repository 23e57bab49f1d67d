import type { RemoteConfig } from "../config/sections/runner.ts";
import { ROLES } from "../engine/pipeline.ts";
import { resolveCommit } from "../git/repo.ts";
import type { RemoteRunner } from "../ports/remote-runner.ts";
import type { Services } from "../run/context.ts";
import { openRunner } from "./link.ts";
import { Transport } from "./transport.ts";
import { refuseWhatCannotTravel } from "./travel.ts";

/** Throws what would stop a run on this runner, so that nobody waits for it. */
export async function probeRunner(
  host: Pick<Services, "repo" | "env" | "ports" | "gitSettings">,
  config: RemoteConfig,
): ReturnType<RemoteRunner["probe"]> {
  const head = await resolveCommit(host.repo.git, "HEAD");
  if (head !== undefined) await refuseWhatCannotTravel(host, config, head);
  const runner = await openRunner(host, config, "probe", () => undefined);
  if (config.type !== "temporal") return runner.probe([]);
  await new Transport(host.repo, { url: config.exchange, env: host.env }, { patience: 0 }).list("probe");
  return runner.probe([...ROLES, "checks", ...(config.supervisor === "worker" ? ["supervisor"] : [])]);
}
