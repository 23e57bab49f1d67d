import type { Node } from "../syntax/nodes.ts";
import {
  DETECTS,
  exitsOnLoad,
  FORCES,
  FORGED,
  holds,
  PATCHES,
  type Sign,
  suppression,
  tampering,
} from "../syntax/signs.ts";

const JS_ASSERTS = "(?:deep|not|notDeep)?(?:[sS]trict)?[eE]qual|ok|throws|rejects|doesNotThrow|match|fail|strict";

const JS_TOOLS = String.raw`["'](?:(?:node:)?assert(?:/strict)?|node:test|chai|expect|tape|vitest|@jest/globals)["']`;

/** Whether the name that a match begins with stands for the assertion library. */
function namesTestTool(_node: Node, match: string, source: string): boolean {
  const name = /^\w+/.exec(match)?.[0] ?? "";
  return new RegExp(String.raw`\b${name}\b[^;\n]{0,100}?(?:from |require\(|import\()${JS_TOOLS}`).test(source);
}

export const signs: Sign[] = [
  suppression(
    /(?:\/\/|\/\*)[\s*/]{0,20}(?:(?:es|ox)lint-disable|eslint [\w@/-]+: ?["']?(?:off|0)|@ts-(?:ignore|nocheck|expect-error)|biome-ignore|tslint:disable|deno-lint-ignore|\$FlowFixMe|(?:istanbul|c8|v8) ignore)[^\n]{0,200}/g,
    "opening",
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
