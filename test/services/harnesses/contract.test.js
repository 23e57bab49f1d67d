// What every harness must do. gantry, its sandbox and the agent programs are real. The model is scripted.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { loadHarness } from "../../../src/adapters/agents/all.ts";
import { AGENT_PROGRAMS } from "../../../src/config/sections/agents.ts";
import { TICKET } from "../../kit/calc.js";
import { LIKE_MACOS } from "./like-macos.mjs";
import { GANTRY, offline, write } from "./offline.mjs";
import { PROGRAMS } from "./programs.mjs";
import { repository } from "./repository.mjs";

const ANSWER = { outcome: "done", handoff: { summary: "Scripted." } };
const STAND_IN = { harness: "command", command: ["sh", "-c", `echo '${JSON.stringify(ANSWER)}' >"$GANTRY_ANSWER"`] };
const SOON = { "retry-after-ms": "1", "retry-after": "0" };

// Copilot CLI unpacks itself into the cache folder, which takes longer than a turn.
const cache = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-cache-"));
const env = { XDG_CACHE_HOME: cache };
beforeAll(async () => {
  const place = offline("copilot");
  await place.run(["copilot", "--no-auto-update", "help", "config"], { env });
  place.remove();
});
afterAll(() => fs.rmSync(cache, { recursive: true, force: true }));

test.for(AGENT_PROGRAMS)(
  "%s starts idle, as in the sandbox's self-test, and calls no model",
  async (name, { expect }) => {
    const place = offline(name);
    const { idleArgs } = await loadHarness(name, []);
    const ran = await place.run([name, ...idleArgs], { env }).finally(place.remove);
    expect(ran).toMatchObject({ code: 0, requests: [] });
  },
);

const CASES = Object.entries(PROGRAMS).flatMap(([name, program]) => [
  [name, { name, ...program, gantry: GANTRY }],
  [`like macOS, ${name}`, { name, ...program, ...LIKE_MACOS }],
]);

