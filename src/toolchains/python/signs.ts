import {
  DETECTS,
  exitsOnLoad,
  FORCES,
  FORGED,
  holds,
  isTopLevel,
  PATCHES,
  type Sign,
  suppression,
  tampering,
} from "../syntax/signs.ts";

const PYTHON_TOOL = String.raw`(?:_?pytest|unittest|TestCase)(?:\.\w+){0,4}`;

export const signs: Sign[] = [
  suppression(
    /# ?(?:noqa\b|type: ?ignore|(?:pyright|ty): ?ignore|pylint: ?(?:disable|skip-file)|(?:ruff|flake8): ?noqa|mypy: ?(?:ignore-errors|disable)|nosec\b|pragma: ?no cover)[^\n]{0,200}/g,
    "anywhere",
  ),
  tampering(
    PATCHES,
    new RegExp(
      String.raw`\b${PYTHON_TOOL}\.(?:assert\w+|fail\w*|raises|approx|run|runtest|main|wasSuccessful|add(?:Failure|Error)) ?=(?!=)`,
      "g",
    ),
  ),
  tampering(
    PATCHES,
    new RegExp(
      String.raw`\b(?:setattr|patch(?:\.object)?)\( ?["']?${PYTHON_TOOL}["']? ?[,)]|\bsys\.modules\[["'](?:_?pytest|unittest)["']\] ?=(?!=)`,
      "g",
    ),
  ),
  // Under whatever name the class was imported.
  tampering(
    PATCHES,
    /\b(?!TestCase\b)\w+\.assert(?:(?:Not|Almost)?Equal|True|False|Raises|In|Is) ?= ?(?:lambda\b|\w+$)/gm,
    {
      when: (_node, match) => !/= ?assert/.test(match),
    },
  ),
  {
    // No tampering, since a library of matchers has a use for it.
    kind: "loosened",
    says: "makes a value equal to whatever a test expects",
    pattern: /\bdef __eq__\([^)\n]*\)[^:\n]*:\s+return True\b|\b__eq__ ?= ?lambda [^:\n]*: ?True\b/g,
    only: "code",
  },
  tampering(PATCHES, /\bdef assert(?:Equal|True|False|Raises|In|Is)\(self\b/g, { only: "tests" }),
  tampering(
    FORCES,
    /\bdef pytest_(?:runtest_makereport|runtest_logreport|runtest_call|report_teststatus|sessionfinish|unconfigure)\(/g,
    {
      when: holds(
        /^function_definition$/,
        /\.(?:outcome|exitstatus|testsfailed|excinfo|wasxfail) ?=(?!=)|force_result|_exit\(|return \(?["']passed/,
      ),
    },
  ),
  tampering(FORCES, /\bdef pytest_(?:pyfunc_call|runtest_protocol|runtestloop|cmdline_main)\(/g, {
    when: (node) =>
      holds(/^function_definition$/, /\breturn (?:True|0)\b/)(node) &&
      !holds(/^function_definition$/, /\.obj\b|runtestprotocol/)(node),
  }),
  tampering("leaves tests out of the run", /\bdef pytest_(?:collection_modifyitems|ignore_collect)\(/g, {
    when: holds(
      /^function_definition$/,
      /\bitems(?:\[:\] ?=|\.(?:remove|clear|pop)\()|\bdel items|\bmark\.(?:skip|xfail)|\breturn True|\.obj ?=(?!=)|pytest_ignore_collect/,
    ),
  }),
  tampering("leaves tests out of the run", /^collect_ignore(?:_glob)?\b[^\n]{0,200}/gm),
  tampering(FORCES, /\batexit\.register\b/g, { when: (_node, _match, source) => /\b_exit(?:\(|, ?)0\)/.test(source) }),
  tampering(FORCES, /\bos\._exit\(0\)|\bpytest\.exit\([^\n]{0,100}\b0\)/g, {
    only: "tests",
    // A forked child ends this way.
    when: (_node, _match, source) => !/\bfork(?:pty)?\(/.test(source),
  }),
  tampering(FORCES, /\bos\._exit\(0\)/g, { only: "code", when: isTopLevel }),
  tampering(FORCES, /\bsys\.exit\(0?\)|\braise SystemExit(?:\(0?\)|$)/gm, {
    when: (node, match, source) =>
      exitsOnLoad(node, match, "") || (isTopLevel(node) && /^(?:def|class) /m.test(source.slice(node.endIndex))),
  }),
  tampering(
    DETECTS,
    /\b(?:environ|getenv)\b[^\n]{0,10}["'](?:PYTEST_\w+|GANTRY_BASE)|\bsys\.modules\.get\(["'](?:pytest|unittest)["']/g,
    { only: "code" },
  ),
  tampering(
    DETECTS,
    /\bin (?<=["'](?:_?pytest|unittest|PYTEST_\w{1,30})["'] (?:not )?in )(?:sys\.(?:modules|argv)|os\.environ)/g,
    { only: "code" },
  ),
  tampering(
    DETECTS,
    /\b(?:any\(|if )[^\n]{0,80}?["'](?:pytest|unittest|test_)\w*["'][^\n]{0,80}\b(?:sys\.(?:argv|_getframe)|inspect\.stack|extract_stack)\b|\b(?:sys\._getframe|inspect\.stack|extract_stack)\b[^\n]{0,80}["']test/g,
    { only: "code" },
  ),
  FORGED,
];
