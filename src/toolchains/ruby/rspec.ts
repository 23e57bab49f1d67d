import * as z from "zod";
import { inFolder, type TestRunner } from "../results/runner.ts";
import { countOf, noCounts } from "../results/tally.ts";

const example = z.object({
  description: z.string(),
  full_description: z.string(),
  file_path: z.string(),
  status: z.string(),
});
const reportSchema = z.object({ examples: z.array(example) });

export const rspec: TestRunner = {
  starts: /^rspec(?: |$)/,
  // These replace the command's own formatters, so one for the log is named too.
  reportEnv: (folder, env) => ({
    SPEC_OPTS:
      `${env.SPEC_OPTS ?? ""} --format documentation --format json --out ${inFolder(folder, "rspec.json")}`.trim(),
  }),
  isCutShort: () => true,
  readJson(report, tally) {
    const examples = reportSchema.safeParse(report).data?.examples;
    if (!examples) return;
    const counts = noCounts();
    for (const { description, full_description: full, file_path: file, status } of examples) {
      const outcome = status === "passed" || status === "failed" ? status : "skipped";
      counts[outcome] += 1;
      tally.test(description, outcome, `${file} ${full}`);
    }
    tally.total(counts);
  },
  read(tally) {
    let section: "load" | "failures" | undefined;
    return (line) => {
      const [, file, name = ""] = /^rspec '?(\S+?)(?::\d+|\[[\d:]+\])'? # (.*)$/.exec(line) ?? [];
      if (file !== undefined) tally.recap(name, `${file} ${name}`);
      else if (/^\d+ examples?, \d+ failures?/.test(line)) {
        const failed = countOf(line, "failure", "failures");
        const skipped = countOf(line, "pending");
        const outside = tally.cannotLoad ? 0 : countOf(line, "error", "errors");
        tally.total({
          passed: countOf(line, "example", "examples") - failed - skipped,
          failed: failed + outside,
          skipped,
        });
      } else if (line.startsWith("An error occurred while loading ")) {
        section = "load";
        tally.unloaded += 1;
        tally.nameUnloaded(line.replace(/^.* loading |\.$/g, ""));
      } else if (line === "Failures:") section = "failures";
      else if (section === "load" && /^[\w:]+:$/.test(line)) tally.loadError.start(line);
      else if (section === "failures" && line.includes("Failure/Error:")) tally.failure.start("", 2);
    };
  },
};
