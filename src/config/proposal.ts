// What an agent may propose for the configuration, and the file that results.
import { isDeepStrictEqual } from "node:util";
import { parse, parseDocument } from "yaml";
import * as z from "zod";
import { type Config, worktreeSchema } from "./schema.ts";
import { command } from "./sections/values.ts";

const { copy, env, ...rest } = worktreeSchema.shape;

/** A check gets no `paths`, `files` or `profiles`, with which it would pass its trial and never run again. */
export const proposalSchema = z.strictObject({
  checks: z
    .record(z.string(), z.union([command, z.strictObject({ run: command, cwd: z.string().optional() }), z.null()]))
    .optional(),
  worktree: z.strictObject({ ...rest, copy: copy.unwrap().optional(), env: env.unwrap().optional() }).optional(),
  network: z.strictObject({ allow: z.array(z.string()) }).optional(),
  sandboxPaths: z
    .strictObject({ read: z.array(z.string()).optional(), write: z.array(z.string()).optional() })
    .optional(),
});

export type Proposal = z.output<typeof proposalSchema>;

/** With these, something runs outside the sandbox, something of the user's gets in, or a stale build may be judged. */
const NEED_CONSENT = ["services", "reset", "teardown", "env", "copy", "inputs"] as const;

const openings = ({ network, sandboxPaths }: Config): string[] =>
  Object.entries({
    "network.allow": network === "open" ? [] : network.allow,
    "sandboxPaths.read": sandboxPaths?.read ?? [],
    "sandboxPaths.write": sandboxPaths?.write ?? [],
  }).flatMap(([key, entries]) => entries.map((entry) => `${key}: ${JSON.stringify(entry)}`));

/** The changes that a person must allow one by one before they are even tried, as `key: value`. */
export function needingConsent(before: Config, after: Config): string[] {
  const changed = NEED_CONSENT.filter((key) => !isDeepStrictEqual(before.worktree[key], after.worktree[key]));
  return [
    ...changed.map((key) => `worktree.${key}: ${JSON.stringify(after.worktree[key])}`),
    ...openings(after).filter((each) => !openings(before).includes(each)),
  ];
}

/** The text of the configuration with the proposal laid over it. Comments and other keys stay. */
export function withProposal(text: string, proposal: Proposal): string {
  const document = parseDocument(text);
  for (const [section, entries = {}] of Object.entries(proposal)) {
    // `network: open` already allows every host.
    if (document.get(section) === "open") continue;
    if (!document.get(section)) document.set(section, document.createNode({}));
    for (const [key, value] of Object.entries(entries))
      if (value === null) document.deleteIn([section, key]);
      else document.setIn([section, key], document.createNode(value));
  }
  const result = withOwnSpacing(text, document.toString({ lineWidth: 0 }));
  return text.includes("\r\n") ? result.replace(/\r?\n/g, "\r\n") : result;
}

/** The printer has one way to space a list in brackets. A line that differs in nothing else stays as it was written. */
function withOwnSpacing(before: string, after: string): string {
  const unpadded = (line: string): string => line.replace(/(?<=[[{]) | (?=[\]}])/g, "");
  const lines = new Map(before.split(/\r?\n/).map((line) => [unpadded(line), line]));
  const restored = after.replace(/^.+$/gm, (line) => lines.get(unpadded(line)) ?? line);
  // Within a command, those spaces count.
  return isDeepStrictEqual(parse(restored), parse(after)) ? restored : after;
}
