import fs from "node:fs";
import { unlessMissing } from "./errors.ts";

const CHUNK = 64 * 1024;
const NEWLINE = 0x0a;

/** Reads the lines of a file that may still grow, in bounded memory. A line is cut at about `maxLine` bytes. */
export class LineReader {
  #offset = 0;
  #parts: Buffer[] = [];
  #held = 0;

  constructor(
    private readonly file: string,
    private readonly maxLine: number = 4 * 1024 * 1024,
  ) {}

  /** The whole lines written since the last call. With `final`, also a last line that has no line end. */
  *read(final = false): Generator<string> {
    const fd = unlessMissing(() => fs.openSync(this.file, "r"));
    if (fd === undefined) return;
    try {
      const buffer = Buffer.allocUnsafe(CHUNK);
      for (let size; (size = fs.readSync(fd, buffer, 0, CHUNK, this.#offset)) > 0;) {
        const chunk = buffer.subarray(0, size);
        this.#offset += size;
        const first = chunk.indexOf(NEWLINE);
        const last = chunk.lastIndexOf(NEWLINE);
        if (first !== -1) yield this.#hold(chunk.subarray(0, first)).#take();
        // Decoding the lines between in one call is several times faster than one by one.
        if (last > first) {
          for (const line of chunk.toString("utf8", first + 1, last).split("\n")) yield line.slice(0, this.maxLine);
        }
        this.#hold(chunk.subarray(last + 1));
      }
      if (final && this.#held > 0) yield this.#take();
    } finally {
      fs.closeSync(fd);
    }
  }

  #hold(bytes: Buffer): this {
    const kept = bytes.subarray(0, this.maxLine - this.#held);
    if (kept.length > 0) this.#parts.push(Buffer.from(kept));
    this.#held += kept.length;
    return this;
  }

  #take(): string {
    const line = Buffer.concat(this.#parts).toString("utf8");
    this.#parts = [];
    this.#held = 0;
    return line;
  }
}
