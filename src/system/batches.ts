import pMap from "p-map";

export function inBatches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** As `Promise.all`, but an error waits for the others, so that no process outlives its caller. */
export async function allSettled(work: readonly Promise<unknown>[]): Promise<void> {
  for (const each of await Promise.allSettled(work)) if (each.status === "rejected") throw each.reason;
}

/** The same for work on so many items at a time. */
export async function forEachSettled<T>(
  items: readonly T[],
  concurrency: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  await pMap(items, work, { concurrency, stopOnError: false }).catch((error: unknown) => {
    throw (error as AggregateError).errors[0];
  });
}
