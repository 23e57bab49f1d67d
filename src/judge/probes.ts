import type { Probe, Probed, ProbeDifference } from "../engine/probes.ts";
import type { Evidence } from "../engine/verdict.ts";
import type { Diff } from "../git/diff.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { allSettled } from "../system/batches.ts";
import { clip, printable } from "../system/text.ts";
import { sealOf } from "../workspace/sandbox/seal.ts";
import type { Trees, Variant } from "../workspace/trees.ts";
import type { Experiment, Observation } from "./experiments/observation.ts";
import { observe } from "./experiments/observe.ts";
import { treeFrom } from "./variants.ts";

// Runs commands that only print on the base and on the head, and keeps what differs.

const TIME_LIMIT = 60_000;
const MOST_SHOWN = 1500;
const CONTEXT_LINES = 2;
/** Any edit of a file moves the lines that a stack trace names. */
const STACK_FRAME = /^\s+(?:at .*(?::\d+|<anonymous>|native)\)?(?: \{)?|File ".*", line \d+.*|from \S+:\d+:in .*)\n/gm;
const PLACE = /(?<=\.[a-z]{1,4}):\d+(?::\d+)?(?=$|[:\s)])/gm;

interface Shown {
  text: string;
  saved: Evidence[];
  /** Equal for two runs that show the same. */
  key: string;
  succeeded: boolean;
  hasRun: boolean;
}

function shownBy(
  { printed = "", succeeded, ending, kind, machineError, proofs }: Observation,
  secrets: Secrets,
): Shown {
  // First, since a secret that an excerpt cuts in two would not be found.
  const output = secrets.mask(printable(printed));
  const text = (succeeded ? output : `${output.replace(STACK_FRAME, "").replace(PLACE, "")}\n[it ${ending}]`).trim();
  const saved = proofs[0]?.evidence ?? [];
  const hasRun =
    succeeded || !(kind === "timeout" || kind === "missing-command" || kind === "load-error" || machineError);
  return { text, saved, key: JSON.stringify([text, saved]), succeeded, hasRun };
}

/** Of two long outputs, the parts from the first line that differs. */
function excerpts(before: string, after: string): [string, string] {
  const [old, now] = [before, after].map((text) => text.split("\n"));
  const isLong = Math.max(before.length, after.length) > MOST_SHOWN;
  const differs = (old ?? []).findIndex((line, index) => line !== now?.[index]);
  const first = isLong ? Math.max(0, (differs === -1 ? (old?.length ?? 0) : differs) - CONTEXT_LINES) : 0;
  const part = (lines: string[] = []): string =>
    `${first > 0 ? "[…]\n" : ""}${clip(lines.slice(first).join("\n"), MOST_SHOWN)}`;
  return [part(old), part(now)];
}

function differenceOf({ about, command, ac }: Probe, base: Shown, head: Shown): ProbeDifference {
  const [before, after] = excerpts(base.text, head.text);
  const saved = [...new Set([...base.saved, ...head.saved].map(({ name }) => name))]
    .map((name) => {
      const [old, now] = [base, head].map((side) => side.saved.find((each) => each.name === name));
      return { name, before: old, after: now };
    })
    .filter((each) => each.before?.file !== each.after?.file);
  return { about, command, ac, before, after, saved: saved.length > 0 ? saved : undefined };
}

/** As isolated as a fault. Its files go in after setup, since no build needs them. */
async function sideOf(diff: Diff, side: "base" | "head", { files = [] }: Probe): Promise<Variant> {
  const variant: Variant = { place: side, label: `probe on the ${side}`, commit: diff[side], sealed: true };
  return files.length === 0
    ? variant
    : { ...variant, tree: await treeFrom(diff, side, { written: files }), skipsSetup: true };
}

async function shownOn(trees: Trees, diff: Diff, side: "base" | "head", probe: Probe, attempt: number): Promise<Shown> {
  const variant = await sideOf(diff, side, probe);
  const experiment: Experiment = {
    variant,
    call: { line: probe.command },
    expected: [undefined],
    keepsOutput: true,
    attempt,
  };
  // The base's second run is always a new one, since its first may be stored from an earlier hour.
  const reuses = side === "base" && attempt === 2 ? "none" : "any";
  return shownBy(await observe(trees, experiment, { timeLimit: TIME_LIMIT, reuses }), trees.workspace.secrets);
}

async function runProbe(
  trees: Trees,
  diff: Diff,
  probe: Probe,
): Promise<ProbeDifference | "same" | "unstable" | "unrun"> {
  const run = (side: "base" | "head", attempt: number): Promise<Shown> => shownOn(trees, diff, side, probe, attempt);
  // The head's runs go between the base's, so that an output which drifts with time is not taken for a difference.
  const base = await run("base", 1);
  if (!base.hasRun && probe.ac === undefined) return "unrun";
  const head = await run("head", 1);
  if (!base.hasRun && !head.hasRun) return "unrun";
  const again = head.hasRun ? await run("head", 2) : head;
  if ((await run("base", 2)).key !== base.key) return "unstable";
  const other = [head, again].find(({ key }) => key !== base.key);
  // One that fails alike on both sides has most likely a mistake of its own.
  if (!other) return !base.succeeded || (base.text === "" && base.saved.length === 0) ? "unrun" : "same";

  return { ...differenceOf(probe, base, other), isUnstable: head.key === again.key ? undefined : true };
}

export async function runProbes(trees: Trees, diff: Diff, probes: readonly Probe[]): Promise<Probed> {
  const { noFaults } = await sealOf(trees.workspace);
  if (noFaults !== undefined)
    return { differences: [], same: 0, unstable: 0, unrun: probes.length, notTried: noFaults };
  const running = probes.map((probe) => runProbe(trees, diff, probe));
  await allSettled(running);
  const results = await Promise.all(running);
  const count = (kind: string): number => results.filter((each) => each === kind).length;
  const differences = results.flatMap((each) => (typeof each === "string" ? [] : each));

  return {
    differences,
    same: count("same"),
    unstable: count("unstable"),
    unrun: count("unrun"),
  };
}

/** What one run on each side prints, for a validator that is trying a probe out. */
export async function tryProbe(trees: Trees, diff: Diff, probe: Probe): Promise<string> {
  const { noFaults } = await sealOf(trees.workspace);
  if (noFaults !== undefined) return `No probe can run, since ${noFaults}.`;
  const base = await shownOn(trees, diff, "base", probe, 1);
  const head = await shownOn(trees, diff, "head", probe, 1);
  const [before, after] = excerpts(base.text, head.text);
  return base.key === head.key
    ? `The same on both sides:\n${after}`
    : `Without the change:\n${before}\n\nWith it:\n${after}`;
}
