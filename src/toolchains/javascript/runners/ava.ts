import { printedNothing, type TestRunner } from "../../results/runner.ts";
import { untimed } from "./outline.ts";

const RESULT = /^ {2}(✔ \[expected fail\]|✔|✘ \[fail\]:|- \[(?:skip|todo)\]) (.*)$/;
const TOTAL =
  /^ {2}\d+ (?:tests? (?:passed|failed|skipped|todo)|known failures?|hooks? failed|uncaught exceptions?|unhandled rejections?)$/;

export const ava: TestRunner = {
  starts: /^ava(?: |$)/,
  isCutShort: printedNothing,
  read(tally) {
    let summing = false;
    return (line) => {
      const [, mark, name = ""] = RESULT.exec(line) ?? [];
      if (mark !== undefined) {
        const outcome = mark === "✔" ? "passed" : mark.startsWith("✘") ? "failed" : "skipped";
        tally.test(untimed(name).split(" › ").at(-1) ?? "", outcome, untimed(name));
        if (outcome === "failed") tally.failure.start(name, 0);
      } else if (line === "  ─") summing = true;
      else if (summing && TOTAL.test(line)) {
        const count = Number.parseInt(line);
        if (/passed$/.test(line)) tally.total({ passed: count });
        else if (/(?:skipped|todo)$|known/.test(line)) tally.total({ skipped: count });
        else tally.total({ failed: tally.cannotLoad && line.includes("uncaught") ? 0 : count });
      } else if (/^ {2}✘ .* exited (?:with a non-zero exit code|due to )/.test(line))
        tally.failedToLoad(line.slice(4), 0, line.slice(4, line.indexOf(" exited ")));
      else if (/^ {2}✘ (?:Couldn.t find any|No tests found)/.test(line)) tally.foundNothing = line.slice(4);
    };
  },
};
