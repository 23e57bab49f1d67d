// `gantry trigger`: the agent's job of a trigger workflow. It prints the report, and posts nothing.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { loadConfig } from "../../config/load.ts";
import { ROLES } from "../../engine/pipeline.ts";
import { openRepo } from "../../git/repo.ts";
import type { Harness, TurnFiles } from "../../ports/harness.ts";
import type { Job } from "../../ports/runner.ts";
import { programCalled } from "../../render/agents/all.ts";
import { fill } from "../../render/template.ts";
import { findProgram } from "../../steps/turn/agent-program.ts";
import { newTurnFiles } from "../../steps/turn/files.ts";
import { pickEnv } from "../../system/env.ts";
import { UserError } from "../../system/errors.ts";
import { readIfThere, readStart } from "../../system/files.ts";
import { milliseconds } from "../../system/time.ts";
import { EXIT, type World } from "../world.ts";

const MAX_EVENT = 64 * 1024;
const SCHEMA = {
  type: "object",
  properties: {
    outcome: { enum: ["done"], type: "string" },
    handoff: {
      type: "object",
      properties: { summary: { type: "string" } },
      required: ["summary"],
      additionalProperties: false,
    },
  },
  required: ["outcome", "handoff"],
  additionalProperties: false,
};

const noReport = (why: string, fix = "run the job again"): UserError =>
  new UserError("the agent wrote no report", { why, fix });

async function reportOf(
  world: World,
  harness: Harness,
  job: Job,
  files: TurnFiles,
  limits: { turns: number; time: number },
): Promise<string> {
  const runner = await world.ports.runner();
  const follower = harness.follow(files);
  const stop = new AbortController();
  world.onInterrupt(() => stop.abort(noReport("it was interrupted")));
  // Not every program has a limit of its own, so gantry counts.
  const count = (): void => {
    const lines = (readIfThere(files.stdout) ?? "").split("\n");
    const calls = lines.flatMap((line) => harness.describe(line)).filter(({ kind }) => kind === "tool").length;
    if (calls > limits.turns)
      stop.abort(noReport(`it made over ${limits.turns} tool calls`, "raise render.triggers.turns"));
  };
  runner.start(job);
  try {
    const watch = { timeLimit: limits.time, idleLimit: limits.time, signal: stop.signal };
    const end = await runner.follow(job.folder, { ...watch, pulse: () => (count(), follower.poll()) });
    count();
    stop.signal.throwIfAborted();
    const ending = follower.finish(end.kind === "exited" ? end.code : null);
    if (ending.kind !== "answer")
      throw noReport(
        "reason" in ending ? ending.reason : "it met a rate limit",
        "fix" in ending ? ending.fix : undefined,
      );
    const summary = (ending.value as { handoff?: { summary?: unknown } } | null)?.handoff?.summary;
    if (typeof summary !== "string" || summary.trim() === "") throw noReport("its answer has no summary");
    return summary;
  } catch (error) {
    stop.signal.throwIfAborted();
    throw error;
  } finally {
    await runner.stop(job.folder);
  }
}

export async function trigger(
  world: World,
  prompt: string,
  options: { role: string; event?: string; maxTurns: number; agentVersion?: boolean },
): Promise<number> {
  const { terminal, assets, cwd } = world;
  const repo = await openRepo(cwd, world.env);
  const config = loadConfig(repo.root);
  const role = ROLES.find((each) => each === options.role);
  const given = role && (config.agents[role] ?? config.agents.default);
  if (!given || !programCalled(given.harness))
    throw new UserError(`"${options.role}" is no role whose agent can be kept to reading`, {
      fix: "run: gantry render",
    });
  const harness = await world.ports.harness(given.harness);
  if (options.agentVersion) {
    terminal.out(harness.tested ?? "");
    return EXIT.done;
  }
  const missing = [prompt, options.event ?? prompt].find((file) => !fs.existsSync(path.resolve(cwd, file)));
  if (missing !== undefined)
    throw new UserError(`there is no file ${missing}`, { fix: "run gantry render, and commit its files" });

  // The user's own arguments could give tools back. Codex reads only through its shell, so it gets just the prompt.
  const agent = { ...given, args: given.harness === "codex" ? ["--config", "features.shell_tool=false"] : [] };
  const program = findProgram({ repo, env: world.env }, harness, agent, options.role);
  const keys = [
    ...harness.env,
    ...(agent.env ?? []),
    ...(config.render.triggers.secret ? [config.render.triggers.secret] : []),
  ];
  const env = pickEnv(world.env, ["PATH", "HOME", "LANG", "TMPDIR", "XDG_*", "HTTPS_PROXY", "NO_PROXY", ...keys]);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-trigger-"));
  try {
    const files = newTurnFiles(folder);
    const place = { checkout: repo.root, cwd: repo.root, assets, env, sandboxed: false };
    const call = harness.launch({ agent, access: "read", answerSchema: SCHEMA, files, ...place });
    const input = path.join(folder, "prompt.md");
    const text = fill(world, "trigger-turn.md.txt", {
      prompt: fs.readFileSync(path.resolve(cwd, prompt), "utf8"),
      event: options.event && JSON.stringify(readStart(path.resolve(cwd, options.event), MAX_EVENT)),
      turns: options.maxTurns,
    });
    for (const [file, content] of Object.entries({ ...call.inputs, [input]: text })) fs.writeFileSync(file, content);
    const job = { folder, input, cwd: repo.root, argv: call.argv.with(0, program), env: { ...env, ...call.env } };
    let report = await reportOf(world, harness, job, files, {
      turns: options.maxTurns,
      time: milliseconds(config.limits.stepTime),
    });
    for (const [name, value] of Object.entries(env))
      if ((/KEY|TOKEN|SECRET|PASSWORD/.test(name) || name === config.render.triggers.secret) && value.length >= 8)
        report = report.replaceAll(value, "[secret]");
    terminal.out(report);
    return EXIT.done;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
