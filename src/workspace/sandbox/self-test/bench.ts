// Where the self-test runs its commands: an empty copy, once inside the sandbox and, for comparison, outside it.
import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../../../config/schema.ts";
import { UserError } from "../../../system/errors.ts";
import { readEnd } from "../../../system/files.ts";
import { removeTree } from "../../../system/remove.ts";
import { oneLine } from "../../../system/text.ts";
import { type Ran, runCommand, succeeded, UNCONFINED } from "../../commands.ts";
import { Copy } from "../../copies/copy.ts";
import { agentEnv } from "../../copies/environment.ts";
import type { Workspace } from "../../workspace.ts";
import { confinementOf, withheldFile } from "../confine.ts";
import { refusalBehind } from "../refusal.ts";
import { isHidden, lookUp } from "../rule-set.ts";

const TIME_LIMIT = 120_000;
const MOST_OUTPUT = 64 * 1024;

export interface Call {
  argv: string[];
  agent?: Agent;
  /** The names of the user's variables that the agent gets. */
  variables?: readonly string[];
  /** Further variables. */
  env?: Record<string, string>;
}

export interface Tried {
  ok: boolean;
  output: string;
  /** It asked for a host, which the self-test gives nobody, and complained of no path. */
  missedNetwork: boolean;
  /** Whether the rules that it ran under hide this real path. */
  hides(file: string): boolean;
  /** The error for a need that the sandbox has refused. `said` is the program's complaint. */
  refusal(need: string, said: string): UserError;
}

/** `fix` is the advice for a path that the sandbox is known to have refused. */
function failure(workspace: Workspace, what: string, why: string, fix?: string): UserError {
  const { isTemporary, name, secrets, settings } = workspace;
  const reload = isTemporary ? "" : `, then: gantry resume ${name} --reload-config`;
  const open = fix ?? `add the path that it needs to sandboxPaths.write in .gantry/config.yaml${reload}`;
  const hide = settings.config.sandboxPaths?.hide ? ", and see that sandboxPaths.hide does not name the path" : "";
  return new UserError(`the sandbox failed its self-test, since ${what}`, {
    why: secrets.mask(why),
    fix: `${open}${hide}; or set \`sandbox: off\`, which lets everything run with your rights`,
  });
}

export class Bench {
  /** The sandbox hides it, but for the copy inside. */
  readonly folder: string;

  constructor(
    readonly workspace: Workspace,
    private readonly signal: AbortSignal,
  ) {
    fs.mkdirSync(workspace.home, { recursive: true });
    this.folder = fs.mkdtempSync(path.join(workspace.home, ".self-test-"));
  }

  /** `read` is called while what the job was held to is still on file. */
  inside<T>(call: Call, read: (tried: Tried) => T | Promise<T>): Promise<T> {
    return this.#run(call, true, read);
  }

  outside(call: Call): Promise<Pick<Tried, "ok" | "output">> {
    return this.#run(call, false, ({ ok, output }) => ({ ok, output }));
  }

  remove(): void {
    removeTree(this.folder);
  }

  #run<T>(
    { argv, agent, variables = [], env }: Call,
    isConfined: boolean,
    read: (tried: Tried) => T | Promise<T>,
  ): Promise<T> {
    const { workspace } = this;
    // A new one each time, since nothing that a confined process has left may meet an unconfined one.
    const copy = new Copy(workspace.repo, fs.mkdtempSync(path.join(this.folder, "copy-")));
    const command = {
      line: 'exec "$@"',
      args: argv,
      shown: "the sandbox's self-test",
      cwd: copy.folder,
      env: { ...(!isConfined && { TMPDIR: copy.folder }), ...agentEnv(workspace, copy, variables), ...env },
      policy: isConfined ? { copy, agent, isOffline: true } : UNCONFINED,
      timeLimit: TIME_LIMIT,
    };
    return runCommand(workspace, command, this.signal, (ran) => read(this.#tried(ran)));
  }

  #tried(ran: Ran): Tried {
    const { workspace } = this;
    const job = path.dirname(ran.log);
    const at = lookUp(confinementOf(job)?.rules ?? []);
    return {
      ok: succeeded(ran),
      output: readEnd(ran.log, MOST_OUTPUT).trim() || `it ${ran.ending}`,
      missedNetwork: fs.existsSync(withheldFile(job)) && !ran.refused?.remedies?.some(({ type }) => type === "reload"),
      hides: (file) => isHidden(at(file)) && at(file).standIn === undefined,
      refusal(need, said) {
        const refused = refusalBehind(workspace, job, said, false);
        const why = [refused?.reason, oneLine(said.slice(-600), 600)].filter(Boolean).join(": ");
        return failure(workspace, need, why, refused?.fix);
      },
    };
  }
}
