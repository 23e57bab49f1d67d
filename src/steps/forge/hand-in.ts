// `publish` and `deliver` on a real forge.
import picomatch from "picomatch";
import type { Config } from "../../config/schema.ts";
import { ciOf } from "../../config/sections/forge.ts";
import type { Ci, Merged, PullRequest } from "../../engine/events.ts";
import { type GreenRules, isRed, missingFrom } from "../../engine/green.ts";
import { compare, listTree, readTexts } from "../../git/trees.ts";
import type { Pull, Touched } from "../../ports/forge.ts";
import type { Run } from "../../run/context.ts";
import { PATIENT } from "../../run/hosting.ts";
import { pushForPull } from "../../run/publishing/branch.ts";
import { oneLine } from "../../system/text.ts";
import { milliseconds } from "../../system/time.ts";
import { mergeBase } from "../base.ts";
import { prText } from "../pr-text.ts";
import type { Ending } from "../program.ts";
import { awaitChecks, type Awaited } from "./await-checks.ts";
import { ciFindings } from "./ci-findings.ts";
import { pushedByOthers } from "./others.ts";
import { atForge, openOwnPull, proofStatus, type PullSession, showOnPull, showProof, uploadPictures } from "./pull.ts";
import { openForgeSession } from "./session.ts";

/** Where a forge wants the branch up to date and the base is busy, the run could chase it for ever. */
const MAX_MERGES = 5;

function greenRules(config: Config): GreenRules {
  const { window, timeout, required } = ciOf(config);
  return { window: milliseconds(window), cap: milliseconds(timeout), required };
}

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
  await showOnPull(session, pull, textWith(pr), true);
  if (!state.feature) await showProof(session, pull, state.head, proofStatus(state));
  return { session, pull, since, pr };
}

async function touched({ repo: { git }, state: { base, head } }: Run): Promise<Touched> {
  return {
    paths: (await compare(git, base, head)).map(({ path }) => path),
    async read(glob) {
      const names = (await listTree(git, head)).filter((name) => picomatch.isMatch(name, glob));
      const texts = await readTexts(
        git,
        names.map((name) => `${head}:${name}`),
      );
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
    fix: `wait for the checks at ${pull.url}`,
  };
}

/** `merged` is the base, where the forge wants it merged in again. */
type HandedIn = Ending | { merged: Merged };

export async function handIn(run: Run, signal: AbortSignal): Promise<HandedIn> {
  const { state } = run;
  const { session, pull, pr, since } = await proposeDraft(run, signal);
  const { forge } = session;
  const rules = greenRules(state.config);
  const show = async (doubt: string | undefined, draft: boolean, ci?: Ci): Promise<void> =>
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

  const isQuiet =
    state.config.ci === "none" &&
    (await forge.checks(state.head, pull)).every(({ name }) => name.startsWith("gantry/"));
  let result: Awaited | { interrupted: HandedIn } = isQuiet
    ? { colour: "none", checks: [] }
    : await awaitChecks(session, { ...rules, required: [], pull, since, interrupt });
  // Some CI starts only now, and what was skipped for a draft may now run.
  if ("colour" in result && (result.colour === "green" || result.colour === "none")) {
    await show("it waits for CI", false);
    if (!isQuiet) result = await awaitChecks(session, { ...rules, pull, since: Date.now(), interrupt });
  }
  if ("interrupted" in result) return result.interrupted;

  const { colour, checks } = result;
  const excuse =
    colour !== "none"
      ? undefined
      : state.config.ci === "none"
        ? "no-ci"
        : (await forge.leavesOut(pull, await touched(run)))
          ? "filtered"
          : undefined;
  const ci: Ci = {
    head: state.head,
    result: excuse ?? colour,
    checks: checks.map(({ name, state: result }) => ({ name, result })),
  };
  if (colour === "green" || excuse) {
    await show(undefined, false, ci);
    return { outcome: "delivered", pr, ci };
  }
  await show("CI is not green", true, ci);
  return colour === "failed"
    ? { outcome: "failed", findings: await ciFindings(session, checks.filter(isRed)), pr, ci }
    : { outcome: "blocked", problem: problemOf(result, rules, pull), pr, ci };
}
