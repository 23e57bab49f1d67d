import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import { parseJson } from "../../system/fenced.ts";
import { appended, type SandboxNeeds } from "../sandbox.ts";

const BROWSERS = ["ms-playwright", "puppeteer", "Cypress"];

/** Only plain versions: a git address or a path would have npm build the package. */
function lockedPackages(lock: string): string[] {
  const { packages = {} } = (parseJson(lock) ?? {}) as {
    packages?: Record<string, { name?: string; version?: string } | null>;
  };
  return Object.entries(packages)
    .filter(([place]) => place.includes("node_modules/"))
    .map(([place, entry]) => `${entry?.name ?? place.split("node_modules/").at(-1) ?? ""}@${entry?.version ?? ""}`)
    .filter(
      (spec) =>
        /^(?:@\w[\w.-]*\/)?\w[\w.-]*@\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(spec) && !/\.t(?:gz|ar|ar\.gz)$/i.test(spec),
    );
}

export const sandbox: SandboxNeeds = {
  usedBy: /\bpackage\.json$|\b(?:npm|npx|pnpm|yarn|bunx?|corepack)\b/m,
  hosts: [
    ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "npm.jsr.io", "nodejs.org"],
    ...["cdn.playwright.dev", "playwright.download.prss.microsoft.com"],
  ],
  registries: /^.*(?:registry|RegistryServer|disturl|_mirror)"?\s*[=: ].*|^\s*"?resolved"?:? "http\S+\.tgz/gim,
  projectFiles: /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|package-lock\.json|yarn\.lock)$/,
  places: (env) => [
    { path: inHome(env, ".npm"), use: "cache", variable: "npm_config_cache" },
    { path: inHome(env, ".yarn/berry"), use: "cache", variable: "YARN_GLOBAL_FOLDER" },
    { path: inHome(env, ".bun/install/cache"), use: "cache", variable: "BUN_INSTALL_CACHE_DIR" },
    { path: path.join(env.PNPM_HOME ?? inXdg(env, "DATA", "pnpm"), "store"), use: "cache" },
    ...placesFor("seed", [inHome(env, ".npm/_cacache"), inXdg(env, "CACHE", "yarn"), inXdg(env, "CACHE", "node-gyp")]),
    ...(env.COREPACK_HOME ? [{ path: env.COREPACK_HOME, use: "cache", variable: "COREPACK_HOME" } as const] : []),
    { path: env.COREPACK_HOME ?? inXdg(env, "CACHE", "node/corepack"), use: "seed" },
    ...placesFor("layer", [
      ...BROWSERS.flatMap((name) => [inXdg(env, "CACHE", name), inHome(env, "Library/Caches", name)]),
    ]),
    ...placesFor("read", [
      ...[".nvm", ".volta", ".fnm", ".nodenv", ".nvmrc", ".node-version", ".bun/install/global"].map((name) =>
        inHome(env, name),
      ),
      ...[inXdg(env, "DATA", "fnm"), inHome(env, "Library/Application Support/fnm")],
    ]),
  ],
  settings: (env) => [
    { path: inHome(env, ".npmrc"), variable: "NPM_CONFIG_USERCONFIG" },
    ...[".yarnrc", ".yarnrc.yml", ".bunfig.toml"].map((name) => ({ path: inHome(env, name) })),
    { path: inXdg(env, "CONFIG", "pnpm/rc") },
  ],
  loginVariables:
    /^(?:NPM_(?:AUTH_)?TOKEN|NODE_AUTH_TOKEN|YARN_NPM_AUTH_\w+|COREPACK_NPM_(?:TOKEN|PASSWORD)|npm_config_.*_auth\w*)$/i,
  viaProxy: ({ url, programs }, env) => ({
    ...appended(env, "NODE_OPTIONS", `--require ${JSON.stringify(path.join(programs, "sandbox-fetch.js"))}`),
    ...{ YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url },
  }),
  fromCache: { npm_config_prefer_offline: "true" },
  prefetch: {
    lock: "package-lock.json",
    command: 'for each; do npm cache add "$each"; done',
    packages: lockedPackages,
  },
};
