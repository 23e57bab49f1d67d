import picomatch from "picomatch";

/** Without the flag, no glob matches a name that holds a line end. */
export const GLOB = { dot: true, flags: "s" };

/** An entry also stands for itself, since `app/[id]/page.tsx` is a path, and for all that is below it. */
export function matcher(entries: readonly string[], nocase = false): (path: string) => boolean {
  const globs = entries.map((entry) => entry.replace(/^\.?\/|\/$/g, "")).filter(Boolean);
  if (globs.length === 0) return () => false;
  const excluded = globs.filter((glob) => /^!(?!\()/.test(glob));
  const included = globs.filter((glob) => !excluded.includes(glob));
  const options = { ...GLOB, flags: nocase ? "si" : "s" };
  const patterns = included.map((glob) => picomatch.makeRe(glob, options));
  const isExcluded = picomatch(
    excluded.map((glob) => glob.slice(1)),
    options,
  );
  const asFolder = (text: string): string => `${nocase ? text.toLowerCase() : text}/`;
  const folders = included.map(asFolder);
  return (path) => {
    const own = asFolder(path);
    const matches = patterns.some((pattern) => pattern.test(path)) || folders.some((each) => own.startsWith(each));
    return matches && !isExcluded(path);
  };
}

/**
 * Matches as .gitignore does: a pattern stands for a file or a folder at any depth, or at the root if it starts with
 * `/`. Letter case does not count, as on macOS and Windows. Compiling is slow, so it waits for the first use.
 */
export function anywhere(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns
    .map((pattern) => (pattern.startsWith("/") ? pattern.slice(1) : `**/${pattern}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  let compiled: RegExp[] | undefined;
  return (path) => {
    // V8 takes several times as long to compile an expression that ignores case.
    compiled ??= globs.map((glob) => picomatch.makeRe(glob.toLowerCase(), GLOB));
    const lower = path.toLowerCase();
    return compiled.some((each) => each.test(lower));
  };
}
