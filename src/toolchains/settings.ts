// What a sandboxed process sees of a user's settings file: only the keys that are known to be harmless.
import { withoutBom } from "../system/text.ts";
import { type Data, isData } from "./manifests/data.ts";
import type { Format } from "./manifests/formats.ts";

export interface Harmless {
  text: string;
  /** Nothing was taken out but comments. */
  isWhole: boolean;
}

export type SettingsFilter = (text: string) => Promise<Harmless>;

/** A harmless key can still carry a login: in an address, or as a property among Java's options. */
export const withoutLogins = (value: string): string =>
  value
    .replace(/(?<=:\/\/)[^/\s]*@/g, "")
    .replace(/(?<=:\/\/[^\s?"']*)\?[^\s"',|]*/g, "")
    .replace(
      /(?<![\w-])-D(?!(?:file\.encoding|user\.(?:language|country|timezone))=)[^\s=]+=(?:"[^"]*"|'[^']*'|\S)*/g,
      "",
    );

/** `keys` are patterns with spaces between them. */
const anyOf = (keys: string): string => `(?:${keys.trim().split(/\s+/).join("|")})`;

/** For a file with one setting on each line. Such dialects differ too much in their quoting for one reader to rewrite them. */
export function keepingLines(keys: string): SettingsFilter {
  const isHarmless = new RegExp(String.raw`^["']?${anyOf(keys)}["']?(?:\[\])?(?:\s*=|:?\s)`, "i");
  return (text) => {
    const lines = text
      .replace(/\\\r?\n\s*/g, "")
      .split(/\r\n?|\n/)
      .map((line) => line.replace(/(?:^|\s)[#;].*/, "").trim())
      .filter((line) => line !== "");
    const kept = lines.filter((line) => isHarmless.test(line)).map(withoutLogins);
    return Promise.resolve({ text: kept.map((line) => `${line}\n`).join(""), isWhole: kept.join() === lines.join() });
  };
}

/** `keys` match the whole path to a value, with `/` between its steps. A list is no step, and `*` is any one. */
export function keeping(format: Format, keys: string, empty = ""): SettingsFilter {
  const isHarmless = new RegExp(`^${anyOf(keys.replaceAll("*", "[^/]+"))}$`, "i");
  return async (text) => {
    let isWhole = true;
    const pruned = (value: unknown, path: string[]): unknown => {
      if (Array.isArray(value)) {
        const items = value.map((item) => pruned(item, path)).filter((item) => item !== undefined);
        return items.length > 0 ? items : undefined;
      }
      if (isData(value)) {
        // A key can be an address, too.
        const entries = Object.entries(value)
          .map(([key, item]) => [withoutLogins(key), pruned(item, [...path, key.replaceAll("/", "_")])])
          .filter(([, item]) => item !== undefined);
        return entries.length > 0 ? Object.fromEntries(entries) : undefined;
      }
      const kept = !isHarmless.test(path.join("/"))
        ? undefined
        : typeof value === "string"
          ? withoutLogins(value)
          : value;
      isWhole &&= kept === value;
      return kept;
    };
    // Of a file that cannot be read, nothing is known to be harmless.
    const data = await format.parse(withoutBom(text), "settings").catch(() => undefined);
    const kept = data && (pruned(data, []) as Data | undefined);
    return { text: (kept && (await format.print?.(kept))) ?? empty, isWhole: data !== undefined && isWhole };
  };
}
