import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasServers } from "../../config/schema.ts";
import type { TurnReport } from "../../engine/events.ts";
import { type Probe, withProbes } from "../../engine/probes.ts";
import { Diff } from "../../git/diff.ts";
import { fields } from "../../git/git.ts";
import { runProbes, tryProbe } from "../../judge/probes.ts";
import type { Run } from "../../run/context.ts";
import { UserError } from "../../system/errors.ts";
import { isInside, listFolder, resolved, writeWhole } from "../../system/files.ts";
import { shellWord } from "../../system/text.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import { hasOwnLoopback } from "../../workspace/servers/beside.ts";
import { judging, subjectOf } from "../subject.ts";
import { Malformed } from "./answer.ts";
import type { TurnAtWork } from "./at-work.ts";
import { turnFiles } from "./files.ts";
import type { ReportedProbe } from "./handoffs.ts";

// The validator's probes: those that it tries during its turn, and those that it hands in.

const LARGEST_FILE = 32 * 1024;
const LOOK_EVERY = 200;
const PATIENCE_SECONDS = 300;

/** Through a link, gantry would read for the agent what the sandbox hides from it. */
function readOwnFile(folder: string, name: string): string | undefined {
  const file = path.resolve(resolved(folder), name);
  const stats =
    isInside(resolved(folder), file) && resolved(file) === file && fs.statSync(file, { throwIfNoEntry: false });
  return stats && stats.isFile() && stats.size <= LARGEST_FILE ? fs.readFileSync(file, "utf8") : undefined;
}

/** A probe with the text of its files. One that the branch has is left as each side has it. */
async function probeOf({ run, copy }: TurnAtWork, { files = [], ac, ...given }: ReportedProbe): Promise<Probe> {
  const { head, base, ticket } = run.state;
  const names = files.map((name) => path.relative(copy.folder, path.resolve(copy.folder, name)));
  const tracked = await Promise.all([head, base].map((commit) => new Diff(run.repo, commit, commit).onBase(names)));
  const own = names
    .filter((name) => !tracked.some((each) => each.has(name)))
    .map((name) => {
      const text = name.split("/").some((part) => part.toLowerCase() === ".git")
        ? undefined
        : readOwnFile(copy.folder, name);
      if (text === undefined)
        throw new Malformed(`a probe names ${name}, which is no file of up to ${LARGEST_FILE / 1024} KB in your copy`);
      return { path: name, text };
    });
  if ([given.command, ...own.map(({ text }) => text)].some((text) => run.secrets.occurIn(text)))
    throw new Malformed("a probe holds the value of a secret; use its variable");
  // An id that the ticket lacks must not fold a difference away.
  return { ...given, ac: ticket.criteria.find(({ id }) => id === ac)?.id, files: own.length > 0 ? own : undefined };
}

export const probesOf = (at: TurnAtWork, given: readonly ReportedProbe[]): Promise<Probe[]> =>
  Promise.all(given.map((probe) => probeOf(at, probe)));

export async function withProbesRun(
  { run, turn }: TurnAtWork,
  account: TurnReport,
  signal: AbortSignal,
): Promise<TurnReport> {
  const probes = withProbes(run.state.probes, account.probes ?? []);
  const probed = await judging(run, turn.step, signal, (trees) => runProbes(trees, subjectOf(run).diff, probes));
  return { ...account, probed };
}

/** With the machine's own ports, the validator's servers are in the way of a probe's. */
export async function canTryProbes({ workspace, state: { config } }: Run): Promise<boolean> {
  return !hasServers(config) || hasOwnLoopback(config, await chooseSandbox(workspace, config));
}

/** Writes the program by which an agent asks for a probe's run. It answers in the turn's folder, which the agent can only read. */
export function writeProbeProgram(folder: string): string {
  const file = path.join(folder, "probe");
  const script = `#!/bin/sh
name=probe-$$-$(date +%s) out=${shellWord(turnFiles(folder).out)} answers=${shellWord(folder)} waited=0
printf '%s\\0' "$@" >"$out/$name.part" && mv "$out/$name.part" "$out/$name.request" || exit
until [ -f "$answers/$name.result" ]; do
  [ $((waited += 1)) -lt ${PATIENCE_SECONDS * 5} ] || { echo "gantry did not answer."; exit 1; }
  sleep 0.2
done
cat "$answers/$name.result"
`;
  fs.writeFileSync(file, script, { mode: 0o755 });
  return file;
}

async function answerTo(at: TurnAtWork, request: string, signal: AbortSignal): Promise<string> {
  const [command, ...files] = fields(request);
  if (!command) return `usage: "$GANTRY_PROBE" '<command>' [its new files]`;
  try {
    const probe = await probeOf(at, { about: "", command, files });
    return await judging(at.run, at.turn.step, signal, (trees) => tryProbe(trees, subjectOf(at.run).diff, probe));
  } catch (error) {
    if (error instanceof Malformed || error instanceof UserError) return error.message;
    throw error;
  }
}

/** Does `work`, and answers that program meanwhile. */
export async function answeringProbes<T>(
  at: TurnAtWork,
  folder: string,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const ended = new AbortController();
  const stop = AbortSignal.any([signal, ended.signal]);
  const { out } = turnFiles(folder);
  const serve = async (): Promise<void> => {
    for (;;) {
      for (const name of listFolder(out).filter((each) => /^probe-[\d-]+\.request$/.test(each))) {
        const result = path.join(folder, name.replace(/request$/, "result"));
        if (!fs.existsSync(result)) writeWhole(result, `${await answerTo(at, readOwnFile(out, name) ?? "", stop)}\n`);
      }
      await sleep(LOOK_EVERY, undefined, { signal: stop });
    }
  };
  // The probes that it hands in meet the same error, and report it.
  const serving = serve().catch(() => undefined);
  try {
    return await work();
  } finally {
    ended.abort();
    await serving;
  }
}
