import { addedSpans, changedFiles, type ChangedFile, type Span } from "../git/changes.ts";
import { fields, type Git } from "../git/git.ts";
import { readHistory, type Commit } from "../git/history.ts";
import { compare, readTexts, type Difference, type TextChange } from "../git/trees.ts";

/** What the checks read of a branch. Each part costs one call of git, however many checks want it. */
export class Branch {
  #files: Promise<ChangedFile[]> | undefined;
  #differences: Promise<Difference[]> | undefined;
  #commits: Promise<Commit[]> | undefined;
  #onBase: Promise<Set<string>> | undefined;
  readonly #texts = new Map<string, string | null>();
  readonly #readings = new Map<string, Promise<void>>();

  constructor(
    readonly git: Git,
    /** The merge base. */
    readonly base: string,
    readonly head: string,
    /** The newest commit of the base branch. */
    private readonly target = base,
  ) {}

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

  async texts(changes: readonly Difference[]): Promise<TextChange[]> {
    const ids = new Set<string>();
    for (const { before, after } of changes) {
      if (before) ids.add(before.id);
      if (after) ids.add(after.id);
    }
    await this.#read([...ids]);
    const textOf = (id = ""): string | null => this.#texts.get(id) ?? null;
    return changes.map(({ path, before, after }) => ({ path, before: textOf(before?.id), after: textOf(after?.id) }));
  }

  async #read(ids: readonly string[]): Promise<void> {
    const unread = ids.filter((id) => !this.#readings.has(id));
    const reading = readTexts(this.git, unread).then((texts) =>
      unread.forEach((id, index) => this.#texts.set(id, texts[index] ?? null)),
    );
    for (const id of unread) this.#readings.set(id, reading);
    await Promise.all(new Set(ids.map((id) => this.#readings.get(id) ?? reading)));
  }
}
