import { printedNothing, type TestRun, type TestRunner } from "../../results/runner.ts";
import { noCounts, type Outcome, type Tally } from "../../results/tally.ts";
import { planIn, pointIn, unescaped } from "../../results/tap.ts";
import { directed, NodeReport } from "./node-report.ts";
import { NODE_TAP_TIME, nodeTap } from "./node-tap.ts";

function read(tally: Tally, run: TestRun): (line: string) => void {
  const node = new NodeReport(tally, run, (lines) => {
    const readers = [read(tally, run), nodeTap.read(tally, run)];
    for (const line of lines) for (const each of readers) each(line);
  });
  const groups: string[] = [];
  let counts = noCounts();
  let points = 0;
  let plan: number | undefined;
  let hasSubtests = false;
  let isOwn = false;
  let closing = false;
  let previousDepth = 0;
  // tape names a test in a comment, and each point after it is one assertion.
  let heading = "";
  let yaml: { end: string; failed: string | undefined; details: string[] } | undefined;
  let lastFailed: string | undefined;

  function point({ depth, failed, name, directive }: NonNullable<ReturnType<typeof pointIn>>): void {
    const outcome: Outcome = directive !== undefined ? directed(directive) : failed ? "failed" : "passed";
    const closesGroup = depth < previousDepth;
    previousDepth = depth;
    if (depth === 0) points += 1;
    lastFailed = outcome === "failed" ? name : undefined;
    if (closesGroup && outcome === "passed") return;
    counts[outcome === "filtered" ? "skipped" : outcome] += 1;
    if (hasSubtests) node.result(name, outcome, groups.slice(0, depth));
    else tally.test(name, outcome, heading ? `${heading} > ${name}` : name, heading);
  }

  function diagnostic(line: string, block: NonNullable<typeof yaml>): void {
    const [, key, value = ""] = /^ *(error|expected|actual): +(.*)$/.exec(line) ?? [];
    if (line === block.end) {
      if (block.failed !== undefined && !hasSubtests) tally.failure.start([block.failed, ...block.details].join(", "));
      yaml = undefined;
    } else if (block.details.at(-1)?.endsWith(" |-")) {
      // tape puts a long value on the line after its key.
      block.details.push((block.details.pop() ?? "").slice(0, -2) + line.trim());
    } else if (key === "error" && block.failed !== undefined && value !== "'test failed'") {
      tally.failure.start(
        value.startsWith("|") ? "" : value.replace(/^['"`]|['"`]$/g, ""),
        value.startsWith("|") ? 1 : 0,
      );
    } else if (key !== undefined && block.details.length < 2) block.details.push(`${key} ${value}`);
  }

  function comment(text: string): void {
    if (closing && hasSubtests) {
      node.count(text);
      return;
    }
    node.printed(unescaped(text));
    if (text === "tests 0" && !hasSubtests && !closing && points === 0) close();
    if (hasSubtests || closing) return;
    const [, marked] = /^(?:SKIP|TODO) (.*)$/.exec(text) ?? [];
    if (marked === undefined) heading = text;
    else {
      counts.skipped += 1;
      tally.test(marked, "skipped");
    }
  }

  function close(): void {
    // Node's own totals follow the plan, and leave suites out.
    if (!hasSubtests) tally.total(counts);
    counts = noCounts();
    points = 0;
    plan = undefined;
    closing = true;
  }

  return (line) => {
    if (yaml) {
      diagnostic(line, yaml);
      return;
    }
    if (/^TAP version \d+$/.test(line)) {
      isOwn = line.endsWith("13");
      if (isOwn) tally.unfinished += 1;
      counts = noCounts();
      points = 0;
      plan = undefined;
      closing = hasSubtests = false;
      return;
    }
    if (isOwn && NODE_TAP_TIME.test(line) && tally.unfinished > 0) {
      isOwn = false;
      tally.unfinished -= 1;
    }
    if (!isOwn) return;
    const planned = planIn(line);
    if (planned !== undefined) {
      plan = planned;
      // Node 22 prints the empty plan of a file whose tests were all filtered out.
      if (plan === 0 && tally.unfinished > 0 && counts.skipped === 0) plan = undefined;
      else if (points >= plan && (points > 0 || tally.unfinished > 0)) close();
      return;
    }
    const subtest = /^( *)# Subtest: (.*)$/.exec(line);
    if (subtest) {
      hasSubtests = true;
      groups.splice((subtest[1] ?? "").length / 4, Infinity, unescaped(subtest[2] ?? ""));
      return;
    }
    const found = pointIn(line);
    if (found) {
      point(found);
      if (points === plan) close();
    } else if (points + previousDepth > 0 && /^ +---$/.test(line)) {
      yaml = { end: line.replace("---", "..."), failed: lastFailed, details: [] };
    } else if (line.startsWith("# ")) comment(line.slice(2));
    else if (line.startsWith("Bail out!") && tally.unfinished > 0) {
      tally.failure.start(line);

      tally.total({ ...counts, failed: counts.failed + 1 });
    }
  };
}

/** TAP version 13, as `node --test`, tape and `ava --tap` write it. */
export const tap: TestRunner = { starts: /^tape(?: |$)/, read, isCutShort: printedNothing };
