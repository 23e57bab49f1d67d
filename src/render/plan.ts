// Holds what should be against what is, and what the last render left. It writes nothing.
import { UserError } from "../system/errors.ts";
import type { Owned } from "./manifest.ts";
import { hashOf, type Output } from "./output.ts";
import { block, blockBody } from "./ownership/block.ts";
import { entry, entryText, NEW_JSON } from "./ownership/entry.ts";
import { wholeFile } from "./ownership/file.ts";
import type { Damaged, Part } from "./ownership/part.ts";
import { placeOf, readExactly } from "./places.ts";

export interface FilePlan {
  path: string;
  /** Undefined where there is no file. */
  before: string | undefined;
  /** With drift, what --force would leave. */
  after: string | undefined;
  executable?: boolean;
  /** What a person has done to gantry's part of it. */
  drift?: string;
  /** --force cannot mend it. */
  damaged?: boolean;
  /** The manifest's rows for it, if it is written and if it is not. */
  owned: Owned[];
  known: Owned[];
}

type Named = Pick<Owned, "kind" | "component" | "at">;
const keyOf = ({ kind, component, at }: Named): string => (kind === "block" ? component : [kind, at].join());

function partOf(text: string | undefined, path: string, { kind, component, at = [] }: Named): Part | Damaged {
  if (kind === "file") return wholeFile(text);
  return kind === "block" ? block(text ?? "", component) : entry(text?.trim() ? text : NEW_JSON, path, at);
}

function contentOf(output: Output): { content: string; hash: string } {
  if (output.kind === "entry") return { content: JSON.stringify(output.value), hash: hashOf(entryText(output.value)) };
  const content = output.kind === "block" ? blockBody(output.text) : output.text;
  return { content, hash: hashOf(content) };
}

const nameOf = ({ kind, component }: Named): string =>
  ({ file: "it", block: `the block ${component}`, entry: "gantry's hook" })[kind];

function planFile(root: string, path: string, wanted: Output[], known: Owned[]): FilePlan {
  const before = readExactly(root, path);
  const plan: FilePlan = { path, before, after: before, owned: [], known };
  const damaged = ({ damage }: Damaged): FilePlan => ({ ...plan, after: before, drift: damage, damaged: true });
  const created = before === undefined || known.some((each) => each.created) || undefined;

  for (const old of known.filter((each) => !wanted.some((output) => keyOf(output) === keyOf(each)))) {
    const part = partOf(plan.after, path, old);
    if ("damage" in part) return damaged(part);
    if (part.hash === undefined) continue;
    if (part.hash !== old.hash && !part.sealed) plan.drift = `${nameOf(old)} is no longer generated, but was edited`;
    const rest = part.remove(old);
    plan.after = old.kind === "file" || (created && ["", "{}"].includes(rest.trim())) ? undefined : rest;
  }

  for (const output of wanted) {
    const part = partOf(plan.after, path, output);
    if ("damage" in part) return damaged(part);
    const { content, hash } = contentOf(output);
    const old = known.find((each) => keyOf(each) === keyOf(output));
    const { kind, component } = output;
    const row: Owned = { path, kind, component, hash };
    if (kind !== "file") row.created = created;
    if (kind === "entry") Object.assign(row, { at: output.at, keys: old?.keys, padded: old?.padded });
    if (kind === "file") plan.executable = output.executable;
    plan.owned.push(row);
    if (part.hash === hash) continue;

    if (part.hash === undefined) {
      if (old && before !== undefined) plan.drift = `${nameOf(output)} was removed`;
    } else if (part.hash !== old?.hash && !part.sealed) {
      plan.drift = `${nameOf(output)} ${old ? "was edited" : "was not written by gantry"}`;
    }
    const { text, ...added } = part.put(content);
    if (part.hash === undefined && kind === "entry") Object.assign(row, { padded: undefined }, added);
    plan.after = text;
  }
  return plan;
}

export function planFiles(root: string, outputs: readonly Output[], known: readonly Owned[]): FilePlan[] {
  const files = new Map<string, { wanted: Output[]; known: Owned[] }>();
  const fileAt = (path: string): { wanted: Output[]; known: Owned[] } => {
    const file = files.get(path) ?? { wanted: [], known: [] };
    files.set(path, file);
    return file;
  };
  for (const output of outputs) {
    const path = placeOf(root, output.path);
    const { wanted } = fileAt(path);
    // Links give one file several names.
    const twin = wanted.find((each) => keyOf(each) === keyOf(output) || each.kind !== output.kind);
    if (!twin) wanted.push(output);
    else if (twin.kind !== output.kind || contentOf(twin).hash !== contentOf(output).hash) {
      throw new UserError(`${twin.component} and ${output.component} would give ${path} different texts`, {
        fix: "remove the link that joins them, or leave one out with render.skip",
      });
    }
  }
  for (const row of known) {
    const path = placeOf(root, row.path);
    const file = fileAt(path);
    // What was written to a name that has since become a link says nothing of the link's target.
    if (path === row.path || readExactly(root, path) === undefined || row.kind === "file")
      file.known.push({ ...row, path });
  }
  return [...files]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([path, file]) => planFile(root, path, file.wanted, file.known));
}
