import { localConfig } from "../../config/load.ts";
import { PROTOCOLS } from "../../config/sections/telemetry.ts";
import type { Repo } from "../../git/repo.ts";
import type { Collector } from "../../ports/telemetry.ts";
import type { Env } from "../../system/env.ts";
import { UserError } from "../../system/errors.ts";

/** From this user's variables and checkout alone: a record may be somebody else's. */
export function collectorOf(repo: Repo, env: Env): Collector | undefined {
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none") return undefined;
  const { telemetry } = localConfig(repo);
  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT || telemetry?.endpoint;
  const url =
    env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || (base && `${base.replace(/(\/v1\/traces)?\/*$/, "")}/v1/traces`);
  if (!url) return undefined;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new UserError("the OTLP endpoint is no HTTP address", {
      fix: "set OTEL_EXPORTER_OTLP_ENDPOINT to one such as http://localhost:4318",
    });

  const asked = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || telemetry?.protocol;
  const protocol = PROTOCOLS.find((each) => each === (asked ?? "http/protobuf"));
  if (protocol) return { url, protocol };
  throw new UserError(`gantry cannot send traces over ${asked ?? ""}`, {
    fix: `set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to ${PROTOCOLS.join(" or ")}, and use the collector's HTTP port`,
  });
}
