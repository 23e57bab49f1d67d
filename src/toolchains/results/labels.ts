// pnpm and Turborepo run the scripts of several packages at once, and put a label before each line.

/** The line with which a script starts. Only a label that was announced counts, since a runner's own lines look alike. */
const ANNOUNCES = /^(?:(\S+ [\w:.-]+)\$ |(\S+:[\w:.-]+): cache (?:miss|bypass|hit))/;

/** Gives `read` each script's lines together and without their label, as if one script had run after another. */
export class Unlabelled {
  readonly #held = new Map<string, string[]>();

  constructor(private readonly read: (line: string) => void) {}

  add(line: string): void {
    const [, ofPnpm, label = ofPnpm] = ANNOUNCES.exec(line) ?? [];
    if (label !== undefined && !this.#held.has(label)) this.#held.set(label, []);
    const end = this.#held.size > 0 ? line.search(/:(?: |$)/) : -1;
    const own = end > 0 ? this.#held.get(line.slice(0, end)) : undefined;
    if (own) own.push(line.slice(end + 2));
    else this.read(line);
  }

  end(): void {
    for (const lines of this.#held.values()) for (const line of lines) this.read(line);
  }
}
