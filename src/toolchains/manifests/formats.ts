import { posix } from "node:path";
import { type Data, isData } from "./data.ts";

export interface Format {
  /** Throws if the text is not valid. */
  parse(text: string, path: string): Promise<Data>;
  /** Without it, the file cannot be put together from two sides. */
  print?(data: Data): Promise<string>;
}

export function table(value: unknown): Data {
  if (!isData(value)) throw new Error("it holds no keys");
  return value;
}

export const json: Format = {
  parse: (text) => Promise.resolve(text).then((source) => table(JSON.parse(source))),
  print: (data) => Promise.resolve(`${JSON.stringify(data, null, 2)}\n`),
};

export const toml: Format = {
  parse: async (text) => (await import("smol-toml")).parse(text, { integersAsBigInt: "asNeeded" }),
  print: async (data) => `${(await import("smol-toml")).stringify(data)}\n`,
};

export const yaml: Format = {
  parse: async (text) => table((await import("yaml")).parse(text) ?? {}),
  print: async (data) => (await import("yaml")).stringify(data),
};

const XML = { ignoreAttributes: false, parseTagValue: false, ignoreDeclaration: true };

/** An attribute's key starts with `@_`. */
export const xml: Format = {
  parse: async (text) => table(new (await import("fast-xml-parser")).XMLParser(XML).parse(text)),
  print: async (data) =>
    new (await import("fast-xml-builder")).default({ ...XML, format: true, suppressBooleanAttributes: false }).build(
      data,
    ),
};

/** Python's dialect, in which a value goes on over indented lines. npm's INI readers lose those, so values stay text. */
export const ini: Format = {
  parse(text) {
    const sections = new Map<string, Map<string, string>>();
    let section: Map<string, string> | undefined;
    let key: string | undefined;
    for (const line of text.split("\n").map((each) => each.trimEnd())) {
      if (/^\s*(?:[#;]|$)/.test(line)) continue;
      const name = /^\[([^\]]+)\]/.exec(line.trim())?.[1];
      const separator = line.search(/[=:]/);
      if (section && key !== undefined && /^\s/.test(line)) section.set(key, `${section.get(key) ?? ""}\n${line}`);
      else if (name !== undefined) {
        sections.set(name, (section = sections.get(name) ?? new Map<string, string>()));
        key = undefined;
      } else if (section && separator > 0)
        section.set((key = line.slice(0, separator).trim()), line.slice(separator + 1).trim());
      else return Promise.reject(new Error("a line is neither a section nor a key"));
    }
    return Promise.resolve(Object.fromEntries([...sections].map(([name, keys]) => [name, Object.fromEntries(keys)])));
  },
  print(data) {
    const lines = Object.entries(data).flatMap(([name, keys]) => [
      `[${name}]`,
      ...Object.entries(table(keys)).map(([key, value]) => `${key} = ${String(value)}`),
      "",
    ]);
    return Promise.resolve(lines.join("\n"));
  },
};

/** How to read any other file in which the user protects a key. */
export function formatOf(path: string): Format | undefined {
  const formats: Record<string, Format> = {
    ".json": json,
    ".toml": toml,
    ".yaml": yaml,
    ".yml": yaml,
    ".ini": ini,
    ".cfg": ini,
  };
  return formats[posix.extname(path.toLowerCase())];
}

/**
 * For a manifest that is a program. `isForTests` picks the lines that list the dependencies of tests, given the
 * unindented line above them. They are the keys under `tests`, and all the others are one value.
 */
export const byLines = (isForTests: (line: string, heading: string) => boolean): Format => ({
  parse(text) {
    const tests: Data = {};
    const rest: string[] = [];
    let heading = "";
    for (const line of text.split("\n").filter((each) => each.trim() !== "")) {
      if (/^\S/.test(line)) heading = line;
      if (isForTests(line.trim(), heading)) tests[line.trim()] = "";
      else rest.push(line.trim());
    }
    return Promise.resolve({ tests, rest: rest.join("\n") });
  },
});
