import * as z from "zod";
import { describeIssues, ONCE } from "../config/document.ts";
import { type Config, configSchema } from "../config/schema.ts";
import { HARNESSES } from "../config/sections/agents.ts";
import type { Recorded } from "../engine/events.ts";
import { ROLES } from "../engine/pipeline.ts";

// What a line of a record must hold, and how a line of an earlier format is read. A record may come from another clone.

const text = z.string();
/** It reaches git's command line. */
const commit = z.string().regex(/^\w+$/, "expected the id of a commit");
const some = z.looseObject;
const list = (shape: z.ZodRawShape): z.ZodType => z.array(some(shape));

const since = commit.optional();
const role = z.enum(ROLES);
const pipeline = some({ name: text, start: text, steps: z.record(text, some({ kind: text })) });
const ticket = some({ id: text, title: text, body: text, criteria: list({ id: text, text, since }) });
const proofs = list({ ac: text, command: text.nullable(), since });
const findings = list({ severity: text, summary: text }).optional();
const merged = some({ commit, base: commit });
const result = some({
  kind: text,
  written: some({ commit }).optional(),
  kept: commit.optional(),
  account: some({ outcome: text, summary: text, findings, proofs: proofs.optional() }).optional(),
});

/** The fields that a run is steered by. Others pass as they are. */
const FIELDS: Record<Event["type"], z.ZodRawShape> = {
  started: {
    run: text,
    id: text,
    pipeline,
    config: configSchema,
    ticket,
    branch: text,
    baseBranch: text,
    base: commit,
    head: commit,
    allowedPaths: z.array(text),
    trust: some({ base: commit.optional() }).optional(),
  },
  entered: {
    step: text,
    round: z.int(),
    seats: list({ focus: text.nullable(), covers: z.array(text), outcome: text.nullable() }).optional(),
  },
  skipped: { step: text, because: text },
  "turn-started": {
    turn: z.int(),
    step: text,
    focus: text.nullable(),
    role,
    head: commit,
    findings: z.array(text),
    takes: some({ kept: commit }).optional(),
  },
  "turn-ended": { turn: z.int(), result },
  waited: { focus: text.nullable() },
  "program-ended": {
    step: text,
    outcome: text,
    findings,
    merged: merged.optional(),
    commit: commit.optional(),
    trial: some({ base: commit, tree: commit, proofs }).optional(),
    verdict: some({
      head: commit,
      base: commit,
      proofs,
      checks: list({ name: text, result: text }),
      concerns: list({ summary: text }),
    }).optional(),
  },
  synced: { tip: commit.nullable() },
  "head-moved": { head: commit, tip: commit.nullable(), base: commit },
  "base-merged": { merged, tip: commit },
  "base-tried": { base: commit },
  "base-moved": {},
  "documents-read": { documents: z.record(text, text) },
  "children-changed": { children: list({ id: text, run: text.nullable() }), commit: commit.optional() },
  "comments-read": { comments: list({ author: text, text }) },
  "ticket-changed": { ticket },
  stopped: { status: text, cause: text, reason: text.nullable() },
  "path-allowed": { path: text },
  "host-allowed": { host: text },
  "check-skipped": { name: text },
  answered: { question: text, answer: text },
  approved: { choice: text, note: text.optional() },
  rejected: { text },
  steered: { role, text },
  "agent-set": { role, agent: some({ harness: z.enum(HARNESSES) }) },
  revised: { text, requests: z.array(text).optional() },
  rebased: { baseBranch: text, onto: commit.nullable() },
  "config-reloaded": { config: configSchema, pipeline },
  retrieved: {},
  resumed: {},
  paused: {},
  cancelled: {},
  retried: {},
  "round-allowed": {},
  "child-ended": {},
};
const SCHEMAS = new Map(Object.entries(FIELDS).map(([type, fields]) => [type, some({ at: text, ...fields })]));

/** Where tests lived for 0.1.0, if the configuration did not say. */
const FIRST_TEST_PATHS = [
  "**/{test,tests,e2e,fixtures,testdata,test-data,test_data}/**",
  "**/{__tests__,__mocks__,__fixtures__,__snapshots__,cypress}/**",
  "**/*.{snap,snapshot,golden,test-d.ts}",
  "**/*{.test,_test,-test,.spec,_spec,.e2e-spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}",
  "**/{test,tests}.{js,cjs,mjs,ts}",
  "**/test-*.{js,cjs,mjs}",
  "**/spec/**/*.{js,cjs,mjs,jsx,ts,tsx,rb}",
  "**/{test_*,*_test,test,tests,conftest}.py",
  "**/*_test.go",
  "**/{tests,*_test,*_tests}.rs",
];

/** A run of format 1 ends on its own rules, but pushes only what today's defaults push. */
function upgraded(config: Config): Config {
  // That format stored `true` for both as the default, so there it does not show that the user wants anything pushed.
  const { branch, ...remote } = config.remote;
  return {
    ...config,
    remote: { ...remote, ...(branch === false && { branch }), record: false },
    strength: { ...config.strength, faults: 0 },
    paths: { ...config.paths, tests: config.paths.tests ?? FIRST_TEST_PATHS },
  };
}

/** An event as this release would have written it, with every default of the configuration filled in. */
export function parseEvent(line: unknown, version: number): Recorded {
  const { type } = line as { type: string };
  const parsed = SCHEMAS.get(type)?.safeParse(line, ONCE);
  if (!parsed) throw new Error(`unknown event ${JSON.stringify(type)}`);
  if (!parsed.success) throw new Error(describeIssues(parsed.error.issues).join("; "));
  const event = parsed.data as unknown as Recorded;
  return version < 2 && "config" in event ? { ...event, config: upgraded(event.config) } : event;
}
