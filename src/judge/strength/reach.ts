import type { Variant } from "../../workspace/trees.ts";
import { callsForFiles, filesOfTests, LONG_SUITE } from "../commands/some-tests.ts";
import { compareRuns } from "../experiments/compare.ts";
import type { Observation } from "../experiments/observation.ts";
import { headOf } from "../variants.ts";
import { statusOf, type TestCommand, type TestRuns, type WrongVersion } from "./test-runs.ts";
import { treeWithWires, type Tripwire, tripwiresFor } from "./tripwires.ts";
// Which tests reach the lines that have faults.

interface Reach<T> {
  unreached: Set<T>;
  suitesFor: (version: T) => TestCommand[];
}

interface Tripped {
  command: TestCommand;
  control: Observation;
  seen: Observation;
}

/** A wire hides those behind it, so the others are tried again without it. */
const MOST_TRIPWIRE_RUNS = 3;

/** Which versions no test reaches, and for the others, the commands that run the suites' tests which may. */
export async function reachOf<T extends WrongVersion>(
  runs: TestRuns,
  versions: readonly T[],
  needsSetup: boolean,
): Promise<Reach<T>> {
  const { diff } = runs.subject;
  const suites = runs.commands.filter(({ isSuite }) => isSuite);
  const all = await tripwiresFor(diff, versions);
  const wired = new Set(all.flatMap((wire) => wire.versions));
  let reaching = suites;
  const found = (wires: readonly Tripwire<T>[]): Reach<T> => ({
    unreached: new Set(wires.flatMap((wire) => wire.versions)),
    suitesFor: (version) => (wired.has(version) ? reaching : [...new Set([...reaching, ...suites])]),
  });

  let wires = all;
  let commands = runs.commands;
  for (let count = 0; wires.length > 0 && count < MOST_TRIPWIRE_RUNS; count += 1) {
    const variant = runs.wrong("head with tripwires", await treeWithWires(diff, wires), !needsSetup);
    const tripped = await trippedBy(runs, commands, variant).catch((error: unknown) => runs.unbuilt(error));
    if (typeof tripped === "string") break;
    if (count === 0) {
      const ofSuites = tripped.filter(({ command }) => command.isSuite);
      reaching = (await Promise.all(ofSuites.map((each) => narrowedTo(runs, each)))).flat();
      commands = [...tripped.flatMap(({ command }) => (command.isSuite ? [] : command)), ...reaching];
    }
    if (tripped.length === 0) return found(wires);
    const said = tripped.flatMap(({ seen }) => [seen.output, ...seen.failures.map(({ message }) => message)]).join();
    const hidden = wires.filter(({ mark }) => !said.includes(mark));
    if (hidden.length === wires.length) break;
    wires = hidden;
  }
  return found([]);
}

/** The commands that do not pass on `variant`. Nothing can be told if any could not run whole. */
async function trippedBy(
  runs: TestRuns,
  commands: readonly TestCommand[],
  variant: Variant,
): Promise<Tripped[] | "unknown"> {
  const tripped: Tripped[] = [];
  let hasRun = false;
  for (const command of commands) {
    const { seen: control, isCutOff } = await runs.controlOf(command);
    if (isCutOff || Date.now() >= runs.deadline) return "unknown";
    if (!control) continue;
    hasRun = true;
    const seen = await runs.run(command, control, variant);
    if (statusOf(control, seen) !== "survived" || seen.failed !== control.failed)
      tripped.push({ command, control, seen });
  }
  return hasRun ? tripped : "unknown";
}

/** Commands for the files of the tests that a wire has stopped, if they run those tests, and sooner than the suite. */
async function narrowedTo(runs: TestRuns, { command, control, seen }: Tripped): Promise<TestCommand[]> {
  const { diff } = runs.subject;
  const { added, altered, lost } = compareRuns(control, seen);
  const names = new Set([...added, ...altered].map(({ name }) => name).concat(lost));
  const tests = control.list.filter(({ name, outcome }) => outcome === "passed" && names.has(name));
  const isKnown = tests.length > 0 && !lost.includes("") && added.every(({ kind, name }) => kind !== "test" || name);
  if ((control.ms ?? 0) < LONG_SUITE || !isKnown) return [command];
  const files = await filesOfTests(
    diff,
    tests.map((test) => ({ ...test, kind: "test", message: "" })),
  );
  if (!files) return [command];

  const narrowed: TestCommand[] = [];
  const unmet = new Set(tests.map(({ title }) => title));
  let ms = 0;
  for (const call of await callsForFiles(runs.subject, diff, files)) {
    const own = call && { dryRun: { variant: headOf(diff), call }, isTest: true, isSuite: false };
    const dryRun = own && (await runs.controlOf(own)).seen;
    if (!dryRun || (ms += dryRun.ms ?? 0) > (control.ms ?? 0)) return [command];
    for (const { title, outcome } of dryRun.list) if (outcome === "passed") unmet.delete(title);
    narrowed.push(own);
  }
  return unmet.size === 0 ? narrowed : [command];
}
