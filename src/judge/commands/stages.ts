// A command as the steps that it runs one after another, with the project's scripts read.
import { posix } from "node:path";
import { purposeOf } from "../../config/detect/work.ts";
import type { Diff } from "../../git/diff.ts";
import { readTexts } from "../../git/trees.ts";
import { fromAll, TOOLCHAINS } from "../../toolchains/all.ts";
import { loadShell, setsUpShell, stepsOf } from "../../toolchains/syntax/shell.ts";
import type { Call } from "../../workspace/trees.ts";

const MAX_DEPTH = 8;

export interface Stage {
  call: string;
  /** The call, after what sets its shell up. */
  line: string;
  /** The folder in which the call starts, from the repository's root. */
  folder: string;
}

/** Without that flag, `tsc` may also build what the tests run. */
export const onlyReads = ({ call }: Stage): boolean =>
  ["lint", "format", "types"].includes(purposeOf(call) ?? "") && !/\btsc\b(?!.*--noEmit)/.test(call);

async function expanded({ git, head }: Diff, call: string, folder: string): Promise<string[] | undefined> {
  const names = fromAll((toolchain) => (toolchain.expand ? toolchain.packageFiles : []));
  const texts = await readTexts(
    git,
    names.map((name) => `${head}:${posix.join(folder, name)}`),
  );
  const read = (name: string): string | undefined => texts[names.indexOf(name)] ?? undefined;
  return TOOLCHAINS.map((each) => each.expand?.(call, read)).find(Boolean);
}

async function split(diff: Diff, command: string, folder: string, setUp: string[], depth: number): Promise<Stage[]> {
  const steps = stepsOf(command);
  const isChain = steps.every((step, index) => !step.inBackground && (index === 0 || step.isConditional));
  if (!isChain) return [{ call: command, line: [...setUp, `{ ${command}\n}`].join(" && "), folder }];

  const stages: Stage[] = [];
  const before = [...setUp];
  let here = folder;
  for (const step of steps) {
    const { text, words } = step;
    if (setsUpShell(step)) {
      before.push(text);
      if (words[0] === "cd") here = posix.join(here, words[1] ?? ".");
      continue;
    }
    const inner = depth < MAX_DEPTH ? await expanded(diff, text, here) : undefined;
    const inScript = [...before, 'PATH="$PWD/node_modules/.bin:$PATH"'];
    for (const each of inner ?? []) stages.push(...(await split(diff, each, here, inScript, depth + 1)));
    if (!inner) stages.push({ call: text, line: [...before, text].join(" && "), folder: here });
  }
  return stages;
}

/** The scripts are read as the head has them. */
export async function stagesOf(diff: Diff, { line, cwd = "." }: Call): Promise<Stage[]> {
  await loadShell();
  return split(diff, line, cwd, [], 0);
}

/** A command that ends as one stage does. The stages before it may build what it needs, so they run too, unheard. */
export function stageAlone(stages: readonly Stage[], index: number): string {
  const earlier = stages.slice(0, index).filter((stage) => !onlyReads(stage));
  const unheard = earlier.map(({ line }) => `(${line}) >/dev/null 2>&1\nrm -f "$GANTRY_REPORTS"/*\n`);
  return unheard.join("") + (stages[index]?.line ?? "");
}
