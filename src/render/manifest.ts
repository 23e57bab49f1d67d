// What the last render wrote, so that the next can tell its own text from a person's.
import fs from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import * as z from "zod";
import { describeIssues, ONCE, readYaml } from "../config/document.ts";
import { UserError } from "../system/errors.ts";
import { isPlainPath } from "./places.ts";

export const MANIFEST_FILE = ".gantry/manifest.yaml";
const FORMAT = 1;

const day = z.string().regex(z.regexes.date, "expected a date such as 2027-01-31");

const owned = z.object({
  path: z.string().refine(isPlainPath, "expected a path inside the repository"),
  kind: z.enum(["file", "block", "entry"]),
  component: z.string(),
  hash: z.string().regex(/^[\da-f]{64}$/, "expected a SHA-256 hash"),
  at: z.array(z.string()).min(1).optional(),
  /** What had to be added around it, and goes when it goes: the shared file, so many keys of `at`, a line end. */
  created: z.boolean().optional(),
  keys: z.int().min(0).optional(),
  padded: z.boolean().optional(),
});

const schema = z.object({
  format: z.literal(FORMAT),
  gantry: z.string(),
  /** Where CI installs that version from. */
  source: z
    .string()
    .regex(/^(?:\.\/|(?:git\+)?https:\/\/)/, "expected a URL, or a path that starts with ./")
    .optional(),
  components: z.record(z.string(), z.object({ added: day, owner: z.string().nullable().default(null), reviewBy: day })),
  /** The day from which CI lets each check block, or null for one that has from the start. */
  checks: z.record(z.string().regex(/^[\w:.-]+$/), day.nullable()).default({}),
  outputs: z.array(owned),
});

export type Manifest = z.output<typeof schema>;
export type Owned = z.output<typeof owned>;

export function readManifest(root: string): Manifest | undefined {
  const file = path.join(root, MANIFEST_FILE);
  if (!fs.existsSync(file)) return undefined;
  const value = readYaml(file, MANIFEST_FILE);
  const { format } = (value ?? {}) as { format?: unknown };
  if (typeof format === "number" && format > FORMAT) {
    throw new UserError(`${MANIFEST_FILE} has format ${format}, and this gantry reads format ${FORMAT}`, {
      fix: "install the version of gantry that the file names",
    });
  }
  const parsed = schema.safeParse(value, ONCE);
  if (parsed.success) return parsed.data;
  throw new UserError(`${MANIFEST_FILE} is not valid`, {
    why: describeIssues(parsed.error.issues).join("\n"),
    fix: "restore it from git; or delete it and run gantry render, which keeps any file that differs",
  });
}

export const manifestText = (manifest: Omit<Manifest, "format">): string =>
  "# Written by gantry render. You may change a component's owner and reviewBy, and a check's date.\n" +
  stringify({ format: FORMAT, ...manifest }, { lineWidth: 0, aliasDuplicateObjects: false });
