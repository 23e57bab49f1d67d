import { isDeepStrictEqual } from "node:util";

export type Data = Record<string, unknown>;
export type Keys = readonly string[];

export function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(data: unknown, keys: Keys): unknown {
  return keys.reduce((value, key) => (isData(value) && Object.hasOwn(value, key) ? value[key] : undefined), data);
}

/** The innermost keys whose values differ. A list is one value. */
export function changedKeys(before: unknown, after: unknown, keys: Keys = []): Keys[] {
  if (!isData(before) && !isData(after)) return isDeepStrictEqual(plain(before), plain(after)) ? [] : [keys];
  const names = new Set([before, after].flatMap((side) => (isData(side) ? Object.keys(side) : [])));
  const inner = [...names].flatMap((name) =>
    changedKeys(valueAt(before, [name]), valueAt(after, [name]), [...keys, name]),
  );
  const tableOrAbsent = [before, after].every((side) => side === undefined || isData(side));
  // An empty table can mean something: [tool.pytest.ini_options] makes its file the one that pytest reads.
  return !tableOrAbsent || (names.size === 0 && isData(before) !== isData(after)) ? [keys, ...inner] : inner;
}

/** TOML's dates are objects with private parts, which a deep comparison cannot see. */
const plain = (value: unknown): unknown => (value instanceof Date ? value.toJSON() : value);

/** `target`, with what `source` has at `keys`. Neither is changed. */
export function copied(target: Data, source: unknown, [key, ...rest]: Keys): Data {
  if (key === undefined) return target;
  const mine = valueAt(target, [key]);
  const theirs = valueAt(source, [key]);
  const value = rest.length === 0 ? theirs : copied(isData(mine) ? mine : {}, theirs, rest);
  const gone = theirs === undefined && (!isData(value) || Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries({ ...target, [key]: value }).filter(([name]) => !gone || name !== key));
}
