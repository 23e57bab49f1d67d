import path from "node:path";
import * as z from "zod";
import { shellWord } from "../../system/text.ts";
import type { Folder, Project, Stack } from "../detection.ts";
import { hasSrcLayout, type Pyproject, pyprojectOf, pythonSetup, requirementFiles } from "./setup.ts";

const TEST_FILE = /^(?:test_.*|.*_test|tests?)\.py$/;
const SETTINGS_FILES = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini"];
const SAMPLED_TESTS = 20;
const RUFF_LIMITS = [
  "ruff check --no-fix --force-exclude --select C901,PLR0913,PLR0915",
  '--config "lint.mccabe.max-complexity=$GANTRY_MAX_CYCLOMATIC"',
  '--config "lint.pylint.max-args=$GANTRY_MAX_PARAMETERS"',
  '--config "lint.pylint.max-statements=$GANTRY_MAX_LENGTH"',
].join(" ");

function usesPytest(folder: Folder, tests: string[], isNamed: boolean): boolean {
  if (isNamed || folder.has("pytest.ini", "conftest.py", "tests/conftest.py")) return true;
  // unittest would find no test in a file of plain functions, and pass.
  return tests
    .slice(0, SAMPLED_TESTS)
    .some((file) => /^(?:import pytest|from pytest|(?:async )?def test)/m.test(folder.text(file)));
}

function unittestCommand(folder: Folder, tests: string[]): string | undefined {
  const [first] = tests;
  if (first === undefined) return undefined;
  if (folder.has("manage.py")) return "manage.py test";
  const home = path.posix.dirname(first);
  const top = first.split("/")[0] ?? "";
  // Discovery only enters folders that are packages.
  const start = home === "." || folder.has(`${top}/__init__.py`) ? "" : ` -s ${shellWord(top === "src" ? top : home)}`;
  const pattern = tests.every((file) => file.endsWith("_test.py")) ? " -p '*_test.py'" : "";
  return `-m unittest discover${start}${pattern}`;
}

function mypyCommand(folder: Folder, { tool }: Pyproject): string {
  const ini = ["mypy.ini", ".mypy.ini", "setup.cfg"].map((file) => folder.text(file)).join("\n");
  const namesFiles =
    (tool.mypy?.files ?? tool.mypy?.packages) !== undefined || /^\[mypy\][^[]*^(?:files|packages) *=/m.test(ini);
  if (namesFiles) return "mypy";
  return hasSrcLayout(folder) ? "mypy src" : "mypy .";
}

/** `testpaths` may also name the package itself, for its doctests. That must stay the developer's. */
function configuredTestGlobs(folder: Folder, { tool }: Pyproject): string[] {
  const settings = z.object({ testpaths: z.array(z.string()) }).safeParse(tool.pytest?.ini_options ?? tool.pytest);
  return (settings.data?.testpaths ?? [])
    .filter((each) => /test|spec/i.test(each) && !/(?:^|\/)tests?\/?$|\.py$/.test(each))
    .map((each) => path.posix.join(folder.path, each, "**"));
}

/** Tools that a check may call, and that can be installed by that name. */
const TOOLS = ["pytest", "coverage", "ruff", "flake8", "pylint", "black", "isort", "mypy", "pyright"];
const IN_ENVIRONMENT =
  /^(?:uv|poetry|pdm|pipenv) run(?: --(?:group|extra|python)[ =]\S+| --(?:frozen|locked|all-\w+|no-sync|dev))* (?!-)/;

const locally = (call: string): string =>
  call
    .replace(IN_ENVIRONMENT, "")
    .replace(/^python[\d.]* /, "python3 ")
    .replace(/^python3 -m (?=(?:ruff|flake8|pylint|black|isort|mypy|coverage)\b)/, "")
    // Unlike the program, the module finds the code of a project that is not installed.
    .replace(/^py\.?test(?= |$)/, "python3 -m pytest");

function toolsIn(calls: readonly string[]): string[] {
  const called = calls.map(locally).filter((call) => stack.programs?.test(call) && !stack.calls?.install?.test(call));
  return [
    ...TOOLS.filter((tool) => called.some((call) => new RegExp(`(?:^|-m )${tool}(?: |$)`).test(call))),
    ...(called.some((call) => /pytest.* --cov\b/.test(call)) ? ["pytest-cov"] : []),
  ];
}

function detect(folder: Folder, inCi: readonly string[]): Project {
  const pyproject = pyprojectOf(folder);
  const settings = [...SETTINGS_FILES, ...requirementFiles(folder)].map((file) => folder.text(file)).join("\n");
  const uncommented = settings.replace(/#.*/g, "");
  const isNamed = (tool: string): boolean => new RegExp(`\\b${tool}\\b`).test(uncommented);
  const tests = folder.files().filter((file) => TEST_FILE.test(path.posix.basename(file)));
  const uses = {
    pytest: usesPytest(folder, tests, isNamed("pytest")),
    ruff: isNamed("ruff") || folder.has("ruff.toml", ".ruff.toml"),
    mypy: isNamed("mypy(?![-_]extensions)") || folder.has("mypy.ini", ".mypy.ini"),
  };
  const tools = [...new Set([...(uses.pytest ? ["pytest"] : []), ...toolsIn(inCi)])];
  const { tool, steps } = pythonSetup(folder, pyproject, tools);
  const unit = uses.pytest ? "-m pytest" : unittestCommand(folder, tests);
  return {
    tool,
    cwd: folder.path,
    checks: { unit: unit && `python3 ${unit}` },
    suggestions: {
      lint: uses.ruff ? "ruff check --no-fix ." : undefined,
      types: uses.mypy ? mypyCommand(folder, pyproject) : undefined,
      architecture: isNamed("import-linter") ? "lint-imports" : undefined,
      complexity: uses.ruff ? { run: RUFF_LIMITS, files: ["**/*.py"] } : undefined,
    },
    brings: steps.length > 0 ? tools : [],
    setup: steps.length > 0 ? { run: steps.join(" && "), cwd: folder.path } : undefined,
    coversSubfolders: true,
    tests: configuredTestGlobs(folder, pyproject),
    notes: steps.length === 0 && tools.length > 0 ? [`the checks need ${tools.join(" and ")} on your PATH`] : [],
  };
}

export const stack: Stack = {
  name: "python",
  manifest: /^(?:pyproject\.toml|setup\.py|setup\.cfg|requirements(?:[-_]dev)?\.txt|pytest\.ini)$/,
  looseTests: TEST_FILE,
  typicalTests: ["test_a.py"],
  programs: new RegExp(`^(?:python[\\d.]*|py\\.test|lint-imports|${TOOLS.join("|")})(?: |$)`),
  calls: {
    install: /^(?:(?:python[\d.]* -m |uv )?pip[3x]? install|uv (?:sync|venv|python)|(?:poetry|pdm|pipenv) install)\b/,
    unit: /^(?:python[\d.]*|coverage run)(?: -\S+)*? (?:-m (?:pytest|unittest)|manage\.py test)(?: |$)|^py\.?test(?: |$)/,
    lint: /^(?:ruff check|flake8|pylint)(?: |$)(?!.*--exit-zero)/,
    format: /^(?:ruff format|black|isort)(?: |$)/,
    types: /^(?:mypy|pyright)(?: |$)/,
    architecture: /^lint-imports\b/,
  },
  locally,
  alsoNeeds: (call) => TOOLS.find((tool) => tool !== "pytest" && call.startsWith(`${tool} `)),
  detect,
};
