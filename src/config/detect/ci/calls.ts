import path from "node:path";
import { shellWord } from "../../../system/text.ts";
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

const TOKENS = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|\$\{\{.*?\}\}|(?<!\S)#.*|&&|[^]/g;
const ASSIGNMENT = /^(\w+)=('[^']*'|"[^"]*"|[^\s'"]*)(?: +|$)/;
const SECRET = /\bsecrets\.|\bgithub\.token\b/;
const NAMES_A_SECRET = /TOKEN|SECRET|PASSWORD|CREDENTIAL|_KEY$/i;
/** These set up CI's machine or its log. */
const OF_CI_ITSELF =
  /^(?:CI|TERM|HOME|PATH|GOPATH|GOPROXY|(?:GIT|DOCKER|PIP|UV|CIBW)_\w+)$|COLOR|VERSION$|CACHE|_HOME$|REGISTRY|INDEX_URL/i;
const SAYS_SOMETHING = /^(?:echo|printf|set|ls|pwd|true)(?: |$)|^\S+ (?:--version|-v|-V|version|env)$/;

function commandsOf(script: string): string[] {
  const commands = [""];
  for (const [token] of script.replace(/\s*\\\r?\n\s*/g, " ").matchAll(TOKENS)) {
    if (["&&", ";", "\n"].includes(token)) commands.push("");
    else if (!token.startsWith("#")) commands.push(`${commands.pop() ?? ""}${token}`);
  }
  return commands.map((each) => each.trim()).filter((each) => each !== "" && !SAYS_SOMETHING.test(each));
}

function obstacleTo(line: string, cwd: string, env: Record<string, string>): string | undefined {
  const isSecret = ([name, value]: [string, string]): boolean =>
    SECRET.test(value) || (NAMES_A_SECRET.test(name) && value.includes("$"));
  if (SECRET.test(line) || Object.entries(env).some(isSecret)) return "it is given a secret";
  if (/[$`]/.test(line.replace(/'[^'{]*'/g, "") + cwd)) return "it needs a value that only CI has";
  return /[|&<>()]/.test(line.replace(/'[^']*'|"[^"]*"/g, "")) ? "it is part of a longer script" : undefined;
}

/** The calls of each step. */
export function callsOf({ steps, sharesShell }: Job): CiCall[][] {
  let shell: { cwd: string; env: Record<string, string> } | undefined;
  return steps.map((step) => {
    const own = sharesShell && shell ? shell : { cwd: path.posix.join(step.cwd ?? ".", "."), env: { ...step.env } };
    shell = own;
    return commandsOf(step.script).flatMap((command): CiCall[] => {
      const target = /^cd +["']?([^"']+)["']?$/.exec(command)?.[1];
      if (target !== undefined) {
        own.cwd = /^[/~]/.test(target) ? target : path.posix.join(own.cwd, target, ".");
        return [];
      }
      const env = { ...own.env };
      let line = command.replace(/^export +/, "");
      for (let found; (found = ASSIGNMENT.exec(line)); line = line.slice(found[0].length))
        env[found[1] ?? ""] = (found[2] ?? "").replace(/^["']|["']$/g, "");
      if (line === "") {
        own.env = env;
        return [];
      }
      const kept = Object.entries(env).filter(
        ([name, value]) =>
          /^\w+$/.test(name) && !OF_CI_ITSELF.test(name) && !NAMES_A_SECRET.test(name) && !/[$\n]/.test(value),
      );
      const assignments = kept.map(([name, value]) => `${name}=${shellWord(value)}`);
      return [{ line, cwd: own.cwd, env: assignments, obstacle: obstacleTo(line, own.cwd, env) }];
    });
  });
}
