import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import { likeRbenv } from "../installations.ts";
import { yaml } from "../manifests/formats.ts";
import type { SandboxNeeds } from "../sandbox.ts";
import { keeping } from "../settings.ts";

const gem = keeping(
  yaml,
  ":?(sources|update_sources|verbose|backtrace|ssl_ca_cert|ssl_verify_mode|concurrent_downloads)",
);

export const sandbox: SandboxNeeds = {
  usedBy: /\bGemfile$|\b(?:bundle|gem)\s/m,
  hosts: ["rubygems.org", "index.rubygems.org"],
  registries: /^\s*(?:source\b|- http|BUNDLE_MIRROR\S*:).*/gm,
  projectFiles: /(?:^|\/)Gemfile$/,
  places: (env) => [
    { path: inHome(env, ".bundle"), use: "cache", variable: "BUNDLE_USER_HOME" },
    ...placesFor("read", [inHome(env, ".ruby-version"), inHome(env, ".gem/ruby"), inXdg(env, "DATA", "gem/ruby")]),
  ],
  managers: (env) => [
    likeRbenv(env.RBENV_ROOT ?? inHome(env, ".rbenv")),
    { root: inHome(env, ".rvm"), parts: ["{bin,lib,scripts,wrappers}"], installations: ["{rubies,gems}/*"] },
    { root: inHome(env, ".rubies"), installations: ["*"] },
  ],
  settings: (env) => [
    { path: inHome(env, ".gemrc"), variable: "GEMRC", harmless: gem },
    { path: "/etc/gemrc", harmless: gem },
  ],
  loginFiles: (env) => [inHome(env, ".bundle/config")],
  loginVariables: /^BUNDLE_(?!MIRROR|BUILD|LOCAL)\w+__\w+$/,
  // Bundler would install among the user's own gems. A path in the project's .bundle/config wins over this one.
  variables: (env, setup): Record<string, string> =>
    /\bbundle\b/.test(setup) ? { BUNDLE_PATH: path.join(env.BUNDLE_USER_HOME ?? inHome(env, ".bundle"), "gems") } : {},
};
