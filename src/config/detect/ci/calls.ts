import path from "node:path";
import { shellWord } from "../../../system/text.ts";
import { type ShellStep, stepsOf } from "../../../toolchains/syntax/shell.ts";
import type { Job } from "./job.ts";

// A job's scripts as single commands, each with the folder and the variables that it has in CI.

export interface CiCall {
  line: string;
  cwd: string;
  /** As `NAME=value`, for a shell. */
  env: string[];
  /** Why it cannot be run elsewhere as it stands. */
  obstacle?: string;
}

const SECRET = /\bsecrets\.|\bgithub\.token\b/;
const NAMES_A_SECRET = /TOKEN|SECRET|PASSWORD|CREDENTIAL|_KEY$/i;
/** These set up CI's machine or its log. */
const OF_CI_ITSELF =
  /^(?:CI|TERM|HOME|PATH|GOPATH|GOPROXY|(?:GIT|DOCKER|PIP|UV|CIBW)_\w+)$|COLOR|VERSION$|CACHE|_HOME$|REGISTRY|INDEX_URL/i;
const SAYS_SOMETHING = /^(?:echo|printf|set|ls|pwd|true)(?: |$)|^\S+ (?:-v|-V|version|env)$| --version$/;

function obstacleTo(step: ShellStep, cwd: string, env: Record<string, string>): string | undefined {
  const isSecret = ([name, value]: [string, string]): boolean =>
    SECRET.test(value) || (NAMES_A_SECRET.test(name) && value.includes("$"));
  if (SECRET.test(step.call) || Object.entries(env).some(isSecret)) return "it is given a secret";
  if (stepsOf(step.call)[0]?.expands || (step.call + cwd).includes("${{") || /[$`]/.test(cwd))
    return "it needs a value that only CI has";
  return step.isSimple && !step.inBackground ? undefined : "it is part of a longer script";
}

/** The calls of each step. */
export function callsOf({ steps, sharesShell }: Job): CiCall[][] {
  let shell: { cwd: string; env: Record<string, string> } | undefined;
  return steps.map((step) => {
    const own = sharesShell && shell ? shell : { cwd: path.posix.join(step.cwd ?? ".", "."), env: { ...step.env } };
    shell = own;
    return stepsOf(step.script).flatMap((command): CiCall[] => {
      if (SAYS_SOMETHING.test(command.text)) return [];
      const target = command.words[0] === "cd" ? command.words[1] : undefined;
      if (target !== undefined) {
        own.cwd = /^[/~]/.test(target) ? target : path.posix.join(own.cwd, target, ".");
        return [];
      }
      const env = { ...own.env, ...Object.fromEntries(command.variables) };
      const line = command.call;
      if (line === "") {
        own.env = env;
        return [];
      }
      const kept = Object.entries(env).filter(
        ([name, value]) =>
          /^\w+$/.test(name) && !OF_CI_ITSELF.test(name) && !NAMES_A_SECRET.test(name) && !/[$\n]/.test(value),
      );
      const assignments = kept.map(([name, value]) => `${name}=${shellWord(value)}`);
      return [{ line, cwd: own.cwd, env: assignments, obstacle: obstacleTo(command, own.cwd, env) }];
    });
  });
}
