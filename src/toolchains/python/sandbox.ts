import { placesFor } from "../../ports/sandbox.ts";
import { inHome, inXdg } from "../../system/env.ts";
import type { SandboxNeeds } from "../sandbox.ts";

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
    ...placesFor(
      "read",
      [".pyenv", ".python-version", "Library/Python"].map((name) => inHome(env, name)),
    ),
  ],
  settings: (env) => [
    { path: inXdg(env, "CONFIG", "pip/pip.conf"), variable: "PIP_CONFIG_FILE" },
    { path: inHome(env, ".pip/pip.conf"), variable: "PIP_CONFIG_FILE" },
    { path: inHome(env, "Library/Application Support/pip/pip.conf"), variable: "PIP_CONFIG_FILE" },
    { path: inXdg(env, "CONFIG", "uv/uv.toml"), variable: "UV_CONFIG_FILE" },
    { path: inXdg(env, "CONFIG", "pypoetry/config.toml") },
    { path: "/etc/pip.conf" },
  ],
  loginFiles: (env) => [
    inHome(env, ".netrc"),
    inXdg(env, "CONFIG", "pypoetry/auth.toml"),
    inXdg(env, "DATA", "uv/credentials"),
  ],
  loginVariables: /^(?:UV_INDEX_\w+|POETRY_HTTP_BASIC_\w+)_(?:USERNAME|PASSWORD)$/,
};
