import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import type { SandboxNeeds } from "../sandbox.ts";

const homesOf = (env: Env): string[] =>
  env.COMPOSER_HOME ? [env.COMPOSER_HOME] : [inHome(env, ".composer"), inXdg(env, "CONFIG", "composer")];

export const sandbox: SandboxNeeds = {
  usedBy: /\bcomposer\b/,
  // Packagist holds only the index. The archives are GitHub's.
  hosts: ["repo.packagist.org", "packagist.org", "api.github.com", "codeload.github.com"],
  registries: /"repositories"\s*:\s*(?:\[[^\]]*|\{[^]*?\}\s*\})/g,
  projectFiles: /(?:^|\/)composer\.json$/,
  places: (env) => [
    ...(env.COMPOSER_HOME ? [{ path: env.COMPOSER_HOME, use: "cache", variable: "COMPOSER_HOME" } as const] : []),
    { path: inXdg(env, "CACHE", "composer"), use: "seed" },
    ...placesFor(
      "read",
      homesOf(env).map((home) => path.join(home, "vendor")),
    ),
  ],
  loginFiles: (env) =>
    homesOf(env).flatMap((home) => ["auth.json", "config.json"].map((name) => path.join(home, name))),
  loginVariables: /^COMPOSER_AUTH$/,
};
