import { placesFor } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import { likeRbenv, prefixesOf } from "../installations.ts";
import { ini, toml } from "../manifests/formats.ts";
import type { SandboxNeeds } from "../sandbox.ts";
import { keeping } from "../settings.ts";

const pip = keeping(
  ini,
  `*/((extra.)?index(.url)?|no.index|find.links|trusted.host|cert|proxy|(default.)?timeout|retries|no.cache.dir|prefer.binary)
  */((only|no).binary|require.virtualenv|break.system.packages|disable.pip.version.check|root.user.action)`,
);

const uv = keeping(
  toml,
  `(pip/)?((extra-)?index-url|no-index|find-links|index-strategy|link-mode|exclude-newer) index/(name|url|default|explicit|format)
  native-tls offline allow-insecure-host python-(preference|downloads|install-mirror)`,
);

const poetry = keeping(
  toml,
  "virtualenvs/(create|in-project|prefer-active-python) installer/(parallel|max-workers) repositories/*/url keyring/enabled",
);

export const sandbox: SandboxNeeds = {
  usedBy:
    /\b(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[\w-]*\.txt)$|\b(?:pip3?|pipx|uvx?|poetry|pdm|tox|nox|hatch|pre-commit)\s/m,
  hosts: ["pypi.org", "files.pythonhosted.org"],
  registries:
    /(?:index[-_]url|find-links|^-[if] ).*(?:\n[ \t]+http.*)*|^\[\[(?:tool\.\w+\.)?(?:source|index)\]\][^[]*/gm,
  projectFiles: /(?:^|\/)(?:pyproject\.toml|uv\.toml|Pipfile|[\w-]*requirements[\w/-]*\.txt)$/,
  places: (env) => [
    { path: inXdg(env, "DATA", "virtualenvs"), use: "cache", variable: "WORKON_HOME" },
    ...placesFor(
      "seed",
      ["pip", "uv", "pypoetry/cache", "pypoetry/artifacts"].map((name) => inXdg(env, "CACHE", name)),
    ),
    ...placesFor("layer", [inXdg(env, "DATA", "uv/python"), inHome(env, ".local/lib")]),
    { path: inHome(env, ".python-version"), use: "read" },
  ],
  managers: (env) => [
    likeRbenv(env.PYENV_ROOT ?? inHome(env, ".pyenv")),
    { root: inHome(env, "Library/Python"), installations: ["*"] },
  ],
  settings: (env) => [
    ...[
      inXdg(env, "CONFIG", "pip/pip.conf"),
      inHome(env, ".pip/pip.conf"),
      inHome(env, "Library/Application Support/pip/pip.conf"),
    ].map((file) => ({ path: file, variable: "PIP_CONFIG_FILE", harmless: pip })),
    ...["/etc", "/etc/xdg/pip", ...prefixesOf(env, "pip")].map((folder) => ({
      path: `${folder}/pip.conf`,
      harmless: pip,
    })),
    { path: inXdg(env, "CONFIG", "uv/uv.toml"), variable: "UV_CONFIG_FILE", harmless: uv },
    { path: "/etc/uv/uv.toml", harmless: uv },
    { path: inXdg(env, "CONFIG", "pypoetry/config.toml"), harmless: poetry },
  ],
  loginFiles: (env) => [
    inHome(env, ".netrc"),
    inXdg(env, "CONFIG", "pypoetry/auth.toml"),
    inXdg(env, "DATA", "uv/credentials"),
  ],
  loginVariables: /^(?:UV_INDEX_\w+|POETRY_HTTP_BASIC_\w+)_(?:USERNAME|PASSWORD)$/,
};
