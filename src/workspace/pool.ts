const LEAST_WAIT = 250;
/** A further copy costs processor time in any case, and saves time only if the wait would have gone on. */
const PATIENCE = 3;

/** Hands out the names of copies, each to one user at a time. */
export class CopyPool {
  readonly #taken = new Set<string>();
  /** By kind: the names that have been in use, and how long a user waits before it gets a further one. */
  readonly #kinds = new Map<string, { names: string[]; patience?: number }>();
  readonly #waiting = new Set<() => void>();

  /** Whether any kind has had several copies in use. */
  get isCrowded(): boolean {
    return [...this.#kinds.values()].some(({ names }) => names.length > 1);
  }

  /**
   * Does `work` with a free one of `kind`, `kind-2` and so on, of which at most `size()` are in use at once. A further
   * copy has to be set up, so it is opened only for a user that has already waited several times as long as that takes.
   */
  async use<T>(
    kind: string,
    size: () => number,
    prepare: (name: string) => Promise<void>,
    work: (name: string) => Promise<T>,
  ): Promise<T> {
    const known = this.#kinds.get(kind) ?? { names: [kind] };
    this.#kinds.set(kind, known);
    const name = await this.#take(kind, known, size);
    try {
      const began = Date.now();
      await prepare(name);
      known.patience = Math.max(known.patience ?? LEAST_WAIT, PATIENCE * (Date.now() - began));
      this.#wake();
      return await work(name);
    } finally {
      this.#taken.delete(name);
      this.#wake();
    }
  }

  async #take(kind: string, known: { names: string[]; patience?: number }, size: () => number): Promise<string> {
    let since: number | undefined;
    for (;;) {
      const { names, patience } = known;
      const hasRoom = names.filter((each) => this.#taken.has(each)).length < size();
      const left = patience === undefined || !hasRoom ? undefined : (since ??= Date.now()) + patience - Date.now();
      if (left !== undefined && left <= 0 && names.every((each) => this.#taken.has(each)))
        names.push(`${kind}-${names.length + 1}`);
      const free = hasRoom ? names.find((each) => !this.#taken.has(each)) : undefined;
      if (free !== undefined) {
        this.#taken.add(free);
        return free;
      }
      await new Promise<void>((resolve) => {
        const timer = left === undefined ? undefined : setTimeout(resolve, left);
        this.#waiting.add(() => {
          clearTimeout(timer);
          resolve();
        });
      });
    }
  }

  #wake(): void {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }
}
