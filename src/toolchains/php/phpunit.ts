import { inFolder, type TestRunner } from "../results/runner.ts";
import { countOf } from "../results/tally.ts";

export const phpunit: TestRunner = {
  starts: /^phpunit(?:\.phar)?(?: |$)/,
  reportFlags: (folder, call) =>
    call.includes("--log-junit") ? undefined : `--log-junit ${inFolder(folder, "phpunit.xml")}`,
  read(tally) {
    let failing = false;
    return (line) => {
      const [, owner, name = ""] = (failing ? /^\d+\) ([\w\\]+)::(.*)$/.exec(line) : null) ?? [];
      const count = (label: string): number => Number(new RegExp(`\\b${label}: (\\d+)`).exec(line)?.[1] ?? 0);
      if (owner !== undefined) {
        tally.recap(name, `${owner}::${name}`);
        tally.failure.start("", 1);
      } else if (/^There (?:was|were) \d+ /.test(line)) failing = /\d (?:failure|error)s?:$/.test(line);
      else if (/^PHPUnit \d+\.\d+\S* .*by Sebastian Bergmann/.test(line)) tally.unfinished += 1;
      else if (/^OK \(\d+ tests?, \d+ assertions?\)$/.test(line))
        tally.total({ passed: countOf(line, "test", "tests") });
      else if (/^Tests: \d+, Assertions: \d+/.test(line)) {
        const failed = count("Failures") + count("Errors");
        const skipped = count("Skipped") + count("Incomplete");
        tally.total({ passed: count("Tests") - failed - skipped, failed, skipped });
      } else if (line === "No tests executed!") {
        tally.foundNothing = line;
        tally.total({});
      }
    };
  },
};
