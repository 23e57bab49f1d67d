import type { Data } from "../manifests/data.ts";
import { table } from "../manifests/formats.ts";
import type { Manifest } from "../manifests/manifest.ts";

const TOKEN = /#\[(=*)\[[^]*?\]\1\]|#.*|"(?:\\[^]|[^"\\])*"|\[(=*)\[[^]*?\]\2\]|[()]|(?:\\.|[^\s()"#\\])+/g;
const FOR_TESTS = /^(?:add_test|enable_testing|set_tests_properties|\w+_(?:discover|add)_tests)$/;
/** These are for tests when their first argument is. */
const ABOUT_TARGET = /^(?:add_executable|add_subdirectory|include|find_package|target_\w+|set_target_properties)$/;

/** The file's commands, without comments: each as its name in lower case, its arguments and its text. */
function commandsIn(source: string): { name: string; words: string[]; text: string }[] {
  const commands = [];
  let name = "";
  let words = [] as string[];
  let start = 0;
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (token === "(") depth += 1;
    else if (token === ")" && (depth -= 1) === 0) commands.push({ name, words, text: source.slice(start, index + 1) });
    else if (depth === 0) [name, words, start] = [token.toLowerCase(), [], index];
    else words.push(token);
  }
  if (depth !== 0) throw new Error("a bracket is not closed");
  return commands;
}

/** The commands that build and register tests are the keys under `tests`, and all the others are one value. */
function split(source: string): Data {
  const tests: Record<string, string> = {};
  const rest: string[] = [];
  let loops = 0;
  for (const { name, words, text } of commandsIn(source)) {
    if (/^(?:end)?(?:foreach|while|function|macro)$/.test(name)) loops += name.startsWith("end") ? -1 : 1;
    const subject = words.find((word) => word !== "NAME") ?? "";
    const key = `${name} ${subject}`.trim();
    if (loops > 0 || !(FOR_TESTS.test(name) || (ABOUT_TARGET.test(name) && /test|catch2/i.test(subject))))
      rest.push(text);
    else tests[key] = Object.hasOwn(tests, key) ? `${tests[key] ?? ""}\n${text}` : text;
  }
  return { tests, rest: rest.join("\n") };
}

/** A tester may build and register new tests here. Only a person may take a test out, or change how it is run. */
export const cmakeLists: Manifest = {
  name: /^cmakelists\.txt$/,
  format: {
    parse: (source) => Promise.resolve(source).then(split),
    print: ({ rest, tests }) => Promise.resolve(`${[rest, ...Object.values(table(tests ?? {}))].join("\n")}\n`),
  },
  parts: {
    runner: [["tests", /^(?:add_test|enable_testing|set_tests_properties|\w+_tests)\b/]],
    "test-dependency": [["tests"]],
  },
  partOfNew: ([part], text) =>
    part === "tests" && !/\b(?:DISABLED|SKIP_\w+)\b/.test(String(text)) ? "test-dependency" : undefined,
};
