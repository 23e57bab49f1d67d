import { spawn } from "node:child_process";
import { once } from "node:events";
import readline from "node:readline";
import type { Ending, Progress } from "../../ports/remote-runner.ts";
import type { Env } from "../../system/env.ts";
import { errorCode, UserError } from "../../system/errors.ts";
import { parseJson } from "../../system/fenced.ts";
import { Unreachable } from "../../system/patience.ts";
import { oneLine, shellWord } from "../../system/text.ts";

export interface Destination {
  host: string;
  args: readonly string[];
  /** The shell command that starts gantry there. */
  command: string;
  env: Env;
}

/** One line of what `gantry job` prints. */
export interface Line {
  prepared?: { gitDir: string; version: string };
  progress?: Progress;
  ending?: Ending;
}

const options = (...settings: string[]): string[] => settings.flatMap((setting) => ["-o", setting]);

/** ssh takes the first value of an option. So the first three hold, since a forwarded agent is a login to the forge. */
export const sshOf = ({ args }: Destination): string[] => [
  ...options("ForwardAgent=no", "BatchMode=yes", "RequestTTY=no"),
  ...args,
  ...options("ConnectTimeout=20", "ServerAliveInterval=10", "ServerAliveCountMax=3"),
];

/** The code with which ssh reports its own failures. */
const NO_CONNECTION = 255;

/** Runs `gantry job …` there. Lines that are not gantry's, such as a login script prints, are passed over. */
export async function callJob(
  to: Destination,
  words: readonly string[],
  signal: AbortSignal | undefined,
  hear: (line: Line) => void,
): Promise<void> {
  const { host, command, env } = to;
  const line = `${command} job ${words.map(shellWord).join(" ")}`;
  // Detached, so that Ctrl-C is gantry's to act on.
  const child = spawn("ssh", [...sshOf(to), "--", host, line], { env, signal, detached: true });
  child.stdin.end();
  let stderr = "";
  child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-2000)));
  const listen = async (): Promise<void> => {
    for await (const text of readline.createInterface({ input: child.stdout })) hear(parseJson(text) ?? {});
  };
  const [[code]] = await Promise.all([once(child, "close") as Promise<[number | null]>, listen()]).catch(
    (cause: unknown) => {
      child.kill();
      if (errorCode(cause) !== "ENOENT") throw cause;
      throw new UserError("ssh could not be started", { fix: "install OpenSSH's client", cause });
    },
  );
  if (code === 0) return;
  const why = oneLine(stderr) || undefined;
  if (code === null || code === NO_CONNECTION)
    throw new Unreachable(`${host} cannot be reached`, { why, fix: `make \`ssh ${host}\` work with no prompt` });
  throw new UserError(`gantry does not run on ${host}`, {
    why,
    fix: "install the same version of gantry there. If it is not on the PATH that ssh gives a command, set runner.command",
  });
}
