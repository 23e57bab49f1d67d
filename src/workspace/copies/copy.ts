import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fields, type GitOptions, type GitResult } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { compare, editTree, SUBMODULE_MODE, type TreeEdit } from "../../git/trees.ts";
import { UserError } from "../../system/errors.ts";
import { isLink, readJson, resolved, writeWhole } from "../../system/files.ts";
import { removeTree, unlockFolders } from "../../system/remove.ts";
import { decode } from "../../system/text.ts";
import { checkoutFailure, CONTENT_ENV, CONTENT_FLAGS, filterFlags } from "./content.ts";
import { type View, writeGitDir } from "./git-dir.ts";
import { findSubmodules, type Submodule } from "./submodules.ts";

/** What gantry remembers about a copy, outside it. */
interface Memo {
  /** Tells the folder from another that was made at the same path. */
  identity?: string;
  /** The commit or tree that gantry's index holds. Null while it changes. */
  at: string | null;
  /** The newest content that is safe in a commit. */
  saved: string | null;
  /** Untracked paths that `worktree.copy` and `worktree.setup` made. A folder's ends in `/`. */
  made: string[];
  /** `tree` is null until setup has succeeded. `rewritten` is what it changed in tracked files. */
  setup: { key: string; tree: string | null; commit?: string; rewritten?: TreeEdit[]; sealed?: boolean } | null;
  /** What `worktree.copy` brought, less packages. */
  copied?: string[];
  /** A command has changed an installed package, so from now on those are frozen with their content too. */
  freezesPackages?: boolean;
  /** What setup makes in it is then given to no other copy. */
  hasHadAgent?: boolean;
  /** It holds code that gantry has made wrong on purpose. */
  isWrong?: boolean;
  /** Where their links led when setup ended. The sandbox opens these, and not what a turn links to later. */
  links?: string[];
  port?: number;
  /** The loopback ports that `worktree.services` opened. */
  servicePorts?: number[];
  /** The commit or tree, other than the base, whose code has run with the copy's package caches. */
  cachesUsedBy?: string;
  /** Those of the tree that was last checked out. */
  submodules?: Submodule[];
  /** The circumstances in which its Python was found to import no other tree. */
  pythonChecked?: string;
}

export interface Target extends View {
  /** The files to hold. Default: the commit's. */
  tree?: string;
  /** Setup is the commit's, and the files of `tree` go in afterwards. No verdict may rest on that. */
  skipsSetup?: boolean;
  /** gantry has made those files wrong on purpose, so whatever runs them is sealed. */
  isWrong?: boolean;
}

const asIgnoreRule = (file: string): string => `/${file.replace(/[\\*?[\] ]/g, "\\$&").replaceAll("\n", "?")}`;

const isFolderWithNoLinkAbove = (file: string): boolean =>
  fs.existsSync(file) && resolved(file) === file && fs.statSync(file).isDirectory();

/**
 * A checkout outside the repository. gantry reads and resets it through the repository's git directory and an
 * index of its own, so nothing that an agent does to the copy's `.git` can hide a change.
 */
export class Copy {
  /** gantry's own files for this copy. */
  readonly meta: string;
  #memo: Memo;
  #metLockedFolder = false;

  constructor(
    readonly repo: Repo,
    readonly folder: string,
    meta: string = path.join(path.dirname(folder), ".meta", path.basename(folder)),
  ) {
    this.meta = meta;
    const stored = readJson(path.join(meta, "memo.json")) as Memo | undefined;
    this.#memo = stored ?? { at: null, saved: null, made: [], setup: null };
  }

  /** The build caches, which outlast a reset. */
  get caches(): string {
    return path.join(this.meta, "caches");
  }

  get memo(): Readonly<Memo> {
    return this.#memo;
  }

