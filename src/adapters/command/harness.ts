import * as z from "zod";
import type { Harness, Report, TurnFiles } from "../../ports/harness.ts";
import { findLastJsonBlock, lastJsonBlock, parseJson } from "../../system/fenced.ts";
import { readEnd, sizeOf } from "../../system/files.ts";
import { oneLine, withoutBom } from "../../system/text.ts";
import { amount } from "../agents/fields.ts";
import { UNKNOWN_HOME } from "../agents/homes.ts";
import { commandOf, INSTALL } from "./command-line.ts";

const MAX_ANSWER = 1024 * 1024;
/** EX_TEMPFAIL in sysexits.h: try again later. */
const RATE_LIMITED = 75;

const extras = z.object({
  usage: z
    .object({ usd: amount, inputTokens: amount, outputTokens: amount, premiumRequests: amount })
    .optional()
    .catch(undefined),
  retryAfter: amount,
});

const writtenAnswer = (files: TurnFiles): unknown => parseJson(withoutBom(readEnd(files.answer, MAX_ANSWER)));
const looksLikeAnswer = (value: unknown): boolean => typeof value === "object" && value !== null && "outcome" in value;

function finish(files: TurnFiles, code: number | null): Report {
  const size = sizeOf(files.answer);
  const value = size > 0 ? writtenAnswer(files) : lastJsonBlock(readEnd(files.stdout, MAX_ANSWER));
  const { usage, retryAfter } = extras.safeParse(value, { jitless: true }).data ?? {};
  const crash = (reason: string): Report => ({ kind: "crash", reason, usage });

  if (code === RATE_LIMITED) {
    return { kind: "rate-limit", until: retryAfter === undefined ? undefined : Date.now() + retryAfter * 1000, usage };
  }
  if (code !== null && code !== 0) {
    const said = oneLine(readEnd(files.stderr, 600) || readEnd(files.stdout, 600));
    return crash(`the agent exited with ${code}${said && `: ${said}`}`);
  }
  if (size > MAX_ANSWER) return crash("the answer is larger than 1 MB");
  if (value !== undefined) return { kind: "answer", value, usage };
  return crash(
    size > 0
      ? "the file at GANTRY_ANSWER is not JSON"
      : "the agent gave no answer: it wrote no JSON to GANTRY_ANSWER and printed no fenced json block",
  );
}

export const commandHarness: Harness = {
  title: "a command",
  env: [],
  install: INSTALL,
  logIn: "name its key's variable in the agent's `env`",
  ...UNKNOWN_HOME,
  program: (agent, checkout) => commandOf(agent, checkout)[0] ?? "",
  launch: ({ agent, checkout, files }) => ({
    argv: [...commandOf(agent, checkout), ...(agent.args ?? [])],
    env: { GANTRY_REQUEST: files.request, GANTRY_ANSWER: files.answer },
  }),
  follow(files) {
    let seen = 0;
    let printed = false;
    let latest = "";
    return {
      poll() {
        const size = sizeOf(files.stdout);
        if (size !== seen) {
          const end = readEnd(files.stdout, 64 * 1024);
          const block = findLastJsonBlock(end);
          printed = looksLikeAnswer(block?.value) && block?.after.trim() === "";
          latest = end.slice(-400).trim().split("\n").at(-1) ?? "";
          seen = size;
        }
        return { busy: false, answered: printed || looksLikeAnswer(writtenAnswer(files)), latest };
      },
      finish: (code) => finish(files, code),
    };
  },
  describe: (line) => [{ kind: "text", text: line }],
};
