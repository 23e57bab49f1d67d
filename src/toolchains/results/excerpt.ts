const NOT_THE_MESSAGE =
  /^\s*(at |(?:not )?ok \d|1\.\.\d|Start +\d+: |\d+% tests passed|❯ |>? ?\d+ ?\||stack backtrace|note: |Require stack|code: |[+-] ?(expected|Expected))/;

/** The first message of its kind in a log, with the few lines that continue it. */
export class Excerpt {
  text = "";
  #room = 0;
  #started = false;

  /** Takes `text` and the next `more` lines that are not blank, unless there is a message already. */
  start(text: string, more = text.endsWith(":") ? 1 : 0): void {
    if (this.#started) return;
    this.#started = true;
    this.text = text.trim();
    this.#room = more;
  }

  follow(line: string): void {
    if (this.#room === 0 || line.trim() === "") return;
    if (NOT_THE_MESSAGE.test(line)) {
      this.#room = 0;
      return;
    }
    this.text = `${this.text} ${line.trim()}`.trim();
    if (!line.endsWith(":") || this.text.length > 500) this.#room -= 1;
  }
}

const MOST_MESSAGES = 2000;

/** Every message of one kind in a log, each with the number of the line on which it begins. */
export class Messages {
  readonly all: { at: number; excerpt: Excerpt }[] = [];

  constructor(private readonly position: { line: number }) {}

  /** The first one. */
  get text(): string {
    return this.all[0]?.excerpt.text ?? "";
  }

  start(text: string, more?: number): void {
    if (this.all.length >= MOST_MESSAGES) return;
    const excerpt = new Excerpt();
    excerpt.start(text, more);
    this.all.push({ at: this.position.line, excerpt });
  }

  follow(line: string): void {
    // A line that continues one message may look like the start of another.
    for (const { excerpt } of this.all.slice(-3)) excerpt.follow(line);
  }
}

/** A line that opens an exception, in most languages. */
export const EXCEPTION =
  /^\s*(?:Uncaught |Exception in thread "[^"]*" |PHP Fatal error: +Uncaught )?[\w.$\\]*(?:Error|Exception)(?: \[\w+\])?(?::|$)| \([\w:]*Error\)$/;
