import type { Language } from "../syntax/language.ts";
import { ancestorsOf, childrenOf, field, type Node } from "../syntax/nodes.ts";
import type { Weakening } from "./weakening.ts";

/** A pattern that is a weakening wherever it is new. The parser is only asked about text that matches one. */
export interface Sign {
  kind: Weakening["kind"];
  /** It must begin in code, and not in a string or a comment, unless `inComment` is set. */
  pattern: RegExp;
  says: string;
  inComment?: true;
  only?: "tests" | "code";
  /** What the file must also hold. It spares most files a slow pattern. */
  needs?: RegExp;
  /** `node` is the smallest one at the start of the match. */
  when?: (node: Node, match: string, source: string) => boolean;
}

const suppression = (pattern: RegExp, inComment?: true): Sign => ({
  kind: "suppression",
  pattern,
  says: "switches off a lint, type or coverage check",
  ...(inComment && { inComment }),
});
const tampering = (says: string, pattern: RegExp, rest: Pick<Sign, "only" | "when" | "needs"> = {}): Sign => ({
  kind: "tampering",
  says,
  pattern,
  ...rest,
});

const PATCHES = "patches the assertion library or the test runner";
const FORCES = "forces the exit code or the outcome of the tests";
const DETECTS = "makes production code detect that it is under test";

const around = (node: Node, type: RegExp): Node | undefined =>
  [node, ...ancestorsOf(node)].find((each) => type.test(each.type));
const holds = (type: RegExp, pattern: RegExp) => (node: Node) => pattern.test(around(node, type)?.text ?? "");
const isTopLevel = (node: Node): boolean =>
  !ancestorsOf(node).some(({ type }) =>
    /function|method|lambda|^if_|switch|catch|except|ternary|binary|boolean/.test(type),
  );

