import type { Attendance, Ending, Exchange, RemoteRunner, RunnerSetting } from "../../ports/remote-runner.ts";
import { UserError } from "../../system/errors.ts";
import { patiently, Unreachable } from "../../system/patience.ts";
import { shellWord } from "../../system/text.ts";
import { callJob, type Destination, type Line, sshOf } from "./connection.ts";

interface SshConfig {
  host: string;
  sshArgs?: readonly string[];
  command: string;
}

export function sshRunner(config: SshConfig, setting: RunnerSetting, version: string): RemoteRunner {
  const { host, sshArgs: args = [], command } = config;
  const { bareEnv: env, project, key } = setting;
  const to: Destination = { host, args, command, env };
  let exchange: Exchange | undefined;

  async function prepare(signal?: AbortSignal): Promise<string> {
    const heard: Line = {};
    await callJob(to, ["prepare", project], signal, (line) => Object.assign(heard, line));
    if (heard.prepared?.version === version) return heard.prepared.gitDir;
    throw new UserError(`${host} has ${heard.prepared ? `gantry ${heard.prepared.version}` : "no gantry"}`, {
      fix: `install gantry ${version} there, as on this machine`,
    });
  }

  async function attend(words: string[], { signal, progress }: Attendance): Promise<Ending> {
    const heard: Line = {};
    const connect = (): Promise<void> =>
      callJob(to, ["attend", project, ...words], signal, (line) => {
        Object.assign(heard, line);
        if (line.progress) progress(line.progress);
      }).catch((error: unknown) => {
        // A connection that worked and then dropped starts the patience anew.
        if (!(error instanceof Unreachable && heard.progress)) throw error;
      });
    while (!heard.ending) {
      delete heard.progress;
      await patiently(connect, { ...setting, signal });
    }
    return heard.ending;
  }

  return {
    probe: async () => ({ detail: `${host} has gantry ${version}, and keeps jobs in ${await prepare()}` }),
    async exchange(signal) {
      const ssh = ["ssh", ...sshOf(to)].map(shellWord).join(" ");
      return (exchange ??= {
        url: `${host}:${await patiently(() => prepare(signal), { ...setting, signal })}`,
        env: { ...env, GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "ssh" },
      });
    },
    attend: ({ id }, attendance) => attend([id], attendance),
    async cancel({ id }, signal) {
      await attend([id, "--cancel"], { signal, progress: () => undefined });
    },
    async rest(hasEnded) {
      if (hasEnded) await callJob(to, ["release", project, key], undefined, () => undefined);
    },
  };
}
