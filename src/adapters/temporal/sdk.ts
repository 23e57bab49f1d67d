// Temporal's SDK is an optional install, and where its server is comes from the variables that its own tools read.
import fs from "node:fs";
import { createRequire } from "node:module";
import type * as ClientSdk from "@temporalio/client";
import type { Env } from "../../system/env.ts";
import { errorCode, errorText, UserError } from "../../system/errors.ts";

const VERSION = "1.28";

function find(name: string, from: string): string | undefined {
  try {
    return createRequire(from).resolve(`@temporalio/${name}`);
  } catch (error) {
    if (errorCode(error) === "MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}

/** Where a part of the SDK is. The worker's package brings all the others, and its own copies are the ones to use. */
export function locate(name: "client" | "worker" | "activity" | "workflow", self: string): string {
  const file = find(name, find("worker", self) ?? self);
  if (file !== undefined) return file;
  const needed = `@temporalio/${name === "client" ? name : "worker"}@${VERSION}`;
  throw new UserError("Temporal's SDK is not installed", {
    why: "it is large, so gantry comes without it",
    fix: `run: npm install -g ${needed} (leave out -g where gantry is a project's dependency)`,
  });
}

export const load = (name: Parameters<typeof locate>[0], self: string): unknown =>
  createRequire(self)(locate(name, self));

interface Server {
  namespace: string;
  options: { address: string; apiKey?: string; tls: ClientSdk.TLSConfig | false };
}

export function serverOf(env: Env): Server {
  const read = (name: string): Buffer | undefined => {
    const file = env[`TEMPORAL_TLS_${name}_PATH`];
    try {
      return file ? fs.readFileSync(file) : undefined;
    } catch (cause) {
      throw new UserError(`TEMPORAL_TLS_${name}_PATH cannot be read`, { why: errorText(cause), fix: "correct it" });
    }
  };
  const [crt, key, serverRootCACertificate] = ["CLIENT_CERT", "CLIENT_KEY", "SERVER_CA_CERT"].map(read);
  const apiKey = env.TEMPORAL_API_KEY || undefined;
  const serverNameOverride = env.TEMPORAL_TLS_SERVER_NAME || undefined;
  const usesTls = env.TEMPORAL_TLS ? /^(true|1)$/i.test(env.TEMPORAL_TLS) : (apiKey ?? crt ?? serverRootCACertificate);
  const tls = { clientCertPair: crt && key && { crt, key }, serverRootCACertificate, serverNameOverride };
  return {
    namespace: env.TEMPORAL_NAMESPACE || "default",
    // With a key, the SDK takes anything but false for a yes.
    options: { address: env.TEMPORAL_ADDRESS || "localhost:7233", apiKey, tls: usesTls ? tls : false },
  };
}

export const START_SERVER = "start it, or set TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE";
