import path from "node:path";
import { pickEnv } from "../system/env.ts";
import { writeWhole } from "../system/files.ts";
import { oneLine } from "../system/text.ts";
import { runCommand, succeeded, UNCONFINED } from "../workspace/commands.ts";
import type { Run } from "./context.ts";
import { statusInWords, statusOf } from "./status.ts";

const PATIENCE = 30_000;

export async function notifyDesktop(ports: Run["ports"], state: Run["state"]): Promise<void> {
  if (!state.config.notify.desktop) return;
  const { run, status, reason, next_step } = statusOf(state, { supervisor: null });
  await ports.notify(`gantry: ${run} is ${statusInWords(status)}`, oneLine(reason ?? next_step, 300));
}

/** Tells the user that a run has ended or needs them. */
export async function notify(run: Run): Promise<void> {
  const line = run.state.config.notify.command;
  if (line === undefined) return notifyDesktop(run.ports, run.state);
  const status = statusOf(run.state, { supervisor: null });
  const input = path.join(run.files.folder, "status.json");
  writeWhole(input, `${JSON.stringify(status)}\n`);
  // The user's own command, with the user's own environment. The run's words reach it as data.
  const facts = {
    GANTRY_RUN: status.run,
    GANTRY_STATUS: status.status,
    GANTRY_REASON: oneLine(status.reason ?? "", 2000),
    GANTRY_NEXT_STEP: status.next_step,
  };
  const command = {
    line,
    input,
    cwd: run.repo.root,
    env: { ...pickEnv(run.env, ["*"]), ...facts },
    leavesServices: true,
    policy: UNCONFINED,
  };
  const complain = (what: string): void => run.observer.notice(status.run, `notify.command ${what}`);
  const signal = AbortSignal.timeout(PATIENCE);
  await runCommand(run.workspace, command, signal, (ran) => {
    if (!succeeded(ran)) complain(ran.ending);
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    complain("was ended after 30 seconds");
  });
}
