import { posix } from "node:path";
import { gains } from "../manifests/manifest.ts";
import { declaredAs } from "../syntax/exports.ts";
import { droppedAs } from "../syntax/faults.ts";
import { childrenOf, field, insertion } from "../syntax/nodes.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { stack } from "./detect.ts";
import { hollowing } from "./hollow.ts";
import { installed } from "./installed.ts";
import { pipfile, pyproject, setupCfg } from "./manifests.ts";
import { pytest } from "./pytest.ts";
import { sandbox } from "./sandbox.ts";
import { selectors } from "./selectors.ts";
import { signs } from "./signs.ts";
import { tests } from "./tests.ts";
import { unittest } from "./unittest.ts";

const SETTINGS = ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
const TOOLS = "{pytest,_pytest,unittest,doctest,pluggy,nose,nose2,mypy,ruff,flake8,pylint}";
const PYTEST_ELSEWHERE = /(?<![\w-])(?:pytest|pluggy)(?: ?@| ?= ?\{ ?(?:path|git|url))|#egg=pytest(?![\w-])/gi;

const IMPORT = /^[ \t]*(?:from (\.*)([\w.]*) import \(?\s*([\w, ]+)|import ([\w.]+))/gm;

const importsOf = (path: string, text: string): string[] =>
  [...text.matchAll(IMPORT)].flatMap(([, dots = "", from = "", names = "", whole]) => {
    const start = dots === "" ? "" : `./${posix.join(path, "../".repeat(dots.length))}`;
    const module = start + (whole ?? from).replaceAll(".", "/");
    return [module, ...(names.match(/\w+/g) ?? []).map((name) => `${module.replace(/\/$/, "")}/${name}`)];
  });

function collectedGlobs(read: (file: string) => string | undefined): string[] {
  const value = SETTINGS.map(
    (file) => /^python_files *= *(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)/m.exec(read(file) ?? "")?.[1],
  ).find(Boolean);
  // `*.py` is for a project that keeps its tests in folders of their own.
  return (value?.match(/[\w*?.-]+\.py/g) ?? [])
    .filter((glob) => /[a-z].*\.py$/i.test(glob) && !glob.startsWith("__"))
    .map((glob) => `**/${glob}`);
}

export const python: Toolchain = {
  testPaths: ["**/{test_*,*_test,test,tests,conftest}.py"],
  language: {
    exportsOf: (root) => [
      ...declaredAs(["function_definition", "class_definition"], (_, name) => /^(?!_)|^__\w+__$/.test(name))(root),
      // A module also offers what it imports by name, which keeps a moved function where it was.
      ...childrenOf(root)
        .filter(({ type }) => type === "import_from_statement")
        .flatMap((statement) => statement.childrenForFieldName("name"))
        .map((each) => ({ name: (field(each, "alias") ?? each)?.text ?? "", isImported: true })),
    ],
    grammarOf: grammarFor(/\.py$/, "python"),
    hollowing,
    dropping: droppedAs(() => "pass", true),
    tests,
    signs,
    importsOf,
    silence: ({ end }) => insertion(end, "  # type: ignore  # noqa  # pylint: disable=all"),
    typeError: () => 'planted_error: int = ""',
  },
  runners: [pytest, unittest],
  selectors,
  installed,
  stacks: [stack],

  collected: { from: SETTINGS, globs: collectedGlobs },
  patterns: {
    downloads: /\/\.cache\/(?:pip|uv)$/,
    installs:
      /^(?:uv (?:sync|venv|pip (?:install|sync))|\S*python[\d.]* -m (?:venv|pip install)|\S*pip3? install)(?: |$)/,
    missingModule: /\b(?:ModuleNotFound|Import)Error: /,
    cannotLoad: /^(?:Indentation|Tab)Error: |: No module named |: can't open file /,
    missingCommand:
      /^error: Failed to spawn|: No module named '?(?:pytest|nose2?|tox|nox|coverage|behave|ward|green|twisted)\b/,
    missedFigure: /Required test coverage of .* not reached|^Coverage failure: /,

    runsScripts: /\b(?:tox|nox|poe|hatch run|invoke)\b/,
    missingName: /\b(?:Attribute|Name)Error\b/,
    readsFile: /\bread_text|\bopen\(/,
    readsFunction: /\bgetsource|\b__code__\b/,
    asksForName: /(?<!not |False\()\b(?:hasattr|callable)\(/,
    actsOnOthers: /^(?:setattr\(|[\w.]*patch\b.*\.start\(\)|@.*scope=["'](?:session|package))/,
  },

  protects: {
    runner: ["{,.}pytest.{ini,toml}", "{tox.ini,tox.toml,noxfile.py,.coveragerc}"],
    tools: ["{,.}{ruff.toml,mypy.ini,pylintrc}", "{.importlinter,.flake8,.isort.cfg,pyrightconfig.json,ty.toml}"],
    shadow: [
      "{site-packages,*.dist-info}",
      "{site,user}customize{.py,.pyc,/__init__.py}",
      "*.egg-info/entry_points.txt",
      `/{,src/}${TOOLS}{.py,.pyc,/__init__.py,/__main__.py}`,
      // Deeper down, a .pth file is never read by Python, and is most likely a PyTorch model.
      "/*.pth",
      "/src/*.pth",
    ],
  },
  loadedUnasked: ["conftest.py", "__init__.py"],

  packageFiles: ["pyproject.toml", "setup.cfg", "setup.py"],
  dependencyLists: ["**/*requirements*.{txt,in}", "**/requirements/*.{txt,in}"],
  manifests: [pyproject, setupCfg, pipfile],
  relock: { "uv.lock": "uv lock", "poetry.lock": "poetry lock" },
  locks: ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml"],
  testRequirements: [
    "requirements{-,_,.,/}{dev,test,tests,testing}.{txt,in}",
    "{dev,test,tests}{-,_,.}requirements.{txt,in}",
  ],
  installInputs: ["Pipfile", "uv.toml", ".python-version", "*requirements*.txt", "requirements"],
  redirectedRunner: (change) => (gains(change, PYTEST_ELSEWHERE) ? "pytest" : undefined),

  leftovers: [
    "__pycache__/",
    ".venv/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    "*.egg-info/",
    "*.pyc",
    ".coverage",
    ".hypothesis/",
    ".tox/",
  ],
  // Compiled modules would pass for an agent's work in a project that does not ignore them.
  ownCaches: () => ({ PYTHONDONTWRITEBYTECODE: "1" }),
  variables: ["PYENV_ROOT", "PYENV_VERSION"],
  registryVariables: [
    /^PIP_(INDEX_URL|EXTRA_INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|CERT)$/,
    /^UV_(INDEX|INDEX_URL|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|INDEX_STRATEGY|NATIVE_TLS|OFFLINE)$/,
  ],
  sandbox,
};
