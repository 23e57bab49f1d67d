// Designs, specs and plans as files: where they are, and the little that gantry writes into them.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { DocumentKind } from "../engine/feature/feature.ts";
import { essence } from "../engine/ticket.ts";
import { withoutBom } from "../system/text.ts";
import { yamlValue } from "../tickets/yaml.ts";

/** woostack's files are read where they are. */
export const HOMES = [".gantry", ".woostack"];
export const SPEC_FOLDERS = HOMES.map((home) => `${home}/specs`);
/** woostack's fix is a small spec and its plan in one file. */
export const PLAN_FOLDERS = [...HOMES.map((home) => `${home}/plans`), ".woostack/fixes"];
export const FEATURE_PREFIX = "feat/";

export function documentPaths(name: string, home = ".gantry"): Record<DocumentKind, string> {
  return { design: `${home}/designs/${name}.md`, spec: `${home}/specs/${name}.md`, plan: `${home}/plans/${name}.md` };
}

/** A feature's name is its file's, or for a task list its folder's, less a date in front. */
export const featureName = (file: string): string =>
  posix
    .basename(file.replace(/\/tasks\.md$/i, ""))
    .replace(/\.(md|markdown)$/i, "")
    .replace(/^\d{4}-\d\d-\d\d-(?=.)/, "");

const FRONT_MATTER = /^\ufeff?---[ \t]*\r?\n((?:.*\r?\n)*?)---[ \t]*(?:\r?\n|$)/;

/** People leave a glob or a sentence with a colon unquoted, which is no YAML. Each entry is then read by itself. */
function entryByEntry(yaml: string): Record<string, unknown> | undefined {
  const entries = [...yaml.matchAll(/^([\w-]+):(.*(?:\r?\n[ \t-].*)*)/gm)].map(([all, key = "", rest = ""]) => {
    const read = yamlValue(all) as Record<string, unknown> | undefined;
    return [key, read?.[key] ?? rest.trim()] as const;
  });
  return entries.length > 0 && /^[\w-]+:/.test(yaml) ? Object.fromEntries(entries) : undefined;
}

export function frontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [all = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  const fields = yamlValue(yaml) ?? entryByEntry(yaml);
  const isMap = typeof fields === "object" && !Array.isArray(fields);
  return isMap
    ? {
        fields: Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])),
        body: text.slice(all.length),
      }
    : { fields: {}, body: text };
}

export function statusIn(spec: string): string | undefined {
  const { status } = frontMatter(spec).fields;
  return typeof status === "string" ? status.trim().toLowerCase() : undefined;
}

const STATUS_LINE = /^status[ \t]*:.*/im;

export function withStatus(spec: string, status: string): string {
  const end = spec.includes("\r\n") ? "\r\n" : "\n";
  const { body } = frontMatter(spec);
  const head = spec.slice(0, spec.length - body.length);
  if (head === "") return `---${end}status: ${status}${end}---${end}${end}${withoutBom(spec)}`;
  return (
    (STATUS_LINE.test(head)
      ? head.replace(STATUS_LINE, `status: ${status}`)
      : head.replace(/\n/, `\nstatus: ${status}${end}`)) + body
  );
}

export const BOX = /^[ \t]*[-*+] \[[ xX]\] Delivered[ \t]*\r?$/gim;

/** What an approval is bound to. The status and the boxes are gantry's, and no part of it. */
export function digestOf(text: string): string {
  const { fields, body } = frontMatter(text);
  const own = JSON.stringify({ ...fields, status: undefined });
  return createHash("sha256")
    .update(own + essence(body.replace(BOX, "")))
    .digest("hex")
    .slice(0, 16);
}
