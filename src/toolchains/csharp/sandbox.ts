import { type Env, inHome, inXdg } from "../../system/env.ts";
import { xml } from "../manifests/formats.ts";
import type { SandboxNeeds } from "../sandbox.ts";
import { keeping } from "../settings.ts";

const nuget = keeping(
  xml,
  `configuration/(packageSources|disabledPackageSources|packageRestore)/(clear|add/@_(key|value|protocolVersion|allowInsecureConnections))
  configuration/packageSourceMapping/packageSource/(@_key|package/@_pattern)`,
  "<configuration />",
);

const packagesOf = (env: Env): string => env.NUGET_PACKAGES ?? inHome(env, ".nuget/packages");

export const sandbox: SandboxNeeds = {
  usedBy: /\.[cf]sproj$|\bdotnet\s/m,
  hosts: ["api.nuget.org", "globalcdn.nuget.org"],
  registries: /<packageSources>[^]*?<\/packageSources>/g,
  projectFiles: /(?:^|\/)nuget\.config$/i,
  places: (env) => [
    { path: packagesOf(env), use: "cache", variable: "NUGET_PACKAGES" },
    { path: packagesOf(env), use: "seed" },
  ],
  managers: (env) => [
    {
      root: inHome(env, ".dotnet"),
      parts: ["{dotnet,host,sdk,sdk-manifests,shared,packs,library-packs,templates,metadata,tools}"],
    },
  ],
  settings: (env) => [{ path: inHome(env, ".nuget/NuGet/NuGet.Config"), harmless: nuget }],
  // It writes there on its first start, and the user's may be read-only.
  variables: (env) => ({ DOTNET_CLI_HOME: inXdg(env, "CACHE", "dotnet") }),
};
