import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import type { SandboxNeeds } from "../sandbox.ts";

export const sandbox: SandboxNeeds = {
  usedBy: /\bGemfile$|\b(?:bundle|gem)\s/m,
  hosts: ["rubygems.org", "index.rubygems.org"],
  registries: /^\s*(?:source\b|- http|BUNDLE_MIRROR\S*:).*/gm,
  projectFiles: /(?:^|\/)Gemfile$/,
  places: (env) => [
    { path: inHome(env, ".bundle"), use: "cache", variable: "BUNDLE_USER_HOME" },
    ...placesFor(
      "read",
      [".rbenv", ".rvm", ".rubies", ".ruby-version", ".gem/ruby"].map((name) => inHome(env, name)),
    ),
    { path: inXdg(env, "DATA", "gem/ruby"), use: "read" },
  ],
  settings: (env) => [{ path: inHome(env, ".gemrc"), variable: "GEMRC" }],
  loginFiles: (env) => [inHome(env, ".bundle/config")],
  loginVariables: /^BUNDLE_(?!MIRROR|BUILD|LOCAL)\w+__\w+$/,
  // Bundler would install among the user's own gems. A path in the project's .bundle/config wins over this one.
  variables: (env, setup): Record<string, string> =>
    /\bbundle\b/.test(setup) ? { BUNDLE_PATH: path.join(env.BUNDLE_USER_HOME ?? inHome(env, ".bundle"), "gems") } : {},
};
