import path from "node:path";
import type { Repo } from "../../git/repo.ts";
import { startDetached } from "../../run/detach.ts";
import type { RunFiles } from "../../run/layout.ts";
import { errorText, inFull, UserError } from "../../system/errors.ts";
import { readIfThere } from "../../system/files.ts";
import type { World } from "../world.ts";

/** Has these runs followed by `gantry traces`, if traces are on. Otherwise it loads nothing. It never fails. */
export async function startTracing(world: World, repo: Repo, runs: readonly RunFiles[]): Promise<void> {
  const { env } = world;
  try {
    const mayBeOn =
      env.OTEL_EXPORTER_OTLP_ENDPOINT ||
      env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ||
      /^[^#\n]*telemetry/m.test(readIfThere(path.join(repo.root, ".gantry/config.yaml")) ?? "");
    if (!mayBeOn || runs.length === 0 || !(await import("./collector.ts")).collectorOf(repo, env)) return;
    startDetached(world, repo, ["traces", "--follow", "--", ...runs.map(({ name }) => name)]).stdin?.end();
  } catch (error) {
    const why = error instanceof UserError ? `${inFull(error)}; ${error.fix}` : errorText(error);
    world.terminal.advise(`no traces are sent: ${why}`);
  }
}
