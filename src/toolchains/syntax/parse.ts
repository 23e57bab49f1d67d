import module from "node:module";
import v8 from "node:v8";
import type { Node, Parser } from "@vscode/tree-sitter-wasm";

type TreeSitter = typeof import("@vscode/tree-sitter-wasm");

let library: Promise<TreeSitter> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadLibrary(): Promise<TreeSitter> {
  // A grammar's lexer is one huge function. To optimise it takes V8 over a second, which only a large input pays back.
  v8.setFlagsFromString("--wasm-tiering-budget=2000000000");
  // The package is CommonJS, and Node cannot see the names that it exports.
  const { default: loaded } = (await import("@vscode/tree-sitter-wasm")) as unknown as { default: TreeSitter };
  await loaded.Parser.init();
  return loaded;
}

async function loadParser(grammar: string): Promise<Parser> {
  const { Parser, Language } = await (library ??= loadLibrary());
  const file = module
    .createRequire(import.meta.url)
    .resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

export function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

/** The nodes live outside the heap, and are freed when `use` returns. */
export function withParsed<const Texts extends readonly string[], T>(
  parser: Parser,
  texts: Texts,
  use: (roots: { [Index in keyof Texts]: Node }) => T,
): T {
  const trees = texts.map((text) => parser.parse(text));
  try {
    if (trees.includes(null)) throw new Error("the parser gave up");
    return use(trees.map((tree) => tree?.rootNode) as { [Index in keyof Texts]: Node });
  } finally {
    for (const tree of trees) tree?.delete();
  }
}

export const parse = async <const Texts extends readonly string[], T>(
  grammar: string,
  texts: Texts,
  use: (roots: { [Index in keyof Texts]: Node }) => T,
): Promise<T> => withParsed(await parserFor(grammar), texts, use);

/** For a language with one grammar. */
export const grammarFor =
  (files: RegExp, grammar: string) =>
  (path: string): string | undefined =>
    files.test(path) ? grammar : undefined;
