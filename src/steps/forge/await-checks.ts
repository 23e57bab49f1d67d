// Reads a PR's checks until the green rule has an answer.
import { type CiState, type GreenRules, isRed, type Read, weigh } from "../../engine/green.ts";
import { type Check, PROOF_STATUS, type Pull } from "../../ports/forge.ts";
import { ServiceError } from "../../ports/hosting.ts";
import { inFull } from "../../system/errors.ts";
import { sleepUntil } from "../../system/time.ts";
import { type PullSession, requireOpen } from "./pull.ts";
import { orNotice } from "./session.ts";
import { withoutEvent } from "./standard.ts";

export interface Awaited {
  colour: Exclude<CiState, "wait">;
  /** Those that count. */
  checks: Check[];
  all: Check[];
  /** Why the last read gave nothing. */
  unread?: string;
}

interface Vigil<T> extends GreenRules {
  pull: Pull;
  counts: (checks: Check[]) => Check[];
  /** When the checks were given cause to start. */
  since: number;
  /** Sees the PR at each read. What it returns ends the wait. */
  interrupt: (pull: Pull) => Promise<T | undefined>;
}

export async function failingOnBase(session: PullSession): Promise<string[]> {
  const checks = await session.forge
    .checks(session.state.base)
    .catch(orNotice(session, "the base's checks could not be read"));
  return (checks ?? []).filter(({ state }) => state === "failed").map(({ name }) => withoutEvent(name));
}

/** Runs a job again, once, where its failure may not be the change's. Returns those that it started. */
async function rerun(session: PullSession, red: Check[]): Promise<Check[]> {
  const { notes, state } = session;
  const untried = red.filter((check) => check.rerun && notes.when(`reran ${state.head} ${check.name}`) === undefined);
  const onBase = untried.length > 0 ? await failingOnBase(session) : [];
  const doubtful = untried.filter(
    ({ name, state: result }) =>
      // The developer has seen this very failure, and changed nothing.
      result === "cancelled" ||
      onBase.includes(withoutEvent(name)) ||
      notes.when(`reported ${state.head} ${name}`) !== undefined,
  );
  const started: Check[] = [];
  for (const check of doubtful) {
    notes.note(`reran ${state.head} ${check.name}`);
    await check.rerun?.().then(() => started.push(check), orNotice(session, `${check.name} was not run again`));
  }
  return started;
}

export async function awaitChecks<T>(session: PullSession, vigil: Vigil<T>): Promise<Awaited | { interrupted: T }> {
  const { forge, state, observer, signal, settle: poll } = session;
  let { since } = vigil;
  // The cap counts from now, since the head may have been pushed long ago.
  let cap = Date.now() - since + vigil.cap;
  let previous: Read | undefined;
  let replaced: string[] = [];
  for (;;) {
    const at = Date.now() - since;
    let checks: Check[] | null = null;
    let all: Check[] = [];
    let unread = "the forge does not show the pushed head";
    try {
      const pull = requireOpen(await forge.pull(vigil.pull.number), state);
      const interrupted = await vigil.interrupt(pull);
      if (interrupted !== undefined) return { interrupted };
      if (pull.head === state.head) {
        all = (await forge.checks(state.head, pull)).filter(({ name }) => name !== PROOF_STATUS);
        checks = vigil.counts(all);
      }
    } catch (error) {
      if (!(error instanceof ServiceError && error.passing)) throw error;
      unread = inFull(error);
    }
    // For a moment after a rerun, the forge still shows the old attempt.
    checks &&= checks.map((check) =>
      replaced.includes(check.id) && at < vigil.window ? { ...check, state: "pending" } : check,
    );
    const colour = weigh(previous, { at, checks }, { ...vigil, cap });
    previous = { at, checks };

    const started = colour === "failed" && checks ? await rerun(session, checks.filter(isRed)) : [];
    if (started.length > 0)
      [since, cap, previous, replaced] = [Date.now(), vigil.cap, undefined, started.map(({ id }) => id)];
    else if (colour !== "wait") return { colour, all, checks: checks ?? [], unread: checks ? undefined : unread };
    const done = checks?.filter((check) => check.state !== "pending").length ?? 0;
    observer.activity(
      state.run,
      state.visit?.step ?? "",
      checks?.length ? `CI: ${done} of ${checks.length} done` : "waiting for CI to start",
    );
    await sleepUntil(Date.now() + poll, signal);
  }
}
