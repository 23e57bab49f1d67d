import path from "node:path";
import * as z from "zod";
import { parseJson } from "../../system/fenced.ts";
import type { TestRunner } from "../results/runner.ts";
import { type Counts, noCounts, type Outcome } from "../results/tally.ts";

const WORDS: Record<string, keyof Counts & Outcome> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };

const event = z.object({ Output: z.string() });

/** `go test -json` wraps each line of the usual output in an event. */
const unwrapped = (line: string): string =>
  (line.startsWith('{"') ? event.safeParse(parseJson(line)).data?.Output.trimEnd() : undefined) ?? line;

const read: TestRunner["read"] = (tally) => {
  let counts = noCounts();
  // A package is named only after its tests.
  let ended: { name: string; outcome: Outcome }[] = [];
  // A test is listed before its subtests, and passes even when all of them are skipped.
  let held: { name: string; outcome: keyof Counts } | undefined;
  let logged = "";

  function release(next?: string): void {
    if (held && !(held.outcome === "passed" && next?.startsWith(`${held.name}/`))) {
      counts[held.outcome] += 1;
      ended.push(held);
    }
    held = undefined;
  }

  function endPackage(line: string): void {
    release();
    const [, where = ""] = line.split(/\s+/);
    for (const { name, outcome } of ended)
      tally.test(name.split("/").at(-1) ?? "", outcome, `${where} ${name}`, name.replaceAll("_", " "));
    ended = [];
    const isBroken = /\[(?:build|setup) failed\]$/.test(line);
    if (isBroken) tally.unloaded += 1;
    if (isBroken || /\[no (?:tests to run|test files)\]$/.test(line)) {
      tally.total({ failed: counts.failed });
    } else if (line.startsWith("FAIL")) tally.total({ ...counts, failed: Math.max(1, counts.failed) });
    else if (counts.passed + counts.failed + counts.skipped > 0) tally.total(counts);
    else {
      // Without -v, a package that passes names none of its tests.
      tally.countsTests = false;
      tally.total({ passed: 1 });
    }
    counts = noCounts();
  }

  return (raw) => {
    const line = unwrapped(raw);
    const [, word = "", name = ""] = /^ *--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    const outcome = WORDS[word];
    if (outcome) {
      release(name);
      held = { name, outcome };
      // With -v the message comes before the result, and without it after.
      if (outcome === "failed" && logged) tally.failure.start(logged, 0);
      logged = "";
    } else if (/^ +\S+\.go:\d+: /.test(line)) {
      if (held?.outcome === "failed") tally.failure.start(line, line.trimEnd().endsWith(":") ? 3 : 0);
      logged = line;
    } else if (/^(?:ok {2}|FAIL|\? {3})\t\S+[\t ]/.test(line)) endPackage(line);
    else if (line.startsWith("panic: ")) tally.failure.start(line, 0);
    else if (/^\S+\.go:\d+:\d+: |^no (?:non-test )?Go files|^stat \S+: directory not found/.test(line)) {
      tally.loadError.start(line, 0);
    }
  };
};

export const goTest: TestRunner = {
  starts: /^go test\b/,
  read,
  // This acts only in a project that uses gotestsum.
  reportEnv: (folder) => ({ GOTESTSUM_JUNITFILE: path.join(folder, "go.xml") }),
  reportFlags: (_folder, call) => (/ -(?:v|json|args|c|list)\b/.test(call) ? undefined : "-v"),
};
