import type { FileChange } from "../../git/trees.ts";
import { languageOf } from "../../toolchains/all.ts";
import type { Problem } from "../check.ts";
import { type Assertion, inventory } from "../weakened/inventory.ts";

/** The code of an assertion is its tokens, with a space between them. */
const ALWAYS_TRUE = [
  /^(?:assert(?: \. ok)?|self \. assertTrue|assertTrue|assert !) \( [tT]rue \)$|^assert True$/,
  /^expect \( (.+) \) \. to(?:Be|Equal) \( \1 \)$|^[\w .!]+\( (.+) , \2 \)$|^assert (.+) == \3$/,
];

const canFail = ({ code }: Assertion): boolean => code.length > 500 || !ALWAYS_TRUE.some((form) => form.test(code));

/** New tests that call the code and check nothing. A helper in another file may do the checking, so it is only a hint. */
export async function emptyTests(files: readonly FileChange[]): Promise<Problem[]> {
  const hints: Problem[] = [];
  for (const file of files) {
    const language = languageOf(file.path);
    if (language === undefined || file.after === null) continue;
    const source = { ...file, language, isTest: true };
    const [before, tests] = await inventory(source, file.before ?? "", file.after);
    const old = new Set(before.map(({ name }) => name));
    for (const { name, line, assertions } of tests) {
      const hasSubtests = tests.some((other) => other.name.startsWith(`${name} > `));
      if (name === "" || old.has(name) || hasSubtests || assertions.some(canFail)) continue;
      hints.push({
        kind: "asserts-nothing",
        file: file.path,
        line,
        message: `"${name}" has no assertion that can fail`,
      });
    }
  }
  return hints;
}
