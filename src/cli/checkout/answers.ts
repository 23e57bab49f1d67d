// The last answer for a checkout, so that a second call with nothing changed runs nothing.
import fs from "node:fs";
import path from "node:path";
import { gantryFolder } from "../../git/repo.ts";
import type { Result, Subject } from "../../judge/check.ts";
import { ageOf, listFolder, readJson, writeWhole } from "../../system/files.ts";
import { installedFolders, installedStamps } from "../../workspace/copies/borrowed.ts";
import { reuseKey } from "../../workspace/reuse.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Services and unpinned dependencies change under files that do not. */
const MAX_AGE = 24 * 60 * 60_000;

const isRecent = (file: string): boolean => ageOf(file) < MAX_AGE;

/** A person mends these without a change to any file. */
const isTheMachines = ({ tests = [] }: Result): boolean =>
  tests
    .flatMap(({ head, base }) => [head, base])
    .some((side) => side?.refused !== undefined || side?.kind === "timeout");

export class Answers<T extends { results: Result[] }> {
  private constructor(private readonly file: string) {}

  static async of<T extends { results: Result[] }>(
    workspace: Workspace,
    version: string,
    { config, diff, paths }: Subject,
  ): Promise<Answers<T>> {
    const { repo } = workspace;
    const key = await reuseKey(workspace, {
      tree: [diff?.base, diff?.head, installedStamps(repo, await installedFolders(repo))],
      command: [version, config, paths, (await chooseSandbox(workspace, config))?.name],
    });
    return new Answers(gantryFolder(repo, "answers", `${key}.json`));
  }

  read(): T | undefined {
    return isRecent(this.file) ? (readJson(this.file) as T | undefined) : undefined;
  }

  keep(answer: T): T {
    const folder = path.dirname(this.file);
    for (const old of listFolder(folder).map((name) => path.join(folder, name)))
      if (!isRecent(old) || old === this.file) fs.rmSync(old, { force: true });
    if (!answer.results.some(isTheMachines)) writeWhole(this.file, JSON.stringify(answer));
    return answer;
  }
}
