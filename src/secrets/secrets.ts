import fs from "node:fs";
import path from "node:path";
import type { Env } from "../system/env.ts";
import { listFolder } from "../system/files.ts";
import { type Secrecy, secrecyOf, withPassword } from "./values.ts";

const CHUNK = 1024 * 1024;

/** The user's own settings, which a later supervisor must run as they were written. */
const SETTINGS = new Set(["config", "pipeline", "agent"]);
/** What gantry runs or compares, where a password that is also a word is more likely that word. */
const LITERAL = new Set(["command", "expect", "ticket", "criteria"]);

const longestFirst = (values: readonly string[]): string[] =>
  [...new Set(values)].sort((one, other) => other.length - one.length);

const masked = (text: string, values: readonly string[]): string =>
  values.reduce((rest, value) => rest.replaceAll(value, "***"), text);

/** A value as it reads in an address, in hex, and inside a longer text in Base64, where it can start at three offsets. */
function encodingsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const inBase64 = [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    // A shorter part of the value may occur by chance.
    return whole.length < 9 ? [] : [whole.toString("base64"), whole.toString("base64url")];
  });
  return [encodeURIComponent(bytes.toString()), bytes.toString("hex"), bytes.toString("base64"), ...inBase64];
}

/** The secret values that gantry knows of, and the means to keep them out of what it stores and prints. */
export class Secrets {
  #values: string[] = [];
  #distinct: string[] = [];
  readonly #files = new Map<string, string>();

  constructor(env: Env) {
    const values = Object.entries(env).flatMap(([name, text = ""]) => withPassword({ name, text }));
    this.learn(values.map((value) => [value.text, secrecyOf(value, false)]));
  }

  learn(values: readonly (readonly [string, Secrecy])[]): void {
    const forms = (wanted: Secrecy): string[] =>
      // Agents' logs are often JSON, where quotes and line ends are escaped.
      values.flatMap(([text, secrecy]) => (secrecy === wanted ? [text, JSON.stringify(text).slice(1, -1)] : []));
    const encoded = values.flatMap(([text, secrecy]) => (secrecy === "distinct" ? encodingsOf(text) : []));
    this.#distinct = longestFirst([...this.#distinct, ...forms("distinct"), ...encoded]);
    this.#values = longestFirst([...this.#values, ...this.#distinct, ...forms("word")]);
  }

  /** A file that is secret as a whole, by git's id for its content. */
  learnFile(blob: string, name: string): void {
    this.#files.set(blob, name);
  }

  fileWith(blob: string): string | undefined {
    return this.#files.get(blob);
  }

  /** The distinct secrets in `text`, each in the form that it has there. */
  foundIn(text: string): string[] {
    return this.#distinct.filter((value) => text.includes(value));
  }

  occurIn(text: string): boolean {
    return this.#distinct.some((value) => text.includes(value));
  }

  /** For text that must keep its meaning, where a short password may just as well be an ordinary word. */
  maskDistinct(text: string): string {
    return masked(text, this.#distinct);
  }

  mask(text: string): string {
    return masked(text, this.#values);
  }

  /** Blanks secrets as `maskLogs` does, so that each byte keeps its place. */
  blank(bytes: Buffer): Buffer {
    for (const needle of this.#values.map((value) => Buffer.from(value)))
      for (let at = bytes.indexOf(needle); at !== -1; at = bytes.indexOf(needle, at + needle.length))
        bytes.fill("*", at, at + needle.length);
    return bytes;
  }

  /**
   * A copy of an event or a message with every string masked, whatever its field. A password that is also a word is
   * masked only in prose: text with a space in it, unless `isProse` says otherwise. So it breaks no path or id.
   */
  maskProse<T>(value: T, isProse?: boolean): T {
    if (typeof value === "string")
      return ((isProse ?? /\s/.test(value)) ? this.mask(value) : this.maskDistinct(value)) as T;
    if (typeof value !== "object" || value === null || this.#values.length === 0) return value;
    if (Array.isArray(value)) return value.map((item: unknown) => this.maskProse(item, isProse)) as T;
    const isEvent = "type" in value;
    const entries = Object.entries(value as Record<string, unknown>).map(([key, item]) => [
      key,
      isEvent && SETTINGS.has(key) ? item : this.maskProse(item, isProse ?? (LITERAL.has(key) ? false : undefined)),
    ]);
    return Object.fromEntries(entries) as T;
  }

  /** Overwrites secrets in place, so that logs of any size need no second copy. */
  maskLogs(folder: string): void {
    if (this.#values.length === 0) return;
    const needles = this.#values.map((value) => Buffer.from(value));
    const buffer = Buffer.allocUnsafe(CHUNK + (needles[0]?.length ?? 0));
    for (const name of listFolder(folder)) {
      const file = path.join(folder, name);
      if (!fs.lstatSync(file).isFile()) continue;
      const fd = fs.openSync(file, "r+");
      try {
        for (let offset = 0, size; (size = fs.readSync(fd, buffer, 0, buffer.length, offset)) > 0; offset += CHUNK) {
          const chunk = buffer.subarray(0, size);
          for (const needle of needles) {
            for (let at = chunk.indexOf(needle); at !== -1; at = chunk.indexOf(needle, at + needle.length)) {
              fs.writeSync(fd, Buffer.alloc(needle.length, "*"), 0, needle.length, offset + at);
            }
          }
        }
      } finally {
        fs.closeSync(fd);
      }
    }
  }
}
