import { hollow } from "../../checks/hollow/hollow.ts";
import { inNewPackages } from "../../checks/scope/new-packages.ts";
import { overlay } from "../../checks/scope/overlay.ts";
import { isTestFile, onlyGrew, rigChanges, type RigChange } from "../../checks/scope/rig.ts";
import { pathKind, type Rules } from "../../checks/scope/rules.ts";
import { mayWeaken } from "../../checks/weakened/find.ts";
import {
  compare,
  editTree,
  readChanges,
  writeBlob,
  type Difference,
  type Entry,
  type TextChange,
} from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { rulesOf } from "../rules.ts";
import { foldersIn } from "./folders.ts";
import type { Side } from "./judge.ts";

/** For a commit that no ref ever names. Whoever only repeats the proofs may have no identity in git. */
const NOBODY = {
  GIT_AUTHOR_NAME: "gantry",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "gantry",
  GIT_COMMITTER_EMAIL: "",
};

// From round to round the tests mostly stay the same, and making their tree takes three processes.
const lastOverlay = new WeakMap<Run["state"], { recipe: string; tree: string }>();

/** The difference between a head and its merge base, and the trees that are made from it for judging. */
export class Change {
  readonly rules: Rules;
  readonly kindOf: ReturnType<typeof pathKind>;
  readonly paths: string[];
  /** The changed test files, with their data. */
  readonly tests: string[];
  /** The other changed files in a language that gantry reads. */
  readonly sources: string[];
  readonly #texts = new Map<string, TextChange>();
  #rig: Promise<RigChange[]> | undefined;

  private constructor(
    private readonly run: Run,
    readonly base: string,
    readonly head: string,
    private readonly differences: Difference[],
  ) {
    this.rules = rulesOf(run);
    this.kindOf = pathKind(this.rules);
    this.paths = differences.map(({ path }) => path);
    this.tests = this.paths.filter((path) => this.kindOf(path) === "test");
    this.sources = this.paths.filter((path) => this.kindOf(path) !== "test" && mayWeaken(path));
  }

  static async between(run: Run, base: string, head: string): Promise<Change> {
    return new Change(run, base, head, await compare(run.repo.git, base, head));
  }

  async read(paths: readonly string[]): Promise<TextChange[]> {
    if (paths.every((path) => this.#texts.has(path))) return paths.flatMap((path) => this.#texts.get(path) ?? []);
    // Tests and sources are always wanted in the end, and one call of git reads them all.
    const unread = [...new Set([...paths, ...this.tests, ...this.sources])].filter((path) => !this.#texts.has(path));
    for (const change of await readChanges(this.run.repo.git, this.base, this.head, unread))
      this.#texts.set(change.path, change);
    return paths.flatMap((path) => this.#texts.get(path) ?? []);
  }

  inNewPackages(paths: readonly string[]): Promise<Set<string>> {
    return inNewPackages(paths, {
      read: (wanted) => this.read(wanted),
      foldersOnBase: (folders) => foldersIn(this.run.repo.git, this.base, folders),
    });
  }

  rig(): Promise<RigChange[]> {
    return (this.#rig ??= rigChanges({ paths: this.paths, rules: this.rules, read: (paths) => this.read(paths) }));
  }

  get headSide(): Side {
    return { copy: "head", label: "head", commit: this.head };
  }

  get untouchedBase(): Side {
    return { copy: "base", label: "untouched base", commit: this.base };
  }

  /** The merge base with the head's tests. */
  async baseSide(): Promise<Side & { tree: string }> {
    const { fromHead, grafted } = await overlay({
      paths: this.paths,
      rules: this.rules,
      read: (paths) => this.read(paths),
    });
    const taken = new Set(fromHead);
    const edits = [
      ...this.differences.filter(({ path }) => taken.has(path)).map(({ path, after }) => ({ path, entry: after })),
      ...(await this.#stored(grafted)),
    ];
    const recipe = JSON.stringify([this.base, edits]);
    let made = lastOverlay.get(this.run.state);
    if (made?.recipe !== recipe) made = { recipe, tree: await editTree(this.run.repo, this.base, edits) };
    lastOverlay.set(this.run.state, made);
    return { copy: "base", label: "base", commit: this.base, tree: made.tree };
  }

  /** The head with the branch's tests as they were at an earlier head. Undefined if they are the same. */
  async withTestsOf(earlier: Change): Promise<Side | undefined> {
    const { git } = this.run.repo;
    // What only the base has changed since is none of the branch's doing.
    const own = new Set([...this.paths, ...earlier.paths]);
    const back = (await compare(git, this.head, earlier.head)).filter(({ path }) => own.has(path));
    const { tree } = await new Change(this.run, this.head, earlier.head, back).baseSide();
    const isSame = (await compare(git, this.head, tree)).length === 0;
    return isSame ? undefined : { copy: "head", label: "head with its earlier tests", commit: this.head, tree };
  }

  /** The head with the bodies of its added and changed functions replaced by a failure, if it has any. */
  async hollowSide(): Promise<Side | undefined> {
    const files = await hollow(await this.read(this.sources));
    if (files.length === 0) return undefined;
    const tree = await editTree(this.run.repo, this.head, await this.#stored(files));
    return { copy: "head", label: "hollow head", commit: this.head, tree };
  }

  /** `tree` where the head is judged, as a commit that follows the head: only its files tell it from the head. */
  async disguised(tree: string): Promise<Side> {
    const commit = await this.run.repo.git(["commit-tree", tree, "-p", this.head, "--no-gpg-sign", "-m", "Judge"], {
      env: NOBODY,
    });
    return { copy: "head", label: "disguised base", commit };
  }

  /** The head with these changes to the rig undone, and without its new and rewritten tests, which may depend on them. */
  async unrigged(rig: readonly RigChange[]): Promise<Side> {
    const before = (file: string): Entry | null => this.differences.find(({ path }) => path === file)?.before ?? null;
    const tests = await this.read(this.tests.filter(isTestFile));
    const edits = [
      ...tests.map((test) => ({ path: test.path, entry: onlyGrew(test) ? before(test.path) : null })),
      ...rig
        .filter(({ path, undone }) => undone === undefined && !tests.some((test) => test.path === path))
        .map(({ path }) => ({ path, entry: before(path) })),
      ...(await this.#stored(
        rig.flatMap(({ path, undone }) => (undone === undefined ? [] : [{ path, text: undone }])),
      )),
    ];
    const tree = await editTree(this.run.repo, this.head, edits);
    return { copy: "head", label: "head with the base's test setup", commit: this.head, tree };
  }

  async #stored(files: { path: string; text: string }[]): Promise<{ path: string; entry: Entry }[]> {
    const edits = [];
    for (const { path, text } of files) {
      const mode = this.differences.find((each) => each.path === path)?.after?.mode ?? "100644";
      edits.push({ path, entry: { mode, id: await writeBlob(this.run.repo.git, text) } });
    }
    return edits;
  }
}
