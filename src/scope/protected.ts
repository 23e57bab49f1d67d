import { posix } from "node:path";
import { anywhere } from "../system/globs.ts";
import { fromAll } from "../toolchains/all.ts";
import type { Toolchain } from "../toolchains/toolchain.ts";

// What no agent may change, without being listed in the configuration.

export interface Protection {
  group: keyof Toolchain["protects"] | "other";
  what: string;
}

/** The base gets such files along with the head's tests. */
export const decidesTestRuns = (protection: Protection | undefined): boolean =>
  protection?.group === "runner" || protection?.group === "shadow";

const CI = [
  "/.github/{workflows,actions}",
  "/.{gitea,forgejo}/workflows",
  "/.gitlab/ci",
  "/{.circleci,.buildkite,.woodpecker,.ci,.husky,.githooks,.azure-pipelines,Jenkinsfile}",
  "/{.gitlab-ci,.travis,.drone,.woodpecker,.appveyor,appveyor,azure-pipelines,bitbucket-pipelines}.{yml,yaml}",
  "/{.pre-commit-config,lefthook,.lefthook}.{yml,yaml}",
  "/{,.github/,.gitlab/,docs/}CODEOWNERS",
];
const AGENTS = [
  "{.claude,.codex,.cursor,.gemini,.opencode,.pi,.agents,.windsurf,.clinerules}",
  "{.mcp.json,.cursorrules,.windsurfrules,.aider.conf.yml,opencode.json,opencode.jsonc}",
  "/{AGENTS,CLAUDE,GEMINI}{,.local,.override}.md",
  "/.github/{copilot-instructions.md,instructions,agents,prompts,skills,hooks}",
];
const GIT = ["{.gitattributes,.gitmodules,.lfsconfig}"];

function protecting(
  group: Protection["group"],
  what: string,
  paths: string[] = [],
): [Protection, (path: string) => boolean] {
  return [
    { group, what },
    anywhere([...paths, ...fromAll(({ protects }) => (group === "other" ? [] : protects[group]))]),
  ];
}

const PROTECTIONS = [
  protecting("other", "gantry's configuration", ["/.gantry"]),
  protecting("shadow", "a file that can take the place of a test tool"),
  protecting("other", "CI configuration", CI),
  protecting("other", "an agent's settings or instructions", AGENTS),
  protecting("runner", "a test runner's configuration"),
  protecting("tools", "a linter's or type checker's configuration"),
  protecting("packages", "a setting of git or of a package manager", GIT),
];

/** Below the root only this spelling counts, since docs/agents.md is an ordinary page. */
const NESTED_INSTRUCTIONS = /\/(?:AGENTS|CLAUDE|GEMINI)(?:\.local|\.override)?\.md$/;

export function builtInProtection(path: string): Protection | undefined {
  const name = NESTED_INSTRUCTIONS.test(path) ? posix.basename(path) : path;
  return PROTECTIONS.find(([, matches]) => matches(name))?.[0];
}
