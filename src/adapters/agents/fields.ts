import * as z from "zod";

/** A field that a later version reshapes must not cost the whole event, which may be a paid turn's answer. */
export const lenient = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

export const amount = lenient(z.number().min(0));
export const words = lenient(z.string());
export const toolInput = z.record(z.string(), z.unknown()).catch({});

export const sum = (...amounts: (number | undefined)[]): number =>
  amounts.reduce((total: number, each) => total + (each ?? 0), 0);
