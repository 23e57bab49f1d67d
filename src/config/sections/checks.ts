import * as z from "zod";
import { command, globs } from "./values.ts";

const check = z.union([
  command,
  z.strictObject({
    run: command.describe("The shell command. It passes when it exits with 0."),
    cwd: z.string().min(1).optional().describe("The folder to run it in, from the repository's root."),
    paths: globs.optional().describe("Run it only when the change touches one of these paths."),
  }),
]);

export const checkKeys = {
  checks: z
    .record(z.string().regex(/^[\w:.-]+$/), check)
    .default({})
    .describe("Shell commands by name (lint, types, unit, …) that must pass on the head."),
};
