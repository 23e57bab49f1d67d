// The lines of the Test Anything Protocol. Each producer has its own reader, since they nest and sum up differently.

const POINT = /^( *)(not )?ok(?: \d+|$)(?: -)? ?(.*)$/;
const DIRECTIVE = /(?:^| )# ?(?:skip|todo)\b/i;

export const unescaped = (text: string): string => text.replace(/\\([\\#])/g, "$1");

/** A line such as `not ok 2 - name # SKIP why`. */
export function pointIn(
  line: string,
): { depth: number; failed: boolean; name: string; directive?: string } | undefined {
  const [, indent, not, rest = ""] = POINT.exec(line) ?? [];
  if (indent === undefined) return undefined;
  const at = rest.search(DIRECTIVE);
  return {
    depth: Math.floor(indent.length / 4),
    failed: not !== undefined,
    name: unescaped(at === -1 ? rest : rest.slice(0, at)).trim(),
    directive: at === -1 ? undefined : rest.slice(at),
  };
}

/** The number of points that a line such as `1..3` announces, at the outermost level. */
export function planIn(line: string): number | undefined {
  const planned = /^1\.\.(\d+)(?: #.*)?$/.exec(line)?.[1];
  return planned === undefined ? undefined : Number(planned);
}
