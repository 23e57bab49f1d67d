import { catalogEntry } from "../../config/check-ids.ts";
import type { FileChange } from "../../git/trees.ts";
import { languageOf } from "../../toolchains/all.ts";
import type { Problem, Result, Subject } from "../check.ts";
import { toolsOf } from "../commands/tool.ts";
import { inventory } from "../weakened/inventory.ts";

const squeezed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** New test files of which no check's report names a test. After the merge, nothing would run them. */
export async function testsNotRun(
  { config }: Subject,
  tests: readonly FileChange[],
  earlier: readonly Result[],
): Promise<Problem[]> {
  const commands = earlier.filter(
    ({ id, name }) => name !== undefined && !catalogEntry(id)?.isStatic && !/^build\b/.test(name),
  );
  // With no check at all, the PR says that once.
  const isUnknown =
    earlier.every(({ name }) => name === undefined) || commands.some(({ testNames }) => !testNames?.length);
  if (isUnknown || toolsOf(config).length !== earlier.filter(({ name }) => name !== undefined).length) return [];
  const ran = squeezed(commands.flatMap(({ testNames = [] }) => testNames).join());
  const found: Problem[] = [];
  for (const file of tests) {
    const language = languageOf(file.path);
    if (!language || file.before !== null || file.after === null) continue;
    const [, declared] = await inventory({ ...file, language, isTest: true }, "", file.after);
    const titles = declared
      .map(({ name }) => squeezed(name.split(" > ").at(-1)?.split(/[%$]/)[0] ?? ""))
      .filter(Boolean);
    if (titles.length > 0 && !titles.some((title) => ran.includes(title)))
      found.push({
        kind: "not-run",
        file: file.path,
        message: "no check runs this new test",
        explained: "Nothing will notice if it fails later.",
      });
  }
  return found;
}
