import * as z from "zod";

export const command = z.string().trim().min(1);
export const globs = z.array(z.string().min(1));
export const count = z.int().min(0);
export const time = z.string().regex(/^(?=.*[1-9])\d+(\.\d+)?[smh]$/, "expected a time such as 90s, 15m or 2h");

export const variables = z.array(z.string().regex(/^\w+\*?$/, "expected the name of a variable, with no value"));
