// K15: an agent's instruction file stays short enough to be followed.
import { posix } from "node:path";
import { readFiles } from "../../git/trees.ts";
import { type Check, onDiff } from "../check.ts";

export const instructions: Check = {
  id: "K15",
  title: "Instruction size",
  stage: "check",
  profiles: "code",
  takesPerson: true,
  judge: onDiff(async ({ config }, diff) => {
    const { files, lines: limit } = config.rules.instructions;
    const read = async (paths: readonly string[]): Promise<[string, string][]> => {
      const texts = await readFiles(diff.git, diff.head, paths);
      return paths.flatMap((file, index) => (typeof texts[index] === "string" ? [[file, texts[index]]] : []));
    };
    const named = await read(files);
    // Git keeps a link as its target's path, with no line end.
    const targets = named.flatMap(([file, text]) =>
      /^\S+$/.test(text) ? [posix.join(posix.dirname(file), text)] : [],
    );
    const found = new Map([...named, ...(await read(targets.filter((file) => !file.startsWith("../"))))]);
    if (found.size === 0) return { skipped: "there is no instruction file" };

    const problems = [...found].flatMap(([file, text]) => {
      const lines = text.replace(/\n$/, "").split("\n").length;
      const message = `It has ${lines} lines, and the limit is ${limit}.`;
      const fix = "Move detail into documents that it links to, or raise rules.instructions.lines.";
      return lines > limit ? [{ file, line: limit + 1, message, fix }] : [];
    });
    const changed = await diff.paths();
    const isOld = changed.length > 0 && !problems.some(({ file }) => changed.includes(file));
    return {
      summary: [...found.keys()].join(", "),
      problems,
      excused: isOld ? "the branch does not change it" : undefined,
    };
  }),
};
