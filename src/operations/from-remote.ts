import type { Config } from "../config/schema.ts";
import { readSettings, type Repo } from "../git/repo.ts";
import { pushRemoteOf } from "../run/hosting.ts";
import { noSuchRun } from "../run/layout.ts";
import { fetchPublished, type Retrieved } from "../run/publishing/retrieve.ts";
import { UserError } from "../system/errors.ts";
import { oneLine, shellWord } from "../system/text.ts";
import type { Person } from "./caller.ts";

/** What another clone has published of this run and this one has not seen. */
export async function newerOnRemote(repo: Repo, config: Config, name: string): Promise<Retrieved | undefined> {
  const remote = pushRemoteOf({ repo, gitSettings: await readSettings(repo.git) }, config);
  return remote && fetchPublished(repo, remote, name);
}

/** For a run that neither this clone nor the remote has. */
export async function notFound(repo: Repo, config: Config, name: string): Promise<UserError> {
  const error = noSuchRun(repo, name);
  const remote = pushRemoteOf({ repo, gitSettings: await readSettings(repo.git) }, config);
  if (!remote) return error;
  return new UserError(error.message, {
    why: `${remote.name} has no record of it either; a run's record is pushed only with remote.record: true`,
    fix: `${error.fix}. If another clone has it, set \`remote: { record: true }\` there, and run there: gantry resume ${shellWord(name)} --reload-config`,
  });
}

/** Throws unless the user says yes to these commands, here or with `--yes`. */
export async function confirmCommands(user: Person, commands: readonly string[], again: string): Promise<void> {
  if (commands.length === 0) return;
  const what = "the record from the remote would run commands that your configuration does not hold";
  const list = commands.map((command) => oneLine(JSON.stringify(command).slice(1, -1))).join("\n");
  if (user.canAsk && (await user.confirm(`${what}:\n${list}\nRun them?`))) return;
  throw new UserError(what, { why: list, fix: `read them, and if you trust them: ${again}` });
}
