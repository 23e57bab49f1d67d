import type { Scope } from "../engine/pipeline.ts";
import type { FileChange } from "../git/trees.ts";
import { errorText } from "../system/errors.ts";
import { matcher } from "../system/globs.ts";
import { oneLine } from "../system/text.ts";
import { dependencyOwner, isTestRequirements, languageOf, lockOwner, locks, manifestOf } from "../toolchains/all.ts";
import { formatOf } from "../toolchains/manifests/formats.ts";
import type { Manifest } from "../toolchains/manifests/manifest.ts";
import type { InlineTests } from "../toolchains/toolchain.ts";
import { diffManifest, isDependency, type KeyChange, within } from "./manifest-diff.ts";
import { inNewPackages } from "./new-packages.ts";
import { PathRules, type Rules } from "./rules.ts";

interface Turn {
  /** What the turn changed. */
  paths: string[];
  scopes: readonly Scope[];
  /** Further paths that the step may write, unless they are protected. */
  globs: readonly string[];
  rules: Rules;
  /** The texts before and after the turn. */
  read: (paths: string[]) => Promise<FileChange[]>;
  /** Which of these exist on the merge base. */
  onBase: (paths: string[]) => Promise<Set<string>>;
  /** With it, a package that the change adds may have scripts and settings of its own. */
  foldersOnBase?: (folders: string[]) => Promise<Set<string>>;
  /** The texts from the merge base on. With it, `new-tests` may change the inline tests of an earlier turn. */
  sinceBase?: (paths: string[]) => Promise<FileChange[]>;
}

export interface Violation {
  /** A path, or `path#key`. */
  path: string;
  why: string;
  /**
   * `inline-tests`: the tests inside a source file. `protected`: a file or key that a ticket may call for.
   * `forbidden`: what no ticket calls for, such as a secret or a change to the ticket itself.
   */
  kind: "out-of-scope" | "inline-tests" | "protected" | "forbidden";
}

/** A person can lift it with `allow-path`. */
export const isProtected = ({ kind }: Violation): boolean => kind === "protected" || kind === "forbidden";

const NO_CODE = "it is not a test, and this step may not change anything else";
const NO_TESTS = "this step may not change tests";

const outside = (path: string, why: string): Violation[] => [{ path, why, kind: "out-of-scope" }];
const guarded = (path: string, what: string, kind: Violation["kind"] = "protected"): Violation[] => [
  { path, why: `it is protected: ${what}`, kind },
];

const inlineTestsOf = (path: string): InlineTests | undefined => languageOf(path)?.inlineTests;

/** Whether the parts of this file have different owners, so that only its text tells who may change it. */
export const hasParts = (rules: PathRules, path: string): boolean =>
  !!inlineTestsOf(path) || isTestRequirements(path) || !!manifestOf(path) || rules.protectedKeys(path).length > 0;

/** What a turn changed and was not allowed to. */
export async function outOfScope(turn: Turn): Promise<Violation[]> {
  const found = await violations(turn, new Set());
  const { read, foldersOnBase } = turn;
  if (!foldersOnBase || !found.some(isProtected)) return found;
  const refused = turn.paths.filter((path) => found.some((each) => `${each.path}#`.startsWith(`${path}#`)));
  const fresh = await inNewPackages(refused, { read, foldersOnBase });
  return fresh.size === 0 ? found : violations(turn, fresh);
}

async function violations(turn: Turn, inNewPackage: ReadonlySet<string>): Promise<Violation[]> {
  const check = new ScopeCheck(turn, inNewPackage);
  const paths = turn.paths.filter((path) => !check.rules.isAllowed(path));
  const open = paths.filter((path) => !check.rules.protection(path));
  const toRead = open.filter((path) => check.needsContent(path));
  const toLookUp = turn.scopes.includes("new-tests")
    ? open.filter((path) => check.rules.isTest(path) || !!inlineTestsOf(path))
    : [];
  const [changes, onBase] = await Promise.all([
    toRead.length > 0 ? turn.read(toRead) : [],
    toLookUp.length > 0 ? turn.onBase(toLookUp) : new Set<string>(),
  ]);

  const found: Violation[] = [];
  const byPath = new Map(changes.map((change) => [change.path, change]));
  for (const path of paths) found.push(...(await check.file(path, byPath.get(path), onBase.has(path))));
  return [...new Map(found.map((each) => [each.path, each])).values()];
}

class ScopeCheck {
  readonly rules: PathRules;
  readonly #isGranted: (path: string) => boolean;
  readonly #code: boolean;
  readonly #tests: boolean;
  readonly #newTests: boolean;

  constructor(
    private readonly turn: Turn,
    private readonly inNewPackage: ReadonlySet<string>,
  ) {
    this.rules = PathRules.of(turn.rules);
    this.#isGranted = matcher(turn.globs);
    this.#code = turn.scopes.includes("code");
    this.#tests = turn.scopes.includes("tests");
    this.#newTests = this.#tests || turn.scopes.includes("new-tests");
  }

