// From the results that a runner lists to the tests that files declare. Nothing here starts a process.
import type { TestResult } from "../../../toolchains/results/tally.ts";
import { occursIn, titlePattern } from "../../commands/find-test.ts";
import type { Declaration } from "./files.ts";

/** One test of a run, which has the same id in every run of the command. */
export interface Listed {
  id: string;
  /** Several, where the runner lists its assertions or subtests, or where two tests have one name. */
  results: TestResult[];
  declaration?: Declaration;
}

/** What runners add to the title for one case of a table. */
const CASE = String.raw`(?:[[(].*| with data set .*)?`;

export class Matcher {
  readonly #patterns;

  constructor(declared: readonly Declaration[]) {
    this.#patterns = declared
      .filter(({ title }) => title !== "")
      .map((declaration) => {
        const title = titlePattern(declaration.title);
        return {
          declaration,
          itself: new RegExp(`^(?:test[ _]?)?${title}${CASE}$`, "s"),
          ending: new RegExp(`(?:^| [>›] |\\.)${title}$`, "s"),
          above: new RegExp(`^(?:.*? > |\\S+ (?=\\S+$))?${title}(?= > |/)`, "s"),
        };
      });
  }

  testsIn(list: readonly TestResult[]): Map<string, Listed> {
    const tests = new Map<string, Listed>();
    for (const result of list) {
      const { id, declaration } = this.#fit(result);
      const test = tests.get(id) ?? { id, declaration, results: [] };
      test.results.push(result);
      tests.set(id, test);
    }
    return tests;
  }

  #fit({ name, title }: TestResult): Omit<Listed, "results"> {
    const fits = this.#patterns.flatMap(({ declaration, itself, ending, above }) => {
      // A runner's title is what follows the last mark between groups, and a title may hold that mark.
      const isItself = itself.test(title) || (/[>›]/.test(declaration.title) && ending.test(name));
      const id = isItself ? name : above.exec(name)?.[0];
      if (id === undefined) return [];
      const named = declaration.groups.filter((group) => occursIn(name, group));
      const words = [declaration.title, ...named].join("").length - (declaration.groups.length - named.length);
      const score = 1e4 * Number(declaration.title === title) + 1e3 * Number(isItself) + words;
      // Of two with one name, the changed one speaks for both.
      return { id, declaration, score: score + Number(declaration.isChanged) / 2 };
    });
    return fits.sort((one, other) => other.score - one.score)[0] ?? { id: name };
  }
}

export function outcomeOf(test: Listed | undefined): "failed" | "passed" | "skipped" | undefined {
  return (["failed", "passed", "skipped"] as const).find((each) =>
    test?.results.some(({ outcome }) => outcome === each),
  );
}
