import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gantryFolder } from "../git/repo.ts";
import { removeTree } from "../system/remove.ts";
import { learnCopiedSecrets } from "./copies/copied-secrets.ts";
import { removeCopies } from "./copies/provide.ts";
import { CopyPool } from "./pool.ts";
import { repoHome, type Settings, type Workspace } from "./workspace.ts";

type Machine = Pick<Workspace, "repo" | "env" | "ports" | "runner" | "secrets" | "name" | "notice">;

/** Does `work` in copies of its own, so that it neither disturbs a run at work nor trusts what one left behind. */
export async function inTemporaryWorkspace<T>(
  machine: Machine,
  settings: Settings,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  let home: string | undefined;
  const workspace: Workspace = {
    ...machine,
    settings,
    isTemporary: true,
    known: { results: new Map() },
    pool: new CopyPool(),
    // The sandbox hides the git directory, so no command can touch its own exit code there.
    commands: gantryFolder(machine.repo, `commands-${randomUUID()}`),
    // Made on first use, since commands that run in the user's checkout need no copy.
    get home() {
      if (home !== undefined) return home;
      fs.mkdirSync(repoHome(machine), { recursive: true });
      return (home = fs.realpathSync(fs.mkdtempSync(path.join(repoHome(machine), ".prove-"))));
    },
  };
  try {
    await learnCopiedSecrets(machine.secrets, machine.repo, settings);
    return await work(workspace);
  } finally {
    if (home !== undefined) await removeCopies(workspace);
    removeTree(workspace.commands);
  }
}
