import type { Env } from "../../system/env.ts";

// By name, since `npm run` also exports settings that name the user's checkout, such as npm_config_local_prefix.
const REGISTRY_SETTINGS = [
  /^p?npm_config_(registry|@[\w.-]+:registry|cafile|strict_ssl|offline|prefer_offline)$/i,
  /^(YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER|COREPACK_NPM_REGISTRY|BUN_CONFIG_REGISTRY)$/,
  /^PIP_(INDEX_URL|EXTRA_INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|CERT)$/,
  /^UV_(INDEX|INDEX_URL|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|INDEX_STRATEGY|NATIVE_TLS|OFFLINE)$/,
  /^(GOPROXY|GOPRIVATE|GONOPROXY|GOSUMDB|GONOSUMDB)$/,
  /^CARGO_(REGISTRIES_\w+_(INDEX|PROTOCOL)|REGISTRY_DEFAULT|NET_OFFLINE|HTTP_CAINFO)$/,
];

/**
 * Where packages come from. An address loses its login and is kept: without it, the install would turn to the
 * public registry, where a private package's name may be anybody's.
 */
export function registryEnv(env: Env): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && REGISTRY_SETTINGS.some((pattern) => pattern.test(name))
        ? [[name, value.replace(/:\/\/[^/\s]*@/g, "://")]]
        : [],
    ),
  );
}
