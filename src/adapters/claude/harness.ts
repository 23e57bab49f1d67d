import type { Access, Harness } from "../../ports/harness.ts";
import { commandOf, option } from "../agents/command-line.ts";
import { activitiesOf } from "./activity.ts";
import { LOG_IN } from "./ending.ts";
import { CLAUDE_ENV } from "./env.ts";
import { parseEvent } from "./events.ts";
import { ClaudeFollower } from "./follower.ts";
import { claudeHome } from "./home.ts";

const READ = "Read,Glob,Grep";

// `bypassPermissions` refuses to start as root, and `plan` exits with 1 on a refused call.
const RIGHTS: Record<Access, readonly string[]> = {
  read: ["--permission-mode", "dontAsk", "--tools", READ],
  run: ["--permission-mode", "dontAsk", "--tools", `${READ},Bash`, "--allowedTools", "Bash"],
  write: [
    "--permission-mode",
    "acceptEdits",
    "--tools",
    `${READ},Bash,Edit,Write,NotebookEdit`,
    "--allowedTools",
    "Bash",
  ],
};

// A branch's settings could run hooks and key helpers, or send the login elsewhere, so only the user's are read.
// That also drops CLAUDE.md, which `--add-dir` and the variable below bring back.
const isolation = (sandboxed: boolean): string[] => [
  ...["--setting-sources", "user", "--add-dir", "."],
  // Its own sandbox cannot start inside another.
  ...["--settings", JSON.stringify({ disableAllHooks: true, ...(sandboxed && { sandbox: { enabled: false } }) })],
  "--strict-mcp-config",
];

const TURN_ENV = {
  CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
  // What one role remembers must not reach the role that judges it.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  DISABLE_AUTOUPDATER: "1",
};

export const claudeHarness: Harness = {
  title: "Claude Code",
  tested: "2.1.358",
  ...claudeHome,
  env: CLAUDE_ENV,
  logIn: LOG_IN,
  sessionTotals: ["usd"],
  install: "install it with `npm install -g @anthropic-ai/claude-code`, then run `claude` once to log in",
  program: (agent, checkout) => commandOf("claude", agent, checkout)[0],
  // It waits for messages, and gets none.
  idleArgs: [
    "--print",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--no-session-persistence",
    ...isolation(true),
  ],
  takesSchema: () => true,
  launch: ({ agent, access, answerSchema, checkout, sandboxed, session }) => ({
    argv: [
      ...commandOf("claude", agent, checkout),
      ...["--print", "--output-format", "stream-json", "--verbose"],
      ...isolation(sandboxed),
      ...RIGHTS[access],
      ...option("--model", agent.model),
      ...option("--effort", agent.effort),
      ...option("--resume", session),
      ...["--json-schema", JSON.stringify(answerSchema)],
      ...(agent.args ?? []),
    ],
    env: { ...TURN_ENV },
  }),
  follow: (files) => new ClaudeFollower(files),
  describe(line) {
    const event = parseEvent(line);
    if (event) return activitiesOf(event);
    return line.startsWith("{") || line.trim() === "" ? [] : [{ kind: "notice", text: line }];
  },
};
