import fs from "node:fs";
import path from "node:path";
import type { Run } from "../../run/context.ts";
import { hasRecord, runFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { pickEnv } from "../../system/env.ts";
import { findOnPath } from "../../system/on-path.ts";
import { runCommand, succeeded, UNCONFINED } from "../../workspace/commands.ts";
import { featureOf } from "./documents.ts";

/** Tells Graphite each branch's parent, in a repository where the user has set it up. The stack is right without it. */
export async function registerStack(run: Run): Promise<void> {
  const { repo, env, state } = run;
  if (!fs.existsSync(path.join(repo.gitDir, ".graphite_repo_config")) || findOnPath(env, "gt") === null) return;
  const stack = featureOf(state).children.flatMap(({ run: name, outcome }) =>
    name !== null && outcome === "placed" && hasRecord(runFiles(repo, name))
      ? [readRecord(runFiles(repo, name).record).state]
      : [],
  );
  for (const { branch, baseBranch } of stack[0]?.baseBranch === state.branch ? [state, ...stack] : stack) {
    const command = {
      line: 'gt track "$1" --parent "$2" --no-interactive',
      args: [branch, baseBranch],
      cwd: repo.root,
      policy: UNCONFINED,
      env: pickEnv(env, ["*"]),
    };
    await runCommand(run.workspace, command, AbortSignal.timeout(60_000), (ran) => {
      if (!succeeded(ran)) run.observer.notice(state.run, `gt track ${branch} ${ran.ending}`);
    });
  }
}
