import { isTame, tamed, whyOutward } from "../unfit.ts";

export type Scripts = Readonly<Record<string, string>>;

const PLACEHOLDER = /^(?:\s*(?:echo\b[^&|;]*|exit \d+|true|:)\s*(?:&&|;|$))*$/;
const CALLS_SCRIPT = /\b(?:npm|pnpm|yarn|bun(?= run ))(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)/g;

/** The scripts that `command` starts, with their `pre` and `post` scripts, at any depth. */
function calledBy(command: string, scripts: Scripts, seen = new Set<string>()): Set<string> {
  for (const [, name = ""] of command.matchAll(CALLS_SCRIPT)) {
    if (scripts[name] === undefined) continue;
    for (const each of [`pre${name}`, name, `post${name}`]) {
      if (scripts[each] !== undefined && !seen.has(each)) calledBy(scripts[each], scripts, seen.add(each));
    }
  }
  return seen;
}

const withCalled = (command: string, scripts: Scripts): string[] => [
  command,
  ...[...calledBy(command, scripts)].map((name) => scripts[name] ?? ""),
];

function isFitToCheck(command: string, scripts: Scripts): boolean {
  return withCalled(command, scripts).every((each) => isTame(each) && whyOutward(each) === undefined);
}

/** The script less the steps that cannot be made fit, such as the upload in `mocha && codecov`. */
function localPart(command: string, scripts: Scripts): string {
  const callsUnfit = (step: string): boolean =>
    withCalled(step, scripts)
      .slice(1)
      .some((each) => !isTame(each));
  const staysHere = (step: string): boolean => !withCalled(step, scripts).some(whyOutward) && !callsUnfit(step);
  // Only a plain chain can lose a link.
  return /["'();]|\|\|/.test(command)
    ? command
    : command
        .split(/ *&& */)
        .filter(staysHere)
        .join(" && ");
}

export function isRealScript(command: string | undefined): command is string {
  return command !== undefined && !PLACEHOLDER.test(command);
}

/** The first of `names` that ends by itself and changes no file. Failing that, a command that does its job so. */
export function pickScript(
  scripts: Scripts,
  names: readonly string[],
): { name: string } | { command: string } | undefined {
  const present = names.filter((name) => isRealScript(scripts[name]));
  const name = present.find((each) => isFitToCheck(`npm run ${each}`, scripts));
  if (name !== undefined) return { name };
  const command = present
    .map((each) => tamed(localPart(scripts[each] ?? "", scripts)))
    .find((each) => each !== "" && isFitToCheck(each, scripts));
  return command === undefined ? undefined : { command };
}
