import type { Duplex } from "node:stream";

/** Joins two connections. Either may end its half alone, and one that breaks takes the other along. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    const broken = (): void => {
      if (!from.readableEnded) to.destroy();
    };
    from
      .on("error", () => to.destroy())
      .on("close", broken)
      .pipe(to);
    if (from.destroyed) broken();
  }
}
