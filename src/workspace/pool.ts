/** Hands out the names of copies, each to one user at a time. */
export class CopyPool {
  readonly #taken = new Set<string>();
  readonly #waiting: (() => void)[] = [];

  /** Does `work` with the first free one of `name`, `name-2` and so on. It waits while `size` of them are in use. */
  async use<T>(name: string, size: number, work: (name: string) => Promise<T>): Promise<T> {
    const names = Array.from({ length: size }, (_, index) => (index === 0 ? name : `${name}-${index + 1}`));
    let free: string | undefined;
    while ((free = names.find((each) => !this.#taken.has(each))) === undefined)
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    this.#taken.add(free);
    try {
      return await work(free);
    } finally {
      this.#taken.delete(free);
      for (const wake of this.#waiting.splice(0)) wake();
    }
  }
}
