// The sandbox tests itself, so that no turn is paid for in which it would refuse the agent what that needs.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Agent } from "../../../config/schema.ts";
import { variablesFor } from "../../../ports/harness.ts";
import type { Sandbox } from "../../../ports/sandbox.ts";
import { sha256 } from "../../../system/digest.ts";
import { resolved, writeWhole } from "../../../system/files.ts";
import { findOnPath } from "../../../system/on-path.ts";
import { remembered, repoHome, type Workspace } from "../../workspace.ts";
import { chooseSandbox } from "../choose.ts";
import { testBasics, trialProgram } from "./basics.ts";
import { Bench } from "./bench.ts";

/** Passes or fails by itself, and is remembered by itself. */
interface Part {
  /** With the sandbox and the machine, what its result depends on. */
  facts: unknown;
  test(bench: Bench): Promise<void>;
}

/** Changes when the program is updated. */
function stampOf(program: string): unknown {
  const { size, mtimeMs } = fs.statSync(program);
  return [resolved(program), size, mtimeMs];
}

const BASICS: Part = { facts: "basics", test: testBasics };

/** None for a program that is missing, which its turn reports, or that gantry cannot start without setting it to work. */
async function partOf({ ports, repo, env }: Workspace, agent: Agent): Promise<Part | undefined> {
  const harness = await ports.harness(agent.harness);
  if (!harness.idleArgs) return undefined;
  const program = findOnPath(env, harness.program(agent, repo.root));
  if (program === null) return undefined;
  const argv = [path.resolve(program), ...(agent.command ?? []).slice(1), ...harness.idleArgs];
  const call = { argv, agent, variables: variablesFor(harness, agent, env) };
  return {
    facts: [stampOf(program), argv, agent.env, agent.folders],
    test: (bench) =>
      bench.inside(call, async (tried) => {
        // It may fail for reasons of its own, as an older version would that lacks an option.
        if (!tried.ok && !tried.missedNetwork && (await bench.outside(call)).ok)
          throw tried.refusal(`${harness.title} does not start in it`, tried.output);
      }),
  };
}

/** The file that says that a part has passed. */
function markOf(workspace: Workspace, sandbox: Sandbox, { facts }: Part): string {
  const { sandboxPaths, network } = workspace.settings.config;
  const machine = [os.hostname(), os.release(), sandbox.name, stampOf(trialProgram(workspace))];
  const key = JSON.stringify([machine, sandboxPaths, network === "open", facts]);
  const digest = sha256(key, 16);
  return path.join(path.dirname(repoHome(workspace)), ".sandbox-passed", digest);
}

async function runPart(workspace: Workspace, part: Part, mark: string, signal: AbortSignal): Promise<void> {
  fs.rmSync(mark, { force: true });
  const bench = new Bench(workspace, signal);
  await part.test(bench).finally(() => bench.remove());
  signal.throwIfAborted();
  writeWhole(mark, "");
}

/** Tests what has not yet passed on this machine. Throws a UserError that says what was refused, or not hidden. */
export async function ensureSelfTest(
  workspace: Workspace,
  agents: readonly Agent[],
  signal: AbortSignal,
): Promise<void> {
  const sandbox = await chooseSandbox(workspace, workspace.settings.config);
  if (!sandbox) return;
  for (const part of [BASICS, ...(await Promise.all(agents.map((agent) => partOf(workspace, agent))))]) {
    const mark = part && markOf(workspace, sandbox, part);
    if (!mark || fs.existsSync(mark)) continue;
    // Turns that start together share one test.
    await remembered(workspace, mark, () =>
      runPart(workspace, part, mark, signal).finally(() => workspace.known.results.delete(mark)),
    );
  }
}

/** Tests one agent, or with none the basics, whatever is remembered. */
export async function repeatSelfTest(
  workspace: Workspace,
  agent: Agent | undefined,
  signal: AbortSignal,
): Promise<void> {
  const sandbox = await chooseSandbox(workspace, workspace.settings.config);
  const part = agent ? await partOf(workspace, agent) : BASICS;
  if (sandbox && part) await runPart(workspace, part, markOf(workspace, sandbox, part), signal);
}
