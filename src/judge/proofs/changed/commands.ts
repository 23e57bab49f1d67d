// The commands that may run one file of tests, worked out from the project's own checks.
import { posix } from "node:path";
import { catalogEntry, toolIdOf } from "../../../config/check-ids.ts";
import { isWithin } from "../../../config/detect/projects.ts";
import { purposeOf } from "../../../config/detect/work.ts";
import type { Diff } from "../../../git/diff.ts";
import { listTree } from "../../../git/trees.ts";
import { shellWord } from "../../../system/text.ts";
import { fromAll, toolchainOf } from "../../../toolchains/all.ts";
import { Folder } from "../../../toolchains/detection.ts";
import { loadShell, stepsOf } from "../../../toolchains/syntax/shell.ts";
import type { Subject } from "../../check.ts";
import { onlyReads, type Stage, stageAlone, stagesOf } from "../../commands/stages.ts";
import { type Tool, toolsOf } from "../../commands/tool.ts";
import type { TestFile } from "./files.ts";

export interface TestCommand {
  /** From the repository's root. */
  line: string;
  /** The name of the check, where all of it runs. */
  check?: string;
  /** The check builds something first, and this command does not. */
  lacksBuild?: boolean;
  /** No check calls its runner by name, so it may lack settings that the project gives that. */
  isGuess?: boolean;
}

type Source = Pick<Tool, "id" | "name" | "run"> & { cwd: string };

const SELECTORS = fromAll(({ selectors }) => selectors);
const STACKS = fromAll(({ stacks }) => stacks);

const inFolder = (cwd: string, line: string): string =>
  cwd === "." ? line : `cd ${shellWord(`./${cwd}`)} && PATH="$PWD/node_modules/.bin:$PWD/.venv/bin:$PATH" && ${line}`;

const withCall = (stage: Stage, call: string): Stage => ({
  ...stage,
  line: stage.line.slice(0, -stage.call.length) + call,
});

/** The selector for a call, with the words before its program, its program and its arguments. */
function parsed(call: string, path = ""): { selector: (typeof SELECTORS)[number]; parts: string[][] } | undefined {
  const [step, more] = stepsOf(call);
  if (!step?.isSimple || step.expands || more) return undefined;
  const { words } = step;
  for (const start of words.keys()) {
    const rest = [posix.basename(words[start] ?? ""), ...words.slice(start + 1)].join(" ");
    for (const selector of SELECTORS.filter(({ files }) => path === "" || files.test(path))) {
      const end = start + (selector.program.exec(rest)?.[0].trim().split(" ").length ?? 0);
      if (end > start) return { selector, parts: [words.slice(0, start), words.slice(start, end), words.slice(end)] };
    }
  }
  return undefined;
}

export class TestCommands {
  private constructor(
    private readonly subject: Subject,
    private readonly diff: Diff,
    private readonly files: ReadonlySet<string>,
    /** Steps that build are left out. */
    private readonly skipsBuilds: boolean,
  ) {}

  static async of(subject: Subject, diff: Diff, skipsBuilds: boolean): Promise<TestCommands> {
    await loadShell();
    return new TestCommands(subject, diff, new Set(await listTree(diff.git, diff.head)), skipsBuilds);
  }

  /** The likeliest first: a runner for just this file, and then each whole check that may hold it. */
  async for(file: TestFile): Promise<TestCommand[]> {
    const narrowed: TestCommand[] = [];
    const whole: TestCommand[] = [];
    const sources = this.#sources(file.path);
    for (const { id, name, run, cwd } of sources) {
      const stages = await stagesOf(this.diff, { line: run, cwd });
      const isBuild = (stage: Stage): boolean =>
        !onlyReads(stage) && purposeOf(stage.call) !== "unit" && !parsed(stage.call);
      for (const [index, stage] of stages.entries()) {
        const call = file.kind === "types" ? this.#typeCheck(stage, file) : this.#narrowed(stage, file);
        if (call === undefined) continue;
        const builds = stages.slice(0, index).filter(isBuild);
        const kept = [...(this.skipsBuilds ? [] : builds), withCall(stage, call)];
        const line = stageAlone(kept, kept.length - 1);
        narrowed.push({ line: inFolder(cwd, line), lacksBuild: this.skipsBuilds && builds.length > 0 });
      }
      const running = stages.filter((stage) => !onlyReads(stage));
      const mayHoldTests = catalogEntry(id) ? !catalogEntry(id)?.isStatic && id !== "K10" : /test|spec/.test(name);
      if (file.kind === "types" || !mayHoldTests || running.length === 0) continue;
      // A linter that objects to the base's code would keep the tests from running there.
      const line = running.length === stages.length ? run : running.map((each) => `(${each.line})`).join(" && ");
      whole.push({ line: inFolder(cwd, line), check: name });
    }
    const guessed = narrowed.length === 0 && sources[0] ? await this.#guess(file, sources[0].cwd) : [];
    return [...narrowed, ...guessed, ...whole].filter(
      ({ line }, index, all) => all.findIndex((each) => each.line === line) === index,
    );
  }

