import path from "node:path";
import { readIfThere } from "../../system/files.ts";
import { anyPattern, TOOLCHAINS } from "../../toolchains/all.ts";
import { runnerOf, withoutLauncher } from "../../toolchains/results/asking.ts";

// A command as the steps that it runs one after another, so that one which fails cannot hide the next.

const MAX_DEPTH = 8;
const RUNS_SCRIPTS = new RegExp(
  `^(?:${anyPattern("runsScripts").source})|^(?:(?:ba|z)?sh (?:-\\w+ )*)?\\S+\\.(?:ba)?sh(?: |$)`,
);
/** These change the shell itself, so they are repeated before each later step. */
const SETS_UP_SHELL = /^(?:cd|export|unset|set|source|\.) |^\w+=\S*$/;
const WORDS = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|&&|\|\||\d*>&\d|[^]/g;

export interface Stage {
  /** What it is known by, on the base and on the head. */
  name: string;
  /** What to run. It goes on past a failure, where the tool can. */
  line: string;
  /** It may stop at a failure without saying what it leaves out. */
  isOpaque: boolean;
}

/** The parts between `&&`. Undefined for a command with any other control flow than pipes. */
function partsOf(line: string): string[] | undefined {
  const parts = [""];
  for (const [token] of line
    .trim()
    .replace(/&&\s*\n/g, "&& ")
    .matchAll(WORDS)) {
    if (token === "&&") parts.push("");
    else if (/^(?:\|\||[;&()`\n#])$/.test(token)) return undefined;
    else parts.push(`${parts.pop() ?? ""}${token}`);
  }
  return parts.map((part) => part.trim());
}

/** `folder` is where the command runs. Its scripts are read from there. */
export function stagesOf(command: string, folder: string, setUp: readonly string[] = [], depth = 0): Stage[] {
  const parts = partsOf(command);
  if (!parts) return [{ name: command, line: [...setUp, `{ ${command}\n}`].join(" && "), isOpaque: true }];
  let [before, here] = [[...setUp], folder];
  return parts.flatMap((call) => {
    if (SETS_UP_SHELL.test(call)) {
      before = [...before, call];
      here = path.resolve(here, /^cd ["']?([^"']+)/.exec(call)?.[1] ?? ".");
      return [];
    }
    const read = (file: string): string | undefined => readIfThere(path.join(here, file));
    const inner = depth < MAX_DEPTH ? TOOLCHAINS.map((each) => each.expand?.(call, read)).find(Boolean) : undefined;
    if (inner)
      return inner.flatMap((each) =>
        stagesOf(each, here, [...before, 'PATH="$PWD/node_modules/.bin:$PATH"'], depth + 1),
      );
    const going = TOOLCHAINS.reduce((line, each) => each.keepGoing?.(line) ?? line, call);
    const isScript = RUNS_SCRIPTS.test(call) || RUNS_SCRIPTS.test(withoutLauncher(call));
    return [
      { name: call, line: [...before, going].join(" && "), isOpaque: isScript && going === call && !runnerOf(call) },
    ];
  });
}
