import * as z from "zod";
import { ALWAYS_BLOCKING, CHECK_ID, TOOL_IDS, toolIdOf } from "../check-ids.ts";
import { command, count, globs, time } from "./values.ts";

const INSTRUCTION_FILES = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  "GEMINI.md",
  ".github/copilot-instructions.md",
];
const PROSE_PATHS = ["**/*.{md,markdown,mdx}", "!**/{changelog,changes,history,license,licence}*"];
const AVOID = {
  "in order to": "to",
  "due to the fact that": "because",
  "in the event that": "if",
  "at this point in time": "now",
  "prior to": "before",
  utilize: "use",
  utilise: "use",
  "it should be noted that": "",
  "needless to say": "",
};

const words = z.array(z.string().trim().min(1));
const limit = (usual: number, help: string): z.ZodDefault<z.ZodInt> => z.int().min(1).default(usual).describe(help);

const check = z.union([
  command,
  z.strictObject({
    run: command.describe("The shell command. It passes when it exits with 0."),
    cwd: z.string().min(1).optional().describe("The folder to run it in, from the repository's root."),
    paths: globs.optional().describe("Run it only when the change touches one of these paths."),
    files: globs.optional().describe("Add the changed files that match, tests aside, to the command as arguments."),
    profiles: words.optional().describe("Run it only in these profiles, and in those that list its id."),
    id: z.enum(TOOL_IDS).optional().describe("Which check of the catalog it is. Default: by its name."),
    report: z.string().min(1).optional().describe("K10's report. Default: reports/mutation/mutation.json."),
  }),
]);

const specialist = z
  .strictObject({
    paths: globs.optional().describe("It reviews a change that touches one of these paths."),
    labels: words.optional().describe("It reviews a ticket or a PR that has one of these labels."),
    blocks: z.boolean().optional().describe("Whether its report is required and can stop the work. Default: false."),
    prompt: z.string().min(1).optional().describe("What it looks for: the text, or a Markdown file."),
  })
  .refine(({ paths = [], labels = [] }) => paths.length + labels.length > 0, "give it paths or labels to match");

const rules = z.strictObject({
  profiles: words.min(1).optional().describe("The profiles that a PR may name. Default: any."),
  warnUntil: z
    .record(z.string(), z.string().regex(z.regexes.date, "expected a date such as 2027-01-31"))
    .default({})
    .describe("By check: the day from which it blocks. Before that it only warns."),
  block: z
    .array(z.enum(["K17", "K21", "strength"]))
    .default([])
    .describe("Checks that only warn unless they are listed here."),
  adoption: z
    .enum(["all", "opt-in", "gantry"])
    .default("gantry")
    .describe("Who is held to K6 and K14: all; all but `Actor: human` commits (K6); or only gantry's PRs."),
  bots: words.default([]).describe("Names and e-mail addresses of bots, besides those that have [bot] in them."),
  generated: globs.default([]).describe("Generated files, which K7 and K17 leave out. Added to the built-in list."),
  madeUpSecrets: globs.default([]).describe("Files that hold made-up keys, which K13 leaves out."),
  complexity: z
    .strictObject({
      cyclomatic: limit(15, "Paths through one function."),
      cognitive: limit(20, "Cognitive complexity of one function."),
      nesting: limit(4, "Depth of blocks."),
      parameters: limit(6, "Parameters of one function."),
      length: limit(120, "Lines of one function."),
    })
    .prefault({})
    .describe("K9's limits. Commands get them as GANTRY_MAX_CYCLOMATIC and so on."),
  mutationScore: z.number().min(0).max(100).optional().describe("K10's least score for changed code. Default: 80."),
  instructions: z
    .strictObject({
      files: words.default(INSTRUCTION_FILES).describe("The instruction files."),
      lines: limit(200, "The most lines that one may have."),
    })
    .prefault({})
    .describe("K15's settings."),
  branches: z
    .strictObject({
      main: z.string().min(1).optional().describe("Default: baseBranch, the default branch, main, master and trunk."),
      integration: z.string().min(1).default("develop").describe("It may be the main branch."),
    })
    .prefault({})
    .describe("The branches that K16 keeps spikes out of."),
  writing: z
    .strictObject({
      paths: globs.default(PROSE_PATHS).describe("The files that people read."),
      sentenceWords: limit(30, "The most words in a sentence."),
      paragraphSentences: limit(8, "The most sentences in a paragraph."),
      avoid: z
        .record(z.string().trim().min(1), z.string())
        .default(AVOID)
        .describe("Phrases, each with what to write in its place. Replaces the built-in list."),
    })
    .prefault({})
    .describe("K17's settings."),
  tickets: z
    .strictObject({
      maxCriteria: z.int().min(1).optional().describe("The most criteria that a ticket may have."),
      criterionFields: words.optional().describe("Labels that each criterion must have, such as Given or Example."),
      avoid: words.optional().describe("Vague phrases that no ticket may hold, outside code."),
      checklist: z.string().trim().min(1).optional().describe("The heading under which every box must be ticked."),
    })
    .optional()
    .describe("Further rules of K21."),
  ticketFields: words.default([]).describe("Fields that K21 wants in every ticket, besides the profile's."),
});

export const checkKeys = {
  checks: z
    .record(z.string().regex(/^[\w:.-]+$/), check)
    .default({})
    .describe("Shell commands by name (lint, types, unit, …) that must pass on the head."),
  rules: rules.prefault({}).describe("The limits and exceptions of the built-in checks."),
  strength: z
    .strictObject({
      faults: count.default(20).describe("The most faults that are tried for one head. 0 turns it off."),
      time: time.default("5m").describe("The longest that trying them may take."),
    })
    .prefault({})
    .describe("Small faults that go into the changed lines, to see whether the tests notice."),
  specialists: z
    .record(z.string().regex(/^[A-Za-z][\w-]*$/), specialist)
    .optional()
    .describe("Further reviewers by name, each for the changes that match it."),
};

export function refineWarningPeriods(
  { checks, rules }: z.output<z.ZodObject<typeof checkKeys>>,
  context: z.RefinementCtx,
): void {
  for (const name of Object.keys(rules.warnUntil)) {
    const setting = Object.hasOwn(checks, name) ? checks[name] : undefined;
    const id = setting === undefined ? name : (toolIdOf(name, setting) ?? name);
    const refuse = (message: string): void =>
      context.addIssue({ code: "custom", path: ["rules", "warnUntil", name], message });
    if (ALWAYS_BLOCKING.includes(id)) refuse(`${id} always blocks; remove this line`);
    else if (setting === undefined && !CHECK_ID.test(id)) refuse("expected an id such as K7, or a name under checks");
  }
}
