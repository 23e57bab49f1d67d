// Runs a command on a version of the project, in a place where no agent ever works.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Evidence } from "../engine/verdict.ts";
import { fields } from "../git/git.ts";
import { pickEnv } from "../system/env.ts";
import { isInside, listFolder, readEnd, resolved } from "../system/files.ts";
import { removeTree } from "../system/remove.ts";
import { isReport, leavesReports, reportEnv, withReportFlags } from "../toolchains/results/asking.ts";
import { loadShell } from "../toolchains/syntax/shell.ts";
import { type Command, newJobFolder, type Ran, runCommand, succeeded, UNCONFINED } from "./commands.ts";
import { copyUntracked } from "./copies/copied.ts";
import type { Copy } from "./copies/copy.ts";
import { type Target } from "./copies/copy.ts";
import { checkoutEnvIn, judgeEnv } from "./copies/environment.ts";
import { copyOf, provide } from "./copies/provide.ts";
import { keepEvidence } from "./evidence.ts";
import { chooseSandbox } from "./sandbox/choose.ts";
import { makePrivateFolder, release } from "./sandbox/confine.ts";
import { mayShareService } from "./sandbox/outside.ts";
import { PORT_IN_USE } from "./servers/plan.ts";
import type { Workspace } from "./workspace.ts";

/** A version of the project. The head and the base have copies of their own, so nothing passes between them. */
export interface Variant extends Target {
  /** `checkout`: the user's own, as it is and with no sandbox. */
  place: "head" | "base" | "checkout";
  /** Its commands are sealed though its code is right, as a control for wrong code. */
  sealed?: boolean;
  /** To be compared with the checkout, it has that one's variables and no sandbox, and perhaps its untracked files too. */
  likeCheckout?: "variables" | "files";
  /** For the progress line. */
  label: string;
}

export interface Call {
  line: string;
  /** From the repository's root. */
  cwd?: string;
  /** They reach the command as "$@", so that no shell reads a file's name. */
  args?: string[];
  env?: Record<string, string>;
}

export type Limits = Pick<Command, "timeLimit" | "isDecided">;

export interface Finished extends Ran {
  line: string;
  cwd: string;
  /** How long it took. */
  ms: number;
  /** The top of the copy. */
  root: string;
  /** Its temporary folder, and its copy's port. */
  scratch: string;
  port?: number;
  /** Whether the command wrote this file, by the file system's clock. */
  wrote: (file: string) => boolean;
  /** Keeps what it has saved for a reviewer. */
  evidence: () => Evidence[] | undefined;
  /** The test reports that it wrote. */
  reports: () => Promise<string[]>;
  /** What it has done to the copy, less what git ignores. A new folder is listed before its files. */
  changes: () => Promise<string[]>;
}

interface Place {
  root: string;
  git: (args: string[]) => Promise<string>;
  envIn: (cwd: string, scratch: string) => Record<string, string>;
  policy: Command["policy"];
  copy?: Copy;
}

/** The copies of one judging. */
export class Trees {
  readonly #began = Date.now();
  constructor(
    readonly workspace: Workspace,
    readonly signal: AbortSignal,
    private readonly onActivity: (text: string) => void = () => undefined,
  ) {
    workspace.known.machine = undefined;
  }

