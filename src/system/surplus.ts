/** The items of `these` that are left when each of `those` has cancelled one with the same key. */
export function surplus<T>(these: readonly T[], those: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((item) => {
    const key = keyOf(item);
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}
