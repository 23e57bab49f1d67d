import type { Folder } from "../../toolchains/detection.ts";

// What a call of make runs, as far as its file says so plainly.

const RULE = /^([^\s:=#][^:=#\n]*)::?(?!=)([^\n]*)\n?((?:\t.*\n?|#.*\n|\n)*)/gm;

/** The targets of a plain call, such as `make -j4 test`. */
export function targetsOf(call: string): string[] | undefined {
  const words = /^make((?: +(?:-j\d*|-[sk]|[\w:./][\w:./-]*))*)$/.exec(call)?.[1];
  return words?.split(" ").filter((word) => word !== "" && !word.startsWith("-"));
}

/** The lines of the targets' recipes, and of those that they depend on. Undefined if one is not there. */
export function recipesOf(targets: string[], folder: Folder): string[] | undefined {
  const text = (folder.text("GNUmakefile") || folder.text("Makefile")).replace(/\\\r?\n\s*/g, " ");
  const valueOf = (whole: string, name: string): string =>
    name === "MAKE" ? "make" : (new RegExp(`^${name}\\s*[:?]?= *(.*)`, "m").exec(text)?.[1] ?? whole);
  const filled = (line = ""): string => line.replace(/\$[({](\w+)[)}]/g, valueOf);
  const rules = [...text.matchAll(RULE)].map(([, names, needs, recipe]) => ({
    names: filled(names).trim().split(/\s+/),
    needs: filled(needs).replace(/#.*/, "").split(/\s+/),
    lines: [...filled(recipe).matchAll(/^\t[@+\s-]*(.+)/gm)].map(([, line = ""]) => line),
  }));
  const rulesFor = (target: string): typeof rules => rules.filter(({ names }) => names.includes(target));
  const wanted = new Set(targets.length > 0 ? targets : rules.find(({ names }) => !names[0]?.startsWith("."))?.names);
  if (wanted.size === 0 || [...wanted].some((target) => rulesFor(target).length === 0)) return undefined;
  // A set's loop also visits what is added on the way.
  for (const target of wanted) for (const need of rulesFor(target).flatMap(({ needs }) => needs)) wanted.add(need);
  return [...wanted].flatMap(rulesFor).flatMap(({ lines }) => lines);
}
