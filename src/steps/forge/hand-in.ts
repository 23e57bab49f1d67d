// `publish` and `deliver` on a real forge.
import picomatch from "picomatch";
import { ciOf } from "../../config/sections/forge.ts";
import type { Ci, Merged, PullRequest } from "../../engine/events.ts";
import { counted, type GreenRules, isRed, missingFrom } from "../../engine/green.ts";
import { compare, listTree, readFiles } from "../../git/trees.ts";
import type { Check, Pull, Touched } from "../../ports/forge.ts";
import type { Run } from "../../run/context.ts";
import { PATIENT } from "../../run/hosting.ts";
import { pushForPull } from "../../run/publishing/branch.ts";
import { oneLine } from "../../system/text.ts";
import { milliseconds } from "../../system/time.ts";
import { mergeBase } from "../base.ts";
import { prText } from "../pr/text.ts";
import type { Ending } from "../program.ts";
import { awaitChecks, type Awaited } from "./await-checks.ts";
import { ciFindings } from "./ci-findings.ts";
import { pushedByOthers } from "./others.ts";
import { atForge, openOwnPull, proofStatus, type PullSession, showOnPull, showProof, uploadPictures } from "./pull.ts";
import { openForgeSession } from "./session.ts";
import { standardOf } from "./standard.ts";

/** Where a forge wants the branch up to date and the base is busy, the run could chase it for ever. */
const MAX_MERGES = 5;

interface Proposed {
  session: PullSession;
  pull: Pull;
  pr: PullRequest;
  /** When this head first stood in the PR. */
  since: number;
}

export async function proposeDraft(run: Run, signal: AbortSignal): Promise<Proposed> {
  const { state } = run;
  const session = await openForgeSession(run, PATIENT, signal);
  if (!atForge(session)) throw new Error("the run has no forge");
  await pushForPull(run);
  const textWith = (pr: PullRequest | null): string => prText(run.assets, { ...state, pr }, "the run is still at work");
  const pull = await openOwnPull(session, textWith(state.pr));
  const pr = { number: pull.number, url: pull.url, head: state.head, pictures: await uploadPictures(session, pull) };
  const since = session.notes.once(`pushed ${state.head}`);
  await showOnPull(session, pull, textWith(pr), true, state.feature ? undefined : pr);
  if (!state.feature) await showProof(session, pull, state.head, proofStatus(state));
  return { session, pull, since, pr };
}

async function touched({ repo: { git }, state: { base, head } }: Run): Promise<Touched> {
  return {
    paths: (await compare(git, base, head)).map(({ path }) => path),
    async read(glob) {
      const names = (await listTree(git, head)).filter((name) => picomatch.isMatch(name, glob));
      const texts = await readFiles(git, head, names);
      return new Map(names.map((name, index) => [name, texts[index] ?? ""]));
    },
  };
}

function problemOf({ colour, checks, unread }: Awaited, { required }: GreenRules, pull: Pull): Ending["problem"] {
  const named = (state: string): string[] =>
    checks.filter((check) => check.state === state).map(({ name }) => oneLine(name, 100));
  if (colour === "approval")
    return {
      reason: `CI waits for a person to approve: ${named("approval").join(", ")}`,
      fix: `approve it at ${pull.url}`,
    };
  if (colour === "none") {
    return {
      reason: `no checks appeared on ${pull.url}, as a draft or out of it`,
      fix: "make CI run for it; or raise ci.window, or set `ci: none` if there is no CI, and add --reload-config",
    };
  }
  const open = [
    ...named("pending"),
    ...missingFrom(checks, required).map((name) => `${name} (required, and not there)`),
  ];
  return {
    reason: `CI is still pending after ci.timeout: ${unread ?? (open.join(", ") || "its checks keep changing")}`,
    fix: `wait for the checks at ${pull.url}; or list one that waits for a review in ci.ignore, and add --reload-config`,
  };
}

