import { isUtf8 } from "node:buffer";
import { addedSpans, type ChangedFile, changedFiles, type Span } from "./changes.ts";
import { fields, type Git } from "./git.ts";
import { type Commit, readHistory } from "./history.ts";
import type { Repo } from "./repo.ts";
import { compare, type Difference, type FileChange, readBlobs, readChanges, textOf } from "./trees.ts";

/** The change from a base to a head. Each part costs one call of git, however often it is asked for. */
export class Diff {
  #files: Promise<ChangedFile[]> | undefined;
  #differences: Promise<Difference[]> | undefined;
  #commits: Promise<Commit[]> | undefined;
  #onBase: Promise<Set<string>> | undefined;
  readonly #texts = new Map<string, string | null>();
  readonly #notUtf8 = new Set<string>();
  readonly #readings = new Map<string, Promise<void>>();

  constructor(
    readonly repo: Repo,
    /** The merge base. */
    readonly base: string,
    readonly head: string,
    /** The newest commit of the base branch. */
    private readonly target = base,
  ) {}

  get git(): Git {
    return this.repo.git;
  }

  files(): Promise<ChangedFile[]> {
    return (this.#files ??= changedFiles(this.git, this.base, this.head));
  }

  /** With a rename as a deletion and an addition. */
  differences(): Promise<Difference[]> {
    return (this.#differences ??= compare(this.git, this.base, this.head));
  }

  async paths(): Promise<string[]> {
    return (await this.differences()).map(({ path }) => path);
  }

  commits(): Promise<Commit[]> {
    return (this.#commits ??= readHistory(this.git, this.target, this.head));
  }

  /** Those of these files or folders that the merge base has. */
  async onBase(paths: readonly string[]): Promise<Set<string>> {
    const args = ["ls-tree", "-r", "-t", "-z", "--name-only", "--full-tree", this.base];
    const all = await (this.#onBase ??= this.git(args).then((output) => new Set(fields(output))));
    return new Set(paths.filter((path) => all.has(path)));
  }

  added(files: readonly ChangedFile[]): Promise<Map<string, Span[]>> {
    return addedSpans(this.git, this.base, this.head, files);
  }

  /** These files on both sides, whether they differ or not. */
  async read(paths: readonly string[]): Promise<FileChange[]> {
    const changed = new Map((await this.differences()).map((each) => [each.path, each]));
    const texts = [
      ...(await this.texts(paths.flatMap((path) => changed.get(path) ?? []))),
      ...(await readChanges(
        this.git,
        this.base,
        this.head,
        paths.filter((path) => !changed.has(path)),
      )),
    ];
    const byPath = new Map(texts.map((text) => [text.path, text]));
    return paths.flatMap((path) => byPath.get(path) ?? []);
  }

  async texts(changes: readonly Difference[]): Promise<FileChange[]> {
    const ids = new Set<string>();
    for (const { before, after } of changes) {
      if (before) ids.add(before.id);
      if (after) ids.add(after.id);
    }
    await this.#load([...ids]);
    return changes.map(({ path, before, after }) => ({
      path,
      before: this.#texts.get(before?.id ?? "") ?? null,
      after: this.#texts.get(after?.id ?? "") ?? null,
      isLossy: [before, after].some((side) => side && this.#notUtf8.has(side.id)),
    }));
  }

  async #load(ids: readonly string[]): Promise<void> {
    const unread = ids.filter((id) => !this.#readings.has(id));
    const reading = readBlobs(this.git, unread).then((blobs) => {
      for (const [index, id] of unread.entries()) {
        const bytes = blobs[index] ?? null;
        this.#texts.set(id, textOf(bytes));
        if (bytes && !isUtf8(bytes)) this.#notUtf8.add(id);
      }
    });
    for (const id of unread) this.#readings.set(id, reading);
    await Promise.all(new Set(ids.map((id) => this.#readings.get(id) ?? reading)));
  }
}
