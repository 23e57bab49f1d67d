import { spawn } from "node:child_process";
import type { Env } from "../system/env.ts";
import { errorCode, UserError } from "../system/errors.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  cwd?: string;
  /** For calls that might ask for a password: they get no terminal to ask on, and this many milliseconds. */
  unattended?: number;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

export interface Git {
  /** Standard output less its last line end. Throws a UserError unless git exits with 0. */
  (args: readonly string[], options?: GitOptions): Promise<string>;
  attempt(args: readonly string[], options?: GitOptions): Promise<GitResult>;
}

// Personal settings that would run other programs, hide changes or touch the user's checkout.
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "core.safecrlf=false",
  "core.quotePath=false",
  "core.filesRefLockTimeout=10000",
  "core.packedRefsTimeout=10000",
  // A commit that the record names must outlive a power cut as the record does.
  "core.fsync=committed",
  // One for each core, from 100 files on.
  "checkout.workers=0",
  "submodule.recurse=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "i18n.commitEncoding=UTF-8",
].flatMap((setting) => ["-c", setting]);

// Set when gantry is started from a git hook or alias. They would aim every call at the user's index.
const AIMED = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

export function gitIn(cwd: string, userEnv: Env): Git {
  const env = {
    ...Object.fromEntries(Object.entries(userEnv).filter(([name]) => !AIMED.test(name))),
    // Git also runs in copies, where an entry such as `node_modules/.bin` would find an agent's program.
    ...(userEnv.PATH && { PATH: userEnv.PATH.replace(/(?<=^|:)(?!\/)/g, () => `${cwd}/`) }),
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
  };

  const attempt = (args: readonly string[], options: GitOptions = {}): Promise<GitResult> =>
    new Promise((resolve, reject) => {
      const child = spawn("git", [...SETTINGS, ...args], {
        cwd: options.cwd ?? cwd,
        env: options.env ? { ...env, ...options.env } : env,
        stdio: [options.input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
        // Killed along with gantry's process group, update-ref would leave its lock in the user's repository.
        detached: options.unattended !== undefined || args[0] === "update-ref",
        timeout: options.unattended,
      });
      const stdout: Buffer[] = [];
      let stderr = "";
      child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
      child.stderr?.on("data", (chunk: Buffer) => (stderr += chunk.toString()));
      // When git stops reading, its exit code says why.
      child.stdin?.on("error", () => undefined).end(options.input);
      child.on("error", (cause) => {
        const missing = errorCode(cause) === "ENOENT";
        reject(missing ? new UserError("git could not be started", { fix: "put git on your PATH", cause }) : cause);
      });
      child.on("exit", () => {
        // A helper that git started, such as ssh or gpg, would hold the pipes open.
        if (child.killed) resolve({ code: 128, stdout: Buffer.alloc(0), stderr: `${stderr}\nno reply in time` });
      });
      child.on("close", (code) => resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr }));
    });

  const git = async (args: readonly string[], options?: GitOptions): Promise<string> => {
    const result = await attempt(args, options);
    if (result.code !== 0) throw gitFailure(args, result);
    return result.stdout.toString().replace(/\n$/, "");
  };
  return Object.assign(git, { attempt });
}

export function gitFailure(args: readonly string[], { code, stderr }: GitResult): UserError {
  const why = stderr.trim().slice(-1500) || `it exited with ${code}`;
  return /no space left|out of diskspace|quota exceeded/i.test(stderr)
    ? new UserError("the disk is full", { why, fix: "free some disk space" })
    : new UserError(`git ${args[0] ?? ""} failed`, { why, fix: "mend what git reports" });
}

/** The fields of output that git wrote with `-z`. */
export function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