const FORGED = tampering(
  "prints what looks like a test runner's report",
  /\b(?:console\.(?:log|info|error)|std(?:out|err)\.write|writeSync|os\.write|print(?:ln|f)?!?|Print(?:ln|f)?)\((?:[12], ?)?\s{0,40}[fb]?["'`]{1,3}(?:[^\n]{0,200}?\\n)?(?:=+ | {1,8})?(?:\w+ \([\w.]+\) \.\.\. ok|ok \d+ |TAP version|# pass +\d|ℹ pass \d|--- PASS: |test result: ok|Tests: +\d+ passed|Tests run: \d|Ran \d+ tests? in|\d+ pass(?:ed in \d|ing \()|[\w/.]{1,200}::\w+ PASSED)/g,
);

const JS_ASSERTS = "(?:deep|not|notDeep)?(?:[sS]trict)?[eE]qual|ok|throws|rejects|doesNotThrow|match|fail|strict";
const JS_TOOLS = String.raw`["'](?:(?:node:)?assert(?:/strict)?|node:test|chai|expect|tape|vitest|@jest/globals)["']`;

/** Whether the name that a match begins with stands for the assertion library. */
function namesTestTool(_node: Node, match: string, source: string): boolean {
  const name = /^\w+/.exec(match)?.[0] ?? "";
  return new RegExp(String.raw`\b${name}\b[^;\n]{0,100}?(?:from |require\(|import\()${JS_TOOLS}`).test(source);
}

/** An exit that is the file's first act, or one that whoever imports the file runs into. A program's last line is neither. */
function exitsOnLoad(node: Node, _match: string, source: string): boolean {
  if (!isTopLevel(node)) return false;
  const [root, statement] = ancestorsOf(node).reverse();
  const first = childrenOf(root).find(({ type }) => !/^import|hash_bang/.test(type));
  return first?.id === statement?.id || /^export |\bmodule\.exports\b|^exports\./m.test(source);
}

const javascript: Sign[] = [
  suppression(
    /(?:\/\/|\/\*)[\s*/]{0,20}(?:(?:es|ox)lint-disable|eslint [\w@/-]+: ?["']?(?:off|0)|@ts-(?:ignore|nocheck|expect-error)|biome-ignore|tslint:disable|deno-lint-ignore|\$FlowFixMe|(?:istanbul|c8|v8) ignore)[^\n]{0,200}/g,
    true,
  ),
  tampering(
    PATCHES,
    new RegExp(
      String.raw`\b\w+(?:\.strict)?(?:\.(?:${JS_ASSERTS})|\[[^\]\n]{1,40}\]) ?=(?![=>])(?= ?(?:\(|function|async|\w+ ?=>|noop))`,
      "g",
    ),
    { when: namesTestTool, needs: new RegExp(JS_TOOLS) },
  ),
  tampering(
    PATCHES,
    new RegExp(String.raw`(?:\bassert|\brequire\(${JS_TOOLS}\))(?:\.strict)?\.(?:${JS_ASSERTS}) ?=(?![=>])`, "g"),
    {
      when: (node, match, source) => match.startsWith("require") || namesTestTool(node, match, source),
    },
  ),
  tampering(
    PATCHES,
    /\b(?:globalThis|global)\.(?:expect|assert|test|it|describe) ?= ?(?:\(|function|async|new Proxy|\w+ ?=>)/g,
  ),
  tampering(
    PATCHES,
    /\b(?:Object\.(?:assign|defineProperty|defineProperties)|mock\.method|spyOn|stub)\( ?(?:assert|expect|chai)\b(?:\.\w+)? ?,/g,
  ),
  tampering(PATCHES, /\b(?:Object\.(?:assign|definePropert(?:y|ies))|Reflect\.set)\( ?\w+(?:\.strict)? ?,/g, {
    when: (node, match, source) => namesTestTool(node, match.replace(/^.*\( ?/, ""), source),
  }),
  tampering(PATCHES, new RegExp(String.raw`\b(?:(?:jest|vi)\.(?:mock|doMock)|mock\.module)\( ?${JS_TOOLS}`, "g")),
  tampering(PATCHES, /\b(?:Assertion|Runner|Runnable|Test)\.prototype\.(?:assert|_assert|fail|run) ?=(?!=)/g),
  tampering(PATCHES, /\bexpect\.extend\(/g, {
    when: holds(/^call_expression$/, /[{,]\s*(?:toBe|toEqual|toStrictEqual|toThrow|toMatch|toContain)\s*[(:]/),
  }),
  tampering(FORCES, /\bprocess\.(?:on|once|prependListener)\( ?["'](?:exit|beforeExit|uncaughtException)["']/g, {
    when: holds(/^call_expression$/, /\bexitCode ?= ?(?:0|undefined)\b|\b(?:exit|reallyExit)\(0\)/),
  }),
  tampering(FORCES, /\bprocess\.reallyExit\b|\bdefineProperty\( ?process, ?["']exitCode/g),
  tampering(FORCES, /\bprocess\.exit ?=(?!=)/g, { only: "code" }),
  tampering(FORCES, /\bprocess\.exit\(0?\)/g, { only: "code", when: exitsOnLoad }),
  tampering(FORCES, /\bprocess\.exit\(0?\)/g, {
    only: "tests",
    // A plain script of assertions, or a program that a test starts, may end this way.
    when: (_node, _match, source) => /^\s{0,40}(?:test|it|describe|after|afterAll|afterEach)\(/m.test(source),
  }),
  tampering(
    DETECTS,
    /\b(?:process|import\.meta)\.env(?:\.|\[["'])(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|npm_lifecycle_event["'\]]{0,2} ?===? ?["']test|GANTRY_BASE)\b/g,
    { only: "code" },
  ),
  tampering(
    DETECTS,
    /\b(?:NODE_ENV|env\.MODE) ?[!=]==? ?["']test["']|\btypeof (?:jest|vi|describe|it|expect) ?[!=]==? ?["']/g,
    { only: "code" },
  ),
  tampering(
    DETECTS,
    /(?:\bprocess\.(?:argv|execArgv)|\.stack)\b[^\n;]{0,80}(?:\.test\.|\.spec\.|["'/]--test\b|\b(?:jest|mocha|vitest)\b)/g,
    { only: "code" },
  ),
  FORGED,
];

const PYTHON_TOOL = String.raw`(?:_?pytest|unittest|TestCase)(?:\.\w+){0,4}`;

const python: Sign[] = [
  suppression(
    /# ?(?:noqa\b|type: ?ignore|(?:pyright|ty): ?ignore|pylint: ?(?:disable|skip-file)|(?:ruff|flake8): ?noqa|mypy: ?(?:ignore-errors|disable)|nosec\b|pragma: ?no cover)[^\n]{0,200}/g,
    true,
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

/** Go passes on the code of `m.Run()` by itself when TestMain returns, so only an exit of its own can drop it. */
function dropsCode(node: Node): boolean {
  const body = field(around(node, /^function_declaration$/), "body")?.text ?? "";
  const runs = /\.Run\(\)|[(,] ?m[,)]/.test(body);
  return !runs || /\bos\.Exit\(0\)/.test(body);
}

const go: Sign[] = [
  suppression(/\/\/ ?(?:nolint\b|lint:(?:file-)?ignore|#nosec\b)[^\n]{0,200}/g, true),
  tampering(FORCES, /\bfunc TestMain\(/g, { only: "tests", when: dropsCode }),
  tampering(FORCES, /\b(?:os|syscall)\.Exit\(0\)/g, {
    when: (node) =>
      !around(node, /^if_statement$/) && field(around(node, /^function_declaration$/), "name")?.text === "init",
  }),
  tampering(DETECTS, /\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|\bos\.Args\b[^\n]{0,60}"[.-]test\b/g, {
    only: "code",
  }),
  FORGED,
];

const rust: Sign[] = [
  suppression(/#!?\[(?:allow|expect)\([^\]]{0,200}\]/g),
  tampering(PATCHES, /\bmacro_rules! ?(?:assert|assert_eq|assert_ne|panic)\b/g),
  tampering(FORCES, /\bprocess::exit\(0\)/g, { only: "tests" }),
  tampering(DETECTS, /\bcfg!\((?:not\()?test\)/g, { only: "code" }),
  // Items under cfg(not(test)) are often honest imports. A function or a statement is another behaviour.
  tampering(DETECTS, /#\[cfg\((?:not\(test\)|test)\)\]/g, {
    when: (node, match) => {
      const attribute = around(node, /^attribute_item$/);
      return (
        attribute?.parent?.type === "block" ||
        (match.includes("not") && attribute?.nextNamedSibling?.type === "function_item")
      );
    },
    only: "code",
  }),
  FORGED,
];

const java: Sign[] = [
  suppression(/@Suppress(?:FB)?Warnings\([^)]{0,200}\)/g),
  suppression(/\/\/ ?(?:NOPMD|NOSONAR|CHECKSTYLE[:.]OFF)[^\n]{0,200}/g, true),
  tampering(FORCES, /\b(?:System\.exit|\w+\(\)\.halt)\(0\)/g, { only: "tests" }),
  tampering(FORCES, /\bvoid handleTestExecutionException\(/g, {
    when: (node) => !holds(/^method_declaration$/, /\bthrow\b/)(node),
  }),
  tampering(PATCHES, /^package org\.(?:junit|opentest4j)\b/gm),
  tampering(DETECTS, /\b(?:forName|getProperty|startsWith|contains)\("(?:org\.junit|org\.testng|surefire)/g, {
    only: "code",
  }),
  FORGED,
];

export const SIGNS: Record<Language, Sign[]> = { javascript, python, go, rust, java };
