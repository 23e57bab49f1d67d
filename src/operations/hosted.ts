// For commands that ask a run's forge and tracker without owning the run.
import type { State } from "../engine/state.ts";
import { readSettings, type Repo } from "../git/repo.ts";
import type { Patience } from "../ports/hosting.ts";
import { BRIEF } from "../run/hosting.ts";
import { hasRecord, repoOfRun, runFiles, type RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { lookBack } from "../steps/forge/look-back.ts";
import { type ForgeSession, openForgeSession, orNotice } from "../steps/forge/session.ts";
import { secretsOf } from "../workspace/copies/copied-secrets.ts";
import { type Caller, noticesTo } from "./caller.ts";

/** A person who asks for a run's status does not wait longer for its forge. */
const GLANCE = 20_000;

export async function deskFor(
  caller: Caller,
  repo: Repo,
  run: { files: RunFiles; state: State },
  { signal = new AbortController().signal, ...patience }: Patience = BRIEF,
): Promise<ForgeSession> {
  const { env, ports, assets } = caller;
  const observer = noticesTo(caller);
  const gitSettings = await readSettings(repo.git);
  const secrets = await secretsOf(env, repoOfRun(repo, run.files), run.state);
  return openForgeSession({ repo, env, ports, assets, gitSettings, observer, secrets, ...run }, patience, signal);
}

/** The ready runs of a feature's stack. */
function stackOf(repo: Repo, { feature }: State): { files: RunFiles; state: State }[] {
  const placed = (feature?.children ?? []).flatMap(({ run, outcome }) =>
    run !== null && outcome === "placed" ? [runFiles(repo, run)] : [],
  );
  return placed
    .filter(hasRecord)
    .map((files) => ({ files, state: readRecord(files.record).state }))
    .filter(({ state }) => state.stop?.status === "ready");
}

/** Brings up to date what `observe` knows of a ready run. Where the forge does not answer, the last sighting stands. */
export async function glance(caller: Caller, repo: Repo, files: RunFiles, state: State): Promise<void> {
  const signal = AbortSignal.timeout(GLANCE);
  const what = "this is how it last stood, since the forge was not read";
  let session: ForgeSession | undefined;
  try {
    session = await deskFor(caller, repo, { files, state }, { wait: 1000, signal });
    await lookBack(session);
    for (const child of stackOf(repo, state))
      await lookBack(await deskFor(caller, repo, child, { wait: 1000, signal }));
  } catch (error) {
    if (signal.aborted || !session) caller.user.advise(what);
    else orNotice(session, what)(error);
  }
}
