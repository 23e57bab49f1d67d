// Signs that a proof may turn green without running the change. A doubt decides nothing: it asks for one more run.
import { posix } from "node:path";
import type { FileChange } from "../../git/trees.ts";
import { anyPattern } from "../../toolchains/all.ts";
import { callsIn } from "../../toolchains/syntax/shell.ts";
import { addedLines } from "../lines.ts";

/**
 * `source`: it reads the code as text. `name`: it asks whether a function exists. `side`: it asks where it runs.
 * `script`: it may go through a script that the change edits.
 */
export type Doubt = "source" | "name" | "side" | "script";

const READS_IN_SHELL = /^(?:git )?(?:[ef]?grep|rg|cat|sed|awk|ls|test) /;
const READS_IN_TEST = anyPattern("readsFile");
const READS_FUNCTION = anyPattern("readsFunction");
const ASKS_FOR_NAME = anyPattern("asksForName");
const ASKS_FOR_SIDE = /\bGANTRY_(?:BASE|COPY)\b|\bjudge-(?:head|base)\b|(?:^|[\s"'`(/])\.?git[\s"'`/]/m;
const RUNS_SCRIPTS = anyPattern("runsScripts");

function shellReads(command: string, sources: readonly string[]): boolean {
  // Behind a pipe, these programs read a command's output.
  const words = callsIn(command).flatMap((call) =>
    !call.readsPipe && READS_IN_SHELL.test(call.words.join(" ")) ? call.words : [],
  );
  const places = words.filter(Boolean).map((word) => posix.normalize(word).replace(/\/(?:\*.*)?$/, ""));
  return places.some((place) => sources.some((file) => place === "." || `/${file}/`.includes(`/${place}/`)));
}

interface Changed {
  tests: readonly FileChange[];
  /** The paths of code, and of scripts that may start the tests. */
  sources: readonly string[];
  scripts: readonly string[];
}

export function doubtsAbout(command: string, { tests, sources, scripts }: Changed): Doubt[] {
  const named = tests.filter(({ path }) => command.includes(posix.parse(path).name));
  const added = (named.length > 0 ? named : tests).flatMap(addedLines);
  const text = [command, ...added.map((line) => line.text)].join("\n");
  const namesSource = sources.some((file) => text.includes(posix.basename(file)));
  const found: Record<Doubt, boolean> = {
    source: shellReads(command, sources) || READS_FUNCTION.test(text) || (namesSource && READS_IN_TEST.test(text)),
    name: ASKS_FOR_NAME.test(text),
    side: ASKS_FOR_SIDE.test(text),
    script: scripts.some((file) => RUNS_SCRIPTS.test(command) || command.includes(posix.basename(file))),
  };
  return (["source", "name", "side", "script"] as const).filter((doubt) => found[doubt]);
}
