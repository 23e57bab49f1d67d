import type { Selector, TestFile } from "../selector.ts";

const CHOOSES_TARGETS = /^--(?:workspace|all|all-targets|lib|bins|tests)$/;

/** The target that holds a file, and a filter for its module. */
function targetOf({ path, exists }: TestFile): string[] | undefined {
  const [, test] = /^tests\/([^/]+?)(?:\.rs|\/main\.rs)$/.exec(path) ?? [];
  if (test !== undefined) return ["--test", test];
  const [, module] = /^src\/(.+?)(?:\/mod)?\.rs$/.exec(path) ?? [];
  if (module === undefined) return undefined;
  if (module === "main" || module.startsWith("bin/")) return ["--bins"];
  return [
    exists("src/lib.rs") ? "--lib" : "--bins",
    ...(module === "lib" ? [] : [`${module.replaceAll("/", "::")}::`]),
  ];
}

export const selectors: Selector[] = [
  {
    program: /^cargo (?:\+\S+ )?(?:test|nextest run)(?= |$)/,
    files: /\.rs$/,
    narrow(args, file) {
      const target = targetOf(file);
      return target && [...target, ...args.filter((word) => !CHOOSES_TARGETS.test(word))];
    },
  },
];
