import type { Config } from "../config/schema.ts";
import { everyAgent } from "../engine/agents.ts";
import type { Repo } from "../git/repo.ts";
import { judgeSlotsOf } from "../run/slots.ts";
import { Secrets } from "../secrets/secrets.ts";
import { UserError } from "../system/errors.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { inTemporaryWorkspace } from "../workspace/temporary.ts";
import { Trees } from "../workspace/trees.ts";
import type { Settings } from "../workspace/workspace.ts";
import { Progress } from "./progress.ts";
import type { World } from "./world.ts";

/** For a command that tries what an agent proposes. */
export async function requireSandbox(world: World, config: Config): Promise<void> {
  if (config.sandbox !== "off" && !(await chooseSandbox(world, config)))
    throw new UserError("there is no sandbox in which to try an agent's commands", {
      fix: "gantry doctor says how to get one; or set `sandbox: off`, which runs them with your rights",
    });
}

/** Does `work` with copies of its own, which are removed afterwards. Ctrl-C ends the command at work. */
export async function withTemporaryTrees<T>(
  world: World,
  repo: Repo,
  name: string,
  settings: Pick<Settings, "config" | "base" | "baseBranch"> & Partial<Settings>,
  work: (trees: Trees) => Promise<T>,
): Promise<T> {
  const { env, ports } = world;
  const progress = new Progress(world.terminal);
  const interrupt = new AbortController();
  const { signal } = interrupt;
  world.onInterrupt(() => interrupt.abort(new UserError("it was interrupted", { fix: "run it again" })));
  const notice = (text: string): void => progress.notice(name, text);
  const machine = { repo, env, ports, name, notice, runner: await ports.runner(), secrets: new Secrets(env) };
  const all = {
    agents: everyAgent({ agents: {}, config: settings.config }),
    commands: [],
    allowedHosts: [],
    generation: 0,
    ...settings,
  };
  const inWorkspace = (): Promise<T> =>
    inTemporaryWorkspace(machine, all, [...world.self, "sweep"], (workspace) =>
      work(new Trees(workspace, signal, (text) => progress.activity(name, "judge", text))),
    );
  try {
    const result = await (settings.config.judge.oneAtATime
      ? judgeSlotsOf(repo).alone(name, signal, inWorkspace)
      : inWorkspace());
    signal.throwIfAborted();
    return result;
  } finally {
    progress.close();
  }
}
