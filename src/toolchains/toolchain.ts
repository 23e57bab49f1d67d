import type { FileChange } from "../git/trees.ts";
import type { Env } from "../system/env.ts";
import type { Stack } from "./detection.ts";
import type { Manifest } from "./manifests/manifest.ts";
import type { TestRunner } from "./results/runner.ts";
import type { TestResult } from "./results/tally.ts";
import type { SandboxNeeds } from "./sandbox.ts";
import type { Selector } from "./selector.ts";
import type { Exported } from "./syntax/exports.ts";
import type { Dropping } from "./syntax/faults.ts";
import type { Hollowing } from "./syntax/hollowing.ts";
import type { Edit, Node } from "./syntax/nodes.ts";
import type { Sign } from "./syntax/signs.ts";
import type { TestSyntax } from "./syntax/tests.ts";

// All that gantry knows of one language. CONTRIBUTING.md shows how to add one.

/** What gantry can tell from a file's syntax tree. */
export interface Language {
  /** The name of the tree-sitter grammar for a file, if the file is in this language. */
  grammarOf(path: string): string | undefined;
  hollowing: Hollowing;
  dropping: Dropping;
  tests: TestSyntax;
  signs: Sign[];
  /** The files and folders that a file imports, as paths without an extension. One with no `./` may start anywhere. */
  importsOf?(path: string, text: string): string[];
  /** The names that a file offers to others. */
  exportsOf?: (root: Node) => Exported[];
  /** The comment or attribute with which its linters and type checkers pass over one line. */
  silence?(line: OffendingLine): Edit | undefined;
  /** A last line for this file that parses, and that only a type checker objects to. */
  typeError?(path: string): string;
  /** For a language whose tests may stand in the same file as the code. */
  inlineTests?: InlineTests;
}

export interface OffendingLine {
  start: number;
  end: number;
  indent: string;
  /** The smallest node at its first word. */
  node: Node;
  /** What the tool says of it. */
  message: string;
}

export interface InlineTests {
  /** Quick, and true for every text that has some. */
  mayHold(text: string): boolean;
  /** The nodes that exist only for tests. */
  nodes(root: Node): Node[];
  /** A file as its two parts. Each test is listed apart, so that an addition can be told from a change. */
  split(text: string): Promise<{ code: string; tests: string[]; broken: boolean }>;
  /** The base's file with the head's tests in place of its own. */
  graft(base: string, head: string): Promise<string>;
  /** What they are called in a message. */
  name: string;
}

/** Words by which a log, a command or a test gives something away. */
export interface Patterns {
  /** In a log: an import of something that does not exist. */
  missingModule: RegExp;
  /** In a log: any other reason for which a file cannot be compiled or loaded. */
  cannotLoad: RegExp;
  /** In a log: a script, a task or a test runner is missing, though the exit code is not 126 or 127. */
  missingCommand: RegExp;
  /** In a log: a figure, such as coverage, misses its limit. */
  missedFigure: RegExp;
  /** In a failure's message: a function or a method does not exist. */
  missingName: RegExp;
  /** In a test: it reads a file. */
  readsFile: RegExp;
  /** In a test: it reads a function's source. */
  readsFunction: RegExp;
  /** In a test: it asks whether a function exists. */
  asksForName: RegExp;
  /** In a test file, at the margin: it acts on the other tests of its process. */
  actsOnOthers: RegExp;
  /** A whole call: it installs packages into the project's folder, or prepares that. */
  installs: RegExp;
  /** The end of a folder's path under the user's home: it only keeps downloads, which nothing but an install reads. */
  downloads: RegExp;
  /** In a command: it runs the project's own scripts or tasks. */
  runsScripts: RegExp;
}

export interface SplitInstall {
  /** Fetches the packages and runs no code, so its result depends on the manifests and the lock file alone. */
  fetch: string;
  /** After that: what runs the packages' and the project's own scripts, if there are any. */
  scripts(): string[];
  /** By file: the part that the fetch depends on, where that is not the whole. */
  parts: Record<string, unknown>;
}

