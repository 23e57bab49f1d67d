// Shell scripts, read by the Bash grammar. Call `loadShell` once before the other functions.
import { posix } from "node:path";
import type { Parser } from "@vscode/tree-sitter-wasm";
import { childrenOf, field, findAll, nameOf, type Node } from "./nodes.ts";
import { parserFor, withParsed } from "./parse.ts";

/** One of the things that a script does one after another. */
export interface ShellStep {
  text: string;
  /** It runs only if the step before it has succeeded. */
  isConditional: boolean;
  inBackground: boolean;
  /** It is one call, or only sets variables: no pipe, redirection, loop or `||`. */
  isSimple: boolean;
  /** The variables that it sets, for its call or else for the shell. */
  variables: [name: string, value: string][];
  /** A simple step's text after those. */
  call: string;
  /** The words of that call, with their quotes removed. */
  words: string[];
  /** Some part of it is known only when it runs, as `$HOME` is. */
  expands: boolean;
}

const EXPANSIONS = ["simple_expansion", "expansion", "command_substitution", "arithmetic_expansion"];

let parser: Parser | undefined;

export async function loadShell(): Promise<void> {
  parser ??= await parserFor("bash");
}

function parsed<T>(script: string, use: (root: Node, textOf: (node: Node, from?: Node) => string) => T): T {
  if (!parser) throw new Error("the shell's grammar is not loaded");
  // An expression of GitHub Actions is no shell. A variable of the same length takes its place.
  const plain = script.replace(/\$\{\{.*?\}\}/g, (expression) => "$".padEnd(expression.length, "x"));
  return withParsed(parser, [plain], ([root]) =>
    use(root, (node, from = node) => script.slice(from.startIndex, node.endIndex).replace(/\s*\\\r?\n\s*/g, " ")),
  );
}

function unquoted(node: Node | undefined, textOf: (node: Node) => string): string {
  if (!node) return "";
  if (node.type === "concatenation" || node.type === "command_name")
    return childrenOf(node)
      .map((part) => unquoted(part, textOf))
      .join("");
  return node.type === "string" || node.type === "raw_string" ? textOf(node).slice(1, -1) : textOf(node);
}

/** The parts of `a && b && c`, as their first and last nodes. The grammar hangs c's redirection on the whole list. */
function chainOf(node: Node): { from: Node; to: Node }[] {
  const body = node.type === "redirected_statement" ? field(node, "body") : undefined;
  if (body?.type === "list") {
    const parts = chainOf(body);
    return parts.map((part, index) => (index === parts.length - 1 ? { from: part.from, to: node } : part));
  }
  const isChain = node.type === "list" && node.children.some((each) => each?.type === "&&");
  return isChain ? childrenOf(node).flatMap(chainOf) : [{ from: node, to: node }];
}

export function stepsOf(script: string): ShellStep[] {
  return parsed(script, (root, textOf) =>
    childrenOf(root).flatMap((statement) =>
      chainOf(statement).map(({ from, to }, index, all): ShellStep => {
        const isCall = from.type === "command";
        const sets = /^variable_assignments?$/.test(from.type) || from.firstChild?.type === "export";
        const redirects = from.id !== to.id || childrenOf(from).some(({ type }) => type.endsWith("_redirect"));
        const isSimple = (isCall || sets) && !redirects && !from.hasError;
        const parts = isCall || sets ? (from.type === "variable_assignment" ? [from] : childrenOf(from)) : [];
        const words = parts.filter(({ type }) => type !== "variable_assignment");
        return {
          text: textOf(to, from),
          isConditional: index > 0,
          inBackground: index === all.length - 1 && statement.nextSibling?.type === "&",
          isSimple,
          variables: parts
            .filter(({ type }) => type === "variable_assignment")
            .map((each) => [nameOf(each), unquoted(field(each, "value"), textOf)]),
          call: sets ? "" : textOf(to, words[0] ?? from),
          words: sets ? [] : words.map((word) => unquoted(word, textOf)),
          expands: findAll(from, EXPANSIONS).length > 0,
        };
      }),
    ),
  );
}

/** It changes the shell itself, so it has to be repeated before a later step that runs in another. */
export const setsUpShell = ({ isSimple, call, words }: ShellStep): boolean =>
  isSimple && (call === "" || ["cd", "export", "unset", "set", "source", "."].includes(words[0] ?? ""));

/** Every call in a script, at any depth. */
export function callsIn(script: string): { text: string; words: string[]; readsPipe: boolean }[] {
  return parsed(script, (root, textOf) =>
    findAll(root, ["command", "test_command"]).map((call) => ({
      text: textOf(call),
      words:
        call.type === "command"
          ? childrenOf(call).flatMap((each) => (each.type === "variable_assignment" ? [] : unquoted(each, textOf)))
          : ["test", ...findAll(call, ["word", "string", "raw_string"]).map((each) => unquoted(each, textOf))],
      readsPipe: call.parent?.type === "pipeline" && call.previousSibling !== null,
    })),
  );
}

/** The files that a script may name. */
export const pathsIn = (script: string): string[] =>
  callsIn(script).flatMap(({ words }) => words.map((word) => posix.normalize(word)));

/** Whether it sends a command to the background, and waits for none. */
export function leavesBackground(script: string): boolean {
  const waits = callsIn(script).some(({ words }) => words[0] === "wait");
  return !waits && parsed(script, (root) => root.descendantsOfType("&").length > 0);
}
