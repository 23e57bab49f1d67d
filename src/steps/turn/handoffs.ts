// The handoffs that gantry understands. Agents read the descriptions, in the JSON Schema made from these.
import * as z from "zod";
import { MOST_PROBES } from "../../engine/probes.ts";

const text = z.string().trim().min(1).max(20_000);
const list = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).max(500).default([]);
const ac = z.string().trim().toUpperCase().describe("A criterion's id, such as AC-1.");
const summary = z.string().trim().max(20_000).describe("What you did or found, in a few sentences.");

const command = z
  .string()
  .trim()
  .min(1)
  .max(4000)
  // No pattern, since some providers refuse a schema that has `\0` in one.
  .refine((text) => !text.includes("\0"), "a command cannot hold a NUL character");
const expect = z.string().trim().max(1000).optional().describe("Text that the output holds only when the test ran.");
const file = z.string().trim().max(4000).describe("A path from the repository's root.");

const proof = z.object({
  ac,
  command: command.nullable().describe("A shell command, or null if none is possible."),
  expect,
  repeated: z.boolean().optional().describe("True if it fails only some of the time without the change."),
  reason: text.optional().describe("Why no command is possible."),
  deferred: z
    .union([z.boolean(), text])
    .optional()
    .describe("True, or the reason, if it can only be true after the merge. It takes no command."),
});

const response = z
  .object({
    finding: z.string().describe("The finding's id."),
    response: text,
    contested: z.boolean().optional().describe("The finding is mistaken, and nothing was changed for it."),
    evidence: z.string().trim().max(20_000).optional().describe("Required with `contested`: what shows that."),
  })
  .refine(({ contested, evidence }) => !contested || Boolean(evidence), {
    path: ["evidence"],
    error: "a finding can be contested only with evidence",
  });

const explanation = z.object({ file: text, ac, reason: text });

const finding = z.object({
  severity: z.enum(["blocking", "major", "minor"]),
  summary: text.describe("What goes wrong, and when."),
  file: file.optional(),
  line: z.int().optional(),
});

const validatorsFinding = finding.extend({
  test: file.optional().describe("The file of your test that shows it."),
  sibling: z.boolean().optional().describe("True if the ticket's rule covers this place, and the change left it out."),
});
const probe = z.object({
  about: z.string().trim().min(1).max(300).describe("The input, in a few words for a maintainer."),
  command,
  files: z.array(file).max(5).optional().describe("New files in your copy that the command needs."),
  ac: ac.optional().describe("Only if this criterion asks for the output to change."),
});
const line = z.string().trim().max(300);
const subject = line.optional().describe("The subject of this turn's commit: what it does, in the imperative.");
const writer = {
  summary,
  subject,
  responses: list(response).describe("One for each finding that you were given."),
  explanations: list(explanation).describe(
    "Where a criterion made you weaken a test, suppress a check or change a protected file.",
  ),
};
const proofs = {
  proofs: list(proof).describe("Exactly one for each criterion."),
  nothingToProve: z.string().trim().max(2000).optional().describe("Only if no test can fail without this change: why."),
};
const change = {
  title: line.optional().describe("The pull request's title, for the whole change."),
  description: z
    .string()
    .trim()
    .max(20_000)
    .optional()
    .describe("For the pull request: the problem and the fix, of the whole change."),
  sections: z
    .array(z.object({ heading: line, text }))
    .max(20)
    .optional()
    .describe("Only if the prompt lists headings of the project's template."),
  traceability: list(z.object({ ac, files: list(text) })).describe("The files that meet each criterion."),
  assumptions: list(text),
  deviations: list(text),
  notes: z
    .array(z.object({ paths: list(text), text }))
    .max(20)
    .optional()
    .describe("Only if the prompt asks for notes."),
};
const criterion = z.union([text, z.object({ text })]);
const result = z.object({
  ac,
  result: z.enum(["passed", "failed", "not_verified"]),
  evidence: z.string().max(20_000).default(""),
});

const tests = z
  .array(z.object({ files: z.array(file).min(1).max(20), command, expect, ac: ac.optional() }))
  .max(20)
  .optional()
  .describe("Test files that you added, each with the command that runs it.");
const wrongPatches = z
  .array(z.object({ ac, file, from: z.string().min(1).max(20_000), to: z.string().max(20_000), why: text }))
  .max(50)
  .optional()
  .describe("Only if the prompt asks for them. `from` stands once in the file, and becomes `to`.");

export const HANDOFF_SCHEMAS = {
  summary: z.object(writer),
  criteria: z.object({ summary: summary.default(""), criteria: z.array(criterion).min(1).max(50) }),
  proofs: z.object({ ...writer, ...proofs }),
  change: z.object({ ...writer, ...change }),
  "change-and-proofs": z.object({ ...writer, ...change, ...proofs }),
  validation: z.object({
    summary,
    criteria: list(result),
    findings: list(validatorsFinding),
    tests,
    probes: z.array(probe).max(MOST_PROBES).optional(),
    subject,
    wrongPatches,
  }),
  review: z.object({ summary, findings: list(finding), wrongPatches }),
};

export const questionSchema = z.object({ question: text });
export const reasonSchema = z.object({ reason: text });
export type ReportedProof = z.output<typeof proof>;
export type ReportedFinding = z.output<typeof validatorsFinding>;
export type ReportedProbe = z.output<typeof probe>;
