import type { Keys } from "../manifests/data.ts";
import { ini, toml } from "../manifests/formats.ts";
import { ANY, type Manifest, oneOf } from "../manifests/manifest.ts";

const TEST_GROUP = /^(?:dev|develop|development|tests?|testing)$/i;

const PYTHON_RUNNER = /^(?:pytest|pluggy)$/i;

const installsForAll = (keys: Keys): boolean => keys.includes("pytest11");

export const pyproject: Manifest = {
  name: /^pyproject\.toml$/,
  whenNew: "graft",
  installsForAll,
  format: toml,
  parts: {
    runner: [
      ["tool", oneOf("pytest coverage tox nox poe taskipy")],
      ["tool", "hatch", "envs", ANY, "scripts"],
      ["tool", "pdm", "scripts"],
      ["tool", "uv", "sources", PYTHON_RUNNER],
      ["tool", "uv", "override-dependencies"],
      ["project", "entry-points", "pytest11"],
      ["tool", "poetry", "plugins", "pytest11"],
    ],
    tools: [["tool", oneOf("ruff mypy pyright basedpyright ty pylint flake8 black isort")]],
    "test-dependency": [
      ["dependency-groups"],
      ["project", "optional-dependencies", TEST_GROUP],
      ["tool", "poetry", "group", TEST_GROUP],
      ["tool", oneOf("poetry uv pdm"), "dev-dependencies"],
    ],
    dependency: [
      ["project", oneOf("dependencies optional-dependencies requires-python")],
      ["tool", "poetry", oneOf("dependencies group extras source")],
      ["tool", "uv", "sources"],
    ],
  },
};

export const setupCfg: Manifest = {
  name: /^setup\.cfg$/,
  whenNew: "graft",
  installsForAll,
  format: ini,
  parts: {
    runner: [[oneOf("(?:tool:)?pytest coverage:.* tox:.* testenv.* nosetests")], ["options.entry_points", "pytest11"]],
    tools: [[oneOf("flake8 mypy.* pylint.* pycodestyle (?:tool:)?isort")]],
    "test-dependency": [
      ["options.extras_require", TEST_GROUP],
      ["options", "tests_require"],
    ],
  },
};

export const pipfile: Manifest = {
  name: /^pipfile$/,
  whenNew: "graft",
  installsForAll,
  format: toml,
  parts: { runner: [["scripts"]], "test-dependency": [["dev-packages"]], dependency: [["packages"]] },
};