  /** The command starts from the variant as setup left it, as it will for a reader who repeats it. */
  async run<T>(variant: Variant, call: Call, limits: Limits, read: (finished: Finished) => Promise<T>): Promise<T> {
    const { known, pool } = this.workspace;
    const mayClash = !known.clashes;
    const shown = `${variant.label}: ${call.line}`;
    await loadShell();
    const first = await this.#in(variant, (place) => {
      this.onActivity(shown);
      return this.#runAt(place, call, { ...limits, shown }, async (finished) => {
        const isClash =
          mayClash && pool.isCrowded && !succeeded(finished) && PORT_IN_USE.test(readEnd(finished.log, 1_000_000));
        return isClash ? undefined : { value: await read(finished) };
      });
    });
    if (first) return first.value;
    known.clashes = true;
    return this.run(variant, call, limits, read);
  }

  /** Sets a copy up before it is needed. */
  prepare(variant: Variant): Promise<void> {
    return this.#in(variant, () => Promise.resolve());
  }

  /**
   * How many commands may run at once. Those that may share a service run alone. Without a network of their own they
   * may want the same port, so they run alone wherever a failure would count as evidence.
   */
  async width({ place, tree, sealed, likeCheckout }: Variant): Promise<number> {
    const { config } = this.workspace.settings;
    if (config.judge.oneAtATime || likeCheckout || (await mayShareService(this.workspace))) return 1;
    const isApart = (await chooseSandbox(this.workspace, config)) !== undefined;
    return isApart || (place === "head" && tree === undefined && !sealed)
      ? Math.min(Math.max(2, os.availableParallelism()), 4)
      : 1;
  }

  async #in<T>(variant: Variant, work: (place: Place) => Promise<T>): Promise<T> {
    const { workspace, signal } = this;
    if (variant.place === "checkout") return work(checkoutOf(workspace));
    const prepare = async (name: string): Promise<void> => {
      this.onActivity(`${variant.label}: preparing a copy`);
      const copy = copyOf(workspace, name);
      await provide(workspace, copy, variant, { wipe: true, setup: true, exact: true }, signal);
      if (variant.likeCheckout === "files") await copyUntracked(workspace, copy, this.#began);
    };
    const width = await this.width(variant);
    return workspace.pool.use(
      `judge-${variant.place}`,
      () => (workspace.known.clashes ? 1 : width),
      prepare,
      (name) => work(placeIn(workspace, copyOf(workspace, name), variant)),
    );
  }

  async #runAt<T>(
    place: Place,
    call: Call,
    options: Limits & Pick<Command, "shown">,
    read: (finished: Finished) => Promise<T>,
  ): Promise<T> {
    const { root, git, envIn, policy } = place;
    const job = newJobFolder(this.workspace);
    const scratch = makePrivateFolder(this.workspace, job, "scratch");
    const cwd = path.resolve(root, call.cwd ?? ".");
    const folder = path.join(scratch, "gantry-reports");
    const began = fs.statSync(scratch).ctimeMs;
    const wrote = (file: string): boolean => (fs.lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) > began;
    const reports = async (): Promise<string[]> => {
      const left = leavesReports(call.line) ? fields(await git(["ls-files", "-z", "--others", "--", "*.xml"])) : [];
      const inTree = left.filter(isReport).map((file) => path.join(root, file));
      // Through a link, gantry would read for the command what the sandbox hides from it.
      const isOwn = (file: string): boolean => [scratch, root].some((top) => isInside(resolved(top), resolved(file)));
      return [...listFolder(folder).map((name) => path.join(folder, name)), ...inTree.filter(wrote)].filter(isOwn);
    };
    try {
      const saved = path.join(scratch, "gantry-evidence");
      for (const each of [folder, saved]) fs.mkdirSync(each);
      const evidence = (): Evidence[] | undefined => keepEvidence(this.workspace, saved);
      const changes = (): Promise<string[]> => changesIn(place);
      const given = envIn(cwd, scratch);
      const env = { ...given, ...call.env, ...reportEnv(folder, given), GANTRY_EVIDENCE: saved };
      // The shell changes folder, so that one which is missing is a failure of the command like any other.
      const line = `${call.cwd === undefined ? "" : 'cd "$1" || exit 127; shift\n'}${withReportFlags(call.line, folder)}`;
      const args = [...(call.cwd === undefined ? [] : [cwd]), ...(call.args ?? [])];
      const own: Command["policy"] = policy && { ...policy, rules: [{ path: scratch, access: "write" }] };
      const command = { ...options, line, args, folder: job, cwd: root, env, policy: own };
      const started = Date.now();
      return await runCommand(this.workspace, command, this.signal, (ran) =>
        read({
          ...ran,
          ms: Date.now() - started,
          line: call.line,
          cwd,
          root,
          scratch,
          port: place.copy?.memo.port,
          wrote,
          reports,
          evidence,
          changes,
        }),
      );
    } finally {
      release(job);
      removeTree(job);
    }
  }
}

function placeIn(workspace: Workspace, copy: Copy, { sealed, isWrong, likeCheckout }: Variant): Place {
  const place = { root: copy.folder, git: (args: string[]) => copy.git(args), copy };
  if (likeCheckout && !isWrong)
    return { ...place, envIn: (cwd) => checkoutEnvIn(workspace, copy, cwd), policy: UNCONFINED };
  return {
    ...place,
    envIn: (cwd, scratch) => ({ ...judgeEnv(workspace, copy, cwd), TMPDIR: scratch }),
    policy: { copy, sealed: sealed ?? isWrong, servers: "required" },
  };
}

function checkoutOf({ repo: { root, git }, env, settings }: Workspace): Place {
  const envIn = (cwd: string): Record<string, string> => {
    const own = [cwd, root].flatMap((folder) =>
      ["node_modules/.bin", ".venv/bin"].map((bin) => path.join(folder, bin)),
    );
    const PATH = [...new Set(own.filter((folder) => fs.existsSync(folder))), env.PATH ?? ""].join(path.delimiter);
    return { CI: "true", ...pickEnv(env, ["*"]), PATH, GANTRY_BASE: settings.base };
  };
  return { root, git, envIn, policy: UNCONFINED };
}

async function changesIn({ copy, git }: Place): Promise<string[]> {
  const { changed = [], untracked = [] } = (await copy?.look(false)) ?? {};
  const listed =
    untracked.length === 0
      ? []
      : fields(await git(["ls-files", "-z", "--others", "--directory", "--exclude-standard"]));
  const folders = listed.filter((entry) => entry.endsWith("/") && untracked.some((file) => file.startsWith(entry)));
  return [...folders, ...untracked.slice(0, 10_000), ...changed];
}
