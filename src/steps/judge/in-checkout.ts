// Outside a run, the repository's tools run in the user's checkout, where they are installed.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Judgement, Problem, Subject } from "../../catalog/check.ts";
import { judgeMutants, reportFile, stampOf } from "../../catalog/tools/mutation.ts";
import { placesIn } from "../../catalog/tools/places.ts";
import { callOf, type Tool } from "../../catalog/tools/tool.ts";
import { isAncestor } from "../../git/repo.ts";
import type { Runner } from "../../ports/runner.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { type Env, pickEnv } from "../../system/env.ts";
import { readEnd } from "../../system/files.ts";
import { milliseconds } from "../../system/time.ts";
import { failureExcerpt } from "./excerpt.ts";

export interface Checkout {
  root: string;
  env: Env;
  runner: Runner;
  signal: AbortSignal;
}

function searchPath({ root, env }: Checkout, cwd: string): string {
  const own = [cwd, root].flatMap((folder) => ["node_modules/.bin", ".venv/bin"].map((bin) => path.join(folder, bin)));
  return [...new Set(own.filter((folder) => fs.existsSync(folder))), env.PATH ?? ""].join(path.delimiter);
}

export async function runInCheckout(checkout: Checkout, tool: Tool, subject: Subject): Promise<Judgement> {
  const { root, runner, signal } = checkout;
  const call = await callOf(tool, subject);
  if ("skipped" in call) return call;
  const cwd = path.resolve(root, call.cwd ?? ".");
  if (!fs.existsSync(cwd))
    return {
      problems: [{ message: `Its folder ${call.cwd ?? ""} does not exist.`, fix: `Correct checks.${tool.name}.cwd.` }],
    };

  // For `pull_request_target`, Actions checks out the base, whose passing tests say nothing of the PR.
  if (subject.branch && !(await isAncestor(subject.branch.git, subject.branch.head, "HEAD")))
    return {
      problems: [{ message: "The checkout does not hold the PR's head.", fix: "Check out the PR before this step." }],
    };

  signal.throwIfAborted();
  const { stepTime, idleTime } = subject.config.limits;
  const own = { PATH: searchPath(checkout, cwd), GANTRY_BASE: subject.branch?.base ?? "HEAD" };
  const env = { CI: "true", ...pickEnv(checkout.env, ["*"]), ...call.env, ...own };
  const report = reportFile(tool, root);
  const earlier = stampOf(report);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-check-"));
  const folder = path.join(scratch, "job");
  try {
    runner.start({ folder, argv: ["/bin/sh", "-c", call.line, "sh", ...(call.args ?? [])], cwd, env, oneLog: true });
    const end = await runner.follow(folder, {
      timeLimit: milliseconds(stepTime),
      idleLimit: milliseconds(idleTime),
      signal,
    });
    if (end.kind === "exited" && end.code === 0) {
      if (tool.id !== "K10") return { summary: tool.run };
      return await judgeMutants(tool, subject, root, ![earlier, undefined].includes(stampOf(report)));
    }

    const [log, secrets] = [path.join(folder, "stdout"), new Secrets(checkout.env)];
    const code = end.kind === "exited" ? end.code : undefined;
    const whole: Problem = {
      message: code === undefined ? "The command was ended before it finished." : `The command exited with ${code}.`,
      fix:
        code === undefined
          ? `Make it end by itself, or raise limits.stepTime (${stepTime}) or limits.idleTime (${idleTime}).`
          : code === 127
            ? `Install the project's tools first, or correct checks.${tool.name}.`
            : "Mend what it reports, and run it again.",
      detail: secrets.mask(failureExcerpt(log)),
    };
    const places = placesIn(secrets.mask(readEnd(log, 1024 * 1024)), root, cwd);
    return { summary: tool.run, problems: [...places.map((place) => ({ ...place, fix: whole.fix })), whole] };
  } catch (error) {
    await runner.stop(folder);
    throw error;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
