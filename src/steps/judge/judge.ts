import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Call } from "../../catalog/tools/tool.ts";
import { isReport, readOutput, reportEnv } from "../../checks/output/read.ts";
import type { Proof, Showing } from "../../engine/verdict.ts";
import type { Run } from "../../run/context.ts";
import { listFolder } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import { type Ran, runCommand } from "../../workspace/commands.ts";
import type { Copy, Target } from "../../workspace/copies/copy.ts";
import { judgeEnv } from "../../workspace/copies/environment.ts";
import { untrackedPaths } from "../../workspace/copies/made.ts";
import { copyOf, provide } from "../../workspace/copies/provide.ts";
import { failureExcerpt, passingExcerpt } from "./excerpt.ts";

/** Where a command runs. The head and the base have a copy each, so nothing that one leaves can reach the other. */
export interface Side extends Target {
  copy: "head" | "base";
  /** For the progress line. */
  label: string;
}

export interface Observed extends Ran {
  cwd: string;
  /** The top of the copy. */
  root: string;
  /** By the file system's clock. A file that has changed since is the command's work, and was not checked out. */
  began: number;
  /** JUnit reports that the command wrote. */
  reports(): Promise<string[]>;
}

/** The runners that write a report make its folder themselves. */
const REPORTS = "gantry-reports";
const MAKES_REPORT_FILES = /\b(mvnw?|gradlew?)\b|junit/i;

/** Runs commands in the judge copies, which no agent ever works in. */
export class Judge {
  constructor(
    readonly run: Run,
    private readonly step: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Each command starts from a clean copy, so that it stands alone, as it will for a reader who repeats it. */
  async execute<T>(side: Side, command: Call, read: (ran: Observed) => Promise<T>): Promise<T> {
    const { run, signal } = this;
    const copy = copyOf(run.workspace, `judge-${side.copy}`);
    run.observer.activity(run.state.run, this.step, `${side.label}: ${command.line}`);
    await provide(run.workspace, copy, side, { wipe: true, setup: true, exact: true }, signal);

    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-"));
    const began = fs.statSync(scratch).ctimeMs;
    try {
      const cwd = path.resolve(copy.folder, command.cwd ?? ".");
      const allowed = judgeEnv(run.workspace, copy, cwd);
      const env = { ...allowed, ...command.env, ...reportEnv(path.join(scratch, REPORTS), allowed), TMPDIR: scratch };
      // The shell changes folder, so that one which is missing is a failure of the command like any other.
      const job =
        command.cwd === undefined
          ? { line: command.line, args: command.args }
          : { line: `cd "$1" || exit 127; shift\n${command.line}`, args: [cwd, ...(command.args ?? [])] };
      return await runCommand(run.workspace, { ...job, cwd: copy.folder, env, policy: { copy } }, signal, (ran) =>
        read({
          ...ran,
          cwd,
          root: copy.folder,
          began,
          reports: () => reportsOf(copy, path.join(scratch, REPORTS), command.line),
        }),
      );
    } finally {
      removeTree(scratch);
    }
  }

  /** Runs each distinct command once, and reads it for every proof that names it. By criterion. */
  async show(side: Side, proofs: readonly Proof[]): Promise<Map<string, Showing>> {
    const showings = new Map<string, Showing>();
    for (const line of new Set(proofs.flatMap(({ command }) => command ?? []))) {
      await this.execute(side, { line }, async (ran) => {
        for (const { ac, expect } of proofs.filter(({ command }) => command === line)) {
          showings.set(ac, await this.read(ran, line, expect));
        }
      });
    }
    return showings;
  }

  async read(ran: Observed, command: string, expect?: string): Promise<Showing> {
    const { end, log, cwd, root } = ran;
    const showing: Showing =
      end.kind === "exited"
        ? await readOutput({ log, reports: await ran.reports(), code: end.code, expect, command, cwd })
        : { kind: "timeout", why: ran.ending };
    // A path in the judge copy means nothing to a reader of the PR, and would invite an agent to edit it there.
    const relative = (text: string): string => text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");
    if (showing.kind === "passed") return { ...showing, output: relative(passingExcerpt(log)) };
    return { ...showing, why: relative(showing.why), output: relative(failureExcerpt(log)) };
  }
}

async function reportsOf(copy: Copy, folder: string, line: string): Promise<string[]> {
  const given = listFolder(folder).map((name) => path.join(folder, name));
  if (!MAKES_REPORT_FILES.test(line)) return given;
  const left = (await untrackedPaths(copy)).filter((file) => !copy.memo.made.includes(file));
  const inFolder = (entry: string): string[] =>
    fs.readdirSync(path.join(copy.folder, entry), { recursive: true, encoding: "utf8" }).map((file) => entry + file);
  const files = left.flatMap((entry) => (entry.endsWith("/") ? inFolder(entry) : [entry]));
  return [...given, ...files.filter(isReport).map((file) => path.join(copy.folder, file))];
}

/** Runs `work` while no other run of this repository judges, where the configuration asks for that. */
export async function inJudgingTurn<T>(run: Run, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const release = run.state.config.judge.oneAtATime
    ? await run.judgeSlots.take(run.state.run, () => 1, signal)
    : undefined;
  try {
    return await work();
  } finally {
    release?.();
  }
}
