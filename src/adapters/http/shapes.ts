import * as z from "zod";

/** A date in a reply, as milliseconds since 1970. */
export const moment = z.string().transform((text) => Date.parse(text));

/** Text that a service leaves out, or gives as null, when there is none. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

/** A list that a service gives as null when it is empty. */
export function listOf<T>(entry: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(entry)
    .nullish()
    .transform((entries) => entries ?? []);
}

/** A page whose entries stand under one key. */
export function under<T>(key: string, entry: z.ZodType<T>): z.ZodType<T[]> {
  return z.object({ [key]: z.array(entry).nullable() }).transform((page) => page[key] ?? []);
}

/** The parts of `link` that `shape` captures, if it is an address on `site` with just that path. */
export function uploadAt(site: string, link: string, shape: RegExp): string[] | undefined {
  const url = URL.parse(link, site);
  return url?.origin === new URL(site).origin ? shape.exec(url.pathname)?.slice(1) : undefined;
}
