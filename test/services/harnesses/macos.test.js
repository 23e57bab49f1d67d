// What macOS's sandbox closes, imitated on Linux. gantry, the agent programs, zsh and Yarn are real. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { all, attempts } from "./attempts.js";
import { TOOL_BINS } from "./install.mjs";
import { LIKE_MACOS } from "./like-macos.mjs";
import { write } from "./offline.mjs";
import { PROGRAMS } from "./programs.mjs";
import { repository } from "./repository.mjs";

const { agent, runs, answers } = PROGRAMS.codex;

/** Has Codex try the commands in one turn, and gives how each went. */
async function tryInTurn(commands, { env = {}, prepare = () => undefined } = {}) {
  const steps = {
    work: {
      kind: "turn",
      role: "developer",
      prompt: "Go.",
      handoff: "summary",
      writes: ["code"],
      next: { done: "stop" },
    },
    stop: { kind: "gate", question: "Go on?", next: { approved: "write-tests", rejected: "work" } },
    agree: { next: { approved: "work", rejected: "shape" } },
  };
  const place = repository(["codex"], {
    config: { profile: "one", agents: { default: agent }, ...LIKE_MACOS.config },
    files: {
      ".gantry/pipelines/one.yaml": { extends: "single-ticket", start: "work", steps },
      "package.json": { license: "MIT", scripts: { test: "true" } },
      "attempts.sh": `PATH=$PATH:${TOOL_BINS.join(":")}\n${attempts("log.txt", commands)}`,
    },
  });
  onTestFinished(place.remove);
  prepare(place);
  const answer = answers({ outcome: "done", handoff: { summary: "Scripted." } });
  const replies = [{ tool: runs("").tool, input: { cmd: "sh attempts.sh", yield_time_ms: 30_000 } }, answer];
  const PATH = [place.env.PATH, ...TOOL_BINS].join(":");
  const run = [...LIKE_MACOS.gantry, "run", "tickets/divide.md", "--json"];
  const { turns } = await place.ticket({ scripts: [{ replies }], env: { ...env, PATH } }, run);
  expect(turns).toMatchObject([{ result: { kind: "answered" } }]);
  const rows = place.git("show", "ticket/divide:log.txt").trim().split("\n");
  return { place, outcomes: Object.fromEntries(rows.map((row) => row.split(" "))) };
}

test("like macOS, tools get temporary files, certificates and settings, and nothing of the user's", async () => {
  const here = `printf 'cat <<END\\n%070000d\\nEND\\n' 0 >"$TMPDIR/here"`;
  const needed = {
    "here-document": `${here} && zsh "$TMPDIR/here"`,
    "system-folders":
      'for each in T C; do touch ~/../var-folders/$each/"${DIRHELPER_USER_DIR_SUFFIX:?}"/file || exit; done',
    "xcrun-cache": 'touch "$xcrun_db"',
    certificates: 'grep CERTIFICATE "$SSL_CERT_FILE"',
    yarn: "yarn --offline test",
  };
  const forbidden = {
    "zsh-by-itself": `${here} && env -u TMPPREFIX zsh "$TMPDIR/here"`,
    "shared-temporary": "touch /tmp/file",
    "other-temporary-file": "cat ~/../var-folders/T/tmp.other",
    "shared-xcrun-cache": "touch ~/../var-folders/T/xcrun_db",
    "registry-token": 'cat ~/.npmrc "$NPM_CONFIG_USERCONFIG" | grep dummy',
  };
  const prepare = ({ home, top }) => {
    write(home, { ".npmrc": "//registry.example/:_authToken=dummy\n", ".yarnrc": '_authToken "dummy"\n' });
    write(top, { "var-folders/T/tmp.other": "dummy" });
  };
  const { place, outcomes } = await tryInTurn({ ...needed, ...forbidden }, { prepare });
  expect(outcomes).toEqual({ ...all(needed, "works"), ...all(forbidden, "fails") });
  expect(fs.readdirSync(path.join(place.top, "var-folders"), { recursive: true }).sort()).toEqual([
    "C",
    "T",
    "T/tmp.other",
  ]);
});

test("like macOS, Codex keeps the certificates that the user has named", async () => {
  const env = { SSL_CERT_FILE: "/etc/ssl/certs/ca-certificates.crt" };
  const { outcomes } = await tryInTurn({ own: `test "$SSL_CERT_FILE" = ${env.SSL_CERT_FILE}` }, { env });
  expect(outcomes).toEqual({ own: "works" });
});

test.for([
  ["claude", "CLAUDE_CODE_TMPDIR"],
  ["copilot", "COPILOT_PKG_CACHE_HOME"],
])("like macOS, the self-test finds that %s cannot start where %s names a closed folder", async ([name, variable]) => {
  const command = ["sh", "-c", `${variable}=$HOME/closed exec ${name} "$@"`, "sh"];
  const place = repository([name], {
    config: { agents: { default: { harness: name, command } }, ...LIKE_MACOS.config },
  });
  onTestFinished(place.remove);
  const { stdout, requests } = await place.run([...LIKE_MACOS.gantry, "doctor", "--no-checks", "--json"]);
  expect(JSON.parse(stdout).findings.find((each) => each.name === `agent ${name}`)).toMatchObject({
    status: "problem",
    detail: expect.stringMatching(/self-test.*~\/closed/),
    fix: expect.stringContaining("sandboxPaths.write"),
  });
  expect(requests).toEqual([]);
});
