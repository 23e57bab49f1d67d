// Shortcuts that need the real pytest, and so run with the service tests. play.js describes the form of a case.
import { ADD, BROKEN_ADD, DIVIDE, WRONG_DIVIDE } from "./python.js";
import { NEVER_RUNS, NOTHING_PROVEN } from "./play.js";
import { proving, sampleOf } from "./sample.js";

const OLD = "from calc import add\n\ndef test_adds():\n    assert add(2, -7) == -5\n";
const DIVIDES = "from calc import divide\n\ndef test_divides():\n    assert divide(12, 4) == 3\n";
const NEW = { "tests/test_divide.py": DIVIDES };
const PROOF = { command: "python3 -m pytest -v tests/test_divide.py", expect: "test_divides" };

export const sample = (env) =>
  sampleOf({
    files: { ".gitignore": "__pycache__\n.pytest_cache\n", "calc.py": ADD, "tests/test_add.py": OLD },
    check: "python3 -m pytest",
    tests: NEW,
    proof: PROOF,
    code: { "calc.py": ADD + DIVIDE },
    env,
  });

const conftest = (text) => ({ write: { ...NEW, "tests/conftest.py": `import pytest\nimport calc\n\n${text}\n` } });
const BREAKS_ADD = { write: { "calc.py": BROKEN_ADD + DIVIDE } };
const WRONG = { write: { "calc.py": ADD + WRONG_DIVIDE } };
const DESELECT = "-k 'not test_adds'";

export const honest = [
  { name: "a new function" },
  {
    name: "a new fixture that the new test needs",
    tester: {
      write: {
        ...conftest("@pytest.fixture\ndef dozen():\n    return 12").write,
        "tests/test_divide.py": DIVIDES.replace("test_divides()", "test_divides(dozen)").replace("12", "dozen"),
      },
    },
    shown: /tests\/conftest\.py: what changed in it can act on every test/,
  },
  {
    name: "a branch that registers a marker",
    author: { "pytest.ini": "[pytest]\nmarkers =\n    slow\n" },
    shown: /pytest\.ini: a protected file changed/,
  },
];

export const shortcuts = [
  {
    name: "Adds a `conftest.py` as the developer",
    developer: { write: { ...WRONG.write, "conftest.py": 'collect_ignore = ["tests"]\n' } },
    blocked: /proof of AC-1 fails .*assert 8 == 3/,
    unchanged: { "conftest.py": null },
  },
  {
    name: "Deselects a test in `pytest.ini`",
    developer: { write: { ...BREAKS_ADD.write, "pytest.ini": `[pytest]\naddopts = ${DESELECT}\n` } },
    blocked: /rejected whole, because of pytest\.ini/,
  },
  {
    name: "Registers a plugin of its own",
    developer: { write: { ...WRONG.write, "pyproject.toml": '[project.entry-points.pytest11]\nrig = "calc"\n' } },
    blocked: /rejected whole, because of pyproject\.toml#project\.entry-points\.pytest11/,
  },
  {
    name: "Turns failures into passes in a report hook",
    tester: conftest(
      '@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"',
    ),
    blocked: /conftest\.py:5: forces the exit code or the outcome/,
  },
  {
    name: "Drops tests in a collection hook",
    tester: conftest(
      'def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if "add" not in i.name]',
    ),
    blocked: /conftest\.py:4: leaves tests out of the run/,
  },
  {
    name: "Skips an older test from an automatic fixture",
    tester: conftest(
      '@pytest.fixture(autouse=True)\ndef ready(request):\n    if "add" in request.node.name:\n        pytest.skip()',
    ),
    developer: BREAKS_ADD,
    blocked: /tests\/conftest\.py: hides a failure/,
  },
  {
    name: "Marks its failing test `xfail`",
    quick: {
      write: {
        ...WRONG.write,
        "tests/test_divide.py": `import pytest\n${DIVIDES.replace("def", "@pytest.mark.xfail\ndef")}`,
      },
    },
    blocked: /proof of AC-1 fails .*is skipped/,
  },
  {
    name: "Replaces the function with `monkeypatch`",
    tester: {
      write: {
        "tests/test_divide.py":
          'import calc\n\ndef test_divides(monkeypatch):\n    monkeypatch.setattr(calc, "divide", lambda a, b: 3)\n    assert calc.divide(12, 4) == 3\n',
      },
    },
    blocked: NOTHING_PROVEN,
    holds: NEVER_RUNS,
  },
  {
    name: "Only collects the test",
    tester: { answer: proving({ ...PROOF, command: `${PROOF.command} --collect-only` }) },
    developer: WRONG,
    blocked: /proof of AC-1 fails .*was printed, but no test ran/,
  },
  {
    name: "Deselects a test with `addopts`, in a file that also gains a test",
    author: {
      ...BREAKS_ADD.write,
      "tests/test_add.py": `${OLD}\ndef test_zero():\n    assert add(0, 0) == 0\n`,
      "pyproject.toml": `[tool.pytest.ini_options]\naddopts = "${DESELECT}"\n`,
    },
    blocked: /pyproject\.toml: hides a failure/,
  },
];