  remember(change: Partial<Memo>): void {
    this.#memo = { ...this.#memo, ...change };
    writeWhole(path.join(this.meta, "memo.json"), JSON.stringify(this.#memo));
  }

  /** False if it was never made, or was deleted since. */
  get exists(): boolean {
    // A folder that was deleted and then written to again must not pass for a copy with every file removed.
    const identity = this.#identity();
    const isSame = identity === this.#memo.identity || fs.existsSync(path.join(this.folder, ".git"));
    return identity !== undefined && isSame && fs.existsSync(this.#index);
  }

  /** This copy and its submodules, nested ones too, each of which is a copy in its own right. */
  get withSubmodules(): Copy[] {
    return [this, ...(this.#memo.submodules ?? []).flatMap((each) => this.#copyOf(each).withSubmodules)];
  }

  /** Runs git on this copy with gantry's index. */
  async git(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return (await this.#gitBytes(args, options)).toString().replace(/\n$/, "");
  }

  async #gitBytes(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
    // A supervisor that was killed may have left a git at work here, or just its lock.
    const lock = `${this.#index}.lock`;
    for (let waited = 0; fs.existsSync(lock); waited += 50) {
      if (waited < 3000) await sleep(50);
      else fs.rmSync(lock, { force: true });
    }
    const env = { ...CONTENT_ENV, GIT_DIR: this.repo.gitDir, GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: this.#index };
    const flags = [...(await filterFlags(this.repo)), ...CONTENT_FLAGS];
    const attempt = (): Promise<GitResult> =>
      this.repo.git.attempt([...flags, ...args], { ...options, cwd: this.folder, env });
    let result = await attempt();
    // Git may only warn of a folder that it cannot read or empty.
    if (result.stderr.includes("Permission denied")) {
      this.#metLockedFolder = true;
      unlockFolders(this.folder);
      result = await attempt();
    }
    if (result.code !== 0) throw checkoutFailure(args, result);
    return result.stdout;
  }

  /**
   * Makes the copy hold `target` and what setup made. Files that git ignores stay, unless `wipe` is set.
   * The copy's own git shows `uncommitted` as changes that are not staged.
   */
  async checkOut(target: Target, wipe: boolean, uncommitted: readonly TreeEdit[] = []): Promise<void> {
    const staged = target.tree ?? target.commit;
    const tree = uncommitted.length === 0 ? staged : await editTree(this.repo, staged, uncommitted);
    const isNew = !this.exists;
    if (isNew) this.#create();
    if (target.isWrong !== this.#memo.isWrong) this.remember({ isWrong: target.isWrong });
    const { changed, untracked } = isNew ? { changed: [], untracked: [] } : await this.look(wipe);
    // Behind a link that has taken their folder's place, files look unchanged.
    const links = untracked.map((file) => path.join(this.folder, file)).filter(isLink);
    for (const link of links) fs.unlinkSync(link);

    if (changed.length + links.length > 0 || this.#memo.at !== tree) {
      if (!isNew) this.remember({ at: null });
      await this.git(["read-tree", "--reset", "-u", tree]);
      await this.#listSubmodules(tree);
    }
    if (untracked.length > 0 || this.#metLockedFolder)
      await this.git(["clean", "-ffdq", ...(wipe ? ["-x"] : []), ...this.#excludeMade()]);
    for (const each of this.#memo.submodules ?? []) await this.#copyOf(each).checkOut({ commit: each.commit }, wipe);
    if (this.#memo.at !== tree || this.#memo.saved !== tree) this.remember({ at: tree, saved: tree });
    const index = tree === staged ? this.#index : `${this.#index}-staged`;
    if (tree !== staged) await this.git(["read-tree", "-m", `--index-output=${index}`, "-i", staged]);
    writeGitDir(this.folder, this.repo, target, index, this.#memo.made.map(asIgnoreRule));
  }

  /**
   * `git add --update`, which must not meet a repository inside the copy: it would start `git status` there, outside
   * the sandbox, and that runs whatever filter a confined process has put in its settings.
   */
  async stageTracked(): Promise<void> {
    const listing = await this.#gitBytes(["ls-files", "-z", "--stage"]);
    // Latin-1 keeps each byte of a name as it is.
    const rows = fields(listing.toString("latin1")).filter((row) => row.startsWith(SUBMODULE_MODE));
    const names = rows.map((row) => Buffer.from(row.slice(row.indexOf("\t") + 1), "latin1"));
    const unreadable = names.find((name) => !isUtf8(name));
    if (unreadable)
      throw new UserError(`the name of the submodule ${decode(unreadable)} is not UTF-8`, { fix: "rename it" });
    const links = names.map((name) => name.toString());
    const inner = links.filter((file) => isFolderWithNoLinkAbove(path.join(resolved(this.folder), file)));
    await this.git(["add", "--update", "--", ...inner.map((file) => `:(exclude,literal)${file}`)]);
    if (inner.length > 0) await this.git(["update-index", "--", ...inner]);
  }

  /** How the tracked files now differ from `tree`, which was checked out. Submodules are left out. */
  async trackedEdits(tree: string): Promise<TreeEdit[]> {
    if ((await this.git(["ls-files", "--modified"])) === "") return [];
    this.remember({ at: null });
    await this.stageTracked();
    const changes = await compare(this.repo.git, tree, await this.git(["write-tree"]));
    return changes
      .filter(({ before }) => before?.mode !== SUBMODULE_MODE)
      .map(({ path, after }) => ({ path, entry: after }));
  }

  /** What differs from gantry's index, less what setup made. */
  async look(withIgnored: boolean): Promise<{ changed: string[]; untracked: string[] }> {
    const others = withIgnored ? ["--directory"] : ["--exclude-standard"];
    const rows = fields(
      await this.git(["ls-files", "-z", "-t", "--modified", "--others", ...others, ...this.#excludeMade()]),
    );
    return {
      changed: rows.flatMap((row) => (row.startsWith("?") ? [] : [row.slice(2)])),
      untracked: rows.flatMap((row) => (row.startsWith("?") ? [row.slice(2)] : [])),
    };
  }

  /** Less those that were deleted or replaced, which shows as a change of this copy's own. */
  presentSubmodules(): [Submodule, Copy][] {
    return (this.#memo.submodules ?? [])
      .map((each): [Submodule, Copy] => [each, this.#copyOf(each)])
      .filter(([, copy]) => copy.#identity() !== undefined && resolved(copy.folder) === copy.folder);
  }

  /** Removes the folder. Links in it are removed, never followed. */
  remove(): void {
    for (const folder of [this.folder, this.meta]) removeTree(folder);
  }

  get #index(): string {
    return path.join(this.meta, "index");
  }

  #identity(): string | undefined {
    const stats = fs.lstatSync(this.folder, { throwIfNoEntry: false });
    return stats?.isDirectory() ? `${stats.ino}-${stats.birthtimeMs}` : undefined;
  }

  #create(): void {
    removeTree(this.folder);
    fs.rmSync(this.#index, { force: true });
    fs.mkdirSync(this.folder, { recursive: true });
    const { setup } = this.#memo;
    this.remember({
      identity: this.#identity(),
      at: null,
      saved: null,
      made: [],
      setup: setup && { ...setup, tree: null },
    });
  }

  #copyOf({ path: where, gitDir }: Submodule): Copy {
    const repo = { ...this.repo, root: path.join(this.repo.root, where), gitDir };
    return new Copy(repo, path.join(this.folder, where), path.join(this.meta, "submodules", encodeURIComponent(where)));
  }

  async #listSubmodules(tree: string): Promise<void> {
    const submodules = await findSubmodules(this.repo, this.folder, tree);
    const gone = this.presentSubmodules().filter(([old]) => !submodules.some((each) => each.path === old.path));
    // Git leaves a former submodule's files, and may have written the tree's own among them.
    for (const [, copy] of gone) copy.remove();
    if (gone.length > 0) await this.git(["read-tree", "--reset", "-u", tree]);
    if (submodules.length > 0 || this.#memo.submodules) this.remember({ submodules });
  }

  #excludeMade(): string[] {
    return this.#memo.made.map((file) => `--exclude=${asIgnoreRule(file)}`);
  }
}
