import path from "node:path";
import { fromAll, TOOLCHAINS } from "../../toolchains/all.ts";
import type { CheckKind, Folder } from "../../toolchains/detection.ts";
import { withoutLauncher } from "../../toolchains/results/asking.ts";
import { stepsOf } from "../../toolchains/syntax/shell.ts";
import { recipesOf, targetsOf } from "./make.ts";

// What a command really does, once the project's scripts that it calls have been read.

const MAX_DEPTH = 8;
const STACKS = fromAll(({ stacks }) => stacks);
const SHELL_SCRIPT = /^(?:(?:ba)?sh (?:-\w+ )*([\w./-]+)|([\w.-]+\/[\w./-]+))(?: |$)/;

/** The first that matches a word of a script's name says what it is. */
const NAMES: [CheckKind | undefined, RegExp][] = [
  [
    undefined,
    /^(?:fix|watch|dev|update|install|deps|setup|clean|bench\w*|fuzz|docs?|mutation|release|publish|deploy)$/,
  ],
  ["acceptance", /^(?:e2e|acceptance|browsers?)$/],
  ["integration", /^(?:integration|int)$/],
  ["types", /^(?:types?|typecheck|typescript|tsc|mypy)$/],
  ["format", /^(?:format|fmt|prettier)$/],
  ["lint", /^(?:(?:es)?lint|vet|clippy)$/],
  ["unit", /^(?:tests?|unit|specs?)$/],
  ["build", /^(?:build|compile)$/],
];

/** What one call of a script, a target or a file stands for. */
function inside(call: string, folder: Folder): string[] | undefined {
  const targets = targetsOf(call);
  if (targets) return recipesOf(targets, folder);
  const [, given, direct] = SHELL_SCRIPT.exec(call) ?? [];
  // A build tool's wrapper, such as ./gradlew, does what its arguments say.
  if (direct !== undefined && STACKS.some(({ programs }) => programs?.test(call))) return undefined;
  const script = folder.text(given ?? direct ?? "");
  if (given ? script !== "" : /^#!.*\b(?:ba)?sh\b/.test(script))
    return script.split("\n").filter((line) => !/^\s*(?:#|$)/.test(line));
  const read = (file: string): string => folder.text(file);
  // Such as `nyc npm test`.
  const forms = [call, withoutLauncher(call)];
  return forms.flatMap((form) => TOOLCHAINS.map((toolchain) => toolchain.expand?.(form, read))).find(Boolean);
}

export const callsScript = (call: string, folder: Folder): boolean => inside(call, folder) !== undefined;

/** The commands that it ends up running. */
export function workOf(command: string, folder: Folder, above: readonly string[] = []): string[] {
  return stepsOf(command).flatMap(({ text: call }) => {
    if (above.includes(call)) return [];
    const inner = above.length < MAX_DEPTH ? inside(call, folder) : undefined;
    return inner?.flatMap((each) => workOf(each, folder, [...above, call])) ?? call;
  });
}

/** Two calls with the same gist do the same work. */
export const gistOf = (call: string): string =>
  call
    .replace(
      /^(?:npx|bunx|pnpm exec|yarn exec) | (?:-v+|--verbose|-q|--quiet|--silent)(?= |$)|(?<=unittest) discover$/g,
      "",
    )
    .replace(/\s+/g, " ");

/** What a call of a tool that a stack knows is for. */
export function purposeOf(call: string): CheckKind | "install" | undefined {
  const forms = [call, withoutLauncher(call.replace(/^pnpm (?!exec )/, "pnpm exec "))];
  const known = STACKS.flatMap(({ calls = {} }) => Object.entries(calls));
  return known.find(([, pattern]) => forms.some((form) => pattern.test(form)))?.[0] as ReturnType<typeof purposeOf>;
}

/** Which check a call is: by the tool, by the script's name, or by the tools that the script calls. */
export function kindOf(call: string, folder: Folder): ReturnType<typeof purposeOf> {
  if (!callsScript(call, folder)) return purposeOf(call);
  // A target of make that is a path is a file to build, such as `bin/linter`, so its name says nothing.
  const [named = ""] = targetsOf(call)?.some((target) => target.includes("/")) ? [] : call.split(" -- ");
  const words = named.split(" ").flatMap((word) => path.posix.basename(word).split(/[^a-z\d]+/i));
  const byName = NAMES.find(([, pattern]) => words.some((word) => pattern.test(word)));
  if (byName) return byName[0];
  const kinds = workOf(call, folder)
    .map(purposeOf)
    .filter((kind) => kind !== undefined && kind !== "install");
  if (kinds.length > 0) return kinds.includes("unit") ? "unit" : kinds[0];
  // By make's conventions, `check` runs the tests, and the first target builds.
  const targets = targetsOf(call)?.join();
  return targets === "check" ? "unit" : targets === "" || targets === "all" ? "build" : undefined;
}
