// `publish` and `deliver` on a real forge.
import picomatch from "picomatch";
import type { Config } from "../../config/schema.ts";
import type { Ci, Merged, PullRequest } from "../../engine/events.ts";
import { isRed, missingFrom, type GreenRules } from "../../engine/green.ts";
import { fields } from "../../git/git.ts";
import { compare, readTexts } from "../../git/trees.ts";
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
import { openDesk } from "./desk.ts";
import { pushedByOthers } from "./others.ts";
import { atForge, openOwnPull, proofStatus, showOnPull, showProof, type AtForge } from "./pull.ts";

/** Where a forge wants the branch up to date and the base is busy, the run could chase it for ever. */
const MAX_MERGES = 5;

function greenRules({ ci }: Config): GreenRules {
  if (ci === "none") return { window: 0, cap: milliseconds("60m"), required: [] };
  return {
    window: milliseconds(ci?.window ?? "90s"),
    cap: milliseconds(ci?.timeout ?? "60m"),
    required: ci?.required ?? [],
  };
}

interface Proposed {
  desk: AtForge;
  pull: Pull;
  pr: PullRequest;
  /** When this head first stood in the PR. */
  since: number;
}

export async function proposeDraft(run: Run, signal: AbortSignal): Promise<Proposed> {
  const { state } = run;
  const desk = await openDesk(run, PATIENT, signal);
  if (!atForge(desk)) throw new Error("the run has no forge");
  await pushForPull(run);
  const text = prText(run.assets, state, "the run is still at work");
  const pull = await openOwnPull(desk, text);
  const since = desk.notes.once(`pushed ${state.head}`);
  await showOnPull(desk, pull, text, true);
  if (!state.feature) await showProof(desk, pull, state.head, proofStatus(state));
  return { desk, pull, since, pr: { number: pull.number, url: pull.url, head: state.head } };
}

async function touched({ repo: { git }, state: { base, head } }: Run): Promise<Touched> {
  return {
    paths: (await compare(git, base, head)).map(({ path }) => path),
    async read(glob) {
      const names = fields(await git(["ls-tree", "-r", "-z", "--name-only", head])).filter((name) =>
        picomatch.isMatch(name, glob),
      );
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
export type HandedIn = Ending | { merged: Merged };

export async function handIn(run: Run, signal: AbortSignal): Promise<HandedIn> {
  const { state } = run;
  const { desk, pull, pr, since } = await proposeDraft(run, signal);
  const { forge } = desk;
  const rules = greenRules(state.config);
  const show = async (doubt: string | undefined, draft: boolean, ci?: Ci): Promise<void> =>
    showOnPull(desk, await forge.pull(pull.number), prText(run.assets, { ...state, pr, ci: ci ?? null }, doubt), draft);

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
    : await awaitChecks(desk, { ...rules, required: [], pull, since, interrupt });
  // Some CI starts only now, and what was skipped for a draft may now run.
  if ("colour" in result && (result.colour === "green" || result.colour === "none")) {
    await show("it waits for CI", false);
    if (!isQuiet) result = await awaitChecks(desk, { ...rules, pull, since: Date.now(), interrupt });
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
    ? { outcome: "failed", findings: await ciFindings(desk, checks.filter(isRed)), pr, ci }
    : { outcome: "blocked", problem: problemOf(result, rules, pull), pr, ci };
}
