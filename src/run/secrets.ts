import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import type { Env } from "../system/env.ts";
import { listFolder } from "../system/files.ts";

const SECRET_NAME = /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(^|_)(KEY|PAT|PASS|AUTH)$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
/** Shorter values, such as `true` or `dummy`, would blank out ordinary words. */
const MIN_LENGTH = 8;
/** From this length on, a value is taken to occur nowhere by chance. */
const DISTINCT_LENGTH = 16;
const CHUNK = 1024 * 1024;

// Free text. Commands, paths and ids stay whole, since a later supervisor acts on them.
const PROSE = new Set(
  "summary detail reason fix output why note question answer text evidence response assumptions deviations data".split(
    " ",
  ),
);
const PINNED = new Set(["config", "pipeline", "ticket"]);

const masked = (text: string, values: readonly string[]): string =>
  values.reduce((rest, value) => rest.replaceAll(value, "***"), text);

/** The secret values that gantry knows of, and the means to keep them out of what it stores and prints. */
export class Secrets {
  #values: string[] = [];

  constructor(env: Env) {
    this.#learn(env);
  }

  learnFromEnvFile(text: string): void {
    this.#learn(parseEnv(text));
  }

  occurIn(text: string): boolean {
    return this.maskDistinct(text) !== text;
  }

  /** For text that must keep its meaning, where a short password may just as well be an ordinary word. */
  maskDistinct(text: string): string {
    return masked(
      text,
      this.#values.filter(({ length }) => length >= DISTINCT_LENGTH),
    );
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

  /** A copy of an event or a message with its free text masked. */
  maskProse<T>(value: T, isProse = false): T {
    if (typeof value === "string") return (isProse ? this.mask(value) : value) as T;
    if (typeof value !== "object" || value === null || this.#values.length === 0) return value;
    if (Array.isArray(value)) return value.map((item: unknown) => this.maskProse(item, isProse)) as T;
    const entries = Object.entries(value as Record<string, unknown>).map(([key, item]) => [
      key,
      !isProse && PINNED.has(key) ? item : this.maskProse(item, isProse || PROSE.has(key)),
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

  #learn(variables: Env): void {
    const found = Object.entries(variables).flatMap(([name, value = ""]) => {
      const isPath = path.isAbsolute(value) && fs.existsSync(value);
      return [SECRET_NAME.test(name) && !isPath ? value : "", URL_PASSWORD.exec(value)?.[1] ?? ""];
    });
    // Agents' logs are often JSON, where quotes and line ends are escaped.
    const forms = found.flatMap((value) =>
      value.length < MIN_LENGTH ? [] : [value, JSON.stringify(value).slice(1, -1)],
    );
    this.#values = [...new Set([...this.#values, ...forms])].sort((one, other) => other.length - one.length);
  }
}