  needsContent(path: string): boolean {
    if (this.#shared(path)) return true;
    if (this.rules.isTest(path)) return false;
    return (
      isTestRequirements(path) || (!!inlineTestsOf(path) && !this.#isGranted(path) && !(this.#code && this.#tests))
    );
  }

  async file(path: string, change: FileChange | undefined, onBase: boolean): Promise<Violation[]> {
    const protection = this.rules.protection(path, this.inNewPackage.has(path));
    const isTicket = path.toLowerCase() === this.turn.rules.ticket?.toLowerCase();
    if (protection) return guarded(path, protection.what, isTicket ? "forbidden" : "protected");
    const shared = this.#shared(path);
    const runner = change && (shared || isTestRequirements(path)) && dependencyOwner(path)?.redirectedRunner?.(change);
    if (runner && !this.rules.allowedKeys(path).includes(runner))
      return guarded(`${path}#${runner}`, "where the test runner comes from");
    if (shared && change) {
      const inKeys = await this.#keys(shared, change);
      if (inKeys.length > 0 || !this.rules.isTest(path)) return inKeys;
    }
    if (this.#isGranted(path)) return [];
    if (this.rules.isTest(path)) {
      if (this.#tests || (this.#newTests && !onBase)) return [];
      return outside(
        path,
        this.#newTests ? "this step may add test files, but not change those of the base" : NO_TESTS,
      );
    }
    const inline = inlineTestsOf(path);
    if (change && inline?.mayHold(`${change.before ?? ""}${change.after ?? ""}`))
      return this.#inlineTests(inline, change, onBase);
    return this.#code || (this.#newTests && this.#servesTests(path)) ? [] : outside(path, NO_CODE);
  }

  /** How to read a file whose keys have different owners. A fixture that is named like one has none. */
  #shared(path: string): Manifest | undefined {
    const known = this.rules.isTest(path) ? undefined : manifestOf(path);
    if (known || this.rules.protectedKeys(path).length === 0) return known;
    // In a format that cannot be read, any change might be to the protected key.
    const opaque = (text: string): Promise<Record<string, string>> =>
      Promise.resolve(Object.fromEntries(this.rules.protectedKeys(path).map((key) => [key, text])));
    return { name: /^/, format: formatOf(path) ?? { parse: opaque }, parts: {} };
  }

  /** A list of test requirements, or a lock file that changes together with its manifest. */
  #servesTests(path: string): boolean {
    return (
      isTestRequirements(path) || !!lockOwner(path)?.lockIsSet || this.turn.paths.some((other) => locks(path, other))
    );
  }

  async #keys(file: Manifest, change: FileChange): Promise<Violation[]> {
    const { path } = change;
    let changes: KeyChange[];
    try {
      ({ changes } = await diffManifest(file, change));
    } catch (error) {
      return outside(path, `it no longer parses: ${oneLine(errorText(error), 120)}`);
    }
    const allowed = this.rules.allowedKeys(path);
    const listed = this.rules.protectedKeys(path);
    const free = this.#code || this.#isGranted(path) || this.rules.isTest(path);
    if (!free && !this.#newTests && allowed.length === 0) return outside(path, NO_CODE);

    return changes.flatMap((each) => {
      const { keys, shown, part } = each;
      const key = keys.join(".");
      if (allowed.some((outer) => within(key, outer))) return [];
      const named = listed.find((other) => within(key, other) || within(other, key));
      if (named !== undefined) return guarded(`${path}#${named}`, "listed in paths.protected");
      const reachesOthers = isDependency(each) || file.installsForAll?.(keys) === true;
      if (free && this.inNewPackage.has(path) && !reachesOthers) return [];
      if (part === "runner") return guarded(`${path}#${shown}`, "it decides how tests run");
      if (part === "tools") return guarded(`${path}#${shown}`, "it decides how code is checked");
      if (free || (part === "test-dependency" && this.#newTests)) return [];
      return outside(`${path}#${shown}`, "this step may change only the test dependencies in this file");
    });
  }

  async #inlineTests(inline: InlineTests, change: FileChange, onBase: boolean): Promise<Violation[]> {
    const { path } = change;
    const before = await inline.split(change.before ?? "");
    const after = await inline.split(change.after ?? "");
    if (before.code !== after.code && !this.#code) {
      return outside(path, `this step may change only ${inline.name} in this file`);
    }
    if (this.#tests || before.tests.join("\n") === after.tests.join("\n")) return [];
    if (!this.#newTests) {
      if (after.broken && !before.broken) return outside(path, "it no longer parses");
      return [{ path, why: `this step may not change ${inline.name} in this file`, kind: "inline-tests" }];
    }
    let lost = onBase ? before.tests.filter((test) => !after.tests.includes(test)) : [];
    if (lost.length > 0 && this.turn.sinceBase) {
      const [whole] = await this.turn.sinceBase([path]);
      const base = await inline.split(whole?.before ?? change.before ?? "");
      lost = lost.filter((test) => base.tests.includes(test));
    }
    return lost.length > 0 ? outside(path, "this step may add inline tests, but not change those of the base") : [];
  }
}
