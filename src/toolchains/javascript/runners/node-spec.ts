import { EXCEPTION } from "../../results/excerpt.ts";
import type { TestRun, TestRunner } from "../../results/runner.ts";
import { Tally } from "../../results/tally.ts";
import { directed, NodeReport } from "./node-report.ts";

const RESULT = /^( *)([✔✖﹣⚠]) (.*)$/;

function read(tally: Tally, run: TestRun): (line: string) => void {
  const report = new NodeReport(tally, run);
  const groups: string[] = [];
  let repeating = false;
  let excused = false;

  return (line) => {
    if (line.startsWith("ℹ ")) {
      report.count(line.slice(2));
      return;
    }
    if (line === "✖ failing tests:") {
      repeating = true;
      return;
    }
    const [, indent = "", mark, rest = ""] = RESULT.exec(line) ?? [];
    if (mark === undefined) {
      const group = /^( *)▶ (.*)$/.exec(line);
      if (group) groups.splice((group[1] ?? "").length / 2, Infinity, group[2] ?? "");
      else if (!repeating) report.printed(line);
      else if (!excused && EXCEPTION.test(line)) tally.failure.start(line);
      return;
    }
    const [, name = rest, directive] = /^(.*) \([\d.]+ms\)(?: # (.*))?$/.exec(rest) ?? [];
    excused = directive !== undefined;
    // The list of failures at the end repeats results. Any other mark starts a further run.
    if (repeating && (mark === "✖" || mark === "⚠")) return;
    repeating = false;

    const depth = Math.floor(indent.length / 2);
    const closesGroup = groups[depth] === name;
    groups.length = Math.min(groups.length, depth);
    if (excused || mark === "﹣" || mark === "⚠") report.result(name, directed(directive ?? ""), groups);
    else if (mark === "✖") report.result(name, "failed", groups);
    else if (!closesGroup) report.result(name, "passed", groups);
  };
}

/** The `spec` reporter of `node --test`, which newer versions also use when the output is piped. */
export const nodeSpec: TestRunner = { read };