  /** Behind a wrapper that gantry cannot read, the runner is likely the one that the file imports. */
  async #guess(file: TestFile, folder: string): Promise<TestCommand[]> {
    const [change] = file.kind === "tests" ? await this.diff.read([file.path]) : [];
    const call = toolchainOf(file.path)?.runnerImportedBy?.(change?.after ?? "");
    const line = call && this.#narrowed({ call, line: call, folder }, file);
    return line ? [{ line: inFolder(folder, line), isGuess: true }] : [];
  }

  /** The checks of the folders above a file, nearest first. A workspace's own often only hands on to its packages. */
  #sources(path: string): Source[] {
    const configured = toolsOf(this.subject.config)
      .filter(({ files }) => !files)
      .map((tool) => ({ ...tool, cwd: posix.normalize(tool.cwd ?? ".").replace(/\/$/, "") }))
      .filter(({ cwd }) => isWithin(cwd, path));
    const checkout = { root: this.diff.repo.root, files: this.files, tracked: this.files, start: "." };
    const { stacks = STACKS } = toolchainOf(path) ?? {};
    const detected = new Folder(checkout, posix.dirname(path)).upwards().flatMap((folder) => {
      const names = folder.files().filter((name) => !name.includes("/"));
      return stacks
        .filter(({ manifest }) => names.some((name) => manifest.test(name)))
        .flatMap((stack) => {
          const { cwd, checks, suggestions } = stack.detect(folder, []);
          return Object.entries({ unit: checks.unit, types: checks.types ?? suggestions?.types }).flatMap(
            ([name, run]) => (typeof run === "string" ? { id: toolIdOf(name, run) ?? name, name, run, cwd } : []),
          );
        });
    });
    const isConfigured = ({ id, cwd }: Source): boolean =>
      configured.some((each) => each.id === id && each.cwd === cwd);
    const depthOf = ({ cwd }: Source): number => (cwd === "." ? 0 : cwd.split("/").length);
    return [...configured, ...detected.filter((each) => !isConfigured(each))].sort(
      (one, other) => depthOf(other) - depthOf(one),
    );
  }

  #narrowed({ call, line, folder }: Stage, { path, kind, declared, isOpen }: TestFile): string | undefined {
    const found = kind !== "data" && isWithin(folder, path) && line.endsWith(call);
    const relative = posix.relative(`/${folder}`, `/${path}`);
    const { selector, parts: [launcher = [], program = [], given = []] = [] } = (found && parsed(call, relative)) || {};
    const exists = (name: string): boolean => {
      const full = posix.join(folder, name);
      return this.files.has(full) || [...this.files].some((each) => each.startsWith(`${full}/`));
    };
    const titles = declared.filter(({ isChanged }) => isOpen || isChanged).map(({ title }) => title);
    const args = selector?.narrow(given, {
      path: relative,
      titles,
      isWhole: titles.length === declared.length,
      exists,
    });
    if (!args) return undefined;
    const variables = call.slice(0, call.length - (stepsOf(call)[0]?.call.length ?? 0));
    // In its long form gantry knows the launcher, and so asks the runner for a report.
    if (launcher.join() === "pnpm") launcher.push("exec");
    return variables + [...launcher, ...(selector?.instead ?? program), ...args].map(shellWord).join(" ");
  }

  /** A compiler has no quick way to check one file, and its errors say which file they are in. */
  #typeCheck(stage: Stage, file: TestFile): string | undefined {
    if (purposeOf(stage.call) === "types") return stage.line.endsWith(stage.call) ? stage.call : undefined;
    return /\bvitest\b/.test(stage.call) ? this.#narrowed(stage, file)?.concat(" --typecheck") : undefined;
  }
}
