import fs from "node:fs";
import path from "node:path";
import { type Place, placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import { parseJson } from "../../system/fenced.ts";
import { readIfThere } from "../../system/files.ts";
import { expand, likeRbenv, prefixesOf } from "../installations.ts";
import { toml, yaml } from "../manifests/formats.ts";
import { appended, type SandboxNeeds } from "../sandbox.ts";
import { keeping, keepingLines } from "../settings.ts";

const npm = keepingLines(String.raw`
  (@[\w.-]+:)?registry replace-registry-host disturl \w+_(mirror|binary_site)(?=["']?[\s=]+["']?https?:) (https?-|no-?)?proxy
  strict-ssl cafile ca prefix globalconfig cache store-dir fetch-(retries|timeout|retry-\w+) network-(timeout|concurrency) maxsockets
  offline prefer-(offline|online) ignore-(scripts|engines) engine-strict (legacy-peer|strict-peer)-(deps|dependencies) auto-install-peers
  node-linker shamefully-hoist install-(links|strategy) package-lock lockfile-version save-(exact|prefix) before min(imum)?-release-age
  update-notifier audit fund loglevel progress color script-shell python`);

const yarn = keeping(
  yaml,
  `(npmScopes/*/)?npmRegistryServer https?Proxy (https)?caFilePath unsafeHttpWhitelist http(Timeout|Retry) nodeLinker
  enable(Telemetry|GlobalCache|StrictSsl|Scripts|Mirror) npmMinimalAgeGate`,
);

const bun = keeping(
  toml,
  "telemetry install/(registry|scopes/*)(/url)? install/(exact|cafile|linker|minimumReleaseAge)",
);

const cachesNamed = (env: Env, name: string): string[] => [
  inXdg(env, "CACHE", name),
  inHome(env, "Library/Caches", name),
];

/** `playwright install` takes a lock in its folder even with nothing to fetch, so that is the copy's, around the user's browsers. */
const playwrightPlaces = (env: Env): Place[] =>
  cachesNamed(env, "ms-playwright")
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder): Place[] => [
      { path: folder, use: "cache", variable: env.PLAYWRIGHT_BROWSERS_PATH ? undefined : "PLAYWRIGHT_BROWSERS_PATH" },
      ...placesFor(
        "read",
        expand(folder, "*/INSTALLATION_COMPLETE").map((mark) => path.dirname(mark)),
      ),
    ]);

/** npm 11 warns of the old name at every call, and an earlier node-gyp knows no other. */
function nodeGypVariable(env: Env): string {
  const [npm = ""] = prefixesOf(env, "npm");
  const source = npm && readIfThere(path.join(npm, "node_modules/node-gyp/lib/node-gyp.js"));
  return source?.includes("npm_package_config_node_gyp_") ? "npm_package_config_node_gyp_devdir" : "npm_config_devdir";
}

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
  fetchedBeforehand: {
    sign: /\bDownloading .* from https:\/\/cdn\.playwright\.dev\//,
    advice: "run `npx playwright install` in your checkout, so that gantry can use those browsers",
  },
  registries: /^.*(?:registry|RegistryServer|disturl|_mirror)"?\s*[=: ].*|^\s*"?resolved"?:? "http\S+\.tgz/gim,
  projectFiles: /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|package-lock\.json|yarn\.lock)$/,
  places: (env) => [
    { path: inHome(env, ".npm"), use: "cache", variable: "npm_config_cache" },
    { path: inHome(env, ".yarn/berry"), use: "cache", variable: "YARN_GLOBAL_FOLDER" },
    { path: inHome(env, ".bun/install/cache"), use: "cache", variable: "BUN_INSTALL_CACHE_DIR" },
    { path: path.join(env.PNPM_HOME ?? inXdg(env, "DATA", "pnpm"), "store"), use: "cache" },
    // On macOS, node-gyp does not follow XDG_CACHE_HOME.
    { path: inXdg(env, "CACHE", "node-gyp"), use: "cache", variable: nodeGypVariable(env) },
    ...placesFor("seed", [inHome(env, ".npm/_cacache"), inXdg(env, "CACHE", "yarn"), inXdg(env, "CACHE", "node-gyp")]),
    ...(env.COREPACK_HOME ? [{ path: env.COREPACK_HOME, use: "cache", variable: "COREPACK_HOME" } as const] : []),
    { path: env.COREPACK_HOME ?? inXdg(env, "CACHE", "node/corepack"), use: "seed" },
    ...playwrightPlaces(env),
    ...placesFor(
      "layer",
      ["puppeteer", "Cypress"].flatMap((name) => cachesNamed(env, name)),
    ),
    ...placesFor(
      "read",
      [".nvmrc", ".node-version", ".bun/install/global/node_modules"].map((name) => inHome(env, name)),
    ),
  ],
  managers: (env) => [
    {
      root: env.NVM_DIR ?? inHome(env, ".nvm"),
      parts: ["{nvm.sh,nvm-exec,bash_completion,alias}"],
      installations: ["versions/*/*"],
    },
    {
      root: env.VOLTA_HOME ?? inHome(env, ".volta"),
      parts: ["{bin,layout.v*}", "tools/{user,inventory,shared}"],
      installations: ["tools/image/*/*"],
    },
    ...[inHome(env, ".fnm"), inXdg(env, "DATA", "fnm"), inHome(env, "Library/Application Support/fnm")].map((root) => ({
      root,
      parts: ["fnm"],
      installations: ["node-versions/*/installation", "aliases/*"],
    })),
    likeRbenv(inHome(env, ".nodenv")),
  ],
  settings: (env) => [
    { path: inHome(env, ".npmrc"), variable: "NPM_CONFIG_USERCONFIG", harmless: npm },
    ...prefixesOf(env, "node")
      .flatMap((prefix) => ["etc/npmrc", "lib/node_modules/npm/npmrc"].map((name) => path.join(prefix, name)))
      .map((file) => ({ path: file, harmless: npm })),
    ...["/etc/npmrc", inHome(env, ".yarnrc"), inXdg(env, "CONFIG", "pnpm/rc")].map((file) => ({
      path: file,
      harmless: npm,
    })),
    { path: inHome(env, ".yarnrc.yml"), harmless: yarn },
    { path: inHome(env, ".bunfig.toml"), harmless: bun },
  ],
  loginVariables:
    /^(?:NPM_(?:AUTH_)?TOKEN|NODE_AUTH_TOKEN|YARN_NPM_AUTH_\w+|COREPACK_NPM_(?:TOKEN|PASSWORD)|npm_config_.*_auth\w*)$/i,
  variables: (env) => ({
    // Otherwise Turborepo keeps the proxy's and the caches' variables from its tasks.
    TURBO_ENV_MODE: env.TURBO_ENV_MODE ?? "loose",
    // Playwright would spend seconds on each browser that this project does not use, trying to delete it.
    PLAYWRIGHT_SKIP_BROWSER_GC: "1",
  }),
  viaProxy: ({ url, programs }, env) => ({
    ...appended(env, "NODE_OPTIONS", `--require ${JSON.stringify(path.join(programs, "sandbox-fetch.js"))}`),
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
  }),
  fromCache: { npm_config_prefer_offline: "true" },
  prefetch: {
    lock: "package-lock.json",
    command: 'for each; do npm cache add "$each"; done',
    packages: lockedPackages,
  },
};
