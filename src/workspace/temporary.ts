// The workspace of one command of the user's, such as `gantry check`. Nothing of it stays, however that command ends.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { gantryFolder } from "../git/repo.ts";
import { listFolder, readIfThere, resolved, writeWhole } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { removeTree } from "../system/remove.ts";
import { endLeftoverCommands } from "./commands.ts";
import { learnCopiedSecrets } from "./copies/copied-secrets.ts";
import { removeCopies } from "./copies/provide.ts";
import { CopyPool } from "./pool.ts";
import { repoHome, type Settings, type Workspace } from "./workspace.ts";

type Machine = Pick<Workspace, "repo" | "env" | "ports" | "runner" | "secrets" | "name" | "notice">;

/** Its input ends with no line only if gantry has died. */
const SWEEPER = 'read -r _ || exec "$@"';

/** The sandbox hides the git directory, so no command can touch its own exit code there. */
const folderOf = ({ repo }: Machine, ...parts: string[]): string => gantryFolder(repo, "temporary", ...parts);

function open(machine: Machine, id: string, settings: Settings): Workspace {
  const home = path.join(resolved(repoHome(machine)), `.prove-${id}`);
  const commands = folderOf(machine, id, "commands");
  return {
    ...machine,
    settings,
    home,
    commands,
    isTemporary: true,
    known: { results: new Map() },
    pool: new CopyPool(),
  };
}

async function close(workspace: Workspace): Promise<void> {
  await endLeftoverCommands(workspace);
  await removeCopies(workspace);
  removeTree(path.dirname(workspace.commands));
}

/**
 * Does `work` in copies of its own, so that it neither disturbs a run at work nor trusts what one left behind.
 * `sweep` is the command line that calls `removeAbandoned`. It starts if this process is killed.
 */
export async function inTemporaryWorkspace<T>(
  machine: Machine,
  settings: Settings,
  sweep: readonly string[],
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const id = randomUUID().slice(0, 8);
  const workspace = open(machine, id, settings);
  tryLock(folderOf(machine, id, "owner"));
  writeWhole(folderOf(machine, id, "settings.json"), JSON.stringify({ name: machine.name, settings }));
  const sweeper = spawn("/bin/sh", ["-c", SWEEPER, "sh", ...sweep], {
    cwd: machine.repo.root,
    env: machine.env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  sweeper.stdin.on("error", () => undefined);
  try {
    await learnCopiedSecrets(machine.secrets, machine.repo, settings);
    return await work(workspace);
  } finally {
    await close(workspace).finally(() => sweeper.stdin.end("\n"));
  }
}

/** Ends the processes and services of commands that were killed, and removes their copies. Returns their names. */
export async function removeAbandoned(machine: Machine): Promise<string[]> {
  const names: string[] = [];
  for (const id of listFolder(folderOf(machine))) {
    const text = readIfThere(folderOf(machine, id, "settings.json"));
    if (text === undefined || !tryLock(folderOf(machine, id, "owner"))) continue;
    const { name, settings } = JSON.parse(text) as Pick<Workspace, "name" | "settings">;
    await close(open({ ...machine, name }, id, settings));
    names.push(name);
  }
  return names;
}