function ciFrom(head: string, { colour, checks, all }: Awaited, excuse?: "no-ci" | "filtered"): Ci {
  const resultOf = (check: Check): string => {
    const counting = checks.find(({ id }) => id === check.id);
    if (counting) return counting.isExcused && !isRed(counting) ? "failed, and is allowed to" : counting.state;
    return `${check.state}, and does not count`;
  };
  return {
    head,
    result: excuse ?? colour,
    checks: all.map((check) => ({ name: check.name, result: resultOf(check) })),
  };
}

/** `merged` is the base, where the forge wants it merged in again. */
type HandedIn = Ending | { merged: Merged };

export async function handIn(run: Run, signal: AbortSignal): Promise<HandedIn> {
  const { state } = run;
  const { session, pull, pr, since } = await proposeDraft(run, signal);
  const { forge } = session;
  const { window, timeout, none: hasNoCi } = ciOf(state.config);
  const standard = await standardOf(session, forge);
  const rules = { window: milliseconds(window), cap: milliseconds(timeout), required: standard.required };
  const counts = (checks: Check[]): Check[] => counted(checks, standard);
  const show = async (doubt: string | undefined, draft: boolean, ci?: Ci): Promise<boolean> =>
    showOnPull(
      session,
      await forge.pull(pull.number),
      prText(run.assets, { ...state, pr, ci: ci ?? null }, doubt),
      draft,
    );

  async function interrupt(now: Pull): Promise<HandedIn | undefined> {
    // The next `sync` takes their commits in, and the check follows as it does after a merge.
    if (now.head !== state.head)
      return (await pushedByOthers(run)) === undefined ? undefined : { outcome: "merged", pr };
    const merged = now.needsBase ? await mergeBase(run) : undefined;
    return merged && (merged.conflicts || state.baseMerges < MAX_MERGES) ? { merged } : undefined;
  }

  const vigil = { ...rules, pull, counts, interrupt };
  const all = hasNoCi ? (await forge.checks(state.head, pull)).filter(({ name }) => !name.startsWith("gantry/")) : [];
  const isQuiet = hasNoCi && counts(all).length === 0;
  const onDraft = (checks: Check[]): Check[] => counts(checks).filter(({ awaitsReady }) => !awaitsReady);
  let result: Awaited | { interrupted: HandedIn } = isQuiet
    ? { colour: "none", checks: [], all }
    : await awaitChecks(session, { ...vigil, required: [], counts: onDraft, since });
  // Some CI starts only now, and what was skipped for a draft may now run.
  if ("colour" in result && (result.colour === "green" || result.colour === "none") && !isQuiet) {
    await show("it waits for CI", false);
    result = await awaitChecks(session, { ...vigil, since: Date.now() });
  }
  if ("interrupted" in result) return result.interrupted;

  const change = await touched(run);
  const isEmpty = result.colour === "none";
  const excuse = !isEmpty
    ? undefined
    : hasNoCi
      ? "no-ci"
      : (await forge.leavesOut(pull, change))
        ? "filtered"
        : undefined;
  if (result.colour === "green" || excuse) {
    const ci = ciFrom(state.head, result, excuse);
    const startsCi = (await show(undefined, false, ci)) && !excuse && (await forge.runsOnEdit(pull, change));
    if (startsCi) result = await awaitChecks(session, { ...vigil, since: Date.now() });
    if ("interrupted" in result) return result.interrupted;
    // The checks as the text names them, or it would be edited again.
    if (result.colour === "green" || excuse) return { outcome: "delivered", pr, ci };
  }
  const ci = ciFrom(state.head, result);
  await show("CI is not green", true, ci);
  return result.colour === "failed"
    ? { outcome: "failed", findings: await ciFindings(session, result.checks.filter(isRed)), pr, ci }
    : { outcome: "blocked", problem: problemOf(result, rules, pull), pr, ci };
}
