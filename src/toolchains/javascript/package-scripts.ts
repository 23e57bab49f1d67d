import picomatch from "picomatch";
import * as z from "zod";
import { parseJson } from "../../system/fenced.ts";
import { withoutBom } from "../../system/text.ts";

// What the scripts of a package.json run.

const globs = z.union([z.string().transform((one) => [one]), z.array(z.string())]).catch([]);
const packageSchema = z.object({
  scripts: z.record(z.string(), z.string()).catch({}),
  jest: z.object({ testMatch: globs }).optional().catch(undefined),
  ava: z.object({ files: globs }).optional().catch(undefined),
  tap: z.object({ files: globs }).optional().catch(undefined),
  mocha: z.object({ spec: globs }).optional().catch(undefined),
});

type Read = (file: string) => string | undefined;
const packageIn = (read: Read): z.output<typeof packageSchema> | undefined =>
  packageSchema.safeParse(parseJson(withoutBom(read("package.json") ?? ""))).data;

const ONE_SCRIPT =
  /^(npm|pnpm|yarn|bun(?= run ))(?: (?:-s|--silent))*(?: run(?:-script)?)?(?: (?:-s|--silent))* ([\w:.-]+)(?: (?:-s|--silent))*(?: -- (.*))?$/;
const MANY_SCRIPTS = /^(?:npm-run-all|run-[sp])((?: [\w:.*"'-]+)+)$/;

export function expand(call: string, read: Read): string[] | undefined {
  const { scripts = {} } = packageIn(read) ?? {};
  const patterns = MANY_SCRIPTS.exec(call)?.[1]?.match(/(?<=[ "'])[\w:.*][\w:.*-]*/g);
  if (patterns) {
    const named = (pattern: string): string[] =>
      Object.keys(scripts).filter((name) => picomatch.isMatch(name.replaceAll(":", "/"), pattern.replaceAll(":", "/")));
    return patterns.flatMap(named).map((name) => `npm run ${name}`);
  }
  const [, manager, given = "", args] = ONE_SCRIPT.exec(call) ?? [];
  const name = given === "t" ? "test" : given;
  if (manager === undefined || !Object.hasOwn(scripts, name)) return undefined;
  const own = [scripts[name], args].filter(Boolean).join(" ");
  return [scripts[`pre${name}`], own, scripts[`post${name}`]].flatMap((each) => each ?? []);
}

const TEST_CALL = /\b(?:tape?|mocha|ava|jasmine|uvu|node(?: --test)?|tsx|borp|tstyche) ([^&|;]*)/g;
const NAMED_FOR_TESTS = /(?:^|[/._-])(?:tests?|specs?|tst)(?:[/._-]|$)/;

export function collectedGlobs(read: Read): string[] {
  const { scripts = {}, jest, ava, tap, mocha } = packageIn(read) ?? {};
  const args = Object.entries(scripts)
    .filter(([name]) => /test|unit|spec/.test(name))
    .flatMap(([, line]) =>
      [...line.matchAll(TEST_CALL)].flatMap(([, rest = ""]) => rest.replace(/["']/g, "").split(" ")),
    )
    .filter(
      (word) =>
        /\.[\w{},]+$/.test(word) &&
        NAMED_FOR_TESTS.test(word) &&
        !/^(?:\.\/)?(?:scripts?|bin|tools)\/|\.json$|config/.test(word),
    );
  // Such a list may also name the source, for the examples in its comments.
  const listed = [jest?.testMatch, ava?.files, tap?.files, mocha?.spec]
    .flatMap((each) => each ?? [])
    .filter((glob) => /test|spec|check/i.test(glob));
  return [...args, ...listed]
    .map((glob) => glob.replace(/^(?:<rootDir>|\.)\//, ""))
    .filter((glob) => !/^[-!/]|\.\./.test(glob));
}
