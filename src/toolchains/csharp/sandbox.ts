import { type Env, inHome, inXdg } from "../../system/env.ts";
import type { SandboxNeeds } from "../sandbox.ts";

const packagesOf = (env: Env): string => env.NUGET_PACKAGES ?? inHome(env, ".nuget/packages");

export const sandbox: SandboxNeeds = {
  usedBy: /\.[cf]sproj$|\bdotnet\s/m,
  hosts: ["api.nuget.org", "globalcdn.nuget.org"],
  registries: /<packageSources>[^]*?<\/packageSources>/g,
  projectFiles: /(?:^|\/)nuget\.config$/i,
  places: (env) => [
    { path: packagesOf(env), use: "cache", variable: "NUGET_PACKAGES" },
    { path: packagesOf(env), use: "seed" },
    { path: inHome(env, ".dotnet"), use: "layer" },
  ],
  settings: (env) => [{ path: inHome(env, ".nuget/NuGet/NuGet.Config") }],
  // It writes there on its first start, and the user's may be read-only.
  variables: (env) => ({ DOTNET_CLI_HOME: inXdg(env, "CACHE", "dotnet") }),
};
