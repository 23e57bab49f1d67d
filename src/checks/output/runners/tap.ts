import type { Counts, Outcome, Tally } from "../tally.ts";
import type { TestFiles } from "../test-files.ts";
import { directed, NodeReport } from "./node.ts";

const POINT = /^( *)(not )?ok(?: \d+|$)(?: -)? ?(.*)$/;
const DIRECTIVE = /(?:^| )# ?(?:skip|todo)\b/i;

const unescape = (text: string): string => text.replace(/\\([\\#])/g, "$1");
const noCounts = (): Counts => ({ passed: 0, failed: 0, skipped: 0 });

/** TAP, as `node --test`, tape, node-tap and bats write it. */
export function tap(tally: Tally, files: TestFiles): (line: string) => void {
  const node = new NodeReport(tally, files);
  const groups: string[] = [];
  let counts = noCounts();
  let points = 0;
  let plan: number | undefined;
  let hasSubtests = false;
  // Of the producers that nest tests, Node writes version 13 and node-tap version 14.
  let version13 = false;
  let closing = false;
  let previousDepth = 0;
  // tape names a test in a comment, and each point after it is one assertion.
  let heading = "";
  let yaml: { end: string; failed: string | undefined; details: string[] } | undefined;
  let lastFailed: string | undefined;

  function point(indent: string, failed: boolean, rest: string): void {
    const at = rest.search(DIRECTIVE);
    const name = unescape(at === -1 ? rest : rest.slice(0, at)).trim();
    const outcome: Outcome = at !== -1 ? directed(rest.slice(at)) : failed ? "failed" : "passed";
    const depth = Math.floor(indent.length / 4);
    const closesGroup = depth < previousDepth;
    previousDepth = depth;
    if (depth === 0) points += 1;
    lastFailed = outcome === "failed" ? name : undefined;
    if (closesGroup && outcome === "passed") return;
    counts[outcome === "filtered" ? "skipped" : outcome] += 1;
    if (hasSubtests) node.result(name, outcome, groups.slice(0, depth));
    else tally.test(name, outcome, heading);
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
    node.printed(unescape(text));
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
    if (!hasSubtests || !version13) tally.total(counts);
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
      tally.unfinished += 1;
      counts = noCounts();
      points = 0;
      plan = undefined;
      closing = hasSubtests = false;
      version13 = line.endsWith("13");
      return;
    }
    const planned = /^1\.\.(\d+)(?: #.*)?$/.exec(line);
    if (planned) {
      plan = Number(planned[1]);
      // Node 22 prints the empty plan of a file whose tests were all filtered out.
      if (plan === 0 && tally.unfinished > 0 && version13 && counts.skipped === 0) plan = undefined;
      else if (points >= plan && (points > 0 || tally.unfinished > 0)) close();
      return;
    }
    const subtest = /^( *)# Subtest: (.*)$/.exec(line);
    if (subtest) {
      hasSubtests = true;
      groups.splice((subtest[1] ?? "").length / 4, Infinity, unescape(subtest[2] ?? ""));
      return;
    }
    const [, indent, not, rest = ""] = POINT.exec(line) ?? [];
    if (indent !== undefined) {
      point(indent, not !== undefined, rest);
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
