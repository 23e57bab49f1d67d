export type Scripts = Readonly<Record<string, string>>;

const WATCHES =
  /\s--watch(?:All)?(?:=true)?(?=\s|$)|(?<=\b(?:mocha|tsc|vitest|ava)\b[^&|;]*)\s-w(?=\s|$)|(?<=\bvitest) (?:watch|dev)\b/g;
const REWRITES =
  /\s--(?:fix|write|apply|apply-unsafe|unsafe|updateSnapshot|update-snapshots)(?=\s|$)|(?<=\b(?:jest|vitest)\b[^&|;]*)\s(?:-u|--update)(?=\s|$)/g;
const PRETTIER_WRITES = /(?<=\bprettier\b[^&|;]*\s)(?:--write|-w)(?=\s|$)/g;
const NEVER_ENDS = /\b(?:nodemon|onchange|chokidar|cypress open)\b|\s--ui\b/;
/** An audit asks the network, and fails on the day that somebody publishes an advisory. */
const AUDITS = /\b(?:npm(?:@\S+(?: \S+['"])?)?|pnpm|yarn) audit\b|(?<![\w./-])(?:aud|audit-ci|snyk test)(?=\s|$)/;
const ANGULAR_WATCHES = /\bng test\b(?!.*--(?:watch[= ]false|no-watch))/;
const PLACEHOLDER = /^(?:\s*(?:echo\b[^&|;]*|exit \d+|true|:)\s*(?:&&|;|$))*$/;
const CALLS_SCRIPT = /\b(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)/g;

/** The command with no option that keeps it running or lets it change files. */
function tamed(command: string): string {
  return command
    .replace(PRETTIER_WRITES, "--check")
    .replace(WATCHES, "")
    .replace(REWRITES, "")
    .replace(ANGULAR_WATCHES, "ng test --watch=false");
}

const isTame = (command: string): boolean =>
  tamed(command) === command && !NEVER_ENDS.test(command) && !AUDITS.test(command);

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

function isFitToCheck(command: string, scripts: Scripts): boolean {
  return isTame(command) && [...calledBy(command, scripts)].every((name) => isTame(scripts[name] ?? ""));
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
  const command = present.map((each) => tamed(scripts[each] ?? "")).find((each) => isFitToCheck(each, scripts));
  return command === undefined ? undefined : { command };
}
