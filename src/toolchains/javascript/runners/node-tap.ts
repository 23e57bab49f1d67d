import { printedNothing, type TestRunner } from "../../results/runner.ts";
import { noCounts, type Outcome, Tally } from "../../results/tally.ts";
import { planIn, pointIn, unescaped } from "../../results/tap.ts";

/** node-tap alone times its subtests like this. Before version 18 it writes TAP 13, as other runners do. */
export const NODE_TAP_TIME = /^ *(?:not )?ok \d+ .*# time=[\d.]+m?s(?: \{)?$/;

interface Group {
  name: string;
  /** The failures before it began. */
  failedBefore: number;
  /** A buffered subtest has its result first, and ends with `}`. */
  failed?: boolean;
  isEmpty?: boolean;
}

/** Its results are single assertions, as in its own totals. A test is the group around them. */
function read(tally: Tally): (line: string) => void {
  let results: [name: string, outcome: Outcome, full: string][] = [];
  let groups: Group[] = [];
  let isOpen = false;
  let isOwn = false;
  let points = 0;
  let failures = 0;
  let plan: number | undefined;
  let yamlEnd: string | undefined;

  function add(name: string, outcome: Outcome): void {
    if (outcome === "failed") {
      failures += 1;
      tally.failure.start(name, 0);
    }
    results.push([name, outcome, [...groups.map((group) => group.name), name].join(" > ")]);
  }

  function closeGroup(failed: boolean): void {
    const group = groups.pop();
    if (!group || !failed || failures > group.failedBefore) return;
    if (group.isEmpty) {
      tally.unloaded += 1;
      tally.nameUnloaded(group.name);
    } else add(group.name, "failed");
  }

  function claim(): void {
    if (!isOwn) tally.unfinished += 1;
    isOwn = true;
  }

  function finish(): void {
    isOpen = false;
    if (!isOwn) return;
    const counts = noCounts();
    for (const [name, outcome, full] of results) {
      counts[outcome === "filtered" ? "skipped" : outcome] += 1;
      tally.test(name, outcome, full);
    }
    tally.total(counts);
  }

  function point({ depth, failed, name: timed, directive }: NonNullable<ReturnType<typeof pointIn>>): void {
    const name = timed.replace(/(?: ?# time=\S+)?(?: \{)?$/, "");
    if (depth === 0 && !timed.endsWith(" {")) points += 1;
    if (timed.endsWith(" {")) groups.push({ name, failedBefore: failures, failed });
    else if (groups.length > depth) closeGroup(failed && directive === undefined);
    else if (directive !== undefined) add(name, directive.includes("filter: ") ? "filtered" : "skipped");
    else add(name, failed ? "failed" : "passed");
  }

  return (line) => {
    if (yamlEnd !== undefined) {
      if (line === yamlEnd) yamlEnd = undefined;
      return;
    }
    if (/^TAP version \d+$/.test(line)) {
      [results, groups, isOpen, isOwn, points, failures, plan] = [[], [], true, false, 0, 0, undefined];
      if (line.endsWith("14")) claim();
    }
    if (!isOpen) return;
    if (NODE_TAP_TIME.test(line)) claim();
    const found = pointIn(line);
    const subtest = /^( *)# Subtest: (.*)$/.exec(line);
    const inner = groups.at(-1);
    plan = planIn(line) ?? plan;
    if (found) point(found);
    else if (subtest) groups.push({ name: unescaped(subtest[2] ?? ""), failedBefore: failures });
    else if (/^ +---$/.test(line)) yamlEnd = line.replace("---", "...");
    else if (inner && /^ +1\.\.0 # no tests found/.test(line)) inner.isEmpty = true;
    else if (inner?.failed !== undefined && /^ *\}$/.test(line)) {
      closeGroup(inner.failed);
      if (groups.length === 0) points += 1;
    } else if (/^ *Bail out!/.test(line) && isOwn) {
      if (failures === 0) add(line.trim(), "failed");
      finish();
      return;
    }
    if (points === plan) finish();
  };
}

export const nodeTap: TestRunner = { starts: /^tap(?: |$)/, read, isCutShort: printedNothing };
