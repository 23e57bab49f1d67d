// Commands that no check may run, whatever the script that holds them is called.

const REASONS: [string, RegExp][] = [
  [
    "it publishes or deploys",
    /\b(?:npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit|lerna|changeset|jsr|vsce|pkg-pr-new)(?: \S+)*? publish\b|\b(?:git|docker|gem|nuget) push\b|\btwine upload\b|\b(?:mvnw?|gradlew?|firebase|wrangler|netlify|serverless|cdk|fly|rake)(?: \S+)*? (?:deploy|publish|release)|\bmkdocs gh-deploy\b|(?<![\w./-])(?:semantic-release|release-it|goreleaser|gh-pages|vercel|kubectl|rsync \S+ \S+ \S+:|scp|ssh|aws|gcloud|gh (?:release|pr|api)|terraform apply|helm (?:install|upgrade))(?![\w./-])/,
  ],
  [
    "it uploads a report",
    /(?<![\w.-])(?:codecov|(?:go)?coveralls|codeclimate-test-reporter|cc-test-reporter|sonar-scanner|chromatic)(?:\.js)?(?![\w./-])/,
  ],
  ["it installs what it downloads", /\b(?:curl|wget)\b[^;&]*\|\s*(?:sudo |\w+=\S* )*(?:(?:ba|z)?sh|tar)\b/],
  // An audit also fails on the day that somebody publishes an advisory.
  [
    "it asks the network for advisories",
    /\b(?:npm(?:@\S+(?: \S+['"])?)?|pnpm|yarn|bun|cargo|bundle|composer) audit\b|(?<![\w./-])(?:aud|audit-ci|snyk test|pip-audit|govulncheck)(?=\s|$)/,
  ],
];

/** Why a command reaches beyond this machine, if it does. */
export const whyOutward = (command: string): string | undefined =>
  REASONS.find(([, pattern]) => pattern.test(command))?.[0];

const WATCHES =
  /\s--watch(?:All)?(?:=true)?(?=\s|$)|(?<=\b(?:mocha|tsc|vitest|ava)\b[^&|;]*)\s-w(?=\s|$)|(?<=\bvitest) (?:watch|dev)\b/g;
const REWRITES =
  /\s--(?:fix|write|apply|apply-unsafe|unsafe|updateSnapshot|update-snapshots)(?=\s|$)|(?<=\b(?:jest|vitest)\b[^&|;]*)\s(?:-u|--update)(?=\s|$)/g;
const PRETTIER_WRITES = /(?<=\bprettier\b[^&|;]*\s)(?:--write|-w)(?=\s|$)/g;
const ANGULAR_WATCHES = /\bng test\b(?!.*--(?:watch[= ]false|no-watch))/;
const NEVER_ENDS = /\b(?:nodemon|onchange|chokidar|cypress open)\b|\s--ui\b/;
const FORMATS =
  /\b(?:go fmt|(?:gofmt|gofumpt|goimports)\b.* -w)\b|\b(?:cargo fmt|ruff format|black|isort)(?= |$)(?!.*--(?:check|diff))/;
const NEEDS_MACHINE = /(?<![\w./-])(?:sudo|docker(?:-compose)?|podman) /;

/** The command with no option that keeps it running or lets it change files. */
export const tamed = (command: string): string =>
  command
    .replace(PRETTIER_WRITES, "--check")
    .replace(WATCHES, "")
    .replace(REWRITES, "")
    .replace(ANGULAR_WATCHES, "ng test --watch=false");

export const isTame = (command: string): boolean =>
  tamed(command) === command && !NEVER_ENDS.test(command) && !FORMATS.test(command);

export function whyUnfit(command: string): string | undefined {
  if (NEEDS_MACHINE.test(command)) return whyOutward(command) ?? "it needs Docker or root";
  return whyOutward(command) ?? (isTame(command) ? undefined : "it watches or rewrites files");
}
