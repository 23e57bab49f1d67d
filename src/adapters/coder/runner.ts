// One Coder workspace for each run, reached with ssh as `coder config-ssh` would set it up.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { RemoteConfig } from "../../config/sections/runner.ts";
import type { RemoteRunner, RunnerSetting } from "../../ports/remote-runner.ts";
import { UserError } from "../../system/errors.ts";
import { parseJson } from "../../system/fenced.ts";
import { patiently, Unreachable } from "../../system/patience.ts";
import { runProgram } from "../../system/programs.ts";
import { oneLine } from "../../system/text.ts";
import { sshRunner } from "../ssh/runner.ts";

const BUILD_TIME = 30 * 60_000;
const IN_MOTION = ["pending", "starting", "stopping", "canceling", "deleting"];

const workspaces = z.array(z.object({ name: z.string(), latest_build: z.object({ status: z.string() }) }));

/** The flag takes a list in CSV, so a comma or a quote in a value needs quoting. */
const asField = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export function coderRunner(
  config: Extract<RemoteConfig, { type: "coder" }>,
  setting: RunnerSetting,
  version: string,
): RemoteRunner {
  const { template, organization, parameters = {}, sshArgs = [], command } = config;
  const name = `gantry-${setting.key}`;
  // The tunnel is what Coder vouches for. A workspace's host key is not kept, and its startup script may take long.
  const tunnel = [
    `ProxyCommand=coder ssh --stdio --wait=yes ${name}`,
    ...["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR", "ConnectTimeout=1800"],
  ].flatMap((option) => ["-o", option]);
  const ssh = sshRunner({ host: `coder.${name}`, sshArgs: [...sshArgs, ...tunnel], command }, setting, version);

  async function coder(args: string[], signal?: AbortSignal): Promise<string> {
    const options = { env: setting.bareEnv, signal, timeout: BUILD_TIME };
    const { ok, isMissing, stdout, stderr } = await runProgram(["coder", ...args], options);
    if (ok) return stdout;
    if (isMissing)
      throw new UserError("coder could not be started", { fix: "install Coder's CLI, and run: coder login" });
    const why = oneLine(`${stdout}\n${stderr}`.slice(-1500));
    if (args[0] === "list")
      throw new Unreachable("Coder cannot be asked for its workspaces", { why, fix: "run: coder login" });
    throw new UserError(`coder ${args[0] ?? ""} failed for ${name}`, { why, fix: "mend what Coder reports" });
  }

  async function statusOf(signal?: AbortSignal): Promise<string | undefined> {
    const output = await coder(["list", "--search", `owner:me name:${name}`, "--output", "json"], signal);
    // With no workspace, older versions print a sentence. The search also finds longer names.
    const found = workspaces.safeParse(parseJson(output)).data?.find((each) => each.name === name);
    return found?.latest_build.status;
  }

  async function bringUp(signal: AbortSignal): Promise<void> {
    const look = (): Promise<string | undefined> => patiently(() => statusOf(signal), { ...setting, signal });
    let status = await look();
    for (
      const end = Date.now() + BUILD_TIME;
      IN_MOTION.includes(status ?? "") && Date.now() < end;
      status = await look()
    )
      await sleep(2000, undefined, { signal });
    if (status === "running") return;
    setting.notice(`${status === undefined ? "creating" : "starting"} the workspace ${name}`);
    const create = [
      ...["create", name, "--template", template, "--use-parameter-defaults"],
      ...(organization === undefined ? [] : ["--org", organization]),
      ...Object.entries(parameters).flatMap(([key, value]) => ["--parameter", asField(`${key}=${String(value)}`)]),
    ];
    await coder([...(status === undefined ? create : ["start", name]), "--yes"], signal);
  }

  // Shared by the reviewers, who arrive together.
  let up: Promise<void> | undefined;
  return {
    ...ssh,
    async probe() {
      await statusOf();
      return { detail: `Coder answers; each run gets a workspace from the template ${template}` };
    },
    async exchange(signal) {
      await (up ??= bringUp(signal).catch((error: unknown) => {
        up = undefined;
        throw error;
      }));
      return ssh.exchange(signal);
    },
    async rest(hasEnded) {
      up = undefined;
      if ((await statusOf()) !== "running") return;
      await ssh.rest(hasEnded).finally(() => coder(["stop", name, "--yes"]));
    },
  };
}
