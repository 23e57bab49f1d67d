import type { Env } from "../system/env.ts";
import { printable } from "../system/text.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
export type Tone = keyof typeof CODES;
/** Text, or text with a tone. Both are made printable, so no caller can forget to. */
export type Span = string | readonly [Tone, string];

interface Streams {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

/** The one object that knows the streams, colour, and whether a person can be asked. */
export class Terminal {
  #liveRows = 0;

  constructor(
    private readonly streams: Streams,
    private readonly env: Env,
  ) {}

  get isLive(): boolean {
    return this.streams.stderr.isTTY && this.env.TERM !== "dumb";
  }

  get canAsk(): boolean {
    return this.streams.stderr.isTTY && this.streams.stdin.isTTY;
  }

  /** A line of the command's result, on standard output. */
  out(...spans: Span[]): void {
    this.#line(this.streams.stdout, spans);
  }

  /** A line of progress or an error, on standard error. */
  note(...spans: Span[]): void {
    this.#line(this.streams.stderr, spans);
  }

  /** Something that the user should know, and that stops nothing. */
  advise(text: string): void {
    this.note(["yellow", "note:"], ` ${text}`);
  }

  json(value: unknown): void {
    this.live([]);
    this.streams.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
  }

  /** Resolves once a slow reader of standard output has caught up. */
  async drained(): Promise<void> {
    const { stdout } = this.streams;
    if (stdout.writableNeedDrain) await new Promise((resolve) => stdout.once("drain", resolve));
  }

  /** Replaces the rows under the last line. Only a terminal shows them. */
  live(rows: string[]): void {
    if (this.#liveRows === 0 && (rows.length === 0 || !this.isLive)) return;
    const { stderr } = this.streams;
    const erase = this.#liveRows > 0 ? `\x1b[${this.#liveRows}A\x1b[J` : "";
    const shown = rows.slice(0, Math.max(1, (stderr.rows || 24) - 2));
    // Wrapping is off while they are written, so that each row takes exactly one line.
    const text = shown.map((row) => `\x1b[?7l${this.#paint(stderr, ["dim", row])}\x1b[?7h\n`).join("");
    stderr.write(erase + text);
    this.#liveRows = shown.length;
  }

  /** One line from the person. Silence is an empty one. */
  async ask(question: string): Promise<string> {
    this.live([]);
    const { createInterface } = await import("node:readline/promises");
    const lines = createInterface({ input: this.streams.stdin, output: this.streams.stderr });
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
    const reply = await Promise.race([lines.question(`${printable(question)} `).catch(() => ""), closed]);
    lines.close();
    return reply.trim();
  }

  /** Silence or an unclear reply is a no. */
  async confirm(question: string): Promise<boolean> {
    return /^y(es)?$/i.test(await this.ask(`${question} [y/N]`));
  }

  #line(stream: NodeJS.WriteStream, spans: Span[]): void {
    this.live([]);
    stream.write(`${spans.map((span) => this.#paint(stream, span)).join("")}\n`);
  }

  #paint(stream: NodeJS.WriteStream, span: Span): string {
    if (typeof span === "string") return printable(span);
    const coloured = stream.isTTY && !this.env.NO_COLOR && this.env.TERM !== "dumb";
    return coloured ? `\x1b[${CODES[span[0]]}m${printable(span[1])}\x1b[0m` : printable(span[1]);
  }
}
