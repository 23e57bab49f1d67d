import { posix } from "node:path";
import { matcher } from "../system/globs.ts";
import { DEFAULT_TEST_PATHS } from "../toolchains/all.ts";
import { builtInProtection, type Protection } from "./protected.ts";

export interface Rules {
  /** Globs. */
  tests: readonly string[];
  /** The user's additions to the built-in list: globs, or `file#dotted.key`. */
  protected: readonly string[];
  /** Paths, globs or `file#key` that a person has opened for this run. They win over everything. */
  allowed: readonly string[];
  /** A literal path. */
  ticket: string | null;
}

const KEYED = /^(.+\.(?:json[c5]?|toml|ya?ml|ini|cfg|xml|mod|[cm]?[jt]s|txt))#([^/].*)$/i;

function keysBy(entries: readonly string[], nocase = false): (path: string) => string[] {
  const keyed = entries.flatMap((entry) => {
    const [, file, key = ""] = KEYED.exec(entry) ?? [];
    return file === undefined ? [] : [{ matches: matcher([file], nocase), key }];
  });
  return (path) => keyed.filter(({ matches }) => matches(path)).map(({ key }) => key);
}

const wholeFiles = (entries: readonly string[]): string[] => entries.filter((entry) => !KEYED.test(entry));

/** The rules, compiled. */
export class PathRules {
  readonly isTest: (path: string) => boolean;
  readonly isAllowed: (path: string) => boolean;
  readonly allowedKeys: (path: string) => string[];
  readonly protectedKeys: (path: string) => string[];
  readonly #isListed: (path: string) => boolean;

  static #last: { key: string; compiled: PathRules } | undefined;

  /** Compiling the globs costs more than judging a commit, so a branch's commits and a run's steps share the work. */
  static of(rules: Rules): PathRules {
    const key = JSON.stringify(rules);
    if (PathRules.#last?.key !== key) PathRules.#last = { key, compiled: new PathRules(rules) };
    return PathRules.#last.compiled;
  }

  private constructor(private readonly rules: Rules) {
    this.isTest = matcher(rules.tests);
    this.isAllowed = matcher(wholeFiles(rules.allowed));
    this.allowedKeys = keysBy(rules.allowed);
    this.protectedKeys = keysBy(rules.protected, true);
    this.#isListed = matcher(wholeFiles(rules.protected), true);
  }

  /** Why the whole file is protected, if it is. A new package brings its own settings for tests and checks. */
  protection(path: string, inNewPackage = false): Protection | undefined {
    if (this.isAllowed(path)) return undefined;
    if (path.toLowerCase() === this.rules.ticket?.toLowerCase()) return { group: "other", what: "the ticket" };
    const builtIn = builtInProtection(path);
    const isOwn = inNewPackage && (builtIn?.group === "runner" || builtIn?.group === "tools");
    if (builtIn && !isOwn && !this.#isFixture(path)) return builtIn;
    return this.#isListed(path) ? { group: "other", what: "listed in paths.protected" } : undefined;
  }

  /** In a folder where any file at all is a test file. */
  #isFixture(path: string): boolean {
    if (/^\.(?:gantry|github)\//i.test(path)) return false;
    // Tests would import from test/node_modules. One level further down, it is data for them.
    const modules = path.toLowerCase().indexOf("node_modules/");
    const folder = posix.dirname(modules === -1 ? path : posix.join(path.slice(0, modules), "."));
    return folder !== "." && this.isTest(path) && this.isTest(`${folder}/any-file`);
  }
}

/** A shared file such as package.json is `code` here: only some of its keys are protected. */
export function pathKind(rules: Rules): (path: string) => "test" | "protected" | "code" {
  const paths = PathRules.of(rules);
  return (path) => (paths.protection(path) ? "protected" : paths.isTest(path) ? "test" : "code");
}

/** The rules of a configuration, with no path opened and no ticket. `layout` is what `testLayout` found. */
export const configuredRules = (
  { paths }: { paths: { tests?: string[]; protected: string[] } },
  layout: readonly string[] = [],
): Rules => ({
  tests: [...(paths.tests ?? DEFAULT_TEST_PATHS), ...layout],
  protected: paths.protected,
  allowed: [],
  ticket: null,
});