/** How a copy can use the packages of the user's checkout, and how to tell that it then runs its own code. */
export interface Installed {
  /** Matches the name of a folder that holds them. */
  folder: RegExp;
  /** With no such folder, they may be in an environment on the PATH. */
  mayBeOutside?: boolean;
  /** Whether a folder inside it may hold links or paths that lead to the project's code. */
  leadsBack(path: string): boolean;
  /** Matches the paths inside it that tools write to. */
  caches?: RegExp;
  /**
   * Where inside it a second copy of a source file would lie. `manifest` is the text of that file's package, and
   * `isOwn` says that this is the same package's folder.
   */
  twins(source: { file: string; manifest: string; isOwn: boolean }, list: (folder: string) => string[]): string[];
  /** The lock file that it is known not to match. `read` gives a file by its path from the folder. */
  outdatedBy?(read: (file: string) => string | undefined): string | undefined;
  /** For the end of a source file: code that makes the file `name`, in the folder that `variable` names. */
  tripwire(variable: string, name: string): string;
}

/** Lists of paths are matched as in .gitignore, in any letter case: at any depth, unless one starts with `/`. */
export interface Toolchain {
  /** Globs from the repository's root: where tests usually live. */
  testPaths: string[];
  /** Without it, this language's files are reported as not analysed. */
  language?: Language;
  runners: TestRunner[];
  /** Without one that fits, a changed test is run by the whole check that holds it. */
  selectors?: Selector[];
  /** The plain call of the runner that a test file imports. */
  runnerImportedBy?(text: string): string | undefined;
  /** For a language whose packages are installed into the checkout. */
  installed?: Installed;
  /** How `gantry init` finds projects and their checks. */
  stacks: Stack[];
  patterns: Partial<Patterns>;
  /** The commands that a call of one of the project's scripts stands for. `read` gives a file of its folder. */
  expand?(call: string, read: (file: string) => string | undefined): string[] | undefined;
  /** For tests that no grammar finds: the edit that skips this one, if the file declares it. */
  skipTest?(file: { path: string; text: string }, test: Pick<TestResult, "title" | "line">): Edit | undefined;
  /** Globs for the tests that the project's runners are set to collect. `read` gives a file of the repository's root. */
  collected?: { from: string[]; globs: (read: (file: string) => string | undefined) => string[] };

  /** Paths that no agent may change: settings of test runners, of linters and of package managers, and stand-ins for a test tool. */
  protects: Partial<Record<"runner" | "tools" | "packages" | "shadow", string[]>>;
  /** Paths that a test runner loads without being asked. */
  loadedUnasked?: string[];
  /** Paths that build the code and may also start the tests. */
  scripts?: string[];

  /** Names of the files that make a folder a package. */
  packageFiles: string[];
  /** Globs of further files that list dependencies. */
  dependencyLists?: string[];
  /** Files whose keys have different owners. */
  manifests?: Manifest[];
  /** Names of lock files. */
  locks?: string[];
  /** By a lock file's name: the command that brings it in line with its manifests. */
  relock?: Record<string, string>;
  /** The lock file is a set of lines that may hold more than is needed. */
  lockIsSet?: boolean;
  /** Paths that list only the dependencies of tests. */
  testRequirements?: string[];
  /** Further paths that decide what an install does. */
  installInputs?: string[];
  /** For a call that installs packages: its two halves. `read` gives a file of the repository's root. */
  splitInstall?(call: string, read: (file: string) => string | undefined): SplitInstall | undefined;
  /** The test runner that this change of a list of dependencies takes from a folder or a URL. */
  redirectedRunner?(change: FileChange): string | undefined;

  /** Patterns of .gitignore for what its tools write. They drop no file: gantry runs the checks to see who writes it. */
  leftovers?: string[];
  /** Variables that say where its tools are installed. None may name a project's code or build output. */
  variables?: string[];
  /** Variables that say where packages come from. */
  registryVariables?: RegExp[];
  /** Variables that give a copy caches of its own, and start no daemon. */
  ownCaches?(place: { cache: (name: string) => string; root: string; cwd: string; env: Env }): Record<string, string>;
  /** Variables that stop its tools from replaying an earlier result. */
  noReplays?(env: Env): Record<string, string>;
  sandbox?: SandboxNeeds;
}