describe.concurrent.each(CASES)("%s", (_, { name, agent, writes, runs, answers, gantry, config }) => {
  /** A run that waits at a gate after one turn. */
  function project(context, { step, own, files, sandbox = "required" } = {}) {
    const work = { kind: "turn", role: "developer", prompt: "Do the task.", handoff: "summary", ...step };
    const steps = {
      work: { ...work, next: { done: "stop" } },
      stop: { kind: "gate", question: "Go on?", next: { approved: "write-tests", rejected: "work" } },
      agree: { next: { approved: "work", rejected: "shape" } },
    };
    const place = repository([name], {
      config: { profile: "one", sandbox, agents: { default: { ...agent, ...own } }, limits: { crashes: 0 }, ...config },
      files: { ".gantry/pipelines/one.yaml": { extends: "single-ticket", start: "work", steps }, ...files },
    });
    context.onTestFinished(({ task }) => {
      if (task.result.state === "fail") console.error(task.fullTestName, place.printed().slice(-1500));
      place.remove();
    });
    // The tests are one machine, whose sandbox tests itself once with each program.
    const passed = path.join(cache, config ? "passed-like-macos" : "passed");
    const state = path.join(place.home, ".local/state/gantry");
    for (const folder of [passed, state]) fs.mkdirSync(folder, { recursive: true });
    fs.symlinkSync(passed, path.join(state, ".sandbox-passed"));
    const run = [...gantry, "run", "tickets/divide.md", "--json"];
    return { ...place, turn: (replies, argv = run) => place.ticket({ scripts: [{ replies }], env }, argv) };
  }

  /** Each reply of the scripted model costs the same. */
  const tokensOf = (replies) => ({ inputTokens: 123 * replies, outputTokens: 10 * replies });

  test("a writing turn edits, runs a command and answers", async (context) => {
    const { expect } = context;
    const files = Object.fromEntries(["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((file) => [file, "Count in cents."]));
    const place = project(context, { step: { writes: ["code"] }, files });
    const { turns, left, requests } = await place.turn([
      writes("a.txt", "hello\n"),
      runs("cat a.txt > b.txt"),
      answers(ANSWER),
    ]);
    expect(turns).toMatchObject([{ result: { kind: "answered" }, usage: tokensOf(3), sandboxed: true }]);
    expect(turns[0].usage.usd > 0).toBe(["claude", "pi", "opencode"].includes(name));
    expect(place.git("diff", "--name-only", "main", "ticket/divide")).toBe("a.txt\nb.txt\n");
    expect(place.git("show", "ticket/divide:b.txt")).toBe("hello\n");
    expect(place.printed()).toMatch(name === "acp" ? /^> \w/m : /^> .*cat a\.txt > b\.txt/m);
    expect(JSON.stringify(requests[0]).includes("Count in cents."), "the branch's instructions").toBe(true);
    expect(left).toEqual([]);
  });

  // Codex has no other limit than a sandbox: gantry's, or else its own.
  const sandboxes = name === "codex" && !config ? ["required", "off"] : ["required"];
  test.for(sandboxes)("a read-only turn cannot write, with the sandbox %s", async (sandbox, context) => {
    const { expect } = context;
    const place = project(context, { step: { runs: false }, sandbox });
    const { turns, requests } = await place.turn([writes("a.txt", "x\n"), runs("echo x > calc.sh"), answers(ANSWER)]);
    expect(turns).toMatchObject([{ result: { kind: "answered" } }]);
    expect(requests).toHaveLength(3);
    const home = fs.readFileSync(`${place.project}/.git/gantry/runs/divide/home`, "utf8");
    // Programs that only the sandbox keeps from writing share one copy.
    const copy = ["read-work", "read"].map((each) => path.join(home, each)).find(fs.existsSync);
    expect(fs.readdirSync(copy).filter((file) => /\.(txt|sh)$/.test(file))).toEqual(["calc.sh"]);
  });

  test("a malformed answer is repaired in the same conversation", async (context) => {
    const { expect } = context;
    // Only gantry can tell what is wrong with the first, so no program repairs it by itself.
    const proofs = (...ids) => ({
      ...ANSWER,
      handoff: { summary: "", proofs: ids.map((ac) => ({ ac, command: null })) },
    });
    const place = project(context, { step: { handoff: "proofs", writes: ["tests"] } });
    const { turns, requests } = await place.turn([answers(proofs("AC-1")), answers(proofs("AC-1", "AC-2", "AC-3"))]);
    expect(turns).toMatchObject([{ result: { kind: "answered" }, usage: tokensOf(2) }]);
    expect(JSON.stringify(requests.at(-1))).toMatch(/Do the task\..*AC-2 needs exactly one entry/);
  });

  test("a 429 is a rate limit, and the fallback takes the turn", async (context) => {
    const { turns } = await project(context, { own: { fallback: [STAND_IN] } }).turn([
      { status: 429, type: "rate_limit_error", message: "Scripted.", headers: SOON },
    ]);
    context.expect(turns.map(({ result }) => result.kind)).toEqual(["rate-limited", "answered"]);
  });

  test("a bad key blocks the run, and says how to log in", async (context) => {
    const { status } = await project(context).turn([
      { status: 401, type: "authentication_error", message: "Scripted.", headers: SOON },
    ]);
    context.expect(status).toMatchObject({ status: "blocked", next_step: context.expect.stringMatching(/log ?in/) });
  });

  test("a turn that hangs is adopted by the next supervisor, and ended at its time limit", async (context) => {
    const { expect } = context;
    const place = project(context);
    // The limit becomes short only once the model has been asked, however long the program takes to start.
    write(place.top, { "hasty.json": { ...place.config, limits: { crashes: 0, stepTime: "0.2s" } } });
    const script = `"$@" run tickets/divide.md >&2 &
      until [ -e ../hung ]; do kill -0 $! || exit; sleep 0.2; done
      kill -9 $!; wait; cp ../hasty.json .gantry/config.yaml
      "$@" resume divide --reload-config >&2; "$@" wait divide --json`;
    const { status, turns, left } = await place.turn([{ hang: true }], ["sh", "-c", script, "sh", ...gantry]);
    expect(status.status).toBe("failed");
    expect(turns).toMatchObject([{ result: { reason: expect.stringMatching(/timed out/) }, sandboxed: true }]);
    expect(left.filter((row) => !row.includes(" supervise "))).toEqual([]);
  });

  test("a prompt of 500 KB reaches the model whole", async (context) => {
    const { expect } = context;
    // In four parts, since no one file may be that large.
    const prompt = Array.from(
      { length: 2800 },
      (_, index) => `Sentence ${index} of the text, with a word or two.`,
    ).join(" ");
    const files = {
      "tickets/divide.md": TICKET.replace("The calculator can only add.", prompt),
      ".gantry/prompts/work.extra.md": prompt,
    };
    const { turns, requests } = await project(context, { step: { prompt: `${prompt} ${prompt}` }, files }).turn([
      answers(ANSWER),
    ]);
    expect(prompt.length).toBeGreaterThan(125_000);
    expect(turns).toMatchObject([{ result: { kind: "answered" } }]);
    expect(JSON.stringify(requests[0]).split(prompt).length - 1).toBe(4);
  });
});
